"""The versions of a memory that can be compared."""

from sqlmodel import Session, col, select

from recollate.store.tables import Change, Memory, Touch


def versions_of(session: Session, memory: Memory) -> dict[int | None, Change]:
    """Each version's id, newest first, with the change that brought it."""
    query = select(Touch.after_version, Change).join(Change).where(Touch.memory_key == memory.key)
    query = query.where(col(Touch.after_version).is_not(None))
    return dict(session.exec(query.order_by(col(Change.id).desc())).all())
