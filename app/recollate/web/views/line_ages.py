"""The lines of a current-state file with their ages, as the detail shows them."""

import time
from dataclasses import dataclass

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.curate.line_ages import Age, line_ages
from recollate.curate.line_checks import LONG_DAYS, Line, line_checks, lines_of
from recollate.curate.reading import masked_document
from recollate.store.ranking import DAY
from recollate.store.suggestion_tables import LineCheck
from recollate.store.tables import Memory

PAGE = 300


@dataclass(frozen=True)
class AgedLine:
    line: Line
    age: Age
    check: LineCheck | None

    @property
    def is_old(self) -> bool:
        since = max(self.age.since, self.check.time if self.check else 0)
        return self.line.is_claim and since < time.time() - LONG_DAYS * DAY


@dataclass(frozen=True)
class AgedLines:
    rows: list[AgedLine]
    earlier: int | None  # where the page before starts
    later: int | None
    long_days: int = LONG_DAYS


def aged_lines(session: Session, guard: Guard, memory: Memory, start: int) -> AgedLines:
    every = list(lines_of(masked_document(session, guard, memory)))
    start = start if 0 < start < len(every) else 0
    lines = every[start : start + PAGE]
    ages = line_ages(session, memory, [line.digest for line in lines])
    checks = line_checks(session, Memory.key == memory.key)
    return AgedLines(
        [AgedLine(e, ages[e.digest], checks.get((memory.key, e.digest))) for e in lines],
        max(0, start - PAGE) if start else None,
        start + PAGE if start + PAGE < len(every) else None,
    )
