"""What stands around every page: the tabs with their counts, and how the watcher is doing."""

from dataclasses import dataclass

from fastapi import Request
from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.store.history import Operation
from recollate.store.settings import generation
from recollate.store.tables import Change
from recollate.suggest.listing import count_by_rule
from recollate.team.visitor import Visitor
from recollate.web.access import cookie_name
from recollate.web.live import state_mark, watcher_state

_MOST_COUNTED = 100


@dataclass(frozen=True)
class Frame:
    tab: str
    mark: str
    unseen_changes: int
    suggestions: int
    read_only: bool  # also for a viewer
    visitor: Visitor
    is_team: bool
    progress: tuple[int, int] | None
    problem: str | None
    draft_prefix: str

    @property
    def may_administer(self) -> bool:
        """Purge, sources and settings."""
        return self.visitor.is_owner and not self.read_only


def frame(request: Request, session: Session, tab: str) -> Frame:
    workspace: Workspace = request.state.workspace
    progress, problem = watcher_state(request)
    return Frame(
        tab=tab,
        mark=state_mark(generation(session), progress, problem),
        unseen_changes=0 if tab == "changes" else _unseen(session, last_seen_change(request)),
        suggestions=sum(count_by_rule(session).values()),
        read_only=workspace.read_only,
        visitor=request.state.visitor,
        is_team=workspace.is_team,
        progress=progress,
        problem=problem,
        draft_prefix=cookie_name(workspace, "draft"),
    )


def last_seen_change(request: Request) -> int:
    seen = request.cookies.get(cookie_name(request.app.state.workspace, "seen"), "")
    return int(seen) if seen.isascii() and seen.isdecimal() and len(seen) < 18 else 0


def _unseen(session: Session, last_seen: int) -> int:
    """Changes that no person made, since this browser last showed the Changes tab."""
    query = select(Change.id).where(
        Change.id > last_seen, col(Change.person_id).is_(None), Change.operation != Operation.FOUND
    )
    return session.exec(
        select(func.count()).select_from(query.limit(_MOST_COUNTED).subquery())
    ).one()
