"""The command that an agent starts."""

import os
from contextlib import closing
from typing import Annotated

import typer

from recollate.cli.options import AsJson


def mcp(
    agent: Annotated[
        str | None,
        typer.Option(metavar="KIND", help="The agent's kind. By default, from its client's name."),
    ] = None,
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Pass each call on to this team's server.")
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Serve the memory tools on standard input and output, for the current folder's project."""
    from recollate.mcp.loading import deferring_models, loading_for_good

    with loading_for_good(), deferring_models():
        from recollate.curate.workspace import Workspace
        from recollate.curate.workspace_folders import data_folder
        from recollate.mcp.stdio import run_on_stdio

    if server:
        from recollate.connect.login import login_for
        from recollate.connect.team_server import TeamServer
        from recollate.mcp.bridge import run_bridge

        run_bridge(
            lambda: TeamServer(login_for(data_folder(), server, agent), agent), agent, os.getcwd()
        )
        return
    with closing(Workspace()) as workspace:
        run_on_stdio(workspace, agent, os.getcwd())
