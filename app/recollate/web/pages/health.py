"""The health of a scope, and marking a line as still true."""

from fastapi import APIRouter, Request, Response

from recollate.curate.line_checks import check_line, uncheck_line
from recollate.store.scopes import all_scopes, find_scope
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.forms import Posted
from recollate.web.rendering import render
from recollate.web.replies import finished
from recollate.web.views.frame import frame
from recollate.web.views.health import fullest_scope, health

router = APIRouter()


@router.get("/suggestions/health")
def health_page(request: Request, workspace: CurrentWorkspace, scope: str = "") -> Response:
    with workspace.reading() as session:
        chosen = find_scope(session, scope) if scope else fullest_scope(session)
        return render(
            "health.html",
            frame=frame(request, session, "suggestions"),
            scopes=all_scopes(session),
            scope=chosen,
            health=health(session, workspace.guard(session), chosen),
        )


@router.post("/memories/{memory_id}/lines/check")
def mark_line(
    workspace: CurrentWorkspace, author: CurrentAuthor, memory_id: str, form: Posted
) -> Response:
    check_line(workspace, author, memory_id, form.text("line"))
    return finished("The line is marked still true.")


@router.post("/memories/{memory_id}/lines/uncheck")
def unmark_line(workspace: CurrentWorkspace, memory_id: str, form: Posted) -> Response:
    uncheck_line(workspace, memory_id, form.text("line"))
    return finished("The mark is removed.")
