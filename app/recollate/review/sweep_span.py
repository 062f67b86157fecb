"""One agent's changes in a span of time that still stand, file by file."""

import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Self

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.errors import Invalid, NotFound
from recollate.store import history
from recollate.store.history import NOT_REVERTIBLE, ChangeFilter, Snapshot
from recollate.store.tables import Change, Memory, Touch, Version

_BY_AGENTS = col(Change.person_id).is_(None), col(Change.operation).not_in(NOT_REVERTIBLE)
_AGO = re.compile(r"(\d{1,4}) ?([mhdw])")
_SECONDS = {"m": 60, "h": 3600, "d": 86400, "w": 7 * 86400}
_MOST_CHOICES = 10


@dataclass(frozen=True)
class Span:
    author: str
    since: float
    until: float | None = None

    @classmethod
    def of(cls, session: Session, author: str, since: str, until: str | None) -> Self:
        known = agents(session)
        alike = [name for name in known if name.casefold() == author.strip().casefold()]
        if author not in known and len(alike) != 1:
            choices = f"There are: {', '.join(known[:_MOST_CHOICES])}." if known else ""
            raise NotFound(f"No agent of that name has changed anything. {choices}".strip())
        name, end = author if author in known else alike[0], parse_end(until) if until else None
        span = cls(name, parse_start(since), end)
        if end is not None and end <= span.since:
            raise Invalid("The span ends before it starts.")
        return span


@dataclass(frozen=True)
class Streak:
    """Touches to one file with nobody else's between them."""

    first: Touch
    last: Touch
    is_subject: bool

    def ends(self, session: Session) -> tuple[Snapshot | None, Snapshot]:
        before = history.snapshots_of(session, self.first)[0]
        return before, history.snapshots_of(session, self.last)[1]


def agents(session: Session) -> Sequence[str]:
    """Outside edits count too. The one that wrote last is first."""
    query = select(Change.author).where(*_BY_AGENTS).group_by(Change.author)
    return session.exec(query.order_by(func.max(Change.id).desc())).all()


def is_agent(session: Session, author: str) -> bool:
    query = select(Change.id).where(Change.author == author, *_BY_AGENTS)
    return session.exec(query.order_by(col(Change.id).desc()).limit(1)).first() is not None


def parse_start(written: str) -> float:
    """With no zone, a time is this machine's."""
    written = written.strip()
    if ago := _AGO.fullmatch(written.lower()):
        return time.time() - int(ago[1]) * _SECONDS[ago[2]]
    try:
        if 1971 <= (moment := datetime.fromisoformat(written.upper())).year <= 2999:
            return moment.timestamp()
    except ValueError:
        pass
    raise Invalid("Write a time as 2026-03-01, as 2026-03-01T14:30, or as 90m, 2h or 3d ago.")


def parse_end(written: str) -> float:
    """A day counts whole."""
    moment = parse_start(written)
    try:
        return parse_start(str(date.fromisoformat(written.strip()) + timedelta(days=1)))
    except (ValueError, Invalid):
        return moment


def streaks_by_file(session: Session, span: Span, newest: int) -> dict[int, list[Streak]]:
    """By memory key, oldest first."""
    wanted = ChangeFilter(author=span.author, since=span.since, until=span.until).conditions()
    query = select(Touch).join(Change).where(*wanted, *_BY_AGENTS, Change.id <= newest)
    reverted = _reverted(session)
    touches: dict[int, list[Touch]] = {}
    for touch in session.exec(query.order_by(col(Touch.change_id))):
        if touch.change_id not in reverted:
            touches.setdefault(touch.memory_key, []).append(touch)
    return {key: _folded(_standing(session, own)) for key, own in touches.items()}


def _reverted(session: Session) -> set[int]:
    """A revert that was reverted in its turn does not count."""
    query = select(Change.id, Change.reverts).where(col(Change.reverts).is_not(None))
    reverted: set[int] = set()
    for change_id, undone in session.exec(query.order_by(col(Change.id).desc())):
        if change_id not in reverted and undone:
            reverted.add(undone)
    return reverted


def _standing(session: Session, touches: list[Touch]) -> list[Touch]:
    """Less those that came after the file last was as it is now: they have been taken back."""
    memory = session.get_one(Memory, touches[0].memory_key)
    same_text = Version.memory_key == memory.key, Version.digest == memory.digest
    versions = set(session.exec(select(Version.id).where(*same_text)))
    for at, touch in enumerate(touches):
        state = touch.before or {}
        is_same_state = all(getattr(memory, name) == value for name, value in state.items())
        if touch.before_version in versions and is_same_state:
            return touches[:at]
    return touches


def _folded(touches: list[Touch]) -> list[Streak]:
    streaks: list[Streak] = []
    for touch in touches:
        last = streaks[-1].last if streaks else None
        if last and (last.after, last.after_version) == (touch.before, touch.before_version):
            streaks[-1] = Streak(
                streaks[-1].first, touch, streaks[-1].is_subject or touch.is_subject
            )
        else:
            streaks.append(Streak(touch, touch, touch.is_subject))
    return streaks
