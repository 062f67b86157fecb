"""The `recollate` command.

Each command imports what it needs when it runs, so that `--help` loads neither the database
nor the web framework.
"""

import atexit
import gc
import sys
from collections.abc import Callable, Sequence
from pkgutil import resolve_name
from typing import Annotated

import typer

from recollate.cli import workspace
from recollate.cli.plumbing import again_once_mended, answering_refusals
from recollate.cli.terminal import RevealingGroup, say, tolerate_any_encoding

# Each as a module of this package, and a function in it.
_COMMANDS: dict[str, str] = {
    "serve": "console:serve",
    "link": "console:link",
    "demo": "console:demo",
    "doctor": "doctor:doctor",
    "reindex": "doctor:reindex",
    "add": "folders:add",
    "remove": "folders:remove",
    "relocate": "folders:relocate",
    "list": "browse:list_memories",
    "search": "browse:search",
    "show": "browse:show",
    "new": "change:new",
    "edit": "change:edit",
    "pin": "change:pin",
    "unpin": "change:unpin",
    "forget": "change:forget",
    "unforget": "change:unforget",
    "move": "change:move",
    "status": "standing:status",
    "rate": "standing:rate",
    "changes": "history:changes",
    "revert": "history:revert",
    "revert-agent": "sweep:revert_agent",
    "context": "context:context",
    "correct": "correct:correct",
    "auto-memory": "context:auto_memory",
    "check": "suggestions:check",
    "fix": "suggestions:fix",
    "reject": "suggestions:reject",
    "snooze": "suggestions:snooze",
    "reopen": "suggestions:reopen",
    "models": "models:models",
    "tidy": "tidy:tidy",
    "export": "export:export",
    "import": "import_:import_",
    "mcp": "mcp:mcp",
    "connect": "connect:connect",
    "hook": "hook:hook",
}
_GROUPS: dict[tuple[str, str], dict[str, str]] = {
    ("checkpoint", "Save, list and restore marks in the history."): {
        "save": "checkpoint:save",
        "list": "checkpoint:list_checkpoints",
        "restore": "checkpoint:restore",
    },
    ("service", "Start the console at login."): {
        "install": "service:install",
        "uninstall": "service:uninstall",
    },
    ("user", "Add, list and remove a team's people."): {
        "add": "user:add",
        "list": "user:list_users",
        "role": "user:set_role",
        "reset": "user:reset",
        "remove": "user:remove",
    },
    ("token", "Make, list and revoke tokens for agents and scripts."): {
        "create": "token:create",
        "list": "token:list_tokens",
        "revoke": "token:revoke",
    },
    ("review", "Go through what agents changed."): {
        "list": "review:list_waiting",
        "show": "review:show",
        "accept": "review:accept",
        "accept-low-risk": "review:accept_low_risk",
        "revert": "review:revert",
        "undo": "review:undo",
        "comment": "review:comment",
    },
    ("held", "Decide on agents' saves that wait for approval."): {
        "show": "held:show",
        "approve": "held:approve",
        "reject": "held:reject",
        "undo": "held:undo",
        "comment": "held:comment",
    },
    ("settings", "Read and change settings."): {
        "list": "settings:list_settings",
        "get": "settings:get",
        "set": "settings:set_setting",
        "share": "settings:share",
    },
    ("workspace", "Keep several memories apart on one server."): {
        "add": "workspace:add",
        "list": "workspace:list_workspaces",
        "remove": "workspace:remove",
    },
}
_OWN_OPTIONS = ("-h", "--help", "--version")
_AGAIN_ONCE_MENDED = ("list", "search", "show", "changes", "context")


def build_app(only: str | None = None) -> typer.Typer:
    """With `only` that command or group, no other is imported. Any other word gets them all."""
    commands = {name: place for name, place in _COMMANDS.items() if name == only}
    groups = {group: members for group, members in _GROUPS.items() if group[0] == only}
    if not (commands or groups):
        commands, groups = _COMMANDS, _GROUPS
    app = typer.Typer(
        cls=RevealingGroup,
        add_completion=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
        rich_markup_mode=None,
        pretty_exceptions_enable=False,  # they can print local variables, and with them secrets
    )
    app.callback()(_recollate)
    for name, place in commands.items():
        app.command(name)(_command_at(place, again=name in _AGAIN_ONCE_MENDED))
    for (group_name, about), members in groups.items():
        app.add_typer(group := typer.Typer(rich_markup_mode=None), name=group_name, help=about)
        for name, place in members.items():
            group.command(name)(_command_at(place))
    return app


def _command_at(place: str, *, again: bool = False) -> Callable[..., None]:
    command = resolve_name(f"recollate.cli.{place}")
    if again:
        command = again_once_mended(command)
    return workspace.with_workspace_option(answering_refusals(command))


def _print_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        say(f"recollate {version('recollate')}")
        raise typer.Exit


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


def main(arguments: Sequence[str] | None = None) -> None:
    # Imports and a walk of the sources make many objects and next to no garbage.
    gc.set_threshold(20_000, 20)
    atexit.register(gc.freeze)
    tolerate_any_encoding()
    line = with_command(sys.argv[1:] if arguments is None else arguments)
    build_app(line[0])(line, prog_name="recollate")
