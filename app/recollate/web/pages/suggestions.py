"""The Suggestions tab."""

from itertools import groupby

from fastapi import APIRouter, Request, Response

from recollate.store.memories import by_keys
from recollate.store.scopes import all_scopes, find_scope
from recollate.suggest import decide, findings, listing
from recollate.suggest.registry import RULES
from recollate.web.access import BrowserAuthor, CurrentWorkspace
from recollate.web.forms import OptionalNumber, Posted, rows_to_show
from recollate.web.live import watcher_state
from recollate.web.rendering import render
from recollate.web.replies import finished
from recollate.web.views.frame import frame
from recollate.web.wording import counted

router = APIRouter(prefix="/suggestions")

_PAGE = 200


@router.get("")
def suggestions_page(
    request: Request,
    workspace: CurrentWorkspace,
    scope: str = "",
    dismissed: bool = False,
    most: OptionalNumber = None,
) -> Response:
    progress, _ = watcher_state(request)
    if not progress:  # else the watcher runs the rules when it is through
        findings.refresh(workspace)
    with workspace.reading() as session:
        scope_id = find_scope(session, scope).id if scope else None
        tray = listing.Tray.DECIDED if dismissed else listing.Tray.PENDING
        wanted = listing.SuggestionFilter(tray, scope_id=scope_id)
        limit = rows_to_show(most, _PAGE)
        shown = listing.list_suggestions(session, wanted, limit)
        return render(
            "suggestions.html",
            frame=frame(request, session, "suggestions"),
            groups=[(RULES[name], list(group)) for name, group in groupby(shown, lambda s: s.rule)],
            counts=listing.count_by_rule(session, wanted),
            memories=by_keys(session, {suggestion.memory_key for suggestion in shown}),
            scopes={each.id: each for each in all_scopes(session)},
            scope_id=scope_id,
            dismissed=dismissed,
            limit=limit,
        )


@router.post("/fix")
def fix(workspace: CurrentWorkspace, author: BrowserAuthor, form: Posted) -> Response:
    ids = form.all("suggestion")
    outcome = decide.approve(workspace, author, list(map(decide.Choice, ids)))
    return finished("Fixed." if len(ids) == 1 else f"Fixed {counted(len(ids), 'fault')}.", outcome)


@router.post("/dismiss")
def dismiss(workspace: CurrentWorkspace, author: BrowserAuthor, form: Posted) -> Response:
    if (outcome := decide.reject(workspace, author, form.all("suggestion"))).change_id:
        return finished("Dismissed. Agents no longer see that reason.", outcome)
    return finished("Dismissed. It stays under Dismissed.")


@router.post("/undismiss")
def undismiss(workspace: CurrentWorkspace, form: Posted) -> Response:
    decide.reopen(workspace, form.all("suggestion"))
    return finished("It is among the open suggestions again.")
