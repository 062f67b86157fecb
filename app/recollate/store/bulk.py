"""More memory for SQLite, while a transaction inserts hundreds of files.

Their ids, digests and names fall on thousands of pages of a large database. With the usual
cache each of those is written out and read back several times, and once more to a temporary file.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import Connection
from sqlmodel import Session

from recollate.store.database import driver_of

_ROOMY = {"cache_size": -24_000, "temp_store": 2}  # KiB, and in memory


@contextmanager
def with_room(session: Session) -> Iterator[None]:
    """For a session that has not begun. It commits at the end."""
    engine = session.get_bind().engine
    with engine.connect() as connection:
        usual = _set(connection, _ROOMY)
        session.bind = connection
        try:
            yield
            session.commit()
        finally:
            session.close()
            session.bind = engine
            if not connection.invalidated:
                _set(connection, usual)


def _set(connection: Connection, pragmas: dict[str, int]) -> dict[str, int]:
    """Outside a transaction, as `temp_store` must be. Returns what they were."""
    driver = driver_of(connection)
    were = {name: driver.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas}
    for name, value in pragmas.items():
        driver.execute(f"PRAGMA {name}={value}")
    return were
