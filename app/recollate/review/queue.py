"""What waits, riskiest first. A run is weighed once, and again only when it has changed."""

import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate import limits
from recollate.curate.workspace import Workspace
from recollate.curate.writing.waiting_pointers import Indexes
from recollate.review.runs import risks_in, run_of
from recollate.store.history import Operation
from recollate.store.review_tables import Waiting
from recollate.store.reviews import waiting_by_keys
from recollate.store.settings import announce
from recollate.store.tables import Change, Memory

LOW_RISK = col(Waiting.weight) == 0
UNWEIGHED = col(Waiting.weight).is_(None)
_BATCH = 500
_PATIENCE_SECONDS = 10.0
_MOST_BATCHES = 5


class Batch(NamedTuple):
    change_id: int
    files: int
    risky: int
    unweighed: int


def in_order(
    session: Session, *conditions: Any, limit: int | None = None
) -> Sequence[tuple[Waiting, Memory]]:
    """Among equals the oldest first. Those not yet weighed come last."""
    order = col(Waiting.weight).desc(), col(Waiting.first_change), col(Waiting.memory_key)
    query = select(Waiting, Memory).join(Memory).where(*conditions)
    return session.exec(query.order_by(*order).limit(limit)).all()


def low_risk_until(session: Session, change_id: int) -> dict[str, int]:
    """Each one's newest change, by its memory's id: as many as one action takes."""
    rows = in_order(session, LOW_RISK, Waiting.last_change <= change_id, limit=limits.BULK_MEMORIES)
    return {memory.id: row.last_change for row, memory in rows}


def newest_batch(session: Session) -> Batch | None:
    """Of those that still have files waiting for them alone."""
    batches = select(Change.id).where(Change.operation == Operation.BATCH)
    for change_id in session.exec(
        batches.order_by(col(Change.id).desc()).limit(_MOST_BATCHES)
    ).all():
        counts = select(
            func.count(col(Waiting.memory_key)),
            func.count(col(Waiting.weight)),
            func.count().filter(LOW_RISK),
        )
        is_in_it = Waiting.first_change == change_id, Waiting.last_change == change_id
        files, weighed, low_risk = session.exec(counts.where(*is_in_it)).one()
        if files:
            return Batch(change_id, files, weighed - low_risk, files - weighed)
    return None


def count_where(session: Session, condition: Any) -> int:
    return session.exec(select(func.count(col(Waiting.memory_key))).where(condition)).one()


def weigh(workspace: Workspace, seconds: float = _PATIENCE_SECONDS) -> None:
    """If the time runs out, open pages are told to ask again, and so the work goes on."""
    deadline = time.monotonic() + seconds
    while _weigh_some(workspace.whole, deadline) and time.monotonic() < deadline:
        pass


def _weigh_some(workspace: Workspace, deadline: float) -> bool:
    """Whether more are left. The reading, which is the slow part, holds no lock."""
    found = {}
    with workspace.reading() as session:
        rows = in_order(session, UNWEIGHED, limit=_BATCH)
        if not rows:
            return False
        guard, indexes = workspace.guard(session), Indexes(session)
        for row, _ in rows:
            run = run_of(session, row, indexes)
            found[row.memory_key] = row, None if run.is_empty else risks_in(session, guard, run)
            if time.monotonic() > deadline:
                break
    with workspace.writing() as session:
        for key, row in waiting_by_keys(session, found).items():
            weighed, risks = found[key]
            if (row.first_change, row.last_change) != (weighed.first_change, weighed.last_change):
                continue
            if risks is None:
                session.delete(row)
            else:
                row.weight = sum(risk.weight for risk in risks)
                row.risks = " ".join(risk.kind for risk in risks)
        is_unfinished = len(found) < len(rows) or len(rows) == _BATCH
        if is_unfinished:
            announce(session)
    return is_unfinished
