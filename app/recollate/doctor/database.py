"""The database: whole, of our format, with room to grow, and with nothing left half done."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from filelock import FileLock, Timeout

from recollate.curate.safekeeping.recovery import glance_at
from recollate.curate.workspace_folders import was_in_use
from recollate.curate.writing import journal
from recollate.doctor import backups
from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import Patient
from recollate.store.database import FORMAT, NewerFormat, require_fit_sqlite
from recollate.store.safekeeping.backups import backup_lock, backups_of
from recollate.store.safekeeping.damage import damage_in, damage_met_by
from recollate.store.wiping.wipe import is_wipe_pending

_MIB = 2**20
_LEAST_FREE = 50 * _MIB
_OUT_OF_STEP = """
    SELECT (SELECT count(*) FROM memory WHERE key NOT IN (SELECT rowid FROM search))
         + (SELECT count(*) FROM search WHERE rowid NOT IN (SELECT key FROM memory))
"""


def check(patient: Patient) -> Iterator[Finding]:
    if not (os.path.exists(patient.database) or was_in_use(patient.folder)):
        yield warning(
            f"There is no database in {patient.folder} yet.",
            "Run `recollate`. If you expected one, set RECOLLATE_HOME to its data folder.",
        )
        return
    if os.path.exists(patient.database):
        yield _room(patient)
    if damage := _damage(patient):
        yield damage
    elif (patient.format or "") > FORMAT:
        yield fault(
            f"It has format {patient.format}, and this Recollate knows only up to {FORMAT}.",
            "Upgrade Recollate.",
        )
    elif patient.format != FORMAT:
        yield warning(
            f"It has an older format than {FORMAT}.",
            "The next command backs it up and upgrades it.",
        )
    else:
        yield fine(f"It is whole, and has format {FORMAT}.")
        yield from _unfinished(patient)
        yield _search_index(patient)
        yield from backups.check(patient)


def _room(patient: Patient) -> Finding:
    free, size = shutil.disk_usage(patient.folder).free, patient.database.stat().st_size
    figures = f"It takes {size / _MIB:,.1f} MiB, and its disk has {free // _MIB:,} MiB free"
    mend = "Free some space, or move the data folder and set RECOLLATE_HOME."
    if free < _LEAST_FREE:
        return fault(f"{figures}, so saves will soon fail.", mend)
    if free < 2 * size:
        return warning(f"{figures}. A purge needs twice its size.", mend)
    return fine(f"{figures}.")


def _damage(patient: Patient) -> Finding | None:
    def look() -> str | None:
        with closing(patient.connect()) as connection:
            return damage_in(connection)

    require_fit_sqlite()
    try:
        cause = glance_at(patient.database).damage or damage_met_by(look)
    except NewerFormat:
        return None
    except sqlite3.DatabaseError as error:
        return fault(
            f"{patient.database} cannot be opened: {error}.",
            "Make it a file that you can read and write, and close what else holds it open.",
        )
    if cause is None:
        return None
    kept = "the newest sound backup" if backups_of(patient.database) else "an empty one"
    return fault(
        f"{patient.database} is damaged: {cause}.",
        f"Run {patient.command('reindex')}. It sets the file aside, puts {kept} in its place, and "
        "indexes the memories afresh. Their files are unharmed.",
    )


def _unfinished(patient: Patient) -> Iterator[Finding]:
    if not any(_left_open(patient)):
        return
    try:
        with FileLock(patient.folder / "write.lock", timeout=2):
            is_write_open, is_wipe_open = _left_open(patient)
    except Timeout:
        yield warning(
            "A write is under way.", "If it still is in a few minutes, end the process that writes."
        )
        return
    anything = patient.command("list")
    if is_wipe_open:
        with backup_lock(patient.database, wait=False) as is_free:
            is_wipe_open = is_free  # else it is under way
    if is_write_open:
        yield fault(
            "A write was cut off, so some files may be half changed.",
            f"Any command undoes it, such as {anything}.",
        )
    if is_wipe_open:
        yield fault(
            "A purge was cut off, so purged text may still be on the disk.",
            f"Close what else reads the database. Any command finishes it, such as {anything}.",
        )


def _left_open(patient: Patient) -> tuple[bool, bool]:
    with patient.reading() as session:
        return journal.is_open(session), is_wipe_pending(session)


def _search_index(patient: Patient) -> Finding:
    mend = f"Run {patient.command('reindex')}."
    try:
        with closing(patient.connect()) as connection:
            # FTS5's own check counts as a write. This reads all its terms, through a table that
            # exists only in this connection.
            connection.executescript(
                "PRAGMA query_only=OFF;"
                "CREATE VIRTUAL TABLE temp.terms USING fts5vocab(main, search, row);"
                "SELECT sum(cnt) FROM temp.terms;"
            )
            astray = connection.execute(_OUT_OF_STEP).fetchone()[0]
    except sqlite3.DatabaseError as error:
        return fault(f"The search index is damaged: {error}.", mend)
    if astray:
        return fault(f"The search index is out of step. Files that differ: {astray:,}.", mend)
    return fine("The search index is in step.")
