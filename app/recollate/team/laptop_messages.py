"""What a laptop and its team's server say to each other beside the tools."""

from enum import StrEnum

from pydantic import BaseModel


class Welcome(BaseModel):
    """Whom a token stands for."""

    person: str
    person_id: str
    workspace: str
    read_only: bool
    projects: list[str] | None  # None for all
    is_script: bool
    enabled: bool


class HookAnswer(BaseModel):
    text: str = ""


class OwnMemory(BaseModel):
    """One that an agent kept in its own folder."""

    name: str
    description: str
    body: str
    type: str | None = None
    kind: str | None = None
    kinds: list[str] | None = None
    valid_from: str | None = None


class Fate(StrEnum):
    SAVED = "saved"
    HELD = "held"
    SAME = "same"
    FORGOTTEN = "forgotten"
    SECRET = "secret"
    REFUSED = "refused"
    LEFT = "left"  # it was not sent

    @property
    def has_arrived(self) -> bool:
        return self in (Fate.SAVED, Fate.HELD, Fate.SAME)


class Taken(BaseModel):
    outcome: Fate
    why: str = ""
