"""Pin, forget, unforget and move, for one memory or many. Each happens at once and offers Undo."""

from fastapi import APIRouter, Response

from recollate.curate.forget import NeedsConfirmation, forget, verb_for
from recollate.curate.move import move
from recollate.curate.pin import pin, unpin
from recollate.curate.unforget import SecretInOldText, unforget
from recollate.store.scopes import USER, find_scope
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Posted
from recollate.web.replies import acted, dialog
from recollate.web.views.homes import home_picker

router = APIRouter(prefix="/memories")


@router.post("/pin")
def pin_memories(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    return acted("Pinned", pin(workspace, author, form.all("id")))


@router.post("/unpin")
def unpin_memories(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    return acted("Unpinned", unpin(workspace, author, form.all("id")))


@router.post("/forget")
def forget_memories(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    ids, is_confirmed = form.all("id"), bool(form.text("confirmed"))
    try:
        outcome = forget(
            workspace, author, ids, confirmed=is_confirmed, passage=form.text("passage")
        )
    except NeedsConfirmation as question:
        return dialog("forget.html", ids=ids, cautions=question.cautions)
    # A withheld memory's next step is a purge, which its own page offers.
    is_secret = len(ids) == 1 and outcome.memory.withheld
    return acted(
        verb_for(outcome),
        outcome,
        open=url(f"/memories/{outcome.memory.id}") if is_secret else None,
    )


@router.post("/unforget")
def unforget_memories(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    try:
        return acted("Unforgot", unforget(workspace, author, form.all("id")))
    except SecretInOldText as refusal:
        return dialog("unforget_secret.html", refusal=refusal)


@router.post("/move-dialog")
def ask_where_to(workspace: CurrentWorkspace, form: Posted) -> Response:
    with workspace.reading() as session:
        return dialog("move.html", ids=form.all("id"), picker=home_picker(session, USER))


@router.post("/move")
def move_memories(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    with workspace.reading() as session:
        scope = find_scope(session, form.text("scope"))
    return acted("Moved", move(workspace, author, form.all("id"), scope.id, form.number("source")))
