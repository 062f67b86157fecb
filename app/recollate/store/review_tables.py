"""The tables of review. Times are as in `tables`. Only a comment holds anybody's words."""

from enum import StrEnum

from sqlalchemy import JSON, Index
from sqlmodel import Field

from recollate.store.row import Row
from recollate.store.tables import Json


class Decision(StrEnum):
    ACCEPTED = "accepted"
    REVERTED = "reverted"
    EDITED = "edited"
    REMOVED = "removed"  # forgotten, archived or superseded


class Waiting(Row, table=True):
    """The run of changes to one file that no person has looked at."""

    __table_args__ = (Index("ix_waiting_order", "weight", "first_change"),)

    memory_key: int = Field(foreign_key="memory.key", primary_key=True)
    first_change: int
    last_change: int  # the newest to the file or its pointer, by anyone
    time: float  # of the newest that no person made
    author: str  # likewise
    # Digests of the file's text and state, before the run and now.
    mark_before: str
    mark_now: str
    index_key: int | None = None  # the index file in which its pointer changed
    pointer_since: int | None = None  # the first change to that pointer
    weight: float | None = None  # of its risks; None until they are worked out
    risks: str = ""  # their kinds, between spaces


class Review(Row, table=True):
    """What a person decided about a run."""

    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    memory_key: int = Field(foreign_key="memory.key", index=True)
    first_change: int
    last_change: int
    decision: str
    author: str
    person_id: str | None = Field(foreign_key="person.id")
    time: float
    version_id: int | None  # the text that it left standing
    made_change: int | None = Field(index=True)  # the revert, edit or removal
    waited: Json = Field(sa_type=JSON, nullable=False)  # its `Waiting`, for an undo


class Comment(Row, table=True):
    """For people: no tool or hook reads it."""

    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    memory_key: int = Field(foreign_key="memory.key", index=True)
    text: str
    author: str
    person_id: str | None = Field(foreign_key="person.id")
    time: float
