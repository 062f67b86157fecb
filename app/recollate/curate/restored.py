"""Copies that a restore keeps of a folder that this workspace had not found.

When the folder is found later, each copy gives way to its original, which takes over its history.
"""

import os
from collections.abc import Sequence
from contextlib import suppress

from sqlmodel import Session, col, select

from recollate.agents.dialect import Dialect
from recollate.curate.catching_up.listing import would_list
from recollate.curate.shared_store import restored_folder
from recollate.curate.workspace import Workspace
from recollate.curate.writing import journal
from recollate.curate.writing.catalogue import describe_again
from recollate.errors import Refusal
from recollate.files.atomic import Write
from recollate.files.disk import digest, read_file
from recollate.files.walk import Found
from recollate.store.held_tables import HeldSave
from recollate.store.history import touches_to
from recollate.store.scopes import mark_stale, tracked_sources
from recollate.store.settings import announce
from recollate.store.tables import Json, Memory, Source, Status

_AUDIENCE = "No session loads it by itself: it is a copy from a backup."


def restored_source(
    workspace: Workspace, origin: str, dialect: Dialect, label: str, scope_id: str
) -> Source:
    """Its boundary keeps an instruction file from importing what lies elsewhere."""
    folder = restored_folder(workspace, origin, dialect.key)
    return Source(
        path=folder,
        real_path=folder,
        boundary=folder if dialect.is_instructions else None,
        dialect=dialect.key,
        label=label,
        audience=_AUDIENCE,
        scope_id=scope_id,
        is_shared=not dialect.is_instructions,
        patterns=[] if dialect.is_instructions else None,
        restored_from=origin,
    )


def give_way(workspace: Workspace, suspects: Sequence[tuple[int, Found]]) -> None:
    """Before new files are taken in, or they would be recorded beside their copies."""
    with workspace.reading() as session:
        pairs = _pairs(session, {source_id for source_id, _ in suspects})
    for copy_id, home_id in pairs:
        found = {each.path: each for source_id, each in suspects if source_id == home_id}
        with suppress(OSError, Refusal), workspace.locked(), workspace.reading() as session:
            copy, home = session.get_one(Source, copy_id), session.get_one(Source, home_id)
            try:
                _hand_over(workspace, session, copy, home, found)
            except BaseException:
                journal.roll_back(session)
                raise


def _pairs(session: Session, source_ids: set[int]) -> list[tuple[int, int]]:
    is_copy = col(Source.restored_from).is_not(None)
    holding = select(Memory.key).where(Memory.source_id == Source.id).exists()
    copies = session.exec(select(Source).where(is_copy, holding)).all()
    homes = [s for s in tracked_sources(session) if s.id in source_ids] if copies else []
    return [
        (copy.id, home.id)
        for copy in copies
        for home in homes
        if not home.restored_from and home.dialect == copy.dialect
        if home.path == copy.restored_from
        or (home.scope_id, home.label) == (copy.scope_id, copy.label)
    ]


def _hand_over(
    workspace: Workspace, session: Session, copy: Source, home: Source, found: dict[str, Found]
) -> None:
    def at_home(path: str) -> str:
        return home.path + path[len(copy.path) :]

    memories = session.exec(select(Memory).where(Memory.source_id == copy.id)).all()
    recorded = set(session.exec(select(Memory.path).where(Memory.source_id == home.id)))
    going = [m for m in memories if at_home(m.path) in found and at_home(m.path) not in recorded]
    keys = {memory.key for memory in going}
    if any(m.status == Status.NORMAL and m.key not in keys and not m.is_index for m in memories):
        going = [memory for memory in going if not memory.is_index]  # those that stay need theirs
    elif going:  # a forgotten one comes along, so that it would come back among the others
        gone = (m for m in memories if m.key not in keys and m.status != Status.NORMAL)
        going += (memory for memory in gone if would_list(home, at_home(memory.path)))
    texts = {m.path: (m, read_file(m.path)) for m in going if m.status == Status.NORMAL}
    if not going or any(data and digest(data) != m.digest for m, data in texts.values()):
        return  # an edit of a copy is not in the history yet
    removals = [Write(path, data, None) for path, (_, data) in texts.items() if data is not None]
    journal.carry_out(session, removals)

    def moved(state: Json) -> Json:
        path = at_home(state["path"])
        is_ours = state["source_id"] == copy.id and (path in found or would_list(home, path))
        return {**state, "path": path, "source_id": home.id} if is_ours else state

    for memory in going:
        memory.path, memory.signature, memory.remains = at_home(memory.path), "", None
        memory.real_path = os.path.realpath(memory.path)
        memory.source_id, memory.scope_id = home.id, home.scope_id
        for touch in touches_to(session, memory.key):
            touch.before, touch.after = touch.before and moved(touch.before), moved(touch.after)
            if touch.after["source_id"] == home.id:
                touch.scope_id = home.scope_id
        for held in session.exec(select(HeldSave).where(HeldSave.memory_key == memory.key)):
            held.source_id, held.scope_id = home.id, home.scope_id
    describe_again(session, workspace.guard(session), [memory.key for memory in going])
    mark_stale(session, {copy.scope_id})
    announce(session)
    session.commit()
