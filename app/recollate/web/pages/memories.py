"""Reading memories: the list, the detail and its history."""

from typing import Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from recollate.errors import NotFound
from recollate.store.memories import get_memory
from recollate.store.versions import versions_data
from recollate.web.access import CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import OptionalNumber, rows_to_show
from recollate.web.rendering import render
from recollate.web.views.change import ROWS_IN_FULL, masked_diff
from recollate.web.views.detail import HISTORY_PAGE, detail, history_page
from recollate.web.views.frame import frame
from recollate.web.views.line_ages import aged_lines
from recollate.web.views.listing import Asked, ListQuery, listing, resolved
from recollate.web.views.overview import overview
from recollate.web.views.split import split_page
from recollate.web.views.versions import versions_of

router = APIRouter()

_PALETTE_HITS = 8


@router.get("/")
def home() -> Response:
    return RedirectResponse(url("/memories"), 303)


@router.get("/memories")
def list_page(request: Request, workspace: CurrentWorkspace, query: Asked) -> Response:
    with workspace.reading() as session:
        return split_page(request, session, query, "nothing_open")


@router.get("/memories/rows")
def more_rows(request: Request, workspace: CurrentWorkspace, query: Asked) -> Response:
    with workspace.reading() as session:
        more = listing(session, resolved(session, query))
        return render(
            "memories/rows.html",
            listing=more,
            open_id=None,
            frame=frame(request, session, "memories"),
        )


@router.get("/overview")
def where_to_start(workspace: CurrentWorkspace) -> Response:
    with workspace.reading() as session:
        return render("memories/overview.html", overview=overview(session))


@router.get("/palette")
def palette_hits(workspace: CurrentWorkspace, q: str = "") -> Response:
    with workspace.reading() as session:
        rows = listing(session, ListQuery(q=q)).rows[:_PALETTE_HITS] if q.strip() else []
        return render("parts/palette_hits.html", rows=rows)


@router.get("/memories/{memory_id}")
def detail_page(
    request: Request,
    workspace: CurrentWorkspace,
    memory_id: str,
    query: Asked,
    view: Literal["text", "raw", "ages"] = "text",
    start: OptionalNumber = None,
    changes: OptionalNumber = None,
) -> Response:
    with workspace.reading() as session:
        try:
            memory = get_memory(session, memory_id)
        except NotFound as gone:
            return split_page(request, session, query, "gone", 404, message=str(gone))
        count = rows_to_show(changes, HISTORY_PAGE)
        guard = workspace.guard(session)
        shown = detail(session, guard, memory, raw=view == "raw", changes=count)
        wants_ages = view == "ages" and shown.has_line_ages
        ages = aged_lines(session, guard, memory, start or 0) if wants_ages else None
        return split_page(
            request, session, query, "detail", detail=shown, ages=ages, open_id=memory.id
        )


@router.get("/memories/{memory_id}/history")
def older_history(
    workspace: CurrentWorkspace, memory_id: str, before: OptionalNumber = None
) -> Response:
    with workspace.reading() as session:
        memory, guard = get_memory(session, memory_id), workspace.guard(session)
        older = history_page(session, guard, memory, HISTORY_PAGE, before)
        return render("memories/history.html", history=older, read_only=workspace.read_only)


@router.get("/memories/{memory_id}/compare")
def compare_versions(
    request: Request,
    workspace: CurrentWorkspace,
    memory_id: str,
    query: Asked,
    old: OptionalNumber = None,
    new: OptionalNumber = None,
) -> Response:
    with workspace.reading() as session:
        memory = get_memory(session, memory_id)
        versions = versions_of(session, memory)
        ids = list(versions) or [None]
        old = old if old in versions else ids[min(1, len(ids) - 1)]
        new = new if new in versions else ids[0]
        data = versions_data(session, [old, new])
        shown = masked_diff(workspace.guard(session), data.get(old), data.get(new), ROWS_IN_FULL)
        context = {"memory": memory, "versions": versions, "old": old, "new": new, "diff": shown}
        return split_page(request, session, query, "compare", 200, open_id=memory.id, **context)
