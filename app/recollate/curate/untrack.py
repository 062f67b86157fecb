"""Letting go of a source. Its files are left as they are, and its history is kept."""

import time
from collections.abc import Sequence
from dataclasses import replace

from sqlmodel import Session, select

from recollate.agents.agent import Machine
from recollate.agents.registry import SHARED
from recollate.curate.authors import Author
from recollate.curate.workspace import Workspace
from recollate.store import history
from recollate.store.history import Operation
from recollate.store.memories import PRESENT
from recollate.store.scopes import tracked_sources
from recollate.store.tables import Memory, Source, Status


def out_of_bounds(
    session: Session, machine: Machine, scope_ids: Sequence[str | None] = (None,)
) -> list[Source]:
    """A team's sources that lie in none of its roots. None stands for every scope."""
    if machine.roots is None:
        return []
    sources = (source for each in scope_ids for source in tracked_sources(session, each))
    outside = (s for s in sources if s.dialect != SHARED.key and not s.restored_from)
    return [source for source in outside if not machine.allows(source.path)]


def untrack(workspace: Workspace, session: Session, author: Author, source: Source) -> None:
    source.tracked, source.problem = False, None
    mark_files(workspace, session, author, source, Status.UNTRACKED)


def mark_files(
    workspace: Workspace, session: Session, author: Author, source: Source, status: Status
) -> None:
    files = session.exec(select(Memory).where(Memory.source_id == source.id, PRESENT)).all()
    if not files:
        return
    from recollate.curate.writing.record import Recorder
    from recollate.curate.writing.step import Step

    operation = Operation.UNTRACK if status == Status.UNTRACKED else Operation.DELETE
    recorder = Recorder(session, workspace.guard(session))
    change = recorder.open(operation, author, time.time())
    for memory in files:
        before = history.snapshot_of(session, memory)
        recorder.add(
            change, Step(memory, before, replace(before, status=status), memory.is_index, True)
        )
    recorder.flush()
