"""Merging the search index a little at a time, until no term of a deleted row is left in it.

FTS5 notes a deletion with the deleted terms, and drops that note only in a merge into its last
level.
"""

import sqlite3
from collections.abc import Iterator

_PAGES_A_STEP = 2_000
# Each merge of everything adds levels. SQLite 3.40 takes an index with over 2,000 for damaged.
_MOST_LEVELS = 1_000


def merge_steps(connection: sqlite3.Connection) -> Iterator[bool]:
    """True while more is left. Hold the write lock for each step; others may write between."""
    _command(connection, "usermerge", 2)  # or a few new segments can bring the merge to a halt
    _command(connection, "merge", -_PAGES_A_STEP)  # all segments, as they are now
    while any(merging for merging, _ in _levels(connection)):
        yield True
        _command(connection, "merge", _PAGES_A_STEP)
    levels = _levels(connection)
    has_reached_the_last = levels and levels[-1][1]  # as a small index may not
    if not has_reached_the_last or len(levels) > _MOST_LEVELS:
        connection.execute("INSERT INTO search (search) VALUES ('rebuild')")


def _command(connection: sqlite3.Connection, name: str, value: int) -> None:
    connection.execute("INSERT INTO search (search, rank) VALUES (?, ?)", (name, value))


def _levels(connection: sqlite3.Connection) -> list[tuple[int, int]]:
    """How many segments each has in a merge, and in all: the structure record of FTS5's manual."""
    [(record,)] = connection.execute("SELECT block FROM search_data WHERE id = 10")
    numbers = _varints(record[4:])
    count, _segments, _writes = next(numbers), next(numbers), next(numbers)
    levels = []
    for _ in range(count):
        levels.append((next(numbers), segments := next(numbers)))
        for _ in range(3 * segments):
            next(numbers)
    return levels


def _varints(data: bytes) -> Iterator[int]:
    number = 0
    for byte in data:
        number = number << 7 | byte & 0x7F
        if byte < 0x80:
            yield number
            number = 0
