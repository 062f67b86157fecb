"""Telling, with no transaction, whether anybody has written to the database."""

import sqlite3
import threading
from pathlib import Path

from sqlalchemy.exc import DatabaseError

from recollate.store.database import connect

_QUERY = "PRAGMA data_version"


class Commits:
    """SQLite tells a connection only of the others' commits, so this one never writes."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None
        self._openings = 0

    def mark(self) -> tuple[int, int]:
        """Another one after every commit, of whichever thread or process."""
        with self._lock:
            try:
                if self._connection is None:
                    self._connection = connect(self._path)
                    self._openings += 1
                [(version,)] = self._connection.execute(_QUERY)
            except sqlite3.DatabaseError as error:
                raise DatabaseError(_QUERY, None, error) from error
            return self._openings, version

    def close(self) -> None:
        with self._lock:
            if self._connection:
                self._connection.close()
            self._connection = None
