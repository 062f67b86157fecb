"""The database: whole, of our format, with room to grow, and with nothing left half done."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing

from filelock import FileLock, Timeout

from recollate.curate import journal
from recollate.doctor.finding import Finding, fault, fine, warning
from recollate.doctor.patient import Patient
from recollate.store.database import FORMAT
from recollate.store.wipe import is_wipe_pending

_MIB = 2**20
_LEAST_FREE = 50 * _MIB
_OUT_OF_STEP = """
    SELECT (SELECT count(*) FROM memory WHERE key NOT IN (SELECT rowid FROM search))
         + (SELECT count(*) FROM search WHERE rowid NOT IN (SELECT key FROM memory))
"""


def check(patient: Patient) -> Iterator[Finding]:
    if not os.path.exists(patient.database):
        yield warning(
            f"There is no database in {patient.folder} yet.",
            "Run `recollate`. If you expected one, set RECOLLATE_HOME to its data folder.",
        )
        return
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
            f"Back up {patient.folder}. The next command upgrades it, with no way back.",
        )
    else:
        yield fine(f"It is whole, and has format {FORMAT}.")
        yield from _unfinished(patient)
        yield _search_index(patient)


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
    try:
        with closing(patient.connect()) as connection:
            verdict = connection.execute("PRAGMA integrity_check(1)").fetchone()[0]
    except sqlite3.DatabaseError as error:
        if not error.sqlite_errorname.startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB")):
            return fault(
                f"{patient.database} cannot be opened: {error}.",
                "Make it a file that you can read and write, and close what else holds it open.",
            )
        verdict = str(error)
    except UnicodeDecodeError:  # SQLite's own message quotes the damage
        verdict = "its schema is garbled"
    if verdict == "ok":
        return None
    if "main.search" in verdict:  # SQLite 3.44 and later look into FTS5 too
        return None
    return fault(
        f"{patient.database} is damaged: {verdict.splitlines()[-1]}.",
        f"Stop Recollate, and move {patient.folder} aside. Then import your last full export. "
        "Without one, try `.recover` in sqlite3 on a copy. Agents' own files are unharmed, and "
        "the shared store's lie in that folder, under memory/.",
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
