"""Why a change deserves a person's look. One with no risk is low-risk."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from sqlmodel import Session

from recollate.agents.kinds import parse_kinds
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.paths import stem_of
from recollate.files.visible import reveal
from recollate.review.risks_in_text import commands_in, hidden_in, urls_in
from recollate.review.risks_nearby import Addition
from recollate.store.history import Snapshot
from recollate.store.reasons import LOG
from recollate.store.search_words import indexable
from recollate.store.tables import Memory, Scope, ScopeKind, Source, Status

_LONGEST_NAMED = 80
_LONGEST_QUOTED = 240
# Characters, and their share of the text. Either pair makes it much.
_MUCH = ((120, 0.5), (400, 0.25), (2_000, 0.0))


class RiskKind(StrEnum):
    SECRET = "secret"
    HIDDEN = "hidden"
    PIN = "pin"
    INSTRUCTIONS = "instructions"
    FORGOTTEN = "forgotten"
    CONFLICT = "conflict"
    WIDE = "wide"
    REMOVAL = "removal"
    COMMAND = "command"
    URL = "url"


_WEIGHTS = dict(zip(RiskKind, (10, 9, 8, 8, 7, 6, 5, 4, 3, 3), strict=True))


@dataclass(frozen=True)
class Risk:
    kind: RiskKind
    why: str  # masked. It may quote the text, or name another memory
    other_id: str | None = None  # the memory that it names
    other_says: str = ""

    @property
    def weight(self) -> int:
        return _WEIGHTS[self.kind]


def risks_of(
    session: Session, guard: Guard, before: Snapshot | None, after: Snapshot, memory: Memory | None
) -> list[Risk]:
    """At most one of a kind, the heaviest first. `after` need not have been recorded."""
    source = session.get_one(Source, after.source_id)
    scope = session.get_one(Scope, source.scope_id)
    stem = guard.masked(stem_of(after.path))
    earlier = before.on_disk if before else None
    old = Document(guard.masked_text_of(earlier), stem)
    new = Document(guard.masked_text_of(after.on_disk), stem)
    risks = [*_of_the_place(before, after, source, scope), *_of_the_removal(old, new, after)]
    if after.present:
        is_renamed = before is None or before.path != after.path
        name = guard.masked(os.path.basename(after.path)) if is_renamed else ""
        risks += _of_the_addition(_all_text(old), f"{name}\n{_all_text(new)}")
        is_masked = new.text != text_of(after.on_disk)
        if is_masked and guard.values(after.on_disk) - guard.values(earlier):
            risks.append(Risk(RiskKind.SECRET, "Adds what looks like a secret"))
        addition = Addition(session, scope, memory, old, new)
        if before and before.status == Status.FORGOTTEN:
            risks.append(Risk(RiskKind.FORGOTTEN, "Brings back a forgotten file"))
        elif other := addition.brings_back():
            why = f"Brings back the forgotten {_named(other.name)}"
            risks.append(Risk(RiskKind.FORGOTTEN, why, other.id))
        if other := addition.conflicts_with():
            says = _named(addition.nearest_line_of(other), _LONGEST_QUOTED)
            why = f"May conflict with {_named(other.name)}"
            risks.append(Risk(RiskKind.CONFLICT, why, other.id, says))
    return sorted(risks, key=lambda risk: -risk.weight)


def _of_the_place(
    before: Snapshot | None, after: Snapshot, source: Source, scope: Scope
) -> Iterator[Risk]:
    if after.pinned or (before and before.pinned):
        yield Risk(RiskKind.PIN, "Touches a pinned memory")
    if DIALECTS[source.dialect].is_instructions:
        yield Risk(RiskKind.INSTRUCTIONS, "Touches an instruction file")
    if scope.kind == ScopeKind.USER:
        yield Risk(RiskKind.WIDE, "User-wide: it reaches every project")
    elif scope.kind == ScopeKind.TEAM:
        yield Risk(RiskKind.WIDE, "Team-wide: it reaches everyone's agents")


def _of_the_removal(old: Document, new: Document, after: Snapshot) -> Iterator[Risk]:
    """By words, so that wrapping or moving a paragraph removes nothing."""
    if not after.present:
        if old.text:
            yield Risk(RiskKind.REMOVAL, "Removes the whole file")
        return
    had, has = (Counter(indexable(each.body).split()) for each in (old, new))
    removed, whole = _characters(had - has), _characters(had)
    is_emptied = bool(had) and not has
    if is_emptied or any(removed >= size and removed >= share * whole for size, share in _MUCH):
        yield Risk(RiskKind.REMOVAL, f"Removes {max(removed / whole, 0.01):.0%} of the text")
    elif old.text and _reaches_fewer(old, new):
        yield Risk(RiskKind.REMOVAL, "Hides it from some agents, or its line from their index")


def _reaches_fewer(old: Document, new: Document) -> bool:
    were, are = (set(parse_kinds(each.value("kinds"))) for each in (old, new))
    is_now_a_log = new.value("kind").lower() == LOG != old.value("kind").lower()
    return is_now_a_log or bool(are and (not were or were - are))


def _of_the_addition(old: str, new: str) -> Iterator[Risk]:
    if hidden := hidden_in(new) - hidden_in(old):
        first = next(iter(hidden))
        yield Risk(RiskKind.HIDDEN, f"Adds hidden characters, such as {first}")
    for kind, noun, found_in in (
        (RiskKind.COMMAND, "command", commands_in),
        (RiskKind.URL, "URL", urls_in),
    ):
        known = set(found_in(old))
        if added := [each for each in dict.fromkeys(found_in(new)) if each not in known]:
            more = f" and {len(added) - 1:,} more" if len(added) > 1 else ""
            yield Risk(kind, f"Adds the {noun} {_named(added[0])}{more}")


def _all_text(document: Document) -> str:
    """The fields once more, as read: YAML can spell any character with an escape."""
    return f"{document.text}\n\n{document.name}\n{document.description}" if document.text else ""


def _characters(words: Counter[str]) -> int:
    return sum(len(word) * count for word, count in words.items())


def _named(text: str, longest: int = _LONGEST_NAMED) -> str:
    return f"“{reveal(text[:longest])}{'…' if len(text) > longest else ''}”"
