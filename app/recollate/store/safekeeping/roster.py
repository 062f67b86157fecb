"""A copy, beside the database, of the few rows that must never go back to an earlier day.

They say who may come in, what agents may do, and whose each folder of the shared store is. The copy
is written before the commit that changes them, so it is never behind. It holds no memory's words.
"""

import json
import re
import sqlite3
from pathlib import Path
from typing import Any

from sqlalchemy import Connection, Engine, event

from recollate.files.disk import cause_of, digest
from recollate.files.faults import Unwritable
from recollate.store.database import driver_of
from recollate.store.safekeeping.durable import new_private_file, put_in_place

NAME = "roster.json"
Roster = dict[str, list[dict[str, Any]]]  # rows, by table

_WHOLE = ("person", "token", "signin", "invitation", "scope", "alias", "addedfolder")
_COPIED = dict.fromkeys(("alembic_version", *_WHOLE), "true") | {
    "setting": "name LIKE '%.%'",  # those that a person sets
    "source": "tracked AND (NOT is_shared OR restored_from IS NOT NULL)",  # the rest are found
}
_ALTERS = re.compile(
    rf'(?:INSERT (?:OR \w+ )?INTO|UPDATE|DELETE FROM) "?({"|".join(_COPIED)})\b'
    r'(?!"? SET (?:last_used|baseline|problem)=\? WHERE)'
)
_IS_ALTERED = "is_roster_altered"


def keep_roster(engine: Engine, database: Path) -> None:
    @event.listens_for(engine, "before_cursor_execute")
    def notice(connection: Connection, _: Any, statement: str, *_rest: Any) -> None:
        if _ALTERS.match(statement):
            connection.info[_IS_ALTERED] = True

    @event.listens_for(engine, "commit")
    def write_ahead(connection: Connection) -> None:
        if connection.info.pop(_IS_ALTERED, False):
            driver = driver_of(connection)
            try:
                write_roster(driver, database)
            except BaseException:
                driver.rollback()  # SQLAlchemy would leave the transaction open
                raise


def write_roster(connection: sqlite3.Connection, database: Path) -> None:
    """Call with the write lock held."""
    roster = {table: _rows(connection, table) for table in _COPIED}
    if roster == read_roster(database):
        return
    path = database.with_name(NAME)
    try:
        partial = new_private_file(path.with_suffix(".partial"))
        partial.write_text(json.dumps({"sha256": _digest(roster), "rows": roster}), "ascii")
        put_in_place(partial, path)
    except OSError as error:
        raise Unwritable(path.parent, cause_of(error)) from None


def read_roster(database: Path) -> Roster | None:
    """None if it is missing or damaged."""
    try:
        stored = json.loads(database.with_name(NAME).read_bytes())
        return stored["rows"] if stored["sha256"] == _digest(stored["rows"]) else None
    except (OSError, ValueError, LookupError, TypeError):
        return None


def restore_roster(connection: Connection, roster: Roster) -> None:
    """Into an earlier state of the database that it came from, or into an empty one."""
    run = connection.exec_driver_sql
    for table in ("token", "signin", "invitation", "alias"):
        run(f"DELETE FROM {table}")
    for table in (*_WHOLE, "setting"):
        for row in roster[table]:
            _insert(connection, table, row)
    for source in roster["source"]:
        known = source["is_shared"], source["path"]
        if not run("UPDATE source SET is_shared = ? WHERE path = ?", known).rowcount:
            _insert(connection, "source", source | {"id": None})


def _insert(connection: Connection, table: str, row: dict[str, Any]) -> None:
    names, marks = ", ".join(f'"{name}"' for name in row), ", ".join("?" * len(row))
    statement = f"INSERT OR REPLACE INTO {table} ({names}) VALUES ({marks})"
    connection.exec_driver_sql(statement, tuple(row.values()))


def _rows(connection: sqlite3.Connection, table: str) -> list[dict[str, Any]]:
    cursor = connection.execute(f"SELECT * FROM {table} WHERE {_COPIED[table]} ORDER BY rowid")
    names = [column[0] for column in cursor.description]
    return [dict(zip(names, row, strict=True)) for row in cursor]


def _digest(roster: Roster) -> str:
    return digest(json.dumps(roster).encode())
