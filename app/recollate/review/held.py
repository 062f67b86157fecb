"""Finding held saves."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import func
from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from recollate import limits
from recollate.errors import Conflict, NotFound
from recollate.store.held_tables import HeldSave, HeldState

IS_WAITING = col(HeldSave.state) == HeldState.WAITING
WITHOUT_TEXT = defer(HeldSave.packed)  # type: ignore[arg-type]


def waiting_saves(
    session: Session, *conditions: Any, limit: int | None = None
) -> Sequence[HeldSave]:
    """Riskiest first, then oldest. Each one's text is fetched only when it is read."""
    query = select(HeldSave).where(IS_WAITING, *conditions).options(WITHOUT_TEXT)
    order = col(HeldSave.weight).desc(), col(HeldSave.time), col(HeldSave.id)
    return session.exec(query.order_by(*order).limit(limit)).all()


def count_held(session: Session, *conditions: Any) -> int:
    query = select(func.count(col(HeldSave.id))).where(IS_WAITING, *conditions)
    return session.exec(query).one()


def oldest_held(session: Session) -> float | None:
    return session.exec(select(func.min(HeldSave.time)).where(IS_WAITING)).one()


def get_held(session: Session, held_id: int) -> HeldSave:
    held = session.get(HeldSave, held_id) if 0 < held_id <= limits.LARGEST_NUMBER else None
    if held is None:
        raise NotFound(f"There is no held save {held_id}. Its agent may have sent a newer one.")
    return held


def get_undecided(session: Session, held_id: int) -> HeldSave:
    held = get_held(session, held_id)
    if held.state != HeldState.WAITING:
        raise Conflict(f"{held.decided_by} has {held.state} this save already.")
    return held
