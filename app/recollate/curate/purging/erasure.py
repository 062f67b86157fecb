"""What every purge does around its deletion, so that no copy and no byte of it stays."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from sqlmodel import Session

from recollate.curate.workspace import Workspace
from recollate.errors import Mended, Unavailable
from recollate.store.safekeeping.aside import discard_aside
from recollate.store.safekeeping.backups import (
    Occasion,
    Unsound,
    backup_lock,
    discard_backups,
    make_backup,
)
from recollate.store.wiping.wipe import finish_wipe, request_wipe


@contextmanager
def erasure(workspace: Workspace) -> Iterator[None]:
    """Enter without the write lock, and delete within `deleting`."""
    file = workspace.file
    with file.tending(), backup_lock(file.path):
        # The backups are about to go, so this is the last chance to need them.
        if file.mend(thorough=True):
            raise Mended
        yield
        with file.in_use():
            finish_wipe(workspace.engine, workspace.locked)
        with suppress(Unavailable, Unsound, OSError, sqlite3.Error):  # it is due, and tried again
            make_backup(file.path, Occasion.DAILY, check=False)


@contextmanager
def deleting(workspace: Workspace) -> Iterator[Session]:
    with workspace.writing() as session:
        yield session
        request_wipe(session)
        session.flush()
        # Before the commit, so that no crash leaves a copy from which it could come back.
        discard_backups(workspace.file.path)
        discard_aside(workspace.file.path)
