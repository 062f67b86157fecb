"""The Suggestions tab, and the settings of its rules."""

from dataclasses import replace
from typing import Any

from fastapi import APIRouter, Request, Response

from recollate import limits
from recollate.curate import preferences
from recollate.errors import Invalid, NotFound
from recollate.plurals import counted
from recollate.store.suggestion_tables import State
from recollate.suggest import decide, findings
from recollate.suggest.applying import Choice
from recollate.suggest.failures import rule_failures
from recollate.suggest.registry import RULES
from recollate.suggest.undo import undo
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Form, OptionalNumber, Posted
from recollate.web.rendering import render
from recollate.web.replies import finished, undoable
from recollate.web.views.fix import fix_view
from recollate.web.views.frame import frame
from recollate.web.views.scope_menu import scope_options
from recollate.web.views.suggestions import Query, tab

router = APIRouter()

_SETTINGS = [name for name in preferences.PREFERENCES if name.startswith("suggestions.")]


@router.get("/suggestions")
def suggestions_page(
    request: Request,
    workspace: CurrentWorkspace,
    tray: str = "",
    group: str = "",
    scope: str = "",
    rule: str = "",
    memory: str = "",
    doubtful: str = "",
    page: OptionalNumber = None,
) -> Response:
    query = Query(tray, group, scope, rule, memory, doubtful, page or 0)
    checker = request.app.state.checker
    if checker is None:
        findings.refresh(workspace)
    with workspace.reading() as session:
        around = frame(request, session, "suggestions")
        view = tab(session, workspace.guard(session), query)
        problem = checker and checker.problem
        is_checking = checker is not None and not problem and findings.is_behind(session)
        if is_checking and not around.progress:  # else the watcher wakes it when it is through
            checker.wake()
            # No event has this mark, so the page asks again, until the rules are through.
            around = replace(around, mark=f"{around.mark} checking")
        return render(
            "suggestions/page.html",
            frame=around,
            query=query,
            tab=view,
            rules=RULES,
            scope_options=scope_options(session, view.wanted.scope_id),
            is_checking=is_checking,
            progress=checker and checker.progress,
            problems=[problem] if problem else rule_failures(session, view.wanted.scope_id),
        )


@router.get("/suggestions/fix")
def show_fix(
    workspace: CurrentWorkspace,
    author: CurrentAuthor,
    suggestion: str = "",
    fix: OptionalNumber = None,
    whole: bool = False,
) -> Response:
    view = fix_view(workspace, author, Choice(suggestion, fix), whole=whole)
    context: dict[str, Any] = {"view": view, "id": suggestion, "place": fix or 0, "whole": whole}
    return render("suggestions/fix.html", read_only=workspace.read_only, **context)


@router.post("/suggestions/preview")
def preview_edit(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    view = fix_view(workspace, author, _choices(form)[0], whole=True)
    return render("suggestions/effect.html", view=view, whole=True)


@router.post("/suggestions/approve")
def approve(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    asked = _choices(form)
    if not (choices := [choice for choice in asked if choice.fix is not None]):
        raise Invalid("Choose a fix first, where there is one to choose.")
    outcome = decide.approve(workspace, author, choices)
    with workspace.reading() as session:
        rows = decide.get_suggestions(session, [choice.suggestion_id for choice in choices])
    ids = [row.id for row in rows if row.state == State.APPROVED]
    left = len(asked) - len(choices)
    stayed = [f"{left:,} had no fix chosen, and stayed."] if left else []
    return _decided("Approved", ids, ".", stayed + outcome.warnings)


@router.post("/suggestions/reject")
def reject(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    outcome = decide.reject(workspace, author, ids := _ids(form))
    rest = (
        ". Agents no longer see that doubt."
        if outcome.change_id
        else ", until the evidence changes."
    )
    return _decided("Rejected", ids, rest, outcome.warnings)


@router.post("/suggestions/snooze")
def snooze(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    decide.snooze(workspace, author, ids := _ids(form))
    return _decided("Snoozed", ids, f" for {limits.SNOOZE_DAYS} days.", [])


@router.post("/suggestions/undo")
def take_back(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    warnings = undo(workspace, author, ids := _ids(form))
    return undoable(
        f"Reverted: {'it is' if len(ids) == 1 else 'they are'} pending again.", warnings
    )


@router.post("/suggestions/check")
def check_again(workspace: CurrentWorkspace) -> Response:
    findings.look_at_everything_again(workspace)
    return finished("Checking everything again.")


@router.get("/settings/suggestions")
def settings_page(request: Request, workspace: CurrentWorkspace) -> Response:
    with workspace.reading() as session:
        return render(
            "settings/suggestions.html",
            frame=frame(request, session, "settings"),
            values={name: preferences.get_preference(session, name) for name in _SETTINGS},
            failures=rule_failures(session),
        )


@router.post("/settings/suggestions")
def save_setting(workspace: CurrentWorkspace, form: Posted) -> Response:
    if (name := form.text("name")) not in _SETTINGS:
        raise NotFound("There is no such setting.")
    preferences.set_preference(workspace, name, form.text("value"))
    return finished("Saved. The rules look at everything again.")


def _ids(form: Form) -> list[str]:
    return [each for listed in form.all("suggestion") for each in listed.split()]


def _choices(form: Form) -> list[Choice]:
    """Each field is `id:mark:fix`, or `id` where no fix is chosen. An edit is in `text-id`."""
    choices = []
    for field in form.all("choice") or [""]:
        key, seen, place = [*field.split(":"), "", ""][:3]
        fix = int(place) if place.isascii() and place.isdecimal() and len(place) < 4 else None
        text = form.optional(f"text-{key}")
        choices.append(Choice(key, fix, text and text.replace("\r\n", "\n"), seen))
    return choices


def _decided(verb: str, ids: list[str], rest: str, warnings: list[str]) -> Response:
    how_many = f" {counted(len(ids), 'suggestion')}" if len(ids) > 1 else ""
    undo_by = url("/suggestions/undo"), {"suggestion": " ".join(ids)}
    return undoable(f"{verb}{how_many}{rest}", warnings, undo_by)
