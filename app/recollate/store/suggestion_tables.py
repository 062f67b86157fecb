"""The tables of suggestions, and of what is kept to make them. Times are as in `tables`."""

import time
from enum import StrEnum

from sqlalchemy import JSON, ColumnElement, Index, text
from sqlmodel import Field, col

from recollate.store.row import Row
from recollate.store.tables import Json

IS_OPEN = "state IN ('pending', 'snoozed') AND message != ''"


class State(StrEnum):
    PENDING = "pending"
    APPROVED = "approved"
    REJECTED = "rejected"
    SNOOZED = "snoozed"
    EXPIRED = "expired"  # it was mended by other means, or its evidence has changed


class Suggestion(Row, table=True):
    """All its text was masked when it was found."""

    __table_args__ = (
        Index(
            "ix_suggestion_open",
            *("is_doubtful", "rule", "weight", "scope_id", "state", "until"),  # weight DESC
            sqlite_where=text(IS_OPEN),
        ),
        Index("ix_suggestion_stamps", "scope_id", "id", "stamp"),
    )

    id: str = Field(primary_key=True)  # a hash of its rule, its memory and its evidence
    rule: str
    scope_id: str = Field(foreign_key="scope.id", index=True)
    memory_key: int = Field(index=True)
    paths: list[str] = Field(sa_type=JSON, nullable=False)
    message: str
    evidence: Json = Field(sa_type=JSON, nullable=False)
    quotes: list[Json] = Field(sa_type=JSON, nullable=False)
    fixes: list[Json] = Field(sa_type=JSON, nullable=False)  # the likeliest first
    revisions: dict[str, int] = Field(sa_type=JSON, nullable=False)  # by memory id, as quoted
    is_doubtful: bool
    weight: float
    topic: str
    state: str = Field(index=True)
    since: float  # when it came into that state
    until: float | None = None  # the end of a snooze
    decided_by: str | None = None
    change_id: int | None = None  # that its approval made
    stamp: int | None = None  # drawn anew at each write, by the triggers of migration 0007


class LineCheck(Row, table=True):
    """That a person found one line of a file still true."""

    memory_key: int = Field(foreign_key="memory.key", primary_key=True)
    digest: str = Field(primary_key=True)  # of the line's words
    author: str
    time: float


class TidyRun(Row, table=True):
    """One reading of topics by a model."""

    id: int = Field(default=None, primary_key=True)
    reader: str
    state: str
    started: float
    heartbeat: float  # when it last made progress
    topics: int
    topics_read: int = 0
    tokens: int = 0
    drafts: int = 0
    dropped: dict[str, int] = Field(sa_type=JSON, nullable=False)  # drafts, by cause
    problem: str | None = None


class TidyTopic(Row, table=True):
    """Passages that a model reads together. It holds no text, only their digests."""

    id: str = Field(primary_key=True)
    scope_id: str = Field(index=True)
    place: int  # in the queue
    passages: dict[str, str] = Field(sa_type=JSON, nullable=False)  # each one's memory id
    # The passages that it is read for. The others were read before, and are there to compare with.
    subjects: list[str] = Field(sa_type=JSON, nullable=False)
    is_read: bool = False


def is_pending() -> ColumnElement[bool]:
    """A snooze ends without a write."""
    state = col(Suggestion.state)
    is_awake = (state == State.SNOOZED) & (col(Suggestion.until) <= time.time())
    return (state == State.PENDING) | is_awake
