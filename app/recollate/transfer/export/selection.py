"""What an export is asked for, and the rows that it then covers."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from sqlalchemy import true
from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from recollate.files.paths import is_within
from recollate.store.tables import Memory, Source

Row = TypeVar("Row")


@dataclass(frozen=True)
class Selection:
    scope_id: str | None = None
    full: bool = False
    with_withheld: bool = False  # a full one has them anyway

    @property
    def holds_withheld(self) -> bool:
        return self.full or self.with_withheld

    def has_scope(self, scope_id: Any) -> Any:
        return true() if self.scope_id is None else col(scope_id) == self.scope_id

    def has_memory(self, key: Any) -> Any:
        keys = select(Memory.key).where(Memory.scope_id == self.scope_id)
        return true() if self.scope_id is None else col(key).in_(keys)


def streamed(session: Session, query: SelectOfScalar[Row]) -> Iterator[Row]:
    return iter(session.exec(query.execution_options(yield_per=200)))


def path_in(source: Source, path: str) -> str:
    """With `/` between folders. Absolute if it lies elsewhere."""
    if is_within(path, source.path):
        path = path[len(source.path) :].lstrip(os.sep)
    return path.replace(os.sep, "/")
