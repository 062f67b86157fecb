"""Adding, listing and removing workspaces, and the option with which every command names one."""

import inspect
from collections.abc import Callable
from contextlib import closing
from functools import wraps
from typing import Annotated

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json
from recollate.cli.terminal import say, say_table
from recollate.errors import Refusal
from recollate.plurals import counted

OPTION = "--workspace"
_PARAMETER = "in_workspace"
_InWorkspace = Annotated[
    str,
    typer.Option(OPTION, envvar="RECOLLATE_WORKSPACE", metavar="NAME", help="Which workspace."),
]
Name = Annotated[str, typer.Argument(metavar="NAME")]


def with_workspace_option(command: Callable[..., None]) -> Callable[..., None]:
    """The name is judged when the workspace is opened, so that a hook can refuse in its own way."""

    @wraps(command)
    def run(**arguments: object) -> None:
        from recollate.curate.workspace_folders import chosen_name

        before = chosen_name.set(str(arguments.pop(_PARAMETER)))
        try:
            command(**arguments)
        finally:
            chosen_name.reset(before)

    signature = inspect.signature(command, eval_str=True)
    option = inspect.Parameter(
        _PARAMETER, inspect.Parameter.KEYWORD_ONLY, default="default", annotation=_InWorkspace
    )
    extended = signature.replace(parameters=[*signature.parameters.values(), option])
    run.__signature__ = extended  # type: ignore[attr-defined]
    return run


def add(
    name: Name,
    team: Annotated[bool, typer.Option("--team", help="For a team, with accounts.")] = False,
    as_json: AsJson = False,
) -> None:
    """Make an empty workspace, with its own sources, history and people."""
    from recollate.curate.workspace_folders import data_folder
    from recollate.curate.workspaces import add_workspace
    from recollate.team.first_owner import first_owner_command
    from recollate.team.founding import found_team
    from recollate.web.running import public_address

    with closing(add_workspace(data_folder(), name)) as workspace:
        if team:
            found_team(workspace)
        name, address = workspace.name, public_address(workspace)
    if as_json:
        say_json({"name": name, "url": address, "team": team})
        return
    say(f"Made the workspace “{name}”, which the console serves at {address}")
    if team:
        say(f"Make its first owner: {first_owner_command(name)}")
    else:
        say(f"Give it a folder: recollate add PATH {OPTION} {name}")


def list_workspaces(as_json: AsJson = False) -> None:
    """List the workspaces."""
    from recollate.curate.workspace_folders import data_folder, names_in

    described = [_described(name) for name in names_in(data_folder())]
    if as_json:
        say_json({"workspaces": [facts for facts, _ in described]})
    else:
        say_table([row for _, row in described])


def _described(name: str) -> tuple[dict[str, object], list[str]]:
    from recollate.curate.workspace import Workspace
    from recollate.store.memories import MemoryFilter, count_memories
    from recollate.web.running import public_address

    try:
        with closing(Workspace(name=name)) as workspace, workspace.reading() as session:
            count = count_memories(session, *MemoryFilter().conditions())
            is_team, address = workspace.is_team, public_address(workspace)
    except Refusal as refusal:
        unknown = dict.fromkeys(("url", "team", "memories"))
        return {"name": name, **unknown, "problem": str(refusal)}, [name, "", "", str(refusal)]
    return (
        {"name": name, "url": address, "team": is_team, "memories": count, "problem": None},
        [name, "team" if is_team else "alone", counted(count, "memory"), address],
    )


def remove(name: Name, as_json: AsJson = False) -> None:
    """Stop serving a workspace, and move its folder aside. Nothing is deleted."""
    from recollate.curate.workspace_folders import checked_name, data_folder, workspace_folder
    from recollate.curate.workspaces import remove_workspace

    name = checked_name(name)
    aside = remove_workspace(data_folder(), name)
    if as_json:
        say_json({"name": name, "moved_to": str(aside)})
    else:
        say(f"Removed “{name}”. Its history, people and shared store are now in {aside}")
        say(f"To bring it back, move that folder to {workspace_folder(data_folder(), name)}")
