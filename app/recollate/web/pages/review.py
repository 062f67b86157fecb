"""The To review screen: deciding on one run, on all the low-risk ones, and comments."""

from collections.abc import Sequence
from dataclasses import replace

from fastapi import APIRouter, Request, Response

from recollate.curate.guard import SecretFound
from recollate.plurals import counted
from recollate.review import decisions, held_decisions
from recollate.review.comments import add_comment, remove_comment
from recollate.review.decisions import Decided
from recollate.review.held import count_held
from recollate.review.queue import LOW_RISK, UNWEIGHED, count_where, weigh
from recollate.store.held_tables import HeldSave
from recollate.web.access import CurrentAuthor, CurrentVisitor, CurrentWorkspace
from recollate.web.address import url
from recollate.web.forms import Form, Number, OptionalNumber, Posted, parse_number
from recollate.web.rendering import render
from recollate.web.replies import dialog, undoable
from recollate.web.views.frame import frame
from recollate.web.views.held import low_risk_held
from recollate.web.views.review import address_of, screen
from recollate.web.views.review_card import low_risk_views

router = APIRouter(prefix="/review")

_WEIGHING_SECONDS = 1.0


@router.get("")
def review_page(
    request: Request,
    workspace: CurrentWorkspace,
    item: str = "",
    seen: OptionalNumber = None,
    whole: bool = False,
) -> Response:
    is_going_on = item and not seen  # to the next entry, for which a person waits
    weigh(workspace, 0 if is_going_on else _WEIGHING_SECONDS)
    with workspace.reading() as session:
        shown = screen(session, workspace.guard(session), item, seen, whole=whole)
        around = frame(request, session, "changes")
        return render(
            "review/page.html",
            # With no mark a page is never up to date, so it asks again and more are weighed.
            frame=replace(around, mark="") if shown.unweighed else around,
            screen=shown,
            address_of=address_of,
            whole=whole,
        )


@router.get("/low-risk")
def low_risk_page(request: Request, workspace: CurrentWorkspace) -> Response:
    weigh(workspace, _WEIGHING_SECONDS)
    with workspace.reading() as session:
        return render(
            "review/low_risk.html",
            frame=frame(request, session, "changes"),
            views=low_risk_views(session, workspace.guard(session)),
            held=low_risk_held(session, workspace.guard(session)),
            count=count_where(session, LOW_RISK) + count_held(session, HeldSave.weight == 0),
            unweighed=count_where(session, UNWEIGHED),
        )


@router.post("/accept")
def accept(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    decided = decisions.accept(workspace, author, form.text("item"), form.number("seen") or 0)
    return _on_to_the_next("Accepted", decided, form)


@router.post("/accept-low-risk")
def accept_low_risk(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    pairs = (each.partition(":") for each in form.text("shown").split())
    seen = {item: parse_number("change", change) for item, _, change in pairs}
    held_ids = form.numbers("held")
    decided = decisions.accept_low_risk(workspace, author, seen)
    approved = held_decisions.approve_low_risk(workspace, author, held_ids)
    if left := len(held_ids) - len(approved):
        decided.warnings.append(f"Left out {counted(left, 'held save')}, no longer as shown.")
    return _on_to_the_next("Accepted", decided, form, approved)


@router.post("/accept-batch")
def accept_batch(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    change_id, shown = form.number("change") or 0, form.number("files") or 0
    decided = decisions.accept_batch(workspace, author, change_id, shown)
    return _on_to_the_next("Accepted", decided, form)


@router.post("/revert")
def revert(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    item, seen, is_confirmed = form.text("item"), form.number("seen") or 0, form.text("confirmed")
    try:
        decided = decisions.revert_run(
            workspace, author, item, seen, accept_secrets=bool(is_confirmed)
        )
    except SecretFound as found:
        return dialog(
            "secret_returns.html",
            verb="revert",
            address=url("/review/revert"),
            kept={"item": item, "seen": seen, "next": form.text("next")},
            sightings=found.sightings,
        )
    return _on_to_the_next("Reverted", decided, form)


@router.post("/undo")
def undo(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    ids = form.numbers("reviews")
    held_ids = form.numbers("held")
    for held_id in reversed(held_ids):
        held_decisions.undo_decision(workspace, author, held_id)
    memories = decisions.undo_reviews(workspace, author, ids)
    subject = _subject([memory.name for memory in memories], len(held_ids))
    show = address_of(memories[0].id if memories else "")
    return undoable(f"Undone: {subject} to review again.", [], show=show)


@router.post("/comments")
def comment(workspace: CurrentWorkspace, author: CurrentAuthor, form: Posted) -> Response:
    added = add_comment(workspace, author, form.text("item"), form.text("text"))
    way_back = url(f"/review/comments/{added.id}/remove"), dict[str, str]()
    show = address_of(form.text("next")) if form.text("next") else None
    return undoable("Comment added.", [], way_back, reset=True, show=show)


@router.post("/comments/{comment_id}/remove")
def uncomment(workspace: CurrentWorkspace, visitor: CurrentVisitor, comment_id: Number) -> Response:
    remove_comment(workspace, visitor.author, comment_id, is_owner=visitor.is_owner)
    return undoable("Comment removed.", [])


def _on_to_the_next(
    verb: str, decided: Decided, form: Form, held_ids: Sequence[int] = ()
) -> Response:
    reviews = decided.reviews
    subject = _subject([memory.name for _, memory in reviews], len(held_ids))
    ids = " ".join(str(review.id) for review, _ in reviews)
    held = " ".join(map(str, held_ids))
    way_back = (url("/review/undo"), {"reviews": ids, "held": held}) if ids or held else None
    show = address_of(form.text("next"))
    return undoable(f"{verb} {subject}.", decided.warnings, way_back, show=show)


def _subject(names: Sequence[str], held: int) -> str:
    return f"“{names[0]}”" if len(names) == 1 and not held else counted(len(names) + held, "item")
