"""The Changes tab, one change in full, and reverting."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Depends, Request, Response
from sqlmodel import Session

from recollate.curate.guard import SecretFound
from recollate.curate.revert import ChangedSince, Mode, revert
from recollate.errors import NotFound
from recollate.review.sweep_span import is_agent
from recollate.store import history
from recollate.store.history import ChangeFilter
from recollate.store.memories import get_memory
from recollate.store.scopes import find_scope
from recollate.store.tables import Change, Touch
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Number, OptionalNumber, Posted, parse_day, rows_to_show
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.change import ROWS_IN_FULL, change_views, file_views
from recollate.web.views.frame import frame
from recollate.web.views.plot import HEIGHT, bars, midnight
from recollate.web.views.scope_menu import scope_options

router = APIRouter(prefix="/changes")

_PAGE = 25
_FILES_IN_FULL = 200


@dataclass(frozen=True)
class ChangeQuery:
    author: str = ""
    scope: str = ""
    operation: str = ""
    since: str = ""
    until: str = ""

    def string(self, **changes: object) -> str:
        return urlencode({name: value for name, value in (vars(self) | changes).items() if value})

    def wanted(self, session: Session) -> ChangeFilter:
        return ChangeFilter(
            scope_id=find_scope(session, self.scope).id if self.scope else None,
            author=self.author or None,
            operation=self.operation or None,
            since=midnight(parse_day(self.since)) if self.since else None,
            until=midnight(parse_day(self.until) + timedelta(days=1)) if self.until else None,
        )


Asked = Annotated[ChangeQuery, Depends()]


@router.get("")
def changes_page(
    request: Request, workspace: CurrentWorkspace, query: Asked, changes: OptionalNumber = None
) -> Response:
    with workspace.reading() as session:
        wanted = query.wanted(session)
        return render(
            "changes/page.html",
            frame=frame(request, session, "changes"),
            bars=bars(session, wanted),
            plot_height=HEIGHT,
            scope_options=scope_options(session, wanted.scope_id),
            authors=history.distinct_values(session, Change.author),
            is_agent=bool(query.author) and is_agent(session, query.author),
            operations=history.distinct_values(session, Change.operation),
            **_entries(workspace, session, query, rows_to_show(changes, _PAGE), None),
        )


@router.get("/older")
def older_changes(
    workspace: CurrentWorkspace, query: Asked, before: OptionalNumber = None, day: str = ""
) -> Response:
    with workspace.reading() as session:
        entries = _entries(workspace, session, query, _PAGE, before)
        entries["previous_day"] = day
        return render("changes/entries.html", **entries)


@router.get("/{change_id}")
def change_page(request: Request, workspace: CurrentWorkspace, change_id: Number) -> Response:
    with workspace.reading() as session:
        changes, guard = [history.get_change(session, change_id)], workspace.guard(session)
        [view] = change_views(
            session, guard, changes, most_files=_FILES_IN_FULL, most_rows=ROWS_IN_FULL
        )
        return render("changes/one.html", frame=frame(request, session, "changes"), view=view)


@router.get("/{change_id}/files/{memory_id}")
def whole_diff(workspace: CurrentWorkspace, change_id: Number, memory_id: str) -> Response:
    with workspace.reading() as session:
        memory = get_memory(session, memory_id)
        touch = session.get(Touch, (change_id, memory.key))
        if touch is None:
            raise NotFound("That change did not touch this file.")
        wanted = [(touch, memory, ROWS_IN_FULL)]
        [file] = file_views(session, workspace.guard(session), wanted, force=True)
        return render("changes/whole_diff.html", file=file)


@router.post("/{change_id}/revert")
def revert_change(
    workspace: CurrentWorkspace, author: CurrentAuthor, change_id: Number, form: Posted
) -> Response:
    mode = next((each for each in Mode if each == form.text("mode")), Mode.ASK)
    try:
        outcome = revert(
            workspace, author, change_id, mode, accept_secrets=bool(form.text("confirmed"))
        )
    except ChangedSince as question:
        return dialog("revert_older.html", change_id=change_id, question=question)
    except SecretFound as found:
        return dialog(
            "secret_returns.html",
            verb="revert",
            address=url(f"/changes/{change_id}/revert"),
            kept={"mode": mode},
            sightings=found.sightings,
        )
    return finished("Reverted.", outcome)


def _entries(
    workspace: CurrentWorkspace,
    session: Session,
    query: ChangeQuery,
    count: int,
    before: int | None,
) -> dict[str, Any]:
    found = history.list_changes(session, query.wanted(session), count + 1, before)
    return {
        "query": query,
        "views": change_views(session, workspace.guard(session), found[:count]),
        "has_older": len(found) > count,
        "previous_day": "",
        "read_only": workspace.read_only,
    }
