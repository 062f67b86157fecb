"""The automatic backups, and what a damaged database has cost."""

import time
from collections.abc import Iterator

from recollate.curate.safekeeping.upkeep import FAILURE
from recollate.doctor.finding import Finding, fine, warning
from recollate.doctor.patient import Patient
from recollate.store.safekeeping.aside import folders_aside
from recollate.store.safekeeping.backups import backups_of, is_due
from recollate.store.safekeeping.recoveries import last_recovery


def check(patient: Patient) -> Iterator[Finding]:
    with patient.reading() as session:
        recovery = last_recovery(session)
    aside = folders_aside(patient.database)
    if recovery:
        yield warning(
            recovery.story, "Look over your memories. An owner can dismiss this in the console."
        )
    if aside:
        yield warning(
            f"Damaged databases set aside in {aside[0].parent}: {len(aside)}.",
            "`.recover` in sqlite3 may save more from a copy. Delete them when you are done; "
            "the next purge does so too.",
        )
    if (failure := patient.folder / FAILURE).exists() and is_due(patient.database):
        yield warning(
            f"The last backup failed: {failure.read_text('utf-8', 'replace')}",
            "Mend that. It is tried again within an hour of use.",
        )
    if backups := backups_of(patient.database):
        newest = time.strftime("%Y-%m-%d %H:%M", time.localtime(backups[0].time))
        yield fine(f"Automatic backups: {len(backups)}. The newest is of {newest}.")
    else:
        yield fine("There is no automatic backup yet. The next command makes one.")
