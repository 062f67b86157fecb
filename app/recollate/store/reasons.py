"""Reasons to doubt a memory, and the status that follows from what a curator has decided."""

from enum import StrEnum

from recollate.standing import Standing
from recollate.store.headlines import Listable
from recollate.store.tables import Memory, Status

LOG = "log"
# The dated files of project notes and of a memory bank.
_LOG_NAMES = ("bugs", "decisions", "issues", "progress", "decisionlog", "changelog", "log")


class Doubt(StrEnum):
    STALE = "stale"
    WRONG = "wrong"
    SUPERSEDES = "supersedes"  # an agent says that a newer memory replaces this one
    PERSON = "person"


FEEDBACK = (Doubt.STALE, Doubt.WRONG)
_WORDS = {
    Doubt.STALE: "reported stale",
    Doubt.WRONG: "reported wrong",
    Doubt.SUPERSEDES: "marked possibly out of date",
    Doubt.PERSON: "doubted",
}


def doubt_in_words(doubt: str) -> str:
    return _WORDS[Doubt(doubt)]


def status_of(memory: Memory) -> str:
    """As people and scripts see it. A quiet memory with reasons is suspect, and stays quiet."""
    if memory.status != Status.NORMAL:
        return memory.status
    if memory.reasons:
        return Standing.SUSPECT
    return Standing.QUIET if memory.quiet else Standing.NORMAL


def is_name_only(memory: Listable) -> bool:
    """An agent sets `kind`, so that cannot undo what a person's pin asks for."""
    return memory.quiet or (memory.kind == LOG and not memory.pinned)


def is_log(memory: Memory) -> bool:
    """Whether its entries are history, which a later fact does not make wrong."""
    return memory.kind == LOG or memory.stem_key.replace("-", "") in _LOG_NAMES
