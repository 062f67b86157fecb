"""What stands around every page: the tabs with their counts, and how the watcher is doing."""

from dataclasses import dataclass

from fastapi import Request
from sqlmodel import Session

from recollate.curate.workspace import Workspace
from recollate.review.held import count_held
from recollate.store.reviews import count_waiting
from recollate.store.safekeeping.recoveries import Recovery, last_recovery
from recollate.store.settings import generation
from recollate.suggest.listing import count_up_to
from recollate.team.visitor import Visitor
from recollate.web.access import cookie_name
from recollate.web.live import state_mark, watcher_state
from recollate.web.views.switcher import Switcher, switcher

_MOST_COUNTED = 100  # the tab says 99+


@dataclass(frozen=True)
class Frame:
    tab: str
    mark: str
    to_review: int
    suggestions: int
    read_only: bool  # also for a viewer
    may_comment: bool
    visitor: Visitor
    is_team: bool
    progress: tuple[int, int] | None
    problem: str | None
    recovery: Recovery | None
    draft_prefix: str
    switcher: Switcher | None

    @property
    def may_administer(self) -> bool:
        """Purge, sources and settings."""
        return self.visitor.is_owner and not self.read_only


def frame(request: Request, session: Session, tab: str) -> Frame:
    workspace: Workspace = request.state.workspace
    progress, problem = watcher_state(request)
    person_id = request.state.visitor.person.id
    whose = "" if person_id == workspace.owner_id else f"_{person_id}"  # a browser can be shared
    return Frame(
        tab=tab,
        mark=state_mark(generation(session), progress, problem),
        to_review=count_waiting(session) + count_held(session),
        suggestions=count_up_to(session, _MOST_COUNTED),
        read_only=workspace.read_only,
        may_comment=not workspace.whole.read_only,
        visitor=request.state.visitor,
        is_team=workspace.is_team,
        progress=progress,
        problem=problem,
        recovery=last_recovery(session),
        draft_prefix=cookie_name(workspace, f"draft{whose}"),
        switcher=switcher(request),
    )
