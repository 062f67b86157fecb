"""Reading another program's SQLite file, which anyone may have made.

Only a private copy is opened: even a read-only connection leaves files beside a database in WAL
mode. The copy is trusted for nothing but the stored columns of an ordinary table.
"""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import IO

from recollate import limits
from recollate.errors import Invalid, Refusal, TooLarge, Unavailable
from recollate.transfer.parcel import LooseFiles, Parcel
from recollate.transfer.readers.foreign_record import Record

_MAGIC = b"SQLite format 3\0"
_ATTEMPTS = 5
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ)


class Table:
    def __init__(self, connection: sqlite3.Connection, name: str, columns: set[str]) -> None:
        self._connection = connection
        self.name = name
        self.columns = columns

    def records(self, wanted: tuple[str, ...], noun: str) -> Iterator[Record]:
        columns = [column for column in wanted if column in self.columns]
        query = f"SELECT {', '.join(columns)} FROM {self.name} NOT INDEXED"
        size = 0  # a column's default can make each row larger than the file
        for position, row in enumerate(self._connection.execute(query), 1):
            size += sum(len(value) for value in row if isinstance(value, str | bytes))
            if position > limits.IMPORT_MEMORIES or size > limits.ARCHIVE_BYTES:
                raise TooLarge(
                    f"Its table {self.name} is past the limit of {limits.IMPORT_MEMORIES:,} rows "
                    "or 1 GiB of text."
                )
            values = dict(zip(columns, row, strict=True))
            number = values.get("id")
            yield Record(values, f"{noun} {number if isinstance(number, int) else position}")

    def has_rows(self) -> bool:
        return bool(self._connection.execute(f"SELECT 1 FROM {self.name} LIMIT 1").fetchone())

    def lacking(self, expected: tuple[str, ...]) -> str | None:
        if missing := [column for column in expected if column not in self.columns]:
            return f"Its table {self.name} has no {', '.join(missing)}: that is not imported."
        return None


def database_in(parcel: Parcel, usual_name: str) -> str | None:
    """The file that was given, or the one of that name at the top of a folder or zip."""
    for name in parcel.files.names:
        if parcel.is_one_file or name.lower() == usual_name:
            try:
                with parcel.files.open(name) as file:
                    return name if file.read(len(_MAGIC)) == _MAGIC else None
            except Refusal:
                return None
    return None


def has_table(parcel: Parcel, usual_name: str, table: str) -> bool:
    if not database_in(parcel, usual_name):
        return False
    with open_tables(parcel, usual_name, table) as tables:
        return table in tables


@contextmanager
def open_tables(parcel: Parcel, usual_name: str, *names: str) -> Iterator[dict[str, Table]]:
    """Those of `names` that are ordinary tables. A view or a virtual table is a program."""
    name = database_in(parcel, usual_name)
    if name is None:
        raise Invalid(f"{parcel.name} is no SQLite database, and holds no {usual_name}.")
    with tempfile.TemporaryDirectory(dir=parcel.scratch) as folder:
        _copy(parcel, name, copy := Path(folder, "copy.db").resolve())
        try:
            with closing(sqlite3.connect(f"{copy.as_uri()}?mode=ro", uri=True)) as connection:
                yield _tables(connection, names)
        except sqlite3.Error as error:
            if error.sqlite_errorcode == sqlite3.SQLITE_TOOBIG:
                raise TooLarge(f"{name} holds a value of more than 64 MiB.") from None
            # SQLite's own message may quote the file.
            raise Invalid(
                f"{name} is damaged or cut short ({error.sqlite_errorname}). Nothing was imported."
            ) from None


def lacks_log(parcel: Parcel, usual_name: str) -> str | None:
    """A warning for a database in WAL mode that was uploaded or zipped on its own."""
    name = database_in(parcel, usual_name)
    if name and not parcel.is_in_place and f"{name}-wal" not in parcel.files:
        with parcel.files.open(name) as file:
            if file.read(19)[18:] == b"\2":
                return (
                    f"If a file {usual_name}-wal lay beside it, that holds its latest memories. "
                    "Then import their folder instead."
                )
    return None


def _tables(connection: sqlite3.Connection, names: tuple[str, ...]) -> dict[str, Table]:
    connection.text_factory = lambda data: data.decode(errors="replace")
    connection.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, 16 * limits.FILE_BYTES)
    for pragma in ("trusted_schema=OFF", "query_only=ON", "cell_size_check=ON", "mmap_size=0"):
        connection.execute(f"PRAGMA {pragma}")
    tables = {}
    for name in names:
        kinds = connection.execute(
            "SELECT type, rootpage FROM sqlite_master WHERE lower(name) = ? AND type != 'trigger'",
            (name,),
        ).fetchall()
        if [kind for kind, page in kinds if page] == ["table"]:
            columns = connection.execute(f"PRAGMA table_xinfo({name})")
            stored = {column[1].lower() for column in columns if not column[6]}  # not generated
            tables[name] = Table(connection, name, stored)

    connection.set_authorizer(_only_reading)
    return tables


def _only_reading(action: int, _table: object, _column: object, _db: object, view: object) -> int:
    return sqlite3.SQLITE_OK if action in _READING and not view else sqlite3.SQLITE_DENY


def _copy(parcel: Parcel, name: str, target: Path) -> None:
    """With its log, and again if its program wrote to either meanwhile."""
    for _ in range(_ATTEMPTS):
        with ExitStack() as stack:
            files = {"": stack.enter_context(parcel.files.open(name))}
            if log := _open_log(parcel, name):
                files["-wal"] = stack.enter_context(log)
            before = _state(parcel, files)
            Path(f"{target}-wal").unlink(missing_ok=True)
            for suffix, file in files.items():
                with open(f"{target}{suffix}", "wb") as copy:
                    shutil.copyfileobj(file, copy)
            if _state(parcel, files) == before:
                return
    raise Unavailable(f"{name} keeps changing. Stop the program that writes it, and try again.")


def _open_log(parcel: Parcel, name: str) -> IO[bytes] | None:
    files = parcel.files
    if parcel.is_one_file and isinstance(files, LooseFiles):
        path = f"{files.paths[name]}-wal"
        files = LooseFiles({f"{name}-wal": path} if os.path.exists(path) else {})
    return files.open(f"{name}-wal") if f"{name}-wal" in files else None


def _state(parcel: Parcel, files: dict[str, IO[bytes]]) -> list[tuple[int, int]]:
    on_disk = files.values() if isinstance(parcel.files, LooseFiles) else ()
    return [(s.st_size, s.st_mtime_ns) for s in (os.fstat(file.fileno()) for file in on_disk)]
