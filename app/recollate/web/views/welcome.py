"""What the list says about the sources: where Recollate looked, and which it cannot read."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.curate.catching_up.discovery import look_around
from recollate.curate.workspace import Workspace
from recollate.files.paths import is_within
from recollate.store import settings
from recollate.store.memories import IS_MEMORY
from recollate.store.tables import Memory, Source, Status

_MOST_TROUBLES = 3


@dataclass(frozen=True)
class Looked:
    places: list[str]
    project_count: int


def where_we_looked(session: Session, workspace: Workspace) -> Looked | None:
    """None once there is any memory."""
    any_memory = select(Memory.key).where(IS_MEMORY, Memory.status != Status.UNTRACKED).limit(1)
    if session.exec(any_memory).first() is not None:
        return None
    discovery = look_around(session, workspace.machine)
    folders = [p.folder for p in discovery.projects if p.folder != workspace.machine.home]
    marks = discovery.landmarks if workspace.machine.is_searched else []
    own = [mark for mark in marks if not any(is_within(mark, f) for f in folders)]
    return Looked([*dict.fromkeys(own), str(workspace.folder / "memory")], len(discovery.projects))


def troubled_sources(session: Session) -> Sequence[Source]:
    query = select(Source).where(col(Source.problem).is_not(None), Source.tracked)
    return session.exec(query.limit(_MOST_TROUBLES)).all()


def discovery_problems(session: Session) -> list[str]:
    return list(settings.get_setting(session, settings.DISCOVERY_PROBLEMS, []))
