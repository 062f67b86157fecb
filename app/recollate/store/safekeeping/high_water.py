"""How far the database had got, noted outside it.

SQLite takes a garbled or missing log for one that was never finished, and silently goes back to an
earlier state. Only a note like this can tell. It is written after the commit, so it may lag, but
it is never ahead.
"""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

NAME = "high-water.txt"
QUERY = """SELECT
    coalesce((SELECT CAST(value AS INTEGER) FROM setting WHERE name = 'generation'), 0),
    coalesce((SELECT max(seq) FROM sqlite_sequence), 0)"""
_WIDTH = 18


class HighWater(NamedTuple):
    generation: int
    highest_id: int  # in any table


def read_high_water(database: Path) -> HighWater | None:
    try:
        return HighWater(*map(int, database.with_name(NAME).read_bytes().split()))
    except (OSError, ValueError, TypeError):
        return None


def raise_high_water(database: Path, now: HighWater) -> None:
    """Call with the write lock held. In place and unsynced, since every write comes by here."""
    noted = read_high_water(database)
    if noted is None or now > noted:
        path = database.with_name(NAME)
        with suppress(OSError), path.open("r+b" if noted else "wb") as file:
            file.write(b" ".join(b"%*d" % (_WIDTH, number) for number in now))
