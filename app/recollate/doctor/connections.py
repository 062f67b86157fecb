"""Each agent's config: readable, naming a program that exists, and leading to memory."""

import os
import shlex
import shutil
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from recollate.connect.connector import Connector
from recollate.connect.entries import Entries, entries_of
from recollate.connect.login import login_for
from recollate.connect.plan import UnusableConfig
from recollate.connect.registry import CONNECTORS
from recollate.connect.team_server import HOOK_PATIENCE_SECONDS, TeamServer
from recollate.curate.preferences import agents_enabled
from recollate.curate.workspace_folders import DEFAULT, exists
from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import NoRecords, Patient
from recollate.errors import Refusal
from recollate.team.laptop_messages import Welcome


def check(patient: Patient) -> Iterator[Finding]:
    found = []
    for connector in CONNECTORS:
        try:
            found.append(_agent(patient, connector))
        except (NoRecords, DBAPIError):  # the database's own check tells of that
            found.append(fine(f"{connector.title} runs a program that exists."))
    none = fine("No agent here is connected. `recollate connect AGENT` does that.")
    yield from [finding for finding in found if finding] or [none]


def _agent(patient: Patient, connector: Connector) -> Finding | None:
    try:
        entries = entries_of(connector, patient.machine)
    except UnusableConfig as refusal:
        return fault(str(refusal), f"Mend that file, which {connector.title} needs too.")
    if not entries.programs:
        return None
    url, title = entries.option("--server"), connector.title
    server = f" --server {shlex.quote(url)}" if url else ""
    again = patient.command(f"connect {connector.kind}{server}")
    search_path = patient.machine.variables.get("PATH", os.defpath)
    for program, config in entries.programs.items():
        if not shutil.which(patient.machine.expanded(program), path=search_path):
            message = f"{config} has {title} run {program}, which is no program here."
            return fault(message, f"Run {again}.")
    if not entries.words:
        return fault(f"{title} has the hooks, but not the tools.", f"Run {again}.")
    if url:
        return _server(connector, _data_of(patient, entries), url, again)
    return _this_machine(patient, title, entries, again)


def _data_of(patient: Patient, entries: Entries) -> Path:
    return Path(str(entries.variables.get("RECOLLATE_HOME") or patient.folder.parents[1]))


def _server(connector: Connector, data: Path, url: str, again: str) -> Finding:
    try:
        server = TeamServer(
            login_for(data, url, connector.kind), connector.kind, HOOK_PATIENCE_SECONDS
        )
        welcome = server.ask(Welcome, "/mcp/whoami")
    except Refusal as refusal:
        mend = f"See that the server runs. {again} takes another token or address."
        return fault(f"{connector.title}: {refusal}", mend)
    if not welcome.enabled:
        return fault(
            f"{connector.title} reaches {url}, where agents are switched off.",
            "Have an owner switch them on, in Settings → Agents.",
        )
    return fine(f"{connector.title} reaches {url}, as {welcome.person}.")


def _this_machine(patient: Patient, title: str, entries: Entries, again: str) -> Finding:
    data, name = _data_of(patient, entries), entries.option("--workspace") or DEFAULT
    if not exists(data, name):
        return fault(f"{title} uses the workspace “{name}”, which is gone.", f"Run {again}.")
    if os.path.realpath(data) != os.path.realpath(patient.folder.parents[1]):
        return warning(f"{title} uses another data folder, {data}.", f"For this one, run {again}.")
    if name != patient.folder.name:
        return fine(f"{title} is connected to the workspace “{name}”.")
    with patient.reading() as session:
        if agents_enabled(session):
            return fine(f"{title} is connected.")
    return fault(
        f"{title} is connected, but agents are switched off, so its tools refuse.",
        f"Run {patient.command('settings set agents.enabled true')}.",
    )
