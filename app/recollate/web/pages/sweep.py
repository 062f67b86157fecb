"""Reverting all that one agent did in a span of time: the preview, and the deed."""

import time

from fastapi import APIRouter, Request, Response

from recollate.curate.checkpoint import Difference
from recollate.plurals import counted
from recollate.review.sweep import preview_sweep, revert_agent
from recollate.review.sweep_span import Span, agents, parse_end, parse_start
from recollate.store.ranking import DAY
from recollate.store.scopes import all_scopes
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.forms import Posted
from recollate.web.rendering import render
from recollate.web.replies import finished
from recollate.web.views.frame import frame
from recollate.web.views.past import compared
from recollate.web.wording import local

router = APIRouter(prefix="/revert-agent")


@router.get("")
def preview_page(
    request: Request,
    workspace: CurrentWorkspace,
    author: str = "",
    since: str = "",
    until: str = "",
) -> Response:
    since = since or _in_a_field(time.time() - DAY)
    with workspace.reading() as session:
        authors = agents(session)
        span = Span.of(session, author, since, until) if author else None
    sweep = preview_sweep(workspace, span) if span else None
    undoings = sweep.undoings if sweep else []
    with workspace.reading() as session:
        differences = [Difference(each.memory, each.now, each.then) for each in undoings]
        return render(
            "changes/revert_agent.html",
            frame=frame(request, session, "changes"),
            authors=authors,
            scopes={scope.id: scope for scope in all_scopes(session)},
            sweep=sweep,
            files=zip(undoings, compared(workspace.guard(session), differences), strict=False),
            since=since,
            until=until,
            shown=_as_fields(since, until),
            zone=f"{local(time.time()):UTC%z}",
        )


@router.post("")
def revert(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    with workspace.reading() as session:
        span = Span.of(session, form.text("author"), form.text("since"), form.text("until"))
    done = revert_agent(workspace, author, span, form.number("previewed_at"))
    left = f", and left {len(done.left):,}" if done.left else ""
    return finished(f"Reverted {counted(len(done.undoings), 'file')}{left}.", done.outcome)


def _as_fields(since: str, until: str) -> tuple[str, str]:
    return _in_a_field(parse_start(since)), _in_a_field(parse_end(until)) if until else ""


def _in_a_field(seconds: float) -> str:
    return f"{local(seconds):%Y-%m-%dT%H:%M}"
