"""A memory's status, reasons, ratings and rank, as the detail shows them."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.curate.rate import ratings_of
from recollate.store.memories import PRESENT, MemoryFilter
from recollate.store.ranking import explanation
from recollate.store.reasons import doubt_in_words, status_of
from recollate.store.scopes import widest_scope_id
from recollate.store.tables import Json, Memory, Rating

_MOST_RATINGS = 5
_MOST_SUCCESSORS = 2_000


@dataclass(frozen=True)
class ReasonView:
    id: str
    said: str
    author: str
    time: float
    note: str
    newer: Memory | None


@dataclass(frozen=True)
class StandingView:
    status: str
    reasons: list[ReasonView]
    retired_because: str
    successor: Memory | None
    kinds: list[str]
    rank: str
    ratings: list[tuple[Rating, str]]  # each with its masked note


def standing(session: Session, guard: Guard, memory: Memory) -> StandingView:
    retirement = memory.retirement or {}
    return StandingView(
        status=status_of(memory),
        reasons=[_reason(session, guard, reason) for reason in memory.reasons],
        retired_because=guard.masked(retirement.get("reason", "")),
        successor=_by_id(session, retirement.get("successor")),
        kinds=list(filter(None, memory.kinds.split(","))),
        rank=explanation(memory, time.time()),
        ratings=[(r, guard.masked(r.note)) for r in ratings_of(session, memory, _MOST_RATINGS)],
    )


def possible_successors(session: Session, subjects: Sequence[Memory]) -> list[tuple[str, str]]:
    """Id and name of the memories that all their agents can read."""
    scopes = {memory.scope_id for memory in subjects}
    in_reach = {widest_scope_id(session), *(scopes if len(scopes) == 1 else ())}
    query = select(Memory.id, Memory.name).where(*MemoryFilter().conditions(), PRESENT)
    query = query.where(col(Memory.scope_id).in_(in_reach)).order_by(col(Memory.updated).desc())
    own = {memory.id for memory in subjects}
    found = (each for each in session.exec(query.limit(_MOST_SUCCESSORS)) if each[0] not in own)
    return sorted(found, key=lambda each: each[1].casefold())


def standing_notes(guard: Guard, before: Json, after: Json) -> list[str]:
    """What a change did to quiet and reasons."""
    notes = []
    if before["quiet"] != after["quiet"]:
        notes.append("Now quiet" if after["quiet"] else "No longer quiet")
    for lead, ours, theirs in (("", after, before), ("Cleared: ", before, after)):
        for reason in ours["reasons"]:
            if reason not in theirs["reasons"]:
                said = doubt_in_words(reason["doubt"])
                note = f": “{guard.masked(reason['note'])}”" if reason["note"] else ""
                notes.append((lead + said if lead else said.capitalize()) + note)
    if after["retirement"] != before["retirement"] and (after["retirement"] or {}).get("reason"):
        notes.append(f"“{guard.masked(after['retirement']['reason'])}”")
    return notes


def _reason(session: Session, guard: Guard, reason: Json) -> ReasonView:
    said, note = doubt_in_words(reason["doubt"]).capitalize(), guard.masked(reason["note"])
    newer = _by_id(session, reason["newer"])
    return ReasonView(reason["id"], said, reason["author"], reason["time"], note, newer)


def _by_id(session: Session, memory_id: str | None) -> Memory | None:
    return session.exec(select(Memory).where(Memory.id == memory_id)).first() if memory_id else None
