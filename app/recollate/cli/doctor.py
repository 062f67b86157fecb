"""`recollate doctor`, and the one mend that no other command makes."""

from dataclasses import asdict

import typer

from recollate.cli.options import AsJson
from recollate.cli.plumbing import say_json, workspace_as_it_is
from recollate.cli.terminal import say
from recollate.plurals import counted


def doctor(as_json: AsJson = False) -> None:
    """Check the install, and say how to mend each fault. Changes nothing."""
    from recollate.agents.agent import Machine
    from recollate.curate import workspace_folders as folders
    from recollate.doctor.examination import examine
    from recollate.doctor.finding import Level
    from recollate.doctor.patient import Patient

    data = folders.data_folder().absolute()
    name = folders.existing_name(data, folders.chosen_name.get())
    report = examine(Patient(folders.workspace_folder(data, name), Machine.current()))
    findings = [(check, finding) for check, found in report.items() for finding in found]
    faults = sum(finding.level == Level.FAULT for _, finding in findings)
    if as_json:
        listed = [{"check": check, **asdict(finding)} for check, finding in findings]
        say_json({"workspace": name, "faults": faults, "findings": listed})
    else:
        for check, finding in findings:
            say(f"{finding.level:<9}{check:<13}{finding.message}")
            if finding.mend:
                say(f"{'':<22}{finding.mend}")
        say(f"\n{counted(faults, 'fault')}." if faults else "\nNo faults.")
        if others := [each for each in folders.names_in(data) if each != name]:
            say(f"Not checked, but by --workspace NAME: {', '.join(others)}.")
    if faults:
        raise typer.Exit(1)


def reindex(as_json: AsJson = False) -> None:
    """Make the search index anew."""
    from recollate.curate.safekeeping.reindex import reindex

    with workspace_as_it_is() as workspace:
        files = reindex(workspace)
    if as_json:
        say_json({"files": files})
    else:
        say(f"Indexed {counted(files, 'file')}.")
