"""Telling a damaged database from a sound one, and from a full disk, a lock or a failing drive."""

import json
import re
import sqlite3
import subprocess
import sys
import zlib
from collections.abc import Callable
from pathlib import Path

from sqlalchemy import StaticPool
from sqlalchemy.exc import DBAPIError, NoResultFound
from sqlmodel import Session, col, create_engine, select

from recollate.errors import Unavailable
from recollate.store.database import FORMAT
from recollate.store.tables import Version
from recollate.store.versions import UNPACKING_ERRORS, each_version

# What reading garbled pages or rows can raise. A fault of ours can too, so each is only a hint.
SIGNS = (
    *(DBAPIError, sqlite3.DatabaseError, NoResultFound, *UNPACKING_ERRORS),
    *(ValueError, LookupError, TypeError, AttributeError),
)
_OF_THE_MACHINE = {
    *(sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL, sqlite3.SQLITE_FULL),
    *(sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_PERM),
    *(sqlite3.SQLITE_NOMEM, sqlite3.SQLITE_INTERRUPT, sqlite3.SQLITE_NOLFS),
}
_READ_THROUGH = """
import os, sys
for path in filter(os.path.exists, sys.argv[1:]):
    with open(path, "rb") as file:
        while file.read(1 << 20): pass
"""


def of_sqlite(error: BaseException) -> sqlite3.Error | None:
    found = error.orig if isinstance(error, DBAPIError) else error
    return found if isinstance(found, sqlite3.Error) else None


def is_the_machines(error: BaseException) -> bool:
    return _is_machines_code(getattr(of_sqlite(error), "sqlite_errorcode", 0))


def needs_no_examination(error: BaseException) -> bool:
    """FTS5 can drop the part of an I/O error's code that tells of a file that was cut short."""
    is_vague = getattr(of_sqlite(error), "sqlite_errorcode", 0) == sqlite3.SQLITE_IOERR
    return is_the_machines(error) and not is_vague


def damage_met_by(look: Callable[[], str | None]) -> str | None:
    """What it found, or what stopped it. A fault of the machine is raised."""
    try:
        return look()
    except SIGNS as error:
        if is_the_machines(error):
            raise
        # In our own words, since SQLite's can quote a row.
        code = getattr(of_sqlite(error), "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_NOTADB:
            return "its header is garbled"
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_IOERR):
            return "some of its pages are garbled or missing"
        return "some of its tables or rows are garbled"


def damage_in(connection: sqlite3.Connection) -> str | None:
    """Reads all of it but the search index's terms, and needs no lock."""
    connection.execute("PRAGMA cache_size=-32000")  # it looks up every row in every index
    connection.execute("BEGIN")
    try:
        bad_pages = damage_met_by(lambda: _bad_pages(connection))
        return bad_pages or damage_met_by(lambda: _read_every_row(connection))
    finally:
        connection.rollback()


def is_index_damaged(connection: sqlite3.Connection) -> bool:
    """SQLite counts this as a write."""
    return _index_fails(connection, "integrity-check")


def rebuild_index(connection: sqlite3.Connection) -> bool:
    """Whether it is sound now. Its terms follow from texts that it keeps, so nothing is lost."""
    return not (_index_fails(connection, "rebuild") or is_index_damaged(connection))


def require_readable(database: Path) -> None:
    """SQLite reports a drive's read error as damage.

    In another process, since closing the file here would drop this one's locks on it.
    """
    command = [sys.executable, "-I", "-S", "-c", _READ_THROUGH, str(database), f"{database}-wal"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip().rpartition("] ")[2]
        raise Unavailable(
            f"{database} cannot be read: {cause}. It was left as it is. If its disk has failed "
            "for good, move that file away, and the newest backup takes its place."
        )


def _is_machines_code(code: int) -> bool:
    """A read that comes short means a file that was cut short."""
    return code & 0xFF in _OF_THE_MACHINE and code != sqlite3.SQLITE_IOERR_SHORT_READ


def _index_fails(connection: sqlite3.Connection, command: str) -> bool:
    def run() -> None:
        connection.execute("INSERT INTO search (search) VALUES (?)", [command])

    return damage_met_by(run) is not None


def _bad_pages(connection: sqlite3.Connection) -> str | None:
    verdicts = [verdict for (verdict,) in connection.execute("PRAGMA integrity_check(5)")]
    for code in re.findall(r"error code=(\d+)", " ".join(verdicts)):
        if _is_machines_code(int(code)):
            raise Unavailable(f"The database cannot be read: SQLite's error {code}.")
    # SQLite 3.44 and later look into the search index too.
    is_sound = all(each == "ok" or "fts5" in each.lower() for each in verdicts)
    return None if is_sound else "some of its pages are garbled or missing"


def _read_every_row(connection: sqlite3.Connection) -> None:
    """SQLite keeps no checksums, so garbage within a long value passes its own check."""
    from recollate.store.all_tables import TABLES

    run = connection.execute
    tables = run("SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage").fetchall()
    for (table,) in tables:
        columns = run("SELECT name, type FROM pragma_table_info(?)", [table]).fetchall()
        # Joined, since Python takes longer over each value than over checking its UTF-8.
        texts = [f'"{name}"' for name, kind in columns if kind in ("VARCHAR", "JSON")]
        texts += ["c0", "c1", "c2", "c3", "c4"] if table == "search_content" else []
        joined = " || ".join(f"coalesce({name}, '')" for name in texts)
        for _ in run(f'SELECT {joined} FROM "{table}"') if texts else ():
            pass
        for name in (name for name, kind in columns if kind == "JSON"):
            odd = f'"{name}" IS NOT NULL AND NOT json_valid("{name}")'
            for (value,) in run(f'SELECT "{name}" FROM "{table}" WHERE {odd}'):
                json.loads(value)  # which also takes NaN
    if run("SELECT version_num FROM alembic_version").fetchall() == [(FORMAT,)]:
        for name, modelled in TABLES.items():
            run(
                f"SELECT {', '.join(f'[{c.name}]' for c in modelled.columns)} FROM [{name}] LIMIT 0"
            )
        _unpack_every_text(connection)


def _unpack_every_text(connection: sqlite3.Connection) -> None:
    """Both ways of packing carry a checksum."""
    whole = "SELECT packed FROM version WHERE base_id IS NULL"
    held = "SELECT packed FROM heldsave WHERE packed IS NOT NULL"
    for (packed,) in connection.execute(f"{whole} UNION ALL {held}"):
        zlib.decompress(packed)
    engine = create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
    with Session(engine) as session:
        session.connection()  # which may end our transaction
        if not connection.in_transaction:
            connection.execute("BEGIN")
        is_difference = col(Version.base_id).is_not(None)
        if session.exec(select(Version.id).where(is_difference).limit(1)).first():
            for _ in each_version(session, is_difference):
                pass
