"""Agents' reads. A read that only leads to saving the same text again earns no rank."""

import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import ColumnElement, delete
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.files.faults import Unwritable
from recollate.recall.caller import Caller
from recollate.store.settings import announce
from recollate.store.tables import Memory, Use

_JUST_READ_SECONDS = 3600
_MOST_JUST_READ = 50


def count_use(workspace: Workspace, caller: Caller, memory_key: int) -> None:
    if workspace.read_only:
        return  # a use moves a memory up for everybody
    with suppress(Unwritable), workspace.writing() as session:
        memory, now = session.get(Memory, memory_key), time.time()
        if memory is None:
            return  # purged in the meantime
        session.connection().execute(delete(Use).where(col(Use.time) < now - _JUST_READ_SECONDS))
        reader = caller.author.name
        session.add(
            Use(memory_key=memory_key, reader=reader, time=now, last_used_before=memory.last_used)
        )
        memory.uses, memory.ranked_uses, memory.last_used = (
            memory.uses + 1,
            memory.ranked_uses + 1,
            now,
        )
        announce(session)


def just_read(session: Session, caller: Caller) -> Sequence[int]:
    """Memory keys."""
    query = select(Use.memory_key).where(*_recent_reads(caller)).order_by(col(Use.id).desc())
    return session.exec(query.limit(_MOST_JUST_READ)).all()


def discount_echo(workspace: Workspace, caller: Caller, memory_keys: Sequence[int]) -> None:
    if not memory_keys:
        return
    with workspace.writing() as session:
        query = select(Use, Memory).join(Memory).where(*_recent_reads(caller), Use.is_ranked)
        query = query.where(col(Use.memory_key).in_(memory_keys)).order_by(col(Use.id).desc())
        for use, memory in session.exec(query).all():
            use.is_ranked, memory.ranked_uses = False, memory.ranked_uses - 1
            if memory.last_used == use.time:
                memory.last_used = use.last_used_before


def _recent_reads(caller: Caller) -> tuple[ColumnElement[bool], ...]:
    return col(Use.reader) == caller.author.name, col(Use.time) > time.time() - _JUST_READ_SECONDS
