"""Commands that read and change settings."""

import json
import os
from typing import Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import current_workspace, say_json
from recollate.cli.terminal import say, say_table
from recollate.errors import NotFound

Name = Annotated[str, typer.Argument(metavar="NAME", help="As `settings list` prints it.")]


def list_settings(as_json: AsJson = False) -> None:
    """Print every setting."""
    from recollate.curate.preferences import PREFERENCES, get_preference

    with current_workspace() as workspace, workspace.reading() as session:
        values = {name: get_preference(session, name) for name in PREFERENCES}
    if as_json:
        say_json({"settings": values})
    else:
        say_table([(n, json.dumps(value), PREFERENCES[n].meaning) for n, value in values.items()])


def get(name: Name, as_json: AsJson = False) -> None:
    """Print one setting."""
    from recollate.curate.preferences import get_preference

    with current_workspace() as workspace, workspace.reading() as session:
        value = get_preference(session, name)
    say_json({"name": name, "value": value} if as_json else value)


def set_setting(
    name: Name, value: Annotated[str, typer.Argument(metavar="VALUE")], as_json: AsJson = False
) -> None:
    """Change one setting."""
    from recollate.curate.preferences import set_preference

    with current_workspace() as workspace:
        stored = set_preference(workspace, name, value)
    if as_json:
        say_json({"name": name, "value": stored})
    else:
        say(f"{name} is now {json.dumps(stored)}.")


def share(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A source's folder.")],
    value: Annotated[str, typer.Argument(metavar="true|false")],
    as_json: AsJson = False,
) -> None:
    """Say whether agents' tools reach the memory in one folder."""
    from recollate.curate.preferences import parse_switch, share_source
    from recollate.store.scopes import tracked_sources

    is_shared, folder = parse_switch(value), os.path.realpath(os.path.expanduser(path))
    with current_workspace() as workspace:
        with workspace.reading() as session:
            ids = [source.id for source in tracked_sources(session) if source.real_path == folder]
        if not ids:
            raise NotFound(
                f"{folder} is not a source's folder. The console's Settings lists those."
            )
        share_source(workspace, ids[0], is_shared)
    if as_json:
        say_json({"path": folder, "shared": is_shared})
    else:
        say(f"Agents' tools {'reach' if is_shared else 'no longer reach'} {folder}.")
