"""Making deleted rows leave every byte of the database's files."""

import time
from pathlib import Path

from sqlalchemy import Engine
from sqlmodel import Session

from recollate.errors import Unavailable
from recollate.store.database import run_outside_transaction
from recollate.store.model_results import discard_model_results
from recollate.store.search import drop_deleted_terms
from recollate.store.settings import get_setting, put_setting

_PENDING = "wipe_pending"
_WAIT_FOR_READERS_SECONDS = 120


def request_wipe(session: Session) -> None:
    """Committed with the deletion, so that a crash cannot come between the two."""
    put_setting(session, _PENDING, True)


def is_wipe_pending(session: Session) -> bool:
    return bool(get_setting(session, _PENDING))


def finish_wipe(engine: Engine) -> None:
    """Call with the write lock held and no session of this thread open."""
    with Session(engine) as session:
        if not is_wipe_pending(session):
            return
        drop_deleted_terms(session)
        session.commit()
    run_outside_transaction(engine, "VACUUM")
    if not empty_log(engine):
        raise Unavailable(
            "The history is deleted, but another program is reading the database, so its "
            "bytes are still on disk. Close that program; the next start wipes them."
        )
    # Only now has every rule that could still see the purged text let go.
    discard_model_results(Path(str(engine.url.database)).parent)
    with Session(engine) as session:
        put_setting(session, _PENDING, False)
        session.commit()


def empty_log(engine: Engine) -> bool:
    """False if a reader would not let go. Deleted rows stay in the write-ahead log until then."""
    deadline = time.monotonic() + _WAIT_FOR_READERS_SECONDS
    # An open reader defeats the checkpoint, which says so only in its first column.
    while run_outside_transaction(engine, "PRAGMA wal_checkpoint(TRUNCATE)")[0]:
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True
