"""The review screen: a list of entries, and the card of the one that is open.

Another kind of entry brings its own `Line`s, and a card whose template extends review/card.html.
"""

from dataclasses import dataclass
from urllib.parse import urlencode

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.review.queue import LOW_RISK, UNWEIGHED, count_where, in_order
from recollate.store.memories import by_ids
from recollate.store.review_tables import Waiting
from recollate.store.reviews import count_waiting, reviews_of
from recollate.store.tables import Memory
from recollate.web.address import url
from recollate.web.views.review_card import RunCard, run_card

_MOST_LINES = 100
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
    card: RunCard | None
    position: int | None  # of the card among the lines, from 1
    previous: Line | None
    next: Line | None  # round to the first, which was skipped


def address_of(item: str = "", **more: object) -> str:
    query = urlencode({name: value for name, value in {"item": item, **more}.items() if value})
    return url(f"/review?{query}" if query else "/review")


def screen(session: Session, guard: Guard, item: str, seen: int | None, *, whole: bool) -> Screen:
    """With `seen`, the card stays the one that is being looked at, whatever has become of it."""
    lines = [_line(*each) for each in in_order(session, limit=_MOST_LINES)]
    card = _card(session, guard, item, seen, whole) if item else None
    if card is None and lines:
        card = _card(session, guard, lines[0].item, None, whole)
    at = next((n for n, line in enumerate(lines) if card and line.item == card.item), None)
    others = lines if at is None else lines[at + 1 :] + lines[:at]
    return Screen(
        lines=lines,
        count=count_waiting(session),
        low_risk=count_where(session, LOW_RISK),
        unweighed=count_where(session, UNWEIGHED),
        card=card,
        position=None if at is None else at + 1,
        previous=lines[at - 1] if at else None,
        next=others[0] if others else None,
    )


def risk_tags(kinds: str) -> list[str]:
    return [_RISK_LABELS.get(kind, kind) for kind in kinds.split()]


def _line(row: Waiting, memory: Memory) -> Line:
    return Line(memory.id, memory.name, row.author, row.time, row.weight, risk_tags(row.risks))


def _card(
    session: Session, guard: Guard, item: str, seen: int | None, whole: bool
) -> RunCard | None:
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
