"""The tidy-up's panel. Only a browser's sign-in reaches it, so no token says where memory goes."""

import os
from collections import Counter

from fastapi import APIRouter, Request, Response

from recollate.curate import preferences
from recollate.curate.endpoint_settings import APIS, KEY_VARIABLE
from recollate.errors import Conflict
from recollate.store.scopes import all_scopes, find_scope
from recollate.store.settings import get_setting
from recollate.suggest.listing import SuggestionFilter, count_by_rule
from recollate.suggest.rules.tidy_up import RULE
from recollate.suggest.tidy import runs
from recollate.suggest.tidy.endpoint import current_endpoint, has_key
from recollate.suggest.tidy.outgoing import Outgoing
from recollate.suggest.tidy.schedule import Scheduler, next_run
from recollate.suggest.tidy.wire import SYSTEM
from recollate.web.access import CurrentWorkspace
from recollate.web.forms import OptionalNumber, Posted
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.frame import frame

router = APIRouter(prefix="/suggestions/tidy-up")

_SETTINGS = [name for name in preferences.PREFERENCES if name.startswith("tidy.")]


@router.get("")
def panel(request: Request, workspace: CurrentWorkspace) -> Response:
    with workspace.reading() as session:
        # The frame's mark first: a change after it brings the page again.
        around, recent = frame(request, session, "suggestions"), runs.recent_runs(workspace)
        return render(
            "tidy/panel.html",
            frame=around,
            endpoint=current_endpoint(session),
            values={name: preferences.get_preference(session, name) for name in _SETTINGS},
            set_at=get_setting(session, preferences.TIDY_SET_AT, 0),
            apis=APIS,
            key_variable=KEY_VARIABLE,
            has_key=has_key(),
            agents_enabled=preferences.agents_enabled(session),
            scopes=all_scopes(session),
            running=next((run for run in recent if run.state in runs.UNDER_WAY), None),
            runs=[run for run in recent if run.state not in runs.UNDER_WAY],
            next_run=next_run(session),
            pending=count_by_rule(session, SuggestionFilter(doubtful=None)).get(RULE.name, 0),
        )


@router.post("/settings")
def save_settings(workspace: CurrentWorkspace, form: Posted) -> Response:
    given = {name: text for name in _SETTINGS if (text := form.optional(name)) is not None}
    preferences.set_preferences(workspace, given)
    return finished("Saved. Nothing has been sent.")


@router.get("/run")
def run_dialog(request: Request, workspace: CurrentWorkspace, scope: str = "") -> Response:
    outgoing = _outgoing(request, workspace, scope)
    folders = Counter(map(os.path.dirname, outgoing.paths))
    return dialog("tidy_run.html", outgoing=outgoing, folders=folders, scope=scope)


@router.get("/text")
def outgoing_text(
    request: Request, workspace: CurrentWorkspace, scope: str = "", topic: OptionalNumber = None
) -> Response:
    outgoing = _outgoing(request, workspace, scope)
    number = min(max(topic or 1, 1), len(outgoing.topics))
    texts = outgoing.texts(workspace, slice(number - 1, number))
    with workspace.reading() as session:
        return render(
            "tidy/text.html",
            frame=frame(request, session, "suggestions"),
            outgoing=outgoing,
            scope=scope,
            number=number,
            texts=texts,
            instructions=SYSTEM,
        )


@router.post("/run")
def run_now(request: Request, workspace: CurrentWorkspace, form: Posted) -> Response:
    outgoing = _outgoing(request, workspace, form.text("scope"))
    if outgoing.mark != form.text("seen"):
        raise Conflict("What would be sent, or where to, has changed. Close this and look again.")
    _scheduler(request).run(outgoing)
    return finished("The tidy-up has started.")


@router.post("/cancel")
def cancel(workspace: CurrentWorkspace) -> Response:
    was_running = runs.cancel(workspace)
    return finished("Its drafts so far are kept." if was_running else "No tidy-up is running.")


def _scheduler(request: Request) -> Scheduler:
    scheduler: Scheduler = request.app.state.tidy
    return scheduler


def _outgoing(request: Request, workspace: CurrentWorkspace, scope: str) -> Outgoing:
    with workspace.reading() as session:
        scope_id = find_scope(session, scope).id if scope else None
    return _scheduler(request).prepare(scope_id)
