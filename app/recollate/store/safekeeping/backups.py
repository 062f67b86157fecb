"""The database's automatic backups: one a day if something changed, and one before a migration."""

import re
import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from filelock import FileLock, Timeout

from recollate.errors import Unavailable
from recollate.files.atomic import sync_folder
from recollate.store.database import connect, connect_to_look
from recollate.store.safekeeping import high_water
from recollate.store.safekeeping.damage import damage_in, damage_met_by, is_index_damaged
from recollate.store.safekeeping.durable import new_private_file, put_in_place

FOLDER = "backups"
KEPT = 3  # of each kind
DAY_SECONDS = 24 * 3600
_WAIT_SECONDS = 600
_ROOM_FOR_SAVES = 100 * 2**20
_NAME = re.compile(r"(daily|before-upgrade)-\d{8}-\d{6}-(\d+)\.db")


class Occasion(StrEnum):
    DAILY = "daily"
    UPGRADE = "before-upgrade"


class Unsound(Exception):
    """The copy showed damage, and was not kept."""


@dataclass(frozen=True, order=True)
class Backup:
    generation: int  # which tells the newer of two, whatever the clock has done
    time: float
    occasion: str
    path: Path


def backups_of(database: Path) -> list[Backup]:
    """Newest first."""
    found = []
    for path in database.with_name(FOLDER).glob("*.db"):
        if named := _NAME.fullmatch(path.name):
            with suppress(FileNotFoundError):
                found.append(Backup(int(named[2]), path.stat().st_mtime, named[1], path))
    return sorted(found, reverse=True)


def is_due(database: Path) -> bool:
    if not (backups := backups_of(database)):
        return True
    now, newest = high_water.read_high_water(database), backups[0]
    has_changed = now is None or now.generation != newest.generation
    return has_changed and abs(time.time() - newest.time) >= DAY_SECONDS


@contextmanager
def backup_lock(database: Path, *, wait: bool = True) -> Iterator[bool]:
    """Whether it was had. Take it before the write lock.

    A purge holds it from start to end, so that no copy from before it can turn up after it.
    """
    lock = FileLock(database.with_name("backup.lock"))
    try:
        lock.acquire(_WAIT_SECONDS if wait else 0)
    except Timeout:
        if wait:
            raise Unavailable("A backup or a purge is still under way. Try again later.") from None
    try:
        yield lock.is_locked
    finally:
        lock.release()


def make_backup(database: Path, occasion: Occasion, *, check: bool = True) -> None:
    """Call with the backup lock held. Writers go on meanwhile."""
    folder = database.with_name(FOLDER)
    size = database.stat().st_size
    if shutil.disk_usage(database.parent).free < size + min(size, _ROOM_FOR_SAVES):
        raise Unavailable(f"The disk has no room for a backup of {database}. Free some space.")
    folder.mkdir(0o700, exist_ok=True)
    partial = folder / "partial"
    try:
        if damage_met_by(lambda: _copy_and_check(database, partial, check=check)):
            raise Unsound
        with closing(connect(partial)) as copy:
            generation, _ = copy.execute(high_water.QUERY).fetchone()
        name = f"{occasion}-{time.strftime('%Y%m%d-%H%M%S')}-{generation}.db"
        put_in_place(partial, folder / name)
    finally:
        partial.unlink(missing_ok=True)
    alike = [each for each in backups_of(database) if each.occasion == occasion]
    for old in [each for each in alike if each.path.name != name][KEPT - 1 :]:
        old.path.unlink(missing_ok=True)


@contextmanager
def copy_of(database: Path, path: Path) -> Iterator[sqlite3.Connection]:
    """One moment of it, as a single file. It is not synced yet."""
    for companion in ("-wal", "-shm", "-journal"):  # of a copy that was cut off
        Path(f"{path}{companion}").unlink(missing_ok=True)
    with (
        closing(connect_to_look(database)) as original,
        closing(connect(new_private_file(path))) as copy,
    ):
        copy.executescript("PRAGMA journal_mode=OFF; PRAGMA synchronous=OFF")
        original.backup(copy)  # in one step, which no writer can make start again
        copy.execute("SELECT count(*) FROM sqlite_master").fetchall()
        copy.execute("PRAGMA journal_mode=MEMORY").fetchall()
        yield copy


def discard_backups(database: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(database.with_name(FOLDER))
    sync_folder(database.parent)


def _copy_and_check(database: Path, path: Path, *, check: bool) -> str | None:
    with copy_of(database, path) as copy:
        if check and (damage_in(copy) or is_index_damaged(copy)):
            raise Unsound
        # A write that was under way would be undone by a restore, and may hold an agent's token.
        copy.execute("DELETE FROM intent")
    return None
