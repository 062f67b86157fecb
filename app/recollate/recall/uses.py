"""Agents' reads. A read that only leads to saving the same text again earns no rank."""

import time
from collections.abc import Sequence
from contextlib import suppress

from sqlalchemy import bindparam, delete
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.files.faults import Unwritable
from recollate.recall.caller import Caller
from recollate.store.kept_query import KeptQuery
from recollate.store.settings import announce
from recollate.store.tables import Memory, Use

_JUST_READ_SECONDS = 3600
_MOST_JUST_READ = 50
_IS_RECENT = (col(Use.reader) == bindparam("reader")) & (col(Use.time) > bindparam("since"))
_JUST_READ = KeptQuery(
    select(Use.memory_key).where(_IS_RECENT).order_by(col(Use.id).desc()).limit(_MOST_JUST_READ)
)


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
        memory.uses += 1
        memory.ranked_uses += 1
        memory.last_used = now
        announce(session)


def just_read(session: Session, caller: Caller) -> Sequence[int]:
    """Memory keys."""
    return _JUST_READ.values(session, **_lately_by(caller))


def discount_echo(workspace: Workspace, caller: Caller, memory_keys: Sequence[int]) -> None:
    if not memory_keys:
        return
    with workspace.writing() as session:
        query = select(Use, Memory).join(Memory).where(_IS_RECENT, Use.is_ranked)
        query = query.where(col(Use.memory_key).in_(memory_keys)).order_by(col(Use.id).desc())
        for use, memory in session.exec(query, params=_lately_by(caller)).all():
            use.is_ranked, memory.ranked_uses = False, memory.ranked_uses - 1
            if memory.last_used == use.time:
                memory.last_used = use.last_used_before


def _lately_by(caller: Caller) -> dict[str, object]:
    return {"reader": caller.author.name, "since": time.time() - _JUST_READ_SECONDS}
