"""Setting a damaged database aside, and putting the best that is left in its place.

The successor is finished before anything is moved. A process that is killed in between leaves a
missing database, which is damage like any other.
"""

import logging
import os
import shutil
import sqlite3
import time
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from sqlmodel import Session

from recollate.curate.safekeeping.successor import fit_to_succeed, was_a_teams
from recollate.curate.workspace_folders import SCRATCH, was_in_use
from recollate.logs import facts
from recollate.store.database import (
    connect_to_look,
    driver_of,
    migrate,
    open_database,
    refuse_newer,
)
from recollate.store.safekeeping import high_water
from recollate.store.safekeeping.aside import close_folder, next_folder_aside, set_aside
from recollate.store.safekeeping.backups import Backup, backups_of, copy_of
from recollate.store.safekeeping.damage import (
    damage_in,
    damage_met_by,
    is_index_damaged,
    rebuild_index,
    require_readable,
)
from recollate.store.safekeeping.durable import new_private_file, put_in_place
from recollate.store.safekeeping.recoveries import Recovery, put_recovery
from recollate.store.safekeeping.roster import Roster, read_roster

log = logging.getLogger(__name__)

_BEHIND = "its latest writes are missing, as when its log is garbled"


@dataclass
class Glance:
    """What can be told at once. Neither is set for a database that is yet to be made."""

    format: str | None = None
    damage: str | None = None
    generation: int = 0


def glance_at(database: Path) -> Glance:
    """It changes no byte of the database or its log."""
    noted, glance = high_water.read_high_water(database), Glance()
    try:
        size = database.stat().st_size
    except FileNotFoundError:
        size = None

    def look() -> str | None:
        with closing(connect_to_look(database)) as connection:
            if not connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
                return "it is empty" if was_in_use(database.parent) else None
            [(stored,)] = connection.execute("SELECT version_num FROM alembic_version")
            if not (stored.isascii() and stored.isdigit()):
                return "its format cannot be told"
            glance.format = stored
            refuse_newer(stored)
            glance.generation, _ = connection.execute(high_water.QUERY).fetchone()
        return _BEHIND if noted and glance.generation < noted.generation else None

    if size:  # SQLite would delete the log of an empty file
        glance.damage = damage_met_by(look)
    elif was_in_use(database.parent):
        glance.damage = "its file is gone" if size is None else "it is empty"
    return glance


def recover(database: Path, cause: str) -> Recovery:
    """Call with the write lock held."""
    require_readable(database)
    if roster := read_roster(database):
        refuse_newer(roster["alembic_version"][0]["version_num"])
    workshop = database.with_name(SCRATCH) / "recovery"
    shutil.rmtree(workshop, ignore_errors=True)
    workshop.parent.mkdir(0o700, exist_ok=True)
    workshop.mkdir(0o700)
    try:
        successor, unfit = workshop / database.name, list[Path]()
        is_team = was_a_teams(database.parent, roster)
        until = _copy_the_best(database, successor, unfit, cause, is_team=is_team)
        aside = next_folder_aside(database)
        recovery = Recovery(time.time(), cause, None, until, is_locked_out=False)
        if unfit or aside.exists() or database.exists() or os.path.exists(f"{database}-wal"):
            recovery = replace(recovery, folder=aside.relative_to(database.parent).as_posix())
        recovery = _finish(successor, database, roster, recovery)
        if recovery.folder:
            set_aside(database, aside, unfit)
        Path(f"{database}-shm").unlink(missing_ok=True)
        put_in_place(successor, database)
        close_folder(aside, recovery.story)
    finally:
        shutil.rmtree(workshop, ignore_errors=True)
    log.warning(
        "A damaged database was replaced. `recollate doctor` says what was lost.",
        extra=facts(workspace=database.parent.name),
    )
    return recovery


def _copy_the_best(
    database: Path, successor: Path, unfit: list[Path], cause: str, *, is_team: bool
) -> float | None:
    """How far its history goes. None if nothing was fit, and it is empty."""
    candidates = backups_of(database)
    if cause == _BEHIND:  # what is left of it may be sound, and newer than any backup
        left = Backup(glance_at(database).generation, 0, "", database)
        candidates = sorted([left, *candidates], reverse=True)
    for each in candidates:
        if not damage_met_by(lambda: _copy(each.path, successor, is_team=is_team)):  # noqa: B023
            return each.time or _newest_change(successor)
        if each.path != database:
            require_readable(each.path)
            unfit.append(each.path)
    new_private_file(successor)
    return None


def _copy(backup: Path, successor: Path, *, is_team: bool) -> str | None:
    """Why it is unfit, if it is."""
    with copy_of(backup, successor) as copy:
        if damage := damage_in(copy):
            return damage
        [(stored,)] = copy.execute("SELECT version_num FROM alembic_version")
        refuse_newer(stored)
        if is_team and not copy.execute("SELECT 1 FROM scope WHERE kind = 'team'").fetchall():
            return "it would show the team what one person kept before"
        return (
            "its index is garbled" if is_index_damaged(copy) and not rebuild_index(copy) else None
        )


def _newest_change(successor: Path) -> float:
    with closing(sqlite3.connect(successor)) as connection:
        [(newest,)] = connection.execute("SELECT max(time) FROM change")
    return newest or time.time()


def _finish(successor: Path, database: Path, roster: Roster | None, recovery: Recovery) -> Recovery:
    engine = open_database(successor)
    try:
        migrate(engine)
        with Session(engine) as session:
            people = set(session.connection().exec_driver_sql("SELECT id FROM person").scalars())
            if roster and not people <= {person["id"] for person in roster["person"]}:
                roster = None  # of another workspace
            fit_to_succeed(session, database, roster)
            recovery = replace(recovery, is_locked_out=roster is None)
            put_recovery(session, recovery)
            session.commit()
        with engine.connect() as connection:
            driver = driver_of(connection)
            # Closing would merge the log too, but would not tell of a full disk.
            driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()
    finally:
        engine.dispose()
    return recovery
