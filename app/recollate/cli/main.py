"""The `recollate` command.

Each command imports what it needs when it runs, so that `--help` loads neither the database
nor the web framework.
"""

import atexit
import copy
import gc
import sys
from collections.abc import Callable, Sequence
from typing import Annotated

import typer

from recollate.cli import (
    browse,
    change,
    checkpoint,
    connect,
    console,
    context,
    correct,
    doctor,
    export,
    folders,
    held,
    history,
    hook,
    import_,
    mcp,
    models,
    review,
    service,
    settings,
    standing,
    suggestions,
    sweep,
    tidy,
    token,
    user,
    workspace,
)
from recollate.cli.plumbing import again_once_mended, answering_refusals
from recollate.cli.terminal import RevealingGroup, say, tolerate_any_encoding

_COMMANDS: dict[str, Callable[..., None]] = {
    "serve": console.serve,
    "link": console.link,
    "demo": console.demo,
    "doctor": doctor.doctor,
    "reindex": doctor.reindex,
    "add": folders.add,
    "remove": folders.remove,
    "relocate": folders.relocate,
    "list": again_once_mended(browse.list_memories),
    "search": again_once_mended(browse.search),
    "show": again_once_mended(browse.show),
    "new": change.new,
    "edit": change.edit,
    "pin": change.pin,
    "unpin": change.unpin,
    "forget": change.forget,
    "unforget": change.unforget,
    "move": change.move,
    "status": standing.status,
    "rate": standing.rate,
    "changes": again_once_mended(history.changes),
    "revert": history.revert,
    "revert-agent": sweep.revert_agent,
    "context": again_once_mended(context.context),
    "correct": correct.correct,
    "auto-memory": context.auto_memory,
    "check": suggestions.check,
    "fix": suggestions.fix,
    "reject": suggestions.reject,
    "snooze": suggestions.snooze,
    "reopen": suggestions.reopen,
    "models": models.models,
    "tidy": tidy.tidy,
    "export": export.export,
    "import": import_.import_,
    "mcp": mcp.mcp,
    "connect": connect.connect,
    "hook": hook.hook,
}
_GROUPS: dict[tuple[str, str], dict[str, Callable[..., None]]] = {
    ("checkpoint", "Save, list and restore marks in the history."): {
        "save": checkpoint.save,
        "list": checkpoint.list_checkpoints,
        "restore": checkpoint.restore,
    },
    ("service", "Start the console at login."): {
        "install": service.install,
        "uninstall": service.uninstall,
    },
    ("user", "Add, list and remove a team's people."): {
        "add": user.add,
        "list": user.list_users,
        "role": user.set_role,
        "reset": user.reset,
        "remove": user.remove,
    },
    ("token", "Make, list and revoke tokens for agents and scripts."): {
        "create": token.create,
        "list": token.list_tokens,
        "revoke": token.revoke,
    },
    ("review", "Go through what agents changed."): {
        "list": review.list_waiting,
        "show": review.show,
        "accept": review.accept,
        "accept-low-risk": review.accept_low_risk,
        "revert": review.revert,
        "undo": review.undo,
        "comment": review.comment,
    },
    ("held", "Decide on agents' saves that wait for approval."): {
        "show": held.show,
        "approve": held.approve,
        "reject": held.reject,
        "undo": held.undo,
        "comment": held.comment,
    },
    ("settings", "Read and change settings."): {
        "list": settings.list_settings,
        "get": settings.get,
        "set": settings.set_setting,
        "share": settings.share,
    },
    ("workspace", "Keep several memories apart on one server."): {
        "add": workspace.add,
        "list": workspace.list_workspaces,
        "remove": workspace.remove,
    },
}
_OWN_OPTIONS = ("-h", "--help", "--version")

app = typer.Typer(
    cls=RevealingGroup,
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    rich_markup_mode=None,
    pretty_exceptions_enable=False,  # they can print local variables, and with them secrets
)
for _name, _command in _COMMANDS.items():
    app.command(_name)(workspace.with_workspace_option(answering_refusals(_command)))
for (_group_name, _help), _commands in _GROUPS.items():
    app.add_typer(_group := typer.Typer(rich_markup_mode=None), name=_group_name, help=_help)
    for _name, _command in _commands.items():
        _group.command(_name)(workspace.with_workspace_option(answering_refusals(_command)))


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        say(f"recollate {version('recollate')}")
        raise typer.Exit


@app.callback()
def _recollate(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """See and correct what your coding agents remember. With no command, opens the console.

    Every command takes --json and --workspace after its name. Exit status: 0 done, 1 refused
    (or `check` found something), 2 wrong usage.
    """


def with_command(arguments: Sequence[str]) -> list[str]:
    """`serve` is what runs when no command is named. `--workspace` may come before a command."""
    if arguments and arguments[0].partition("=")[0] == workspace.OPTION:
        start = 1 if "=" in arguments[0] else 2
        option, rest = arguments[:start], arguments[start:]
        if rest and not rest[0].startswith("-"):
            depth = 2 if any(rest[0] == name for name, _ in _GROUPS) else 1
            return [*rest[:depth], *option, *rest[depth:]]
    if arguments and (arguments[0] in _OWN_OPTIONS or not arguments[0].startswith("-")):
        return list(arguments)
    return ["serve", *arguments]


def _narrowed_to(name: str) -> typer.Typer:
    """Typer builds every command that it knows before it runs one."""
    narrow = copy.copy(app)
    narrow.registered_commands = [each for each in app.registered_commands if each.name == name]
    narrow.registered_groups = [each for each in app.registered_groups if each.name == name]
    return narrow if narrow.registered_commands or narrow.registered_groups else app


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports and a walk of the sources make many objects and next to no garbage.
    gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    tolerate_any_encoding()
    line = with_command(sys.argv[1:] if arguments is None else arguments)
    _narrowed_to(line[0])(line, prog_name="recollate")
