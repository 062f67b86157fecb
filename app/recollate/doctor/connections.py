"""Each agent's config: readable, and naming a program that exists."""

import os
import shutil
from collections.abc import Iterator

from recollate.connect.connector import Connector
from recollate.connect.entries import installed_programs
from recollate.connect.plan import UnusableConfig
from recollate.connect.registry import CONNECTORS
from recollate.curate.preferences import agents_enabled
from recollate.doctor.finding import Finding, fault, fine
from recollate.doctor.patient import Patient


def check(patient: Patient) -> Iterator[Finding]:
    connected = []
    for connector in CONNECTORS:
        try:
            programs = installed_programs(connector, patient.machine)
        except UnusableConfig as refusal:
            yield fault(str(refusal), f"{connector.title} cannot read that file either.")
            continue
        if programs:
            connected.append(connector)
            yield _programs(patient, connector, programs)
    if not connected:
        yield fine("No agent here is connected. `recollate connect AGENT` does that.")
        return
    with patient.reading() as session:
        if not agents_enabled(session):
            yield fault(
                "Agents are connected, but switched off, so their tools refuse.",
                f"Run {patient.command('settings set agents.enabled true')}.",
            )


def _programs(patient: Patient, connector: Connector, programs: dict[str, str]) -> Finding:
    search_path = patient.machine.variables.get("PATH", os.defpath)
    for program, config in programs.items():
        if not shutil.which(patient.machine.expanded(program), path=search_path):
            return fault(
                f"{config} has {connector.title} run {program}, which is no program here.",
                f"Run {patient.command(f'connect {connector.kind}')}.",
            )
    return fine(f"{connector.title} is connected.")
