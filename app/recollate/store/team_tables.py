"""The tables of a team: what lets its people and their programs in. Times are as in `tables`."""

from enum import StrEnum

from sqlalchemy import JSON
from sqlmodel import Field

from recollate.store.row import Row


class TokenKind(StrEnum):
    AGENT = "agent"  # only what the MCP tools can do
    SCRIPT = "script"  # the JSON API too, as its person


class Invitation(Row, table=True):
    """One that is used or revoked is deleted."""

    id: str = Field(primary_key=True)
    digest: str = Field(unique=True)
    label: str  # whom it is for
    role: str
    person_id: str = Field(foreign_key="person.id")  # who invites
    expires: float


class Token(Row, table=True):
    """A revoked one stays, since changes name it."""

    id: str = Field(primary_key=True)
    digest: str = Field(unique=True)
    label: str
    person_id: str = Field(foreign_key="person.id")
    kind: str
    read_only: bool
    project_ids: list[str] | None = Field(sa_type=JSON)  # None for all
    created: float
    last_used: float | None = None
    revoked: float | None = None
