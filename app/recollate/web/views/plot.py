"""The small plot of changes a day."""

import time
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta

from sqlmodel import Session

from recollate.store.history import ChangeFilter, changes_per_day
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
    counts = changes_per_day(session, replace(wanted, since=None, until=None), midnight(days[0]))
    most = max(counts.values(), default=1)
    per_day = ((day, counts.get(day.isoformat(), 0)) for day in days)
    return [
        Bar(day, count, max(3, HEIGHT * count / most) if count else 1) for day, count in per_day
    ]


def midnight(day: date) -> float:
    return datetime.combine(day, datetime.min.time()).timestamp()
