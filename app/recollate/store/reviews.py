"""Reading what waits for review, and entering or taking back a decision."""

import time
from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from recollate.store.database import chunks
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.review_tables import Decision, Review, Waiting
from recollate.store.settings import announce
from recollate.store.tables import Memory, Status

_BY_KEYS = select(Waiting).where(col(Waiting.memory_key).in_(bindparam("keys")))
_THOSE_WAITING = KeptQuery(
    select(Waiting.memory_key).where(col(Waiting.memory_key).in_(listed("keys")))
)


def count_waiting(session: Session) -> int:
    return session.exec(select(func.count(col(Waiting.memory_key)))).one()


def waiting_by_keys(session: Session, keys: Collection[int]) -> dict[int, Waiting]:
    return {
        row.memory_key: row
        for some in chunks(_THOSE_WAITING.values(session, keys=list(keys)))
        for row in session.exec(_BY_KEYS, params={"keys": some})
    }


def weigh_again(session: Session, memory_ids: Collection[str]) -> None:
    for ids in chunks(memory_ids):
        for row in session.exec(select(Waiting).join(Memory).where(col(Memory.id).in_(ids))):
            row.weight = None


def reviews_of(session: Session, memory_key: int, limit: int | None = None) -> Sequence[Review]:
    """Newest first."""
    query = select(Review).where(Review.memory_key == memory_key)
    return session.exec(query.order_by(col(Review.id).desc()).limit(limit)).all()


def settle(
    session: Session,
    waiting: Waiting,
    decision: Decision,
    author: str,
    person_id: str | None,
    made_change: int | None = None,
) -> Review:
    memory = session.get_one(Memory, waiting.memory_key)
    is_rejected = memory.status != Status.NORMAL and decision != Decision.ACCEPTED
    review = Review(
        memory_key=waiting.memory_key,
        first_change=waiting.first_change,
        last_change=waiting.last_change,
        decision=decision,
        author=author,
        person_id=person_id,
        time=time.time(),
        version_id=None if is_rejected else memory.version_id,
        made_change=made_change,
        waited=waiting.model_dump(),
    )
    session.add(review)
    session.delete(waiting)
    return review


def reopen(session: Session, review: Review) -> Waiting:
    """Its run waits again, as one with whatever has come since."""
    earlier = Waiting(**review.waited)
    waiting = session.get(Waiting, review.memory_key) or earlier
    waiting.first_change, waiting.mark_before = earlier.first_change, earlier.mark_before
    if earlier.index_key:
        waiting.index_key, waiting.pointer_since = earlier.index_key, earlier.pointer_since
    waiting.weight = None
    session.add(waiting)
    session.delete(review)
    announce(session)
    return waiting
