"""Checkpoints: saving one, comparing it with now, restoring it. And the memory on any date."""

import datetime
import time
from datetime import timedelta

from fastapi import APIRouter, Request, Response
from sqlmodel import Session

from recollate.curate.checkpoint import differences, restore_checkpoint, save_checkpoint
from recollate.curate.guard import SecretFound
from recollate.store import checkpoints
from recollate.store.scopes import all_scopes, find_scope
from recollate.store.tables import Checkpoint
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Number, OptionalNumber, Posted, parse_day
from recollate.web.rendering import render
from recollate.web.replies import dialog, finished
from recollate.web.views.frame import frame
from recollate.web.views.past import compared, memories_then
from recollate.web.views.plot import midnight
from recollate.web.wording import day_title, local

router = APIRouter()

_PAGE = 50


@router.get("/checkpoints")
def checkpoints_page(
    request: Request, workspace: CurrentWorkspace, before: OptionalNumber = None
) -> Response:
    with workspace.reading() as session:
        older = [Checkpoint.id < before] if before else []
        listed = checkpoints.list_checkpoints(session, *older, limit=_PAGE + 1)
        return render(
            "changes/checkpoints.html",
            frame=frame(request, session, "changes"),
            checkpoints=listed[:_PAGE],
            has_older=len(listed) > _PAGE,
            mask=workspace.guard(session).masked,
        )


@router.post("/checkpoints")
def save(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    checkpoint = save_checkpoint(workspace, author, form.text("label"))
    return finished(f"Saved the checkpoint “{checkpoint.label}”.", reset=True)


@router.get("/checkpoints/{checkpoint_id}")
def compare_page(
    request: Request, workspace: CurrentWorkspace, checkpoint_id: Number, scope: str = ""
) -> Response:
    with workspace.reading() as session:
        checkpoint = checkpoints.find_checkpoint(session, str(checkpoint_id))
        guard = workspace.guard(session)
        scope_id = _scope_id(session, scope)
        found = differences(session, checkpoint, scope_id)
        return render(
            "changes/checkpoint.html",
            frame=frame(request, session, "changes"),
            checkpoint=checkpoint,
            label=guard.masked(checkpoint.label),
            scopes={each.id: each for each in all_scopes(session)},
            scope_id=scope_id,
            files=compared(guard, found),
            total=len(found),
            previewed_at=checkpoints.newest_change_id(session),
        )


@router.post("/checkpoints/{checkpoint_id}/restore")
def restore(
    workspace: CurrentWorkspace, author: CurrentAuthor, checkpoint_id: Number, form: Posted
) -> Response:
    with workspace.reading() as session:
        scope_id = _scope_id(session, form.text("scope"))
    previewed_at, is_confirmed = form.number("previewed_at"), bool(form.text("confirmed"))
    try:
        outcome = restore_checkpoint(
            workspace,
            author,
            checkpoint_id,
            scope_id,
            previewed_at=previewed_at,
            accept_secrets=is_confirmed,
        )
    except SecretFound as found:
        kept = {"scope": scope_id, "previewed_at": previewed_at}
        return dialog(
            "secret_returns.html",
            verb="restore",
            address=url(f"/checkpoints/{checkpoint_id}/restore"),
            kept=kept,
            sightings=found.sightings,
        )
    return finished("Restored." if outcome.change_id else "Nothing needed changing.", outcome)


@router.get("/as-of")
def memory_on_a_date(
    request: Request,
    workspace: CurrentWorkspace,
    date: str = "",
    scope: str = "",
    offset: OptionalNumber = None,
) -> Response:
    with workspace.reading() as session:
        day = parse_day(date) if date else _last_day_on_record(session)
        scope_id, offset = _scope_id(session, scope), offset or 0
        mark = checkpoints.newest_change_id(session, midnight(day + timedelta(days=1)))
        present, total = checkpoints.present_as_of(session, mark, scope_id, _PAGE, offset)
        return render(
            "changes/as_of.html",
            frame=frame(request, session, "changes"),
            day=day,
            day_title=day_title(day),
            scopes={each.id: each for each in all_scopes(session)},
            scope_id=scope_id,
            memories=memories_then(session, workspace.guard(session), present),
            is_before_history=not mark,
            total=total,
            offset=offset,
            page=_PAGE,
        )


def _last_day_on_record(session: Session) -> datetime.date:
    """Yesterday, unless the history began today."""
    today = local(time.time()).date()
    has_past = checkpoints.newest_change_id(session, midnight(today))
    return today - timedelta(days=1) if has_past else today


def _scope_id(session: Session, reference: str) -> str | None:
    return find_scope(session, reference).id if reference else None
