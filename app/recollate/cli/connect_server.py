"""The part of `connect` that is about a team's server: the token, and the agent's own memory."""

import os
import sys
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass

from recollate.cli.terminal import ask_unseen, confirm, remark, say
from recollate.connect.launch import whole
from recollate.connect.login import TOKEN_VARIABLE, Login, checked_token, login_for, server_address
from recollate.connect.own_memory import Batch, Report, hand_over, own_memory
from recollate.connect.registry import connector_for
from recollate.connect.team_server import TeamServer, remote_at
from recollate.curate.workspace import Workspace
from recollate.curate.workspace_folders import data_folder
from recollate.errors import Invalid, NotFound, Refusal
from recollate.files.git import checkout_of
from recollate.next_session.auto_memory import switch_of
from recollate.next_session.server_only import switch_off
from recollate.plurals import counted
from recollate.team.laptop_messages import Fate, Welcome

_LONGEST_LINE = 4096


def log_in(
    kind: str, address: str, ca: str | None, *, allow_http: bool, from_stdin: bool, asks: bool
) -> tuple[Login, Welcome]:
    """Writes nothing."""
    url = server_address(address, allow_http=allow_http)
    kept = None
    with suppress(NotFound):
        kept = login_for(data_folder(), url, kind)
    token = sys.stdin.readline(_LONGEST_LINE) if from_stdin else os.environ.get(TOKEN_VARIABLE, "")
    if not (token or from_stdin):
        if asks:
            hint = " (Enter keeps the saved one)" if kept else ""
            token = ask_unseen(f"Token for {url}{hint}")
        if not (token := token or (kept.token if kept else "")):
            raise Invalid(f"Give a token at the prompt, with --token-stdin or in {TOKEN_VARIABLE}.")
    # Agents hand their servers little of the environment.
    ca = ca or (kept.ca if kept else None) or os.environ.get("SSL_CERT_FILE")
    login = Login(url, checked_token(token), whole(ca) if ca else None)
    return login, TeamServer(login, kind).ask(Welcome, "/mcp/whoami")


def introduce(url: str, welcome: Welcome) -> str:
    rights = "read" if welcome.read_only else "read and save"
    where = "every project" if welcome.projects is None else ", ".join(welcome.projects)
    lines = [f"At {url}, this token acts for {welcome.person}. It can {rights} in {where}."]
    if welcome.projects is None and not welcome.read_only:
        lines.append("What the agent saves in any repository with a remote goes to the whole team.")
    if welcome.is_script:
        lines.append("It is a script's token, which opens more than an agent needs.")
    if not welcome.enabled:
        lines.append("Memory for agents is off there. An owner turns it on in Settings → Agents.")
    return "\n".join(lines)


@dataclass(frozen=True)
class Offer:
    """What becomes of the agent's own memory. None leaves a choice to a question, or undone."""

    kind: str
    imports: bool | None
    switches_off: bool | None
    only: Sequence[str]  # projects' main folders
    asks: bool
    as_json: bool

    def make(self, workspace: Workspace, login: Login, welcome: Welcome) -> dict[str, object]:
        batches = [
            batch
            for batch in own_memory(workspace, self.kind)
            if not self.only or batch.scope.path in self.only
        ]
        count = counted(sum(len(batch.memories) for batch in batches), "memory")
        title = connector_for(self.kind).title
        self._say(f"What {title} saves in its own folders never reaches the server.")
        if batches:
            self._say(f"It has {count} there.")
        reports = self._import(workspace, login, welcome, batches) if batches else []
        folders = self._switch_off(workspace, batches)
        return {"imported": [asdict(report) for report in reports], "switched_off": folders}

    def _import(
        self, workspace: Workspace, login: Login, welcome: Welcome, batches: list[Batch]
    ) -> list[Report]:
        if welcome.read_only and not self.imports:
            return []
        if self.imports is None and self.asks:
            batches = [each for each in batches if not each.has_destination or _wants(each)]
        elif not self.imports:
            if self.imports is None:
                self._say("To send them, run this again with --import.")
            return []
        reports: list[Report] = []
        try:
            server = TeamServer(login, self.kind)
            for report in hand_over(workspace, server, welcome.person_id, batches):
                reports.append(report)
        except Refusal as refusal:
            refusal.add_note("The agent is connected. Run this again to import the rest.")
            raise
        finally:
            if reports and not self.as_json:
                _show(reports)
        return reports

    def _switch_off(self, workspace: Workspace, batches: list[Batch]) -> list[str]:
        """Only where the server takes over, which is in a project with a remote."""
        if self.switches_off is False:
            return []
        here = checkout_of(os.getcwd())
        known = [batch.scope.path for batch in batches] + [here.main_root if here else None]
        done = []
        for folder in dict.fromkeys(self.only or known):
            if not (folder and os.path.isdir(folder) and remote_at(folder)):
                continue
            switch = switch_of(workspace.machine, self.kind, folder)
            if switch.is_on is None:
                self._say(switch.why_not)
                break
            if not switch.is_on:
                continue
            if self.switches_off is None and not self.asks:
                self._say("To switch its own memory off, run this again with --own-memory-off.")
                break
            shown = workspace.machine.shortened(switch.path)
            question = f"Switch its own memory off in {shown}? {switch.note}"
            if self.switches_off or confirm(question):
                try:
                    switch_off(workspace, self.kind, folder)
                except Refusal as refusal:
                    remark(f"Its own memory stays on in {folder}. {refusal}")
                    continue
                self._say(f"Its own memory is switched off in {shown}.")
                done.append(folder)
        return done

    def _say(self, text: str) -> None:
        if not self.as_json:
            say(text)


def project_folders(paths: Sequence[str]) -> list[str]:
    folders = []
    for path in map(whole, paths):
        checkout = checkout_of(path) if os.path.isdir(path) else None
        if not (checkout and checkout.remote()):
            raise Invalid(f"{path} is no clone with a git remote called origin.")
        folders.append(checkout.main_root)
    return folders


def _wants(batch: Batch) -> bool:
    where = f"{batch.remote}, for the whole team" if batch.remote else "your user-wide scope"
    count = counted(len(batch.memories), "memory")
    return confirm(f"Import {count} into {where}?")


def _show(reports: list[Report]) -> None:
    counts = Counter(report.outcome for report in reports)
    say("Import: " + ", ".join(f"{counts[fate]:,} {fate}" for fate in Fate if counts[fate]) + ".")
    missing: dict[str, list[str]] = {}
    for each in reports:
        if not each.outcome.has_arrived:
            heading = f"{each.outcome.capitalize()}, of {each.project}. {each.why}".strip()
            missing.setdefault(heading, []).append(each.name)
    for heading, names in missing.items():
        say("\n  ".join([heading, *names]))
