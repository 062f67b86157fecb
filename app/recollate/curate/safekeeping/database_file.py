"""A workspace's database as a file: made, upgraded, and replaced if damaged, even while in use."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from sqlalchemy.exc import IntegrityError

from recollate.curate.safekeeping.recovery import glance_at, recover
from recollate.curate.workspace_folders import DATABASE
from recollate.curate.writing.lock import WriteLock
from recollate.errors import Mended, Unavailable
from recollate.files.disk import cause_of
from recollate.files.faults import Unwritable, why_refused
from recollate.store.commits import Commits
from recollate.store.database import (
    FORMAT,
    connect,
    connect_to_look,
    migrate,
    open_database,
    require_fit_sqlite,
    run_outside_transaction,
)
from recollate.store.safekeeping import high_water, roster
from recollate.store.safekeeping.backups import Occasion, Unsound, backup_lock, make_backup
from recollate.store.safekeeping.damage import (
    SIGNS,
    damage_in,
    damage_met_by,
    is_index_damaged,
    needs_no_examination,
    of_sqlite,
    rebuild_index,
)

log = logging.getLogger(__name__)

_REST_AFTER_A_FALSE_ALARM = 20  # times as long as the examination took


class DatabaseFile:
    def __init__(self, folder: Path) -> None:
        self.path = folder / DATABASE
        self.engine = open_database(self.path, may_create=False)
        self.commits = Commits(self.path)
        self.replacements = 0  # seen by this process. What was learnt before one no longer holds
        self._lock = WriteLock(folder)
        self._examining = threading.Lock()
        self._identity: tuple[int, int] | None = None
        self._trusted_until = 0.0
        roster.keep_roster(self.engine, self.path)

    def open(self) -> None:
        require_fit_sqlite()
        with self.tending():
            self._identity = self._identify()
            if (glance := glance_at(self.path)).damage:
                self.mend(thorough=False)
                glance = glance_at(self.path)
            if glance.format != FORMAT:
                self._upgrade()
        self.follow()

    def close(self) -> None:
        self.commits.close()
        self.engine.dispose()

    @property
    def is_in_place(self) -> bool:
        """Whether the file that is open is surely still the database."""
        try:
            return self._identity is not None and self._identify() == self._identity
        except OSError:
            return False

    def follow(self) -> None:
        """Let go of a file that is no longer the database."""
        if self.is_in_place:
            return
        with self.tending():
            if self._identify() is None:
                self.mend(thorough=False)
            if (now := self._identify()) != self._identity:
                self.close()
                self._identity = now
                self.replacements += 1

    @property
    def is_wanted(self) -> bool:
        """Whether another writer waits for the write lock."""
        return self._lock.is_wanted

    @contextmanager
    def held(self, *, wait: bool = True) -> Iterator[bool]:
        """The write lock. Yields whether this thread took it just now."""
        with self.in_use(), self._lock.held(wait=wait) as is_outermost:
            if is_outermost:
                self.follow()  # it may have been replaced while we waited
            try:
                yield is_outermost
            finally:
                if is_outermost:
                    self._note_high_water()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """An error that may come from damage has the database examined, and mended."""
        if not self._lock.is_mine:  # else a plan would go on in another database than it began in
            self.follow()
        before = self.replacements
        with self._naming_faults(passing_signs=self._lock.is_mine):
            try:
                yield
            except SIGNS as error:
                if self._lock.is_mine:
                    raise  # to whoever took the lock
                if self._has_mended(error, before):
                    raise Mended from None
                raise

    def mend(self, *, thorough: bool, with_index: bool = False) -> bool:
        """Whether there was damage. Looking at the search index holds up writers."""
        with self.tending():
            examined = self._identify()
            is_plain = glance_at(self.path).damage is not None
            cause = self._deep_damage() if thorough and not is_plain else None
            if not (is_plain or cause or with_index):
                return False
            with self._lock.held():
                if self._identify() != examined:  # another process was quicker
                    cause = None
                cause = glance_at(self.path).damage or cause
                is_rebuilt = None if cause or not with_index else self._rebuild_damaged_index()
                if is_rebuilt is False:
                    cause = "its search index is garbled"
                if cause:
                    recover(self.path, cause)
                if is_replaced := cause is not None or self._identify() != examined:
                    self.close()
                    self._identity = self._identify()
                    self.replacements += 1
                    self.note_roster()
                    self._note_high_water()
            return is_replaced or bool(is_rebuilt)

    @contextmanager
    def tending(self) -> Iterator[None]:
        """For work on the database's own files, whose faults are then refusals."""
        try:
            with self._naming_faults():
                yield
        except OSError as error:
            raise self._unusable(error) from error

    def note_roster(self) -> None:
        """Call with the write lock held."""
        with closing(connect(self.path)) as connection:
            roster.write_roster(connection, self.path)

    def _has_mended(self, error: BaseException, before: int) -> bool:
        is_of_sqlite = of_sqlite(error) is not None and not isinstance(error, IntegrityError)
        if needs_no_examination(error):
            self.follow()  # a file that is gone cannot be opened
            return self.replacements != before
        with self._examining:
            self.follow()
            if self.replacements != before:
                return True
            if not is_of_sqlite and time.monotonic() < self._trusted_until:
                return False
            started = time.monotonic()
            if self.mend(thorough=True, with_index=is_of_sqlite):
                return True
            took = time.monotonic() - started
            self._trusted_until = time.monotonic() + took * _REST_AFTER_A_FALSE_ALARM
            if is_of_sqlite:
                self.close()  # a connection may have cached what is no longer there
        return False

    def _deep_damage(self) -> str | None:
        def look() -> str | None:
            with closing(connect_to_look(self.path)) as connection:
                return damage_in(connection)

        return damage_met_by(look)

    def _rebuild_damaged_index(self) -> bool | None:
        """None if it is sound, else whether that worked."""
        with closing(connect(self.path)) as connection:
            if not is_index_damaged(connection):
                return None
            log.warning("The search index was damaged, and is made anew.")
            return rebuild_index(connection)

    def _upgrade(self) -> None:
        with backup_lock(self.path), self._lock.held():
            glance = glance_at(self.path)
            if glance.format == FORMAT:
                return
            try:
                if glance.format:
                    make_backup(self.path, Occasion.UPGRADE)
            except Unsound:
                if self.mend(thorough=True, with_index=True) and self._is_current():
                    return
                make_backup(self.path, Occasion.UPGRADE, check=False)
            engine = open_database(self.path)
            try:
                migrate(engine)
            finally:
                engine.dispose()
            if glance.format:
                self.note_roster()

    def _is_current(self) -> bool:
        return glance_at(self.path).format == FORMAT

    def _identify(self) -> tuple[int, int] | None:
        """None for a file that is gone or empty."""
        try:
            status = os.stat(self.path)
        except FileNotFoundError:
            return None
        return (status.st_dev, status.st_ino) if status.st_size else None

    def _note_high_water(self) -> None:
        with suppress(*SIGNS):  # it may lag
            now = high_water.HighWater(*run_outside_transaction(self.engine, high_water.QUERY))
            high_water.raise_high_water(self.path, now)

    @contextmanager
    def _naming_faults(self, *, passing_signs: bool = False) -> Iterator[None]:
        try:
            yield
        except IntegrityError:
            raise  # our fault, not the machine's
        except SIGNS as error:
            found = of_sqlite(error)
            if found is None or (passing_signs and not needs_no_examination(error)):
                raise
            raise self._unusable(found) from error

    def _unusable(self, cause: sqlite3.Error | OSError) -> Unavailable:
        if refused := why_refused(cause, self.path.parent):
            return Unwritable(self.path.parent, refused)
        # One of Python's messages goes on to quote the row.
        why = (
            cause_of(cause) if isinstance(cause, OSError) else str(cause).partition(" with text")[0]
        )
        return Unavailable(f"The database in {self.path.parent} cannot be used: {why}.")
