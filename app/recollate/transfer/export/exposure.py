"""The secrets that an export would carry out, and what it has to leave behind."""

from collections.abc import Iterator
from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.files.encoding import text_of
from recollate.secrets.scan import find_values
from recollate.store.held_tables import HeldSave
from recollate.store.memories import IS_MEMORY, PRESENT, WITHHELD, by_keys, count_memories
from recollate.store.review_tables import Comment
from recollate.store.tables import Memory, Rating, Version
from recollate.store.versions import each_version
from recollate.transfer.export.selection import Selection, streamed

_MOST_NAMED = 10


@dataclass(frozen=True)
class Exposure:
    """Names are masked."""

    memories: int
    in_text: list[str]
    in_past: list[str]  # only in old versions, notes or held saves, or the file is gone
    left_out: int  # withheld files
    unreadable: int

    @property
    def count(self) -> int:
        return len(self.in_text) + len(self.in_past)

    @property
    def secret_warnings(self) -> list[str]:
        places = (("today's text", self.in_text), ("the history", self.in_past))
        return [
            f"It holds what looks like a secret, unmasked, in {place} of {_listed(names)}."
            for place, names in places
            if names
        ]

    @property
    def omissions(self) -> list[str]:
        causes = (
            (self.left_out, "Withheld memories that are left out, with their pointers"),
            (self.unreadable, "Files that are left out because they could never be read"),
        )
        return [f"{cause}: {count:,}." for count, cause in causes if count]


def exposure_of(session: Session, guard: Guard, wanted: Selection) -> Exposure:
    here = PRESENT, wanted.has_scope(Memory.scope_id)
    has_text = col(Memory.version_id).is_not(None)
    readable = count_memories(session, *here, IS_MEMORY, has_text)
    unreadable = count_memories(session, *here, ~has_text)
    if not wanted.holds_withheld:
        left_out = count_memories(session, *here, IS_MEMORY, has_text, WITHHELD)
        return Exposure(readable - left_out, [], [], left_out, unreadable)
    withheld = dict(session.exec(select(Memory.key, Memory.name).where(*here, WITHHELD)).all())
    past: list[str] = []
    if wanted.full:
        keys = set(_keys_with_secrets(session, guard, wanted)) - withheld.keys()
        past += (memory.name for memory in by_keys(session, keys).values())
        held = streamed(session, select(HeldSave).where(wanted.has_scope(HeldSave.scope_id)))
        past += (guard.masked(each.name) for each in held if guard.values(each.data))
    return Exposure(readable, sorted(withheld.values()), sorted(past), 0, unreadable)


def _keys_with_secrets(session: Session, guard: Guard, wanted: Selection) -> Iterator[int]:
    """The scan has flagged each version that brought one. Others may hold a known one bare."""
    ours = wanted.has_memory(Version.memory_key)
    for _, key, data in each_version(session, ours, col(Version.secret)):
        if guard.values(data):
            yield key
    real = {value: kind for value, kind in guard.known.items() if guard.findings(value)}
    if not real:
        return
    for _, key, data in each_version(session, ours):
        if find_values(text_of(data), real):
            yield key
    for owner, words in ((Comment.memory_key, Comment.text), (Rating.memory_key, Rating.note)):
        notes = session.exec(select(owner, words).where(wanted.has_memory(owner)))
        yield from (key for key, note in notes if find_values(note, real))


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(f"“{name}”" for name in names[:_MOST_NAMED]) + more
