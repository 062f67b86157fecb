"""The command that registers Recollate with an agent."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import current_workspace, say_json
from recollate.cli.terminal import can_ask, confirm, say
from recollate.errors import Refusal
from recollate.files.paths import shorten_home

if TYPE_CHECKING:
    from recollate.connect.connections import Connection
    from recollate.connect.login import Login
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
    server: Annotated[
        str | None, typer.Option(metavar="URL", help="Use this team's server for the memory.")
    ] = None,
    token_stdin: Annotated[
        bool, typer.Option("--token-stdin", help="Read the server's token from standard input.")
    ] = False,
    ca: Annotated[
        str | None, typer.Option(metavar="FILE", help="Trust these certificates for the server.")
    ] = None,
    allow_http: Annotated[
        bool, typer.Option("--allow-http", help="Send the token to another machine unencrypted.")
    ] = False,
    imports: Annotated[
        bool | None,
        typer.Option("--import/--no-import", help="Send the agent's own memory to the server."),
    ] = None,
    own_off: Annotated[
        bool | None,
        typer.Option("--own-memory-off/--keep-own-memory", help="Switch the agent's own off."),
    ] = None,
    projects: Annotated[
        list[str] | None,
        typer.Option("--project", metavar="DIR", help="Import and switch off only here."),
    ] = None,
    as_json: AsJson = False,
) -> None:
    """Give an agent the memory tools, and the index when a session starts."""
    from recollate.cli import connect_server

    if undo and enable:
        raise typer.BadParameter("--enable does not go with --undo.")
    if server is not None and enable:
        raise typer.BadParameter("--enable does not go with --server, where an owner decides.")
    joins = server is not None and not undo
    if not joins and (token_stdin or ca or allow_http or imports or own_off or projects):
        raise typer.BadParameter("That option is only for connecting with --server.")
    run = _Run(kind, undo, dry_run, can_ask(as_json) and not yes, as_json)
    if server is not None and joins:
        only = connect_server.project_folders(projects or ())
        login, welcome = connect_server.log_in(
            kind, server, ca, allow_http=allow_http, from_stdin=token_stdin, asks=can_ask(as_json)
        )
        run.say(connect_server.introduce(login.url, welcome))
        with current_workspace() as workspace:
            result = run.configure(workspace, login) | {"enabled": welcome.enabled}
            if not dry_run:
                offer = connect_server.Offer(kind, imports, own_off, only, run.asks, as_json)
                result |= offer.make(workspace, login, welcome)
    else:
        with current_workspace() as workspace:
            result = run.configure(workspace, None)
            result["enabled"] = run.offer_switch(
                workspace, True if enable is None and yes else enable
            )
    if as_json:
        say_json(result)


@dataclass(frozen=True)
class _Run:
    kind: str
    undo: bool
    dry_run: bool
    asks: bool
    as_json: bool

    def say(self, text: str) -> None:
        if not self.as_json:
            say(text)

    def configure(self, workspace: Workspace, login: Login | None) -> dict[str, object]:
        from recollate.connect import connections
        from recollate.next_session.server_only import switch_back_on

        changes = connections.preview(workspace, self.kind, login, undo=self.undo)
        if not self.as_json:
            _show(changes, self.undo)
        if not self.dry_run:
            if changes and self.asks and not confirm("Make these changes?"):
                raise Refusal("Nothing was changed.")
            if self.undo:
                changes = connections.disconnect(workspace, self.kind)
                for folder in switch_back_on(workspace, self.kind):
                    self.say(f"Its own memory is on again in {shorten_home(folder)}.")
            else:
                changes = connections.connect(workspace, self.kind, login)
        agent = connections.connection(workspace, self.kind)
        self.say(_outcome(agent, bool(changes), self.undo, self.dry_run))
        return asdict(agent) | {"changes": list(map(asdict, changes)), "dry_run": self.dry_run}

    def offer_switch(self, workspace: Workspace, enable: bool | None) -> bool:
        """Whether agents.enabled is on afterwards."""
        from recollate.curate.preferences import set_preference

        if not (self.undo or self.dry_run or _is_enabled(workspace)):
            if enable is None:
                question = "Let connected agents read and write the memory (agents.enabled)?"
                enable = self.asks and confirm(question, default=True)
            if enable:
                set_preference(workspace, "agents.enabled", "true")
                self.say("agents.enabled is now on.")
        if not ((is_enabled := _is_enabled(workspace)) or self.undo):
            self.say(_HOW_TO_ENABLE)
        return is_enabled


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
