"""What a line about a memory needs of it. A whole one takes several times as long to load."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlmodel import Session, col

from recollate.store.kept_query import KeptQuery, listed
from recollate.store.tables import Json, Memory


class Headline(NamedTuple):
    """Each field is the `Memory`'s of that name."""

    key: int
    id: str
    scope_id: str
    path: str
    version_id: int | None
    name: str
    description: str
    type: str
    kind: str
    pinned: bool
    quiet: bool
    reasons: list[Json]
    valid_from: float | None
    updated: float


Listable = Memory | Headline

_COLUMNS = [getattr(Memory, name) for name in Headline._fields]
_BY_KEYS = KeptQuery(select(*_COLUMNS).where(col(Memory.key).in_(listed("keys"))))


def headlines_of(session: Session, keys: Sequence[int]) -> list[Headline]:
    """In that order."""
    by_key = {row[0]: row for row in _BY_KEYS.rows(session, keys=list(keys))}
    return [Headline._make(by_key[key]) for key in keys]
