"""What the local models answered, by a hash of the question. It can always be worked out again.

It has a file of its own, since rules write it without the workspace's lock. It holds no text, but
a vector tells of its text, so a purge deletes the file.
"""

import sqlite3
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from recollate.errors import Unavailable
from recollate.store.database import chunks

_NAME = "model-results.db"
_KEPT_WEEKS = 5  # after its last use
_WEEK_SECONDS = 7 * 24 * 3600
_DAMAGED = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)
_SET_UP = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS result (key BLOB PRIMARY KEY, week INTEGER, answer BLOB);
CREATE INDEX IF NOT EXISTS ix_result_week ON result (week);
"""


class ModelResults:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._week = int(time.time() // _WEEK_SECONDS)

    def get(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        found: dict[bytes, bytes] = {}
        try:
            with self._open() as database:
                for some in chunks(set(keys)):
                    among = f"key IN ({','.join('?' * len(some))})"
                    query = f"SELECT key, answer FROM result WHERE {among}"
                    found.update(database.execute(query, some))
                    renewal = f"UPDATE result SET week = ?1 WHERE week < ?1 AND {among}"
                    database.execute(renewal, (self._week, *some))
        except _Damaged:
            return {}
        return found

    def put(self, answers: Mapping[bytes, bytes]) -> None:
        rows = [(key, self._week, answer) for key, answer in answers.items()]
        with self._open() as database:
            database.execute("DELETE FROM result WHERE week < ?", (self._week - _KEPT_WEEKS,))
            database.executemany("REPLACE INTO result VALUES (?, ?, ?)", rows)

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        path = self._folder / _NAME
        try:
            with closing(sqlite3.connect(path, timeout=30)) as database, database:
                database.executescript(_SET_UP)
                yield database
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in _DAMAGED:
                raise Unavailable(f"{path} cannot be used: {error}.") from error
            discard_model_results(self._folder)
            raise _Damaged(f"{path} was damaged, and has been deleted. Try again.") from error


class _Damaged(Unavailable):
    pass


def discard_model_results(folder: Path) -> None:
    for name in (_NAME, f"{_NAME}-journal"):
        (folder / name).unlink(missing_ok=True)
