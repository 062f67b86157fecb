"""Deciding on held saves. The review queue lists them."""

from fastapi import APIRouter

from recollate.review import held_decisions
from recollate.shapes.held import HeldInFull
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.api.inputs import NewComment
from recollate.web.forms import Number

router = APIRouter(prefix="/review/held/{id}", tags=["Review"])


@router.get("", summary="One held save, with its diff, risks and comments")
def show_held(workspace: CurrentWorkspace, id: Number) -> HeldInFull:
    return HeldInFull.read(workspace, id)


@router.post("/approve", summary="Approve a held save")
def approve_held(workspace: CurrentWorkspace, author: CurrentAuthor, id: Number) -> HeldInFull:
    return HeldInFull.read(workspace, id, held_decisions.approve(workspace, author, id).warnings)


@router.post("/reject", summary="Reject a held save")
def reject_held(workspace: CurrentWorkspace, author: CurrentAuthor, id: Number) -> HeldInFull:
    held_decisions.reject(workspace, author, id)
    return HeldInFull.read(workspace, id)


@router.post("/undo", summary="Take the decision on a held save back")
def undo_held(workspace: CurrentWorkspace, author: CurrentAuthor, id: Number) -> HeldInFull:
    held_decisions.undo_decision(workspace, author, id)
    return HeldInFull.read(workspace, id)


@router.post("/comments", summary="Comment on a held save")
def comment_on_held(
    workspace: CurrentWorkspace, author: CurrentAuthor, id: Number, body: NewComment
) -> HeldInFull:
    held_decisions.comment_on_held(workspace, author, id, body.text)
    return HeldInFull.read(workspace, id)
