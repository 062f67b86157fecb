"""Setting a status, clearing a reason, and rating."""

from fastapi import APIRouter, Response

from recollate.curate.rate import rate, withdraw_rating
from recollate.curate.status import clear_reason, set_status
from recollate.standing import Standing, Verdict
from recollate.store.memories import get_memory
from recollate.store.reasons import status_of
from recollate.web.access import CurrentAuthor, CurrentWorkspace
from recollate.web.forms import Number, Posted
from recollate.web.replies import acted, dialog, finished
from recollate.web.views.standing import possible_successors

router = APIRouter()

_WITH_REASON = (Standing.SUSPECT, Standing.ARCHIVED, Standing.SUPERSEDED)
_THANKS = {
    Verdict.USEFUL: "Rated useful.",
    Verdict.NOT_USEFUL: "Rated not useful.",
    Verdict.CONFIRMED: "Marked still true. Its age counts from today.",
}


@router.post("/memories/status-dialog")
def ask_which_status(workspace: CurrentWorkspace, form: Posted) -> Response:
    with workspace.reading() as session:
        subjects = [get_memory(session, each) for each in form.all("id")]
        return dialog(
            "status.html",
            ids=form.all("id"),
            current=status_of(subjects[0]) if len(subjects) == 1 else None,
            has_pin=any(memory.pinned for memory in subjects),
            successors=possible_successors(session, subjects),
        )


@router.post("/memories/status")
def change_status(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    """The dialog sends its hidden fields too."""
    status = form.choice("status", Standing)
    reason = form.text("reason") if status in _WITH_REASON else ""
    successor = form.text("successor") if status == Standing.SUPERSEDED else None
    outcome = set_status(workspace, author, form.all("id"), status, reason, successor)
    return acted(f"Now {status}:", outcome)


@router.post("/memories/{memory_id}/clear-reason")
def clear(
    workspace: CurrentWorkspace, author: CurrentAuthor, memory_id: str, form: Posted
) -> Response:
    return finished("Cleared.", clear_reason(workspace, author, memory_id, form.text("reason")))


@router.post("/memories/{memory_id}/rate")
def rate_memory(
    workspace: CurrentWorkspace, author: CurrentAuthor, memory_id: str, form: Posted
) -> Response:
    verdict = form.choice("verdict", Verdict)
    rate(workspace, author, memory_id, verdict, form.text("note"))
    return finished(_THANKS[verdict], reset=True)


@router.post("/ratings/{rating_id}/withdraw")
def withdraw(workspace: CurrentWorkspace, rating_id: Number) -> Response:
    withdraw_rating(workspace, rating_id)
    return finished("The rating is removed.")
