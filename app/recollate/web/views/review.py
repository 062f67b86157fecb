"""The review screen: a list of entries, and the card of the one that is open.

An entry is a run of changes or a held save. Each kind's template extends review/card.html.
"""

from dataclasses import dataclass
from urllib.parse import urlencode

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.review.held import count_held, oldest_held, waiting_saves
from recollate.review.held_purge import rejected_saves
from recollate.review.queue import LOW_RISK, UNWEIGHED, Batch, count_where, in_order, newest_batch
from recollate.store.held_tables import HeldSave
from recollate.store.memories import by_ids
from recollate.store.review_tables import Waiting
from recollate.store.reviews import count_waiting, reviews_of
from recollate.store.tables import Memory
from recollate.web.address import url
from recollate.web.views.held import HeldCard, held_card, held_id_in, item_of
from recollate.web.views.review_card import RunCard, run_card

_MOST_LINES = 100
_MOST_REJECTED = 50
_RISK_LABELS = {
    "hidden": "hidden characters",
    "pin": "pinned",
    "forgotten": "was forgotten",
    "wide": "wide reach",
    "removal": "removes text",
    "url": "URL",
}


@dataclass(frozen=True)
class Line:
    item: str  # names the entry in an address
    name: str
    author: str
    time: float
    weight: float | None
    tags: list[str]

    @property
    def address(self) -> str:
        return address_of(self.item)


@dataclass(frozen=True)
class Screen:
    lines: list[Line]
    count: int
    low_risk: int
    unweighed: int
    batch: Batch | None
    held: int
    oldest_held: float | None
    rejected: list[tuple[str, str, str]]  # each save's address, name and author
    card: RunCard | HeldCard | None
    position: int | None  # of the card among the lines, from 1
    previous: Line | None
    next: Line | None  # round to the first, which was skipped


def address_of(item: str = "", **more: object) -> str:
    query = urlencode({name: value for name, value in {"item": item, **more}.items() if value})
    return url(f"/review?{query}" if query else "/review")


def screen(session: Session, guard: Guard, item: str, seen: int | None, *, whole: bool) -> Screen:
    """With `seen`, the card stays the one that is being looked at, whatever has become of it."""
    lines = [_held_line(guard, each) for each in waiting_saves(session, limit=_MOST_LINES)]
    lines += [_line(*each) for each in in_order(session, limit=_MOST_LINES)]
    lines = sorted(lines, key=lambda line: -(line.weight or 0))[:_MOST_LINES]
    held = count_held(session)
    card = _card(session, guard, item, seen, whole) if item else None
    if card is None and lines:
        card = _card(session, guard, lines[0].item, None, whole)
    at = next((n for n, line in enumerate(lines) if card and line.item == card.item), None)
    others = lines if at is None else lines[at + 1 :] + lines[:at]
    return Screen(
        lines=lines,
        count=count_waiting(session) + held,
        low_risk=count_where(session, LOW_RISK) + count_held(session, HeldSave.weight == 0),
        unweighed=count_where(session, UNWEIGHED),
        batch=newest_batch(session),
        held=held,
        oldest_held=oldest_held(session),
        rejected=[
            (address_of(item_of(id_), seen=id_), guard.masked(name), author)
            for id_, name, author in rejected_saves(session, _MOST_REJECTED)
        ],
        card=card,
        position=None if at is None else at + 1,
        previous=lines[at - 1] if at else None,
        next=others[0] if others else None,
    )


def risk_tags(kinds: str) -> list[str]:
    return [_RISK_LABELS.get(kind, kind) for kind in kinds.split()]


def _line(row: Waiting, memory: Memory) -> Line:
    return Line(memory.id, memory.name, row.author, row.time, row.weight, risk_tags(row.risks))


def _held_line(guard: Guard, held: HeldSave) -> Line:
    return Line(
        item_of(held.id), guard.masked(held.name), held.author, held.time, held.weight, ["held"]
    )


def _card(
    session: Session, guard: Guard, item: str, seen: int | None, whole: bool
) -> RunCard | HeldCard | None:
    if held_id := held_id_in(item):
        return held_card(session, guard, held_id, stays=bool(seen))
    memory = by_ids(session, [item]).get(item)
    if memory is None:
        return None
    waiting = session.get(Waiting, memory.key)
    if seen and not (waiting and waiting.last_change == seen):
        for review in reviews_of(session, memory.key, 1):
            if review.last_change >= seen:
                return run_card(session, guard, Waiting(**review.waited), seen, whole, review)
        if waiting is None:
            # Undone by its agent. The card stays all the same, or the next would take its tap.
            return run_card(session, guard, _no_run(memory), seen, whole)
    if waiting is None:
        return None
    return run_card(session, guard, waiting, seen or waiting.last_change, whole)


def _no_run(memory: Memory) -> Waiting:
    return Waiting(
        memory_key=memory.key,
        first_change=0,
        last_change=0,
        time=memory.changed,
        author=memory.author,
        mark_before="",
        mark_now="",
    )
