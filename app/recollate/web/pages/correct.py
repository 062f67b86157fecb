"""Correct: the form with its preview, and the check that follows."""

from collections.abc import Callable
from itertools import groupby
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Request, Response

from recollate.curate.correct.additions import COPILOT_SETTINGS
from recollate.curate.correct.choices import Choices
from recollate.curate.correct.correct import add_for_agent, correct, propose
from recollate.curate.correct.coverage import coverage_for
from recollate.curate.correct.fact import Fact, parse_mode
from recollate.curate.correct.record import Correcting
from recollate.curate.workspace import Workspace
from recollate.errors import Refusal
from recollate.next_session.arrival import check_correction
from recollate.next_session.folders import folder_within, session_folder, session_folders
from recollate.store.memories import get_memory
from recollate.store.scopes import all_scopes
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Number, Posted
from recollate.web.rendering import render
from recollate.web.replies import finished
from recollate.web.views.frame import frame

router = APIRouter()

_EVERYWHERE = "everywhere"
_FIELDS = ("wrong", "right", "source", "summary", "mode", "scope", "memory")


@router.get("/correct")
def correct_page(request: Request, workspace: CurrentWorkspace) -> Response:
    asked = {name: request.query_params.get(name, "") for name in _FIELDS}
    with workspace.reading() as session:
        origin = get_memory(session, asked["memory"]) if asked["memory"] else None
    if origin and "wrong" not in request.query_params and not origin.withheld:
        asked["wrong"] = origin.description
    asked["scope"] = asked["scope"] or (origin.scope_id if origin else _EVERYWHERE)
    shown: dict[str, Any] = {"proposal": None, "fault": None}
    # A live refresh leaves the preview as it is, so it need not be worked out again.
    is_complete = all(asked[name].strip() for name in ("wrong", "right", "source"))
    if is_complete and "hx-request" not in request.headers:
        try:
            proposal = propose(workspace, _wanted(workspace, asked.__getitem__), Choices())
            files = [list(edits) for _, edits in groupby(proposal.edits, lambda edit: edit.path)]
            files.sort(key=lambda edits: not any(edit.is_ticked for edit in edits))
            shown |= {"proposal": proposal, "files": files}
        except Refusal as refusal:
            shown["fault"] = str(refusal)  # beside the form, in which it can be put right
    with workspace.reading() as session:
        return render(
            "correct/page.html",
            frame=frame(request, session, "memories"),
            asked=asked,
            origin=origin,
            scopes=all_scopes(session),
            copilot_settings=COPILOT_SETTINGS,
            **shown,
        )


@router.post("/correct")
def make_correction(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    ticked, offered = form.all("tick"), form.text("edits").split()
    texts = {key: text for key in ticked if (text := form.optional(f"text-{key}")) is not None}
    left_out = sorted(set(offered) - set(ticked))
    choices = Choices(ticked, left_out, texts, seen=form.text("seen"))
    outcome = correct(workspace, author, _wanted(workspace, form.text), choices).outcome
    if outcome.change_id is None:
        return finished("No edit is ticked, so nothing was changed.")
    return finished("Corrected.", outcome, open=url(f"/corrections/{outcome.change_id}"))


@router.get("/corrections/{change_id}")
def check_page(
    request: Request, workspace: CurrentWorkspace, change_id: Number, project: str = ""
) -> Response:
    with workspace.reading() as session:
        folders = session_folders(workspace, session)
    folder = folder_within(folders, project, "") if project else None
    check = check_correction(workspace, change_id, folder)
    with workspace.reading() as session:
        return render(
            "correct/check.html",
            frame=frame(request, session, "changes"),
            check=check,
            folders=folders,
            project=project,
            again=url("/correct?") + _query(check.made),
            copilot_settings=COPILOT_SETTINGS,
        )


@router.post("/corrections/{change_id}/add")
def add_right_fact(
    workspace: CurrentWorkspace, author: CurrentAuthor, change_id: Number, form: Posted
) -> Response:
    project = form.text("project")
    folder = session_folder(workspace, project) if project else None
    outcome = add_for_agent(workspace, author, change_id, form.text("agent"), folder)
    return finished("Added the right fact.", outcome)


def _wanted(workspace: Workspace, field: Callable[[str], str]) -> Correcting:
    fact = Fact(field("wrong"), field("right"), field("source"), field("summary"))
    is_everywhere = field("scope") == _EVERYWHERE
    scope = None if is_everywhere else field("scope")
    coverage = coverage_for(workspace, scope, everywhere=is_everywhere)
    return Correcting(fact, coverage, parse_mode(field("mode")))


def _query(made: Correcting) -> str:
    scope = made.coverage.scope_ids[0] if made.coverage.scope_ids else _EVERYWHERE
    texts = {name: getattr(made.fact, name) for name in ("wrong", "right", "source", "summary")}
    return urlencode({**texts, "scope": scope})
