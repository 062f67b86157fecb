"""Purging a rejected save, whose words belong to no memory that could be purged instead."""

import time
from collections.abc import Sequence

from sqlmodel import Session, col, select

from recollate.curate.authors import Author
from recollate.curate.purging.erasure import deleting, erasure
from recollate.curate.scratch import clear_scratch
from recollate.curate.workspace import Workspace
from recollate.curate.writing.record import Recorder
from recollate.errors import Conflict
from recollate.review.held import get_held
from recollate.store.held_tables import HeldSave, HeldState
from recollate.store.history import Operation
from recollate.store.settings import announce
from recollate.store.sight import require_reach


def rejected_saves(session: Session, limit: int) -> Sequence[tuple[int, str, str]]:
    """Id, name and author, newest first."""
    query = select(HeldSave.id, HeldSave.name, HeldSave.author)
    query = query.where(HeldSave.state == HeldState.REJECTED).order_by(col(HeldSave.id).desc())
    return session.exec(query.limit(limit)).all()


def get_rejected(session: Session, held_id: int) -> HeldSave:
    held = get_held(session, held_id)
    require_reach(session, held.scope_id)
    if held.state != HeldState.REJECTED:
        raise Conflict("Only a save that is rejected can be purged. Nothing was changed.")
    return held


def purge_rejected(workspace: Workspace, author: Author, held_id: int) -> None:
    workspace.require_writable()
    with workspace.reading() as session:
        get_rejected(session, held_id)  # before the database is read through
    with erasure(workspace), deleting(workspace) as session:
        session.delete(get_rejected(session, held_id))
        clear_scratch(workspace)
        recorder = Recorder(session, workspace.guard(session))
        recorder.open(Operation.PURGE, author, time.time(), "A rejected save was deleted.")
        announce(session)
