"""The small plot of changes a day."""

import time
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from sqlmodel import Session

from recollate.store.history import ChangeFilter, changes_between
from recollate.web.wording import local

DAYS = 30
HEIGHT = 40


@dataclass(frozen=True)
class Bar:
    day: date
    count: int
    height: float


def bars(session: Session, wanted: ChangeFilter) -> list[Bar]:
    """The last thirty days, whatever dates the list is narrowed to."""
    today = local(time.time()).date()
    days = [today - timedelta(days=back) for back in reversed(range(DAYS))]
    times = [midnight(day) for day in (*days, today + timedelta(days=1))]
    counts = changes_between(session, replace(wanted, since=None, until=None), times)
    return [
        Bar(day, count, max(3, HEIGHT * count / max(counts)) if count else 1)
        for day, count in zip(days, counts, strict=True)
    ]


def midnight(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()
