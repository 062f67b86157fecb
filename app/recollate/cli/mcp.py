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
    as_json: AsJson = False,
) -> None:
    """Serve the memory tools on standard input and output, for the current folder's project."""
    from recollate.curate.workspace import Workspace
    from recollate.mcp.stdio import run_on_stdio

    with closing(Workspace()) as workspace:
        run_on_stdio(workspace, agent, os.getcwd())
