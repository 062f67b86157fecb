"""Checkpoints are marks in the history, not copies: the past is read from the changes since."""

import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import func, or_
from sqlmodel import Session, col, select

from recollate.errors import Ambiguous, NotFound
from recollate.store.settings import announce
from recollate.store.sight import seeing_everything, sight_of
from recollate.store.tables import Change, Checkpoint, Memory, Status, Touch


def newest_change_id(session: Session, before_time: float | None = None) -> int:
    query = select(Change.id).order_by(col(Change.id).desc()).limit(1)
    if before_time is not None:
        query = query.where(Change.time < before_time)
    return session.exec(query).first() or 0


def add_checkpoint(
    session: Session, label: str, author: str, *, automatic: bool, scope_id: str | None = None
) -> Checkpoint:
    """One that would only repeat the last is not made again."""
    facts: dict[str, Any] = {"label": label, "author": author, "automatic": automatic}
    with seeing_everything(session):  # or a restore would undo earlier work that was out of sight
        facts |= {"scope_id": scope_id, "change_id": newest_change_id(session)}
    for last in list_checkpoints(session, limit=1):
        if facts.items() <= last.model_dump().items():
            return last
    session.add(checkpoint := Checkpoint(time=time.time(), **facts))
    session.flush()
    announce(session)
    return checkpoint


def list_checkpoints(
    session: Session, *conditions: Any, limit: int | None = None
) -> Sequence[Checkpoint]:
    """Newest first."""
    query = select(Checkpoint).where(*conditions).order_by(col(Checkpoint.id).desc())
    if (sight := sight_of(session)) and sight.project_ids is not None:
        query = query.where(col(Checkpoint.scope_id).is_not(None))  # people's may name any project
    return session.exec(query.limit(limit)).all()


def find_checkpoint(session: Session, reference: str) -> Checkpoint:
    """By id, or by a label that is unique."""
    is_id = reference.isascii() and reference.isdecimal() and len(reference) < 18
    if is_id and (numbered := list_checkpoints(session, Checkpoint.id == int(reference))):
        return numbered[0]
    labelled = (
        list_checkpoints(session, Checkpoint.label == reference) if reference.isprintable() else []
    )
    if len(labelled) > 1:
        ids = ", ".join(str(checkpoint.id) for checkpoint in labelled[:10])
        raise Ambiguous(f"{len(labelled)} checkpoints have that label. Give an id: {ids}.")
    if not labelled:
        raise NotFound("There is no checkpoint with that id or label.")
    return labelled[0]


def first_touches_after(session: Session, change_id: int) -> Sequence[tuple[Touch, Memory, str]]:
    """For each file that has changed since, its first touch and that change's operation."""
    later = select(Touch.memory_key, func.min(Touch.change_id).label("first"))
    firsts = later.where(Touch.change_id > change_id).group_by(col(Touch.memory_key)).subquery()
    is_first = (col(Touch.memory_key) == firsts.c.memory_key) & (
        col(Touch.change_id) == firsts.c.first
    )
    query = select(Touch, Memory, Change.operation).join(Memory).join(Change).join(firsts, is_first)
    return session.exec(query.order_by(col(Memory.is_index), col(Memory.name))).all()


def present_as_of(
    session: Session, change_id: int, scope_id: str | None, limit: int, offset: int
) -> tuple[Sequence[tuple[Touch, Memory]], int]:
    """A page of the memories that were on disk just after a change, and how many there were."""
    earlier = select(Touch.memory_key, func.max(Touch.change_id).label("last"))
    lasts = earlier.where(Touch.change_id <= change_id).group_by(col(Touch.memory_key)).subquery()
    is_last = (col(Touch.memory_key) == lasts.c.memory_key) & (col(Touch.change_id) == lasts.c.last)
    query = select(Touch, Memory).join(Memory).join(lasts, is_last)
    query = query.where(
        col(Touch.after)["status"].as_string() == Status.NORMAL, ~col(Memory.is_index)
    )
    if scope_id:
        query = query.where(Touch.scope_id == scope_id)
    total = session.exec(select(func.count()).select_from(query.subquery())).one()
    order = col(Touch.change_id).desc(), col(Touch.memory_key)
    return session.exec(query.order_by(*order).limit(limit).offset(offset)).all(), total


def seen_from(scope_id: str | None) -> Any:
    """An agent's label may speak of its project, so other projects' agents do not see it."""
    return or_(col(Checkpoint.scope_id).is_(None), col(Checkpoint.scope_id) == scope_id)
