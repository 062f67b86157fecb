"""The JSON of the history."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from pydantic import BaseModel, Field
from sqlmodel import Session, col, select

from recollate.shapes.times import Time, iso_time
from recollate.store import history, tables
from recollate.store.database import chunks
from recollate.store.history import ChangeFilter


class Change(BaseModel):
    id: int
    operation: str
    author: str
    time: Time
    paths: list[str] = Field(description="What it was about first, then what followed along.")
    reason: str
    reverts: int | None


class ChangeList(BaseModel):
    changes: list[Change]

    @classmethod
    def of(
        cls, session: Session, wanted: ChangeFilter, limit: int | None, before: int | None = None
    ) -> Self:
        rows = history.list_changes(session, wanted, limit, before)
        paths = _paths_by_change(session, [row.id for row in rows])
        changes = [
            Change(
                **row.model_dump(exclude={"time"}), time=iso_time(row.time), paths=[*paths[row.id]]
            )
            for row in rows
        ]
        return cls(changes=changes)


def _paths_by_change(session: Session, change_ids: Sequence[int]) -> dict[int, dict[str, None]]:
    """A file that moved has its new path, then its old one."""
    touch = tables.Touch
    new, old = (col(state)["path"].as_string() for state in (touch.after, touch.before))
    order = col(touch.is_subject).desc(), col(touch.memory_key)
    paths: dict[int, dict[str, None]] = defaultdict(dict)
    for some in chunks(change_ids):
        query = select(touch.change_id, new, old).where(col(touch.change_id).in_(some))
        for change_id, *both in session.exec(query.order_by(*order)):
            paths[change_id].update(dict.fromkeys(filter(None, both)))
    return paths
