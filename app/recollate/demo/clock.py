"""Spreading a history that was made in a moment over the past weeks."""

from datetime import datetime, timedelta

from sqlalchemy import func
from sqlmodel import col, select

from recollate.curate.workspace import Workspace
from recollate.demo.story import Day
from recollate.store.review_tables import Review, Waiting
from recollate.store.tables import Change, Memory

_GAP = timedelta(minutes=53)


def moments_of(day: Day, now: datetime) -> list[datetime]:
    """When each of its events happens: from the morning on, and never later than `now`."""
    morning = (now - timedelta(days=day.ago)).replace(hour=9, minute=day.ago * 7 % 60)
    start = min(morning, now - _GAP * len(day.events))
    return [start + _GAP * number for number in range(len(day.events))]


class Clock:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._times: dict[int, float] = {}

    def mark(self, moment: datetime) -> None:
        """Note that the changes since the last mark belong at `moment`."""
        with self._workspace.reading() as session:
            newest = session.exec(select(func.max(col(Change.id)))).one()
        for change_id in range(1, newest + 1):
            self._times.setdefault(change_id, moment.timestamp())

    def turn_back(self) -> None:
        with self._workspace.writing() as session:
            shifted = {}
            for change in session.exec(select(Change)).all():
                shifted[change.time] = self._times[change.id]
                change.time = self._times[change.id]
            for memory in session.exec(select(Memory)).all():
                memory.changed = shifted[memory.changed]
                memory.updated = shifted.get(memory.updated, memory.updated)
                memory.born = shifted.get(memory.born, memory.born)
            for waiting in session.exec(select(Waiting)).all():
                waiting.time = shifted[waiting.time]
            for review in session.exec(select(Review)).all():
                review.time = self._times[review.made_change or review.last_change]
