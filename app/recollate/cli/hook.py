"""The command that agents' hooks run. Whatever goes wrong, the agent's session goes on."""

import json
import os
import sys
import threading
from contextlib import closing, suppress
from pathlib import Path
from typing import Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json
from recollate.cli.terminal import remark
from recollate.errors import Invalid, Refusal

_PATIENCE_SECONDS = 2.0
_LARGEST_INPUT = 8 * 1024 * 1024


# Plain strings, since wrong usage exits with 2, which tells an agent to stop.
def hook(
    event: Annotated[str, typer.Argument(metavar="EVENT", help="start or compact.")],
    kind: Annotated[str, typer.Option("--agent", metavar="AGENT", help="Who calls.")] = "",
    data: Annotated[
        str | None, typer.Option(metavar="DIR", help="The data folder, as RECOLLATE_HOME.")
    ] = None,
    server: Annotated[str, typer.Option(metavar="URL", help="Ask this team's server.")] = "",
    as_json: AsJson = False,
) -> None:
    """Run by a connected agent: `start` prints the index, `compact` makes a checkpoint."""
    try:
        _answer(event, kind, Path(data) if data else None, server)
    except Refusal as refusal:
        remark(f"Recollate: {refusal}")
    except Exception as error:  # its text could quote a memory
        remark(f"Recollate: the {event} hook failed with {type(error).__name__}.")


def _answer(event: str, kind: str, data: Path | None, server: str) -> None:
    from recollate.connect.registry import connector_for

    if event not in ("start", "compact"):
        raise Invalid(f"There is no hook “{event}”. Name start or compact.")
    connector, cwd = connector_for(kind), _session_folder()
    if server:
        text = _from_server(event, kind, cwd, connector.start_limit, data, server)
    else:
        text = _from_here(event, kind, cwd, connector.start_limit, data)
    if text:
        say_json(connector.start_answer(text))


def _from_here(event: str, kind: str, cwd: str, limit: int | None, data: Path | None) -> str:
    from recollate.curate.workspace import Workspace
    from recollate.curate.workspace_folders import chosen_name, data_folder, existing_name
    from recollate.recall.hooks import before_compaction, start_text

    name = existing_name(data or data_folder(), chosen_name.get())
    with closing(Workspace(data, name=name)) as workspace:
        if event == "start":
            return start_text(workspace, kind, cwd, limit)
        before_compaction(workspace, kind, cwd)
    return ""


def _from_server(
    event: str, kind: str, cwd: str, limit: int | None, data: Path | None, url: str
) -> str:
    from recollate.connect.login import login_for
    from recollate.connect.team_server import HOOK_PATIENCE_SECONDS, TeamServer, remote_at
    from recollate.curate.workspace_folders import data_folder
    from recollate.team.laptop_messages import HookAnswer

    server = TeamServer(login_for(data or data_folder(), url, kind), kind, HOOK_PATIENCE_SECONDS)
    if event == "compact":
        return server.ask(HookAnswer, "/mcp/compact", remote_at(cwd), HookAnswer()).text
    query = f"?limit={limit}" if limit else ""
    return server.ask(HookAnswer, f"/mcp/start{query}", remote_at(cwd)).text


def _session_folder() -> str:
    """In a thread, since Windows cannot wait on a pipe with a time limit."""
    received: list[object] = []
    reader = threading.Thread(target=lambda: received.append(_read_input()), daemon=True)
    reader.start()
    reader.join(_PATIENCE_SECONDS)
    cwd = received[0].get("cwd") if received and isinstance(received[0], dict) else None
    return os.path.abspath(cwd) if isinstance(cwd, str) and os.path.isdir(cwd) else os.getcwd()


def _read_input() -> object:
    """Unbuffered: a thread that still held the stream's lock would abort Python's exit."""
    data = b""
    with suppress(OSError, RecursionError):
        if sys.stdin is None or sys.stdin.isatty():
            return None
        while len(data) < _LARGEST_INPUT and (piece := os.read(sys.stdin.fileno(), 1 << 20)):
            data += piece
            with suppress(ValueError):  # the pipe may stay open after the last byte
                return json.loads(data)
    return None
