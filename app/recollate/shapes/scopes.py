"""The JSON of scopes and their sources."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session

from recollate.store import tables, tallies
from recollate.store.scopes import tracked_sources


class Removed(BaseModel):
    removed: str = Field(description="The folder's path.")


class Source(BaseModel):
    id: int
    label: str
    path: str
    audience: str = Field(description="Which agents see it.")
    is_shared: bool = Field(description="Whether agents' tools reach it.")
    problem: str | None


class Scope(BaseModel):
    id: str
    kind: str
    name: str
    path: str | None
    memories: int
    sources: list[Source]


class ScopeList(BaseModel):
    scopes: list[Scope]

    @classmethod
    def of(cls, session: Session, rows: Sequence[tables.Scope]) -> Self:
        counts = tallies.counts_by_scope(session)
        sources = defaultdict(list)
        for source in tracked_sources(session):
            sources[source.scope_id].append(Source(**source.model_dump()))
        scopes = [
            Scope(**row.model_dump(), memories=counts.get(row.id, 0), sources=sources[row.id])
            for row in rows
        ]
        return cls(scopes=scopes)
