"""Deciding on a held save, on the To review screen."""

from fastapi import APIRouter, Response

from recollate.curate.writing.commit import Outcome
from recollate.review import held_decisions
from recollate.review.held import get_undecided
from recollate.review.held_purge import get_rejected, purge_rejected
from recollate.review.prepared import Prepared
from recollate.store.safekeeping.aside import folders_aside
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Form, Number, Posted
from recollate.web.replies import Undo, dialog, undoable
from recollate.web.views.held import item_of
from recollate.web.views.review import address_of

router = APIRouter(prefix="/review/held/{held_id}")


@router.post("/approve")
def approve(
    workspace: CurrentWorkspace, author: CurrentAuthor, held_id: Number, form: Posted
) -> Response:
    return _approved(held_decisions.approve(workspace, author, held_id), held_id, form)


@router.get("/edit")
def edit_dialog(workspace: CurrentWorkspace, held_id: Number, next: str = "") -> Response:
    with workspace.reading() as session:
        prepared = Prepared(session, workspace.guard(session), get_undecided(session, held_id))
        return dialog("held_edit.html", prepared=prepared, fields=prepared.draft, next=next)


@router.post("/edit")
def approve_edited(
    workspace: CurrentWorkspace, author: CurrentAuthor, held_id: Number, form: Posted
) -> Response:
    fields = form.memory_fields()
    revision = form.number("revision")
    outcome = held_decisions.approve_edited(workspace, author, held_id, fields, revision)
    return _approved(outcome, held_id, form)


@router.post("/reject")
def reject(
    workspace: CurrentWorkspace, author: CurrentAuthor, held_id: Number, form: Posted
) -> Response:
    held = held_decisions.reject(workspace, author, held_id)
    show = address_of(form.text("next"))
    return undoable(f"Rejected the save by {held.author}.", [], _way_back(held_id), show=show)


@router.post("/undo")
def undo(workspace: CurrentWorkspace, author: CurrentAuthor, held_id: Number) -> Response:
    held_decisions.undo_decision(workspace, author, held_id, only_own=True)
    return undoable("Undone: the save is held again.", [], show=address_of(item_of(held_id)))


@router.get("/purge")
def purge_dialog(workspace: CurrentWorkspace, held_id: Number) -> Response:
    with workspace.reading() as session:
        prepared = Prepared(session, workspace.guard(session), get_rejected(session, held_id))
        aside = len(folders_aside(workspace.file.path))
        return dialog("held_purge.html", prepared=prepared, aside=aside)


@router.post("/purge")
def purge(workspace: CurrentWorkspace, author: CurrentAuthor, held_id: Number) -> Response:
    purge_rejected(workspace, author, held_id)
    return undoable("The save is purged.", [], show=address_of(""))


@router.post("/comments")
def comment(
    workspace: CurrentWorkspace, author: CurrentAuthor, held_id: Number, form: Posted
) -> Response:
    held_decisions.comment_on_held(workspace, author, held_id, form.text("text"))
    show = address_of(form.text("next")) if form.text("next") else None
    return undoable("Comment added.", [], reset=True, show=show)


def _approved(outcome: Outcome, held_id: int, form: Form) -> Response:
    message, show = f"Approved “{outcome.memory.name}”.", address_of(form.text("next"))
    return undoable(message, outcome.warnings, _way_back(held_id), show=show)


def _way_back(held_id: int) -> Undo:
    return url(f"/review/held/{held_id}/undo"), {}
