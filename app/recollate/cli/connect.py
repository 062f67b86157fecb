"""The command that registers Recollate with an agent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import current_workspace, say_json
from recollate.cli.terminal import can_ask, say
from recollate.errors import Refusal
from recollate.files.paths import shorten_home

if TYPE_CHECKING:
    from recollate.connect.connections import Connection
    from recollate.connect.plan import FileChange
    from recollate.curate.workspace import Workspace

Kind = Literal["claude", "codex", "gemini", "qwen", "opencode", "copilot"]
_HOW_TO_ENABLE = (
    "Agents get no memory while the switch is off. To turn it on: "
    "recollate settings set agents.enabled true"
)


def connect(
    kind: Annotated[
        Kind,
        typer.Argument(metavar="AGENT", help="claude, codex, gemini, qwen, opencode or copilot."),
    ],
    undo: Annotated[bool, typer.Option("--undo", help="Take Recollate's entries out.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show the changes.")] = False,
    yes: Annotated[
        bool, typer.Option("--yes", help="Ask nothing, and turn agents.enabled on.")
    ] = False,
    enable: Annotated[
        bool | None,
        typer.Option("--enable/--no-enable", help="Turn agents.enabled on, or leave it as it is."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give an agent the memory tools, and the index when a session starts."""
    from recollate.connect import connections
    from recollate.curate.preferences import set_preference

    if undo and enable:
        raise typer.BadParameter("--enable does not go with --undo.")
    asks = can_ask(as_json) and not yes
    with current_workspace() as workspace:
        changes = connections.preview(workspace, kind, undo=undo)
        if not as_json:
            _show(changes, undo)
        if changes and not dry_run:
            if asks and not typer.confirm("Make these changes?", err=True):
                raise Refusal("Nothing was changed.")
            changes = (connections.disconnect if undo else connections.connect)(workspace, kind)
        agent = connections.connection(workspace, kind)
        if not as_json:
            say(_outcome(agent, bool(changes), undo, dry_run))
        if not (undo or dry_run or _is_enabled(workspace)):
            if enable is None:
                question = "Let connected agents read and write the memory (agents.enabled)?"
                enable = yes or (asks and typer.confirm(question, default=True, err=True))
            if enable:
                set_preference(workspace, "agents.enabled", "true")
                if not as_json:
                    say("agents.enabled is now on.")
        is_enabled = _is_enabled(workspace)
    if as_json:
        listed = [asdict(change) for change in changes]
        say_json(asdict(agent) | {"changes": listed, "dry_run": dry_run, "enabled": is_enabled})
    elif not (undo or is_enabled):
        say(_HOW_TO_ENABLE)


def _is_enabled(workspace: Workspace) -> bool:
    from recollate.curate.preferences import agents_enabled

    with workspace.reading() as session:
        return agents_enabled(session)


def _show(changes: Sequence[FileChange], undo: bool) -> None:
    for change in changes:
        verb = "Take Recollate out of" if undo and change.action == "change" else change.action
        say(f"{verb[0].upper()}{verb[1:]} {shorten_home(change.path)}")
        if change.lines:
            say("".join(f"  + {line}\n" for line in change.lines))


def _outcome(agent: Connection, has_changes: bool, undo: bool, dry_run: bool) -> str:
    if dry_run and has_changes:
        lines = ["Nothing was changed: this was a dry run."]
    elif undo:
        lines = [f"{agent.title} is {'disconnected' if has_changes else 'not connected'}."]
    elif has_changes:
        lines = [f"{agent.title} is connected, from its next session on."]
    else:
        lines = [f"{agent.title} is already connected."]
    if not undo:
        lines += [agent.delivery, agent.approvals]
        if not agent.is_installed:
            lines.append(f"{agent.title} does not seem to be installed here.")
    return "\n".join(lines)
