"""A query that most calls make, compiled once and sent straight to SQLite.

SQLAlchemy takes several times as long over such a query as SQLite does.
"""

import json
from collections.abc import Callable, Sequence
from enum import Enum
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import JSON, bindparam, column, func, select
from sqlalchemy.dialects import sqlite
from sqlalchemy.orm.attributes import manager_of_class
from sqlmodel import Session, SQLModel

from recollate.store.database import plain_rows
from recollate.store.sight import is_narrowed

Model = TypeVar("Model", bound=SQLModel)
_DIALECT = sqlite.dialect(paramstyle="qmark")


class _Compiled(NamedTuple):
    text: str
    parameters: list[tuple[str, Any]]  # in their order, each with its value unless it is given
    readers: list[tuple[int, Callable[[Any], Any]]]  # of the columns that are stored otherwise


class KeptQuery:
    """Its parameters are numbers and text, or a list for `listed`."""

    def __init__(self, statement: Any, *, past_sight: bool = False) -> None:
        self._statement = statement
        self._past_sight = past_sight

    def rows(self, session: Session, **values: object) -> list[Sequence[Any]]:
        """Of the columns that it selects."""
        if self._needs_orm(session):
            return list(session.execute(self._statement, _bound(values)))
        if session.autoflush:
            session.flush()
        text, parameters, readers = self._compiled
        given = _bound(values)
        rows = plain_rows(session, text, *[given.get(*each) for each in parameters])
        if readers:
            rows = list(map(list, rows))
            for row in rows:
                for at, read in readers:
                    row[at] = read(row[at])
        return rows

    def values(self, session: Session, **values: object) -> list[Any]:
        return [row[0] for row in self.rows(session, **values)]

    def copies(self, session: Session, model: type[Model], **values: object) -> list[Model]:
        """For a query of one whole model. They belong to no session, so only read them."""
        if self._needs_orm(session):
            return self.values(session, **values)
        copies, blank = [], manager_of_class(model).new_instance
        for row in self.rows(session, **values):
            copies.append(copy := blank())
            vars(copy).update(zip(self._names, row, strict=True))
        return copies

    def _needs_orm(self, session: Session) -> bool:
        return not self._past_sight and is_narrowed(session)

    @cached_property
    def _names(self) -> list[str]:
        return list(self._statement.selected_columns.keys())

    @cached_property
    def _compiled(self) -> _Compiled:
        compiled = self._statement.compile(dialect=_DIALECT)
        unset = {name: ... for name, bind in compiled.binds.items() if bind.required}
        expanded = compiled.construct_expanded_state(unset)
        stored = dict(expanded.parameters)
        for name in stored.keys() & compiled.binds.keys() - unset.keys():
            if write := compiled.binds[name].type.dialect_impl(_DIALECT).bind_processor(_DIALECT):
                stored[name] = write(stored[name])
        readers = enumerate(_reader(each.type) for each in self._statement.selected_columns)
        return _Compiled(
            expanded.statement,
            [(name, _plain(stored[name])) for name in expanded.positiontup],
            [(at, read) for at, read in readers if read],
        )


def _plain(value: object) -> object:
    """For any subclass of a plain type, the driver first looks for an adapter."""
    return value.value if isinstance(value, Enum) else value


def _reader(kind: Any) -> Callable[[Any], Any] | None:
    read: Callable[[Any], Any] | None = kind.dialect_impl(_DIALECT).result_processor(_DIALECT, None)
    if read is None or not isinstance(kind, JSON):
        return read
    return lambda stored: None if stored == "null" else [] if stored == "[]" else read(stored)


def listed(name: str) -> Any:
    """For `in_`, of any number of values."""
    return select(column("value")).select_from(func.json_each(bindparam(name)))


def _bound(values: dict[str, object]) -> dict[str, object]:
    return {
        name: json.dumps([*value]) if isinstance(value, list | set | tuple) else value
        for name, value in values.items()
    }
