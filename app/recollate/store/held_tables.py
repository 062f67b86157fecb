"""Agents' saves that wait for a person's approval. Times are as in `tables`."""

import zlib
from enum import StrEnum

from sqlalchemy import JSON
from sqlmodel import Field

from recollate.store.row import Row
from recollate.store.tables import Json


class HeldState(StrEnum):
    WAITING = "waiting"
    APPROVED = "approved"
    REJECTED = "rejected"


class HeldSave(Row, table=True):
    """A prepared change. Its text never changes, so an id means what its reviewer saw."""

    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    operation: str  # create, edit or forget
    scope_id: str
    source_id: int
    memory_key: int | None = Field(index=True)  # None for a new memory, until it is approved
    name: str
    base_version: int | None  # the text that the agent worked from
    packed: bytes | None  # the whole file, zlib. None for a forget, and long after a decision
    supersedes: str | None  # a memory's id
    author: str
    token_id: str | None
    time: float
    weight: int  # of its risks, when it was held
    comments: list[Json] = Field(sa_type=JSON, nullable=False)  # author, time and text
    state: str = Field(index=True)
    decided: float | None = None
    decided_by: str | None = None
    made_change: int | None = None

    @property
    def data(self) -> bytes | None:
        return None if self.packed is None else zlib.decompress(self.packed)
