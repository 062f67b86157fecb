"""Opening the database, and bringing it to today's format."""

import json
import os
import sqlite3
import weakref
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from functools import cache
from itertools import chain, islice
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeVar, cast

from sqlalchemy import (
    JSON,
    URL,
    Boolean,
    Connection,
    Engine,
    and_,
    event,
    func,
    insert,
    inspect,
    text,
)
from sqlalchemy.exc import DatabaseError, DBAPIError
from sqlmodel import Session, SQLModel, create_engine

from recollate.errors import Unavailable
from recollate.store.state_column import StateColumn, without_usual

FORMAT = "0007"  # the newest migration; Alembic is slow to load, so it is asked only on a mismatch
MIGRATIONS = Path(__file__).with_name("migrations")
_OLDEST_SQLITE = (3, 33)  # the first with UPDATE FROM, which a migration uses
_BUSY_SECONDS = 60
_PRAGMAS = (
    *("synchronous=FULL", "secure_delete=ON", "foreign_keys=ON"),
    "fullfsync=ON",  # on macOS only this reaches the disk itself
    "cache_size=-1000",  # KiB; each connection has its own, and the system caches the file anyway
    f"journal_size_limit={64 * 2**20}",  # or the log keeps the size of the largest write
)
_KEPT_CONNECTIONS = 10  # any beyond these reads the schema anew for one use
_ROWS_A_STATEMENT = 100
MOST_IN_A_QUERY = 10_000  # values; SQLite binds at most 32,766
CHANGES_AT_BEGIN = "changes_at_begin"
COMMITS_SEEN = "commits_seen"  # by this transaction, once somebody has asked
_DRIVER = "driver_and_info"
_encode = json.JSONEncoder(separators=(",", ":")).encode

Value = TypeVar("Value")


class NewerFormat(Unavailable):
    pass


class _Driver(sqlite3.Connection):
    has_deferred_keys = False  # since it last began a transaction


def require_fit_sqlite() -> None:
    """Or what this SQLite cannot read would be taken for damage."""
    needed = ".".join(map(str, _OLDEST_SQLITE))
    lack = "it is too old" if sqlite3.sqlite_version_info < _OLDEST_SQLITE else None
    try:
        with closing(sqlite3.connect(":memory:")) as trial:
            trial.executescript("CREATE VIRTUAL TABLE t USING fts5(a); SELECT json_valid('1')")
    except sqlite3.OperationalError as error:
        lack = str(error)
    if lack:
        raise Unavailable(
            f"This Python's SQLite {sqlite3.sqlite_version} cannot be used: {lack}. Install "
            f"Recollate with a Python that has SQLite {needed} or later, with FTS5 and JSON."
        )


def connect(path: Path, patience: float = _BUSY_SECONDS, mode: str = "rw") -> sqlite3.Connection:
    """It makes no file unless `mode` is "rwc", and opens no transaction by itself."""
    connection = sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}",
        timeout=patience,
        isolation_level=None,
        check_same_thread=False,
        uri=True,
        factory=_Driver,
    )
    try:
        for pragma in _PRAGMAS:
            connection.execute(f"PRAGMA {pragma}")
    except BaseException:
        connection.close()
        raise
    return connection


def connect_to_look(path: Path) -> sqlite3.Connection:
    """Closing a writer would merge a log that a crash left. A reader would leave an empty log."""
    return connect(path, mode="ro" if os.path.exists(f"{path}-wal") else "rw")


def open_database(path: Path, *, may_create: bool = True) -> Engine:
    engine = create_engine(
        URL.create("sqlite", database=str(path)),
        creator=lambda: connect(path, mode="rwc" if may_create else "rw"),
        max_overflow=-1,
        pool_size=_KEPT_CONNECTIONS,
        pool_use_lifo=True,  # the last one used has the statements and pages at hand
        json_serializer=_as_json,
        hide_parameters=True,  # or memory text would reach the log with every error
    )

    event.listen(engine, "begin", _begin)
    event.listen(engine, "do_execute", _execute)
    event.listen(engine, "do_executemany", _defer_keys)
    return engine


def _begin(connection: Connection) -> None:
    driver = cast(_Driver, driver_of(connection))
    if driver.has_deferred_keys:
        # A commit ends the pragma, but not the statements that were prepared under it. One of
        # those would fail for a foreign key and yet leave its row. This has them prepared anew.
        driver.execute("PRAGMA defer_foreign_keys=OFF")
        driver.has_deferred_keys = False
    driver.execute("BEGIN")
    connection.info.update({CHANGES_AT_BEGIN: driver.total_changes, COMMITS_SEEN: None})


def _execute(cursor: sqlite3.Cursor, statement: str, values: Any, _context: object) -> bool:
    """With no relationships declared, a session writes its rows in no set order.

    Foreign keys are put off until the commit only once a statement needs that, since the pragma
    makes SQLite prepare every statement anew. One that fails has changed nothing.
    """
    if " RETURNING " in statement:  # of which an older SQLite tells only after the last row
        _defer_keys(cursor)
    try:
        cursor.execute(statement, values)
    except sqlite3.IntegrityError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY:
            raise
        _defer_keys(cursor)
        cursor.execute(statement, values)
    return True


def _defer_keys(cursor: sqlite3.Cursor, *_: object) -> None:
    cast(_Driver, cursor.connection).has_deferred_keys = True
    cursor.execute("PRAGMA defer_foreign_keys=ON")


def driver_of(connection: Connection) -> sqlite3.Connection:
    """What is sent through this passes by SQLAlchemy, which then begins no transaction."""
    driver: sqlite3.Connection | None = connection.connection.driver_connection
    assert driver is not None
    return driver


def driver_and_info(session: Session) -> tuple[sqlite3.Connection, dict[Any, Any]]:
    """The driver of its transaction, and what is kept with that. SQLAlchemy is slow to tell."""
    transaction, kept = session.get_transaction(), session.info.get(_DRIVER)
    if not (kept and transaction and kept[0]() is transaction and transaction.is_active):
        connection = session.connection()
        both = driver_of(connection), connection.info
        kept = session.info[_DRIVER] = weakref.ref(session.get_transaction()), both
    return kept[1]


def stored_format(engine: Engine) -> str | None:
    with engine.connect() as connection:
        if not inspect(connection).has_table("alembic_version"):
            return None
        return connection.scalar(text("SELECT version_num FROM alembic_version"))  # type: ignore[no-any-return]


def migrate(engine: Engine) -> None:
    """Call with the write lock held."""
    from alembic import command
    from alembic.config import Config

    refuse_newer(stored_format(engine))
    run_outside_transaction(engine, "PRAGMA journal_mode=WAL")
    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with engine.connect() as connection:
        driver = driver_of(connection)
        # To alter a table SQLite drops and remakes it, and with keys on, a drop deletes its rows.
        driver.execute("PRAGMA foreign_keys=OFF")
        try:
            with connection.begin():
                config.attributes["connection"] = connection
                dangling = _dangling_rows(driver)
                command.upgrade(config, "head")
                if _dangling_rows(driver) > dangling:
                    raise Unavailable(
                        "The database was left as it was, since its upgrade would have cut rows "
                        "off from what they refer to. Go back to the earlier Recollate."
                    )
        finally:
            driver.execute("PRAGMA foreign_keys=ON")


def _dangling_rows(connection: sqlite3.Connection) -> int:
    return sum(1 for _ in connection.execute("PRAGMA foreign_key_check"))


def require_own_format(session: Session) -> None:
    """A console or an agent's MCP server can outlive an upgrade, and must not write then."""
    for (stored,) in plain_rows(session, "SELECT version_num FROM alembic_version"):
        refuse_newer(stored)


def refuse_newer(stored: str | None) -> None:
    if stored is not None and stored > FORMAT:
        raise NewerFormat(
            f"The database has format {stored}, from a newer Recollate than this one "
            f"({FORMAT}). It was left untouched; upgrade Recollate, and start it again."
        )


def run_outside_transaction(engine: Engine, statement: str) -> Any:
    """The statement's first row."""
    connection = engine.raw_connection()
    try:
        return connection.cursor().execute(statement).fetchone()
    finally:
        connection.close()


def chunks(values: Collection[Value]) -> Iterator[list[Value]]:
    """For `IN (…)`."""
    listed = list(values)
    starts = range(0, len(listed), MOST_IN_A_QUERY)
    return (listed[start : start + MOST_IN_A_QUERY] for start in starts)


def only_a_filter(*conditions: Any) -> Any:
    """SQLite picks no index by these. It cannot know which conditions nearly every row meets."""
    return func.coalesce(and_(*conditions), False, type_=Boolean)


def insert_rows(session: Session, table: type[SQLModel], rows: Sequence[Mapping[str, Any]]) -> None:
    """Many times faster than building model objects. Not for a table of the roster."""
    if not rows:
        return
    if (layout := _layout(str(table.__tablename__), tuple(rows[0]))) is None:
        session.connection().execute(insert(table), rows)
        return
    # SQLAlchemy would take longer over each value than SQLite does.
    values = (_as_stored(kind, map(itemgetter(name), rows)) for name, kind in layout)
    names, marks = ", ".join(f'"{name}"' for name, _ in layout), ", ".join("?" * len(layout))
    tuples = zip(*values, strict=True)
    # Many rows a statement, since for each statement SQLite sets aside every page that it alters.
    while some := list(islice(tuples, _ROWS_A_STATEMENT)):
        places = ", ".join([f"({marks})"] * len(some))
        statement = f'INSERT INTO "{table.__tablename__}" ({names}) VALUES {places}'
        plain_write(session, statement, *chain.from_iterable(some))


def insert_row(session: Session, row: SQLModel) -> int:
    """Returns the id that it got. The session does not learn of it, and so has no flush to make."""
    insert_rows(session, type(row), [{name: getattr(row, name) for name in type(row).model_fields}])
    return int(plain_rows(session, "SELECT last_insert_rowid()")[0][0])


@cache
def _layout(table: str, given: tuple[str, ...]) -> list[tuple[str, object]] | None:
    """Each given column, with its type if that is JSON. None if another has a default."""
    columns = SQLModel.metadata.tables[table].columns
    if any(column.default is not None for column in columns if column.name not in given):
        return None
    kinds = ((column.name, column.type) for column in columns if column.name in given)
    return [(name, kind if isinstance(kind, JSON | StateColumn) else None) for name, kind in kinds]


def _as_stored(kind: object, values: Iterator[Any]) -> Iterator[Any]:
    if isinstance(kind, StateColumn):
        return map(_as_json, map(without_usual, values))
    return values if kind is None else map(_as_json, values)


def _as_json(value: object) -> str:
    return "null" if value is None else _encode(value)


def plain_rows(session: Session, query: str, *values: object) -> list[Any]:
    """For a query that is asked thousands of times. It passes by SQLAlchemy, and so any sight."""
    driver, _ = driver_and_info(session)
    try:
        return list(driver.execute(query, values))
    except sqlite3.DatabaseError as error:
        raise DatabaseError(query, None, error) from error


def plain_write(session: Session, statement: str, *values: object) -> None:
    """As `plain_rows`, for what every save writes. The roster would miss a change made so."""
    try:
        _execute(driver_and_info(session)[0].cursor(), statement, values, None)
    except sqlite3.Error as error:
        raise DBAPIError.instance(statement, None, error, sqlite3.Error) from error


def last_id(session: Session, table: str) -> int:
    """The highest that it has ever given out."""
    found = plain_rows(session, "SELECT seq FROM sqlite_sequence WHERE name = ?", table)
    return int(found[0][0]) if found else 0
