"""Making deleted rows leave every byte of the database's files, in steps that let saves through."""

import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path

from sqlalchemy import Engine
from sqlmodel import Session

from recollate.errors import Unavailable
from recollate.store.database import connect, run_outside_transaction
from recollate.store.model_results import discard_model_results
from recollate.store.safekeeping.backups import backup_lock, discard_backups
from recollate.store.settings import get_setting, put_setting
from recollate.store.wiping import slack
from recollate.store.wiping.index_merge import merge_steps

Lock = Callable[[], AbstractContextManager[object]]  # takes the write lock

_PENDING = "wipe_pending"
_WAIT_FOR_READERS_SECONDS = 120
_WAIT_WITH_THE_LOCK_SECONDS = 0.5
_MOST_PAGES_VACUUMED = 16_000  # about a second's work
_PAGES_ZEROED_A_STEP = 10_000


def request_wipe(session: Session) -> None:
    """Committed with the deletion, so that a crash cannot come between the two."""
    put_setting(session, _PENDING, True)


def is_wipe_pending(session: Session) -> bool:
    return bool(get_setting(session, _PENDING))


def is_being_wiped(session: Session, engine: Engine) -> bool:
    """Right now. A wipe that has failed stays pending, but nobody holds its lock."""
    if not is_wipe_pending(session):
        return False
    with backup_lock(_path(engine), wait=False) as is_free:
        return not is_free


def finish_wipe(engine: Engine, locked: Lock) -> None:
    """Call with the backup lock held, but not the write lock, and no session of this thread."""
    database = _path(engine)
    with Session(engine) as session:
        if not is_wipe_pending(session):
            return
    with closing(connect(database)) as connection:
        steps = merge_steps(connection)
        has_more = True
        while has_more:
            with locked():
                has_more = next(steps, False)
    if not (_clear_unused_bytes(engine, locked) and empty_log(engine, locked)):
        raise Unavailable(
            "The history is deleted, but another program is reading the database, so its "
            "bytes are still on disk. Close that program; the next start wipes them."
        )
    # Only now has every rule that could still see the purged text let go.
    discard_model_results(database.parent)
    discard_backups(database)  # an upgrade may have made one since the deletion
    with locked(), Session(engine) as session:
        put_setting(session, _PENDING, False)
        session.commit()


def empty_log(engine: Engine, locked: Lock) -> bool:
    """False if a reader would not let go. Deleted rows stay in the write-ahead log until then."""
    with closing(connect(_path(engine), _WAIT_WITH_THE_LOCK_SECONDS)) as connection:

        def attempt() -> bool:
            # An open reader defeats the checkpoint, which says so only in its first column.
            return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]

        return _once_readers_let(attempt, locked)


def _once_readers_let(attempt: Callable[[], bool], locked: Lock) -> bool:
    """Under our lock, since SQLite would refuse at once a writer that has begun by reading."""
    deadline = time.monotonic() + _WAIT_FOR_READERS_SECONDS
    while True:
        with locked():
            if attempt():
                return True
        if time.monotonic() > deadline:
            return False
        time.sleep(_WAIT_WITH_THE_LOCK_SECONDS)


def _clear_unused_bytes(engine: Engine, locked: Lock) -> bool:
    pages, has_maps, journal = (
        run_outside_transaction(engine, f"PRAGMA {name}")[0]
        for name in ("page_count", "auto_vacuum", "journal_mode")
    )
    is_usual = sys.platform != "win32" and journal == "wal" and not has_maps
    if not (is_usual and _MOST_PAGES_VACUUMED < pages < slack.MOST_PAGES // 2):
        with locked():
            run_outside_transaction(engine, "VACUUM")
        return True
    page = 1

    def zero(most: int) -> bool:
        nonlocal page
        reached = _zero_slack(_path(engine), page, most)
        page = page if reached is None else reached
        return reached is not None

    while page:
        if not _once_readers_let(lambda: zero(_PAGES_ZEROED_A_STEP), locked):
            return False
    # A save between two steps can move a page to where we had been. This finds little left to do.
    return _once_readers_let(lambda: zero(slack.MOST_PAGES), locked)


def _zero_slack(database: Path, first: int, most: int) -> int | None:
    command = [sys.executable, "-I", slack.__file__, str(database), str(first), str(most)]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    if done.returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"status {done.returncode}"
        raise Unavailable(
            f"The history is deleted, but its bytes could not be wiped ({cause}). "
            "The next start tries again."
        )
    return int(done.stdout) if done.stdout else None


def _path(engine: Engine) -> Path:
    return Path(str(engine.url.database))
