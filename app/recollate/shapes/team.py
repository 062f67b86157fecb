"""The JSON for people and tokens."""

from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session

from recollate.curate.notes import note_mask
from recollate.shapes.times import Time, iso_time
from recollate.store import tables, team_tables
from recollate.team.people import all_people
from recollate.team.tokens import project_names


class User(BaseModel):
    id: str
    name: str
    role: str
    has_password: bool
    removed: Time | None

    @classmethod
    def of(cls, person: tables.Person, **more: object) -> Self:
        known = {"has_password": bool(person.password), "removed": _time(person.removed)}
        return cls.model_validate(person.model_dump() | known | more)


class UserList(BaseModel):
    users: list[User]

    @classmethod
    def of(cls, session: Session, *, removed: bool) -> Self:
        people = (each for each in all_people(session) if (each.removed is not None) == removed)
        return cls(users=[User.of(person) for person in people])


class AdmittedUser(User):
    link: str | None = Field(description="Sets a password, once. Null if one was given.")
    founded_team: bool = False
    sources_left: int = 0


class RemovedUser(User):
    memories_kept: int


class Token(BaseModel):
    id: str
    label: str
    user: str
    kind: str
    read_only: bool
    projects: list[str] | None = Field(description="Null for all.")
    created: Time
    last_used: Time | None
    revoked: Time | None

    @classmethod
    def of(cls, session: Session, row: team_tables.Token, **more: object) -> Self:
        ids = row.project_ids
        names = project_names(session) if ids else {}
        shown = {
            "label": note_mask(session)(row.label),
            "user": session.get_one(tables.Person, row.person_id).name,
            "projects": ids and [names.get(id, id) for id in ids],
            **{name: _time(getattr(row, name)) for name in ("created", "last_used", "revoked")},
        }
        return cls.model_validate(row.model_dump() | shown | more)


class NewToken(Token):
    token: str = Field(description="The secret, which is shown only now.")


class TokenList(BaseModel):
    tokens: list[Token]


def _time(seconds: float | None) -> str | None:
    return None if seconds is None else iso_time(seconds)
