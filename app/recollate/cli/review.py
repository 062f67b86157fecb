"""Commands that go through what agents changed."""

from datetime import UTC, datetime
from typing import TYPE_CHECKING, Annotated

import typer

from recollate import limits
from recollate.cli.options import AsJson, Limit, Reference
from recollate.cli.plumbing import answer, author_in, current_workspace
from recollate.cli.terminal import remark, say, say_table
from recollate.plurals import counted

if TYPE_CHECKING:
    from recollate.shapes.review import Queue, ReviewOfMemory, Reviews

Seen = Annotated[
    int,
    typer.Option(
        min=1,
        max=limits.LARGEST_NUMBER,
        metavar="CHANGE",
        help="The newest change that you saw, from `review list` or `review show`.",
    ),
]


def list_waiting(limit: Limit = None, as_json: AsJson = False) -> None:
    """List agents' and outside changes that nobody has looked at, riskiest first."""
    from recollate.review.queue import weigh
    from recollate.shapes.review import Queue

    with current_workspace() as workspace:
        weigh(workspace)
        with workspace.reading() as session:
            answer(Queue.of(session, workspace.guard(session), limit), as_json, _say_queue)


def show(reference: Reference, as_json: AsJson = False) -> None:
    """Print what waits of one memory as one diff, with its risks, reviewer and comments."""
    from recollate.shapes.review import ReviewOfMemory
    from recollate.store.memories import find_memory

    with current_workspace() as workspace, workspace.reading() as session:
        memory = find_memory(session, reference)
        answer(ReviewOfMemory.of(session, workspace.guard(session), memory), as_json, _say_review)


def accept(reference: Reference, seen: Seen, as_json: AsJson = False) -> None:
    """Accept the changes to one memory, unless it has changed since you saw it."""
    from recollate.curate.references import memory_id
    from recollate.review import decisions
    from recollate.shapes.review import Reviews

    with current_workspace() as workspace:
        subject = memory_id(workspace, reference)
        decided = decisions.accept(workspace, author_in(workspace), subject, seen)
    answer(Reviews.of(decided), as_json, _say_reviews)


def accept_low_risk(seen: Seen, as_json: AsJson = False) -> None:
    """Accept all that has no risk, and no change newer than the one that you saw."""
    from recollate.review import decisions
    from recollate.review.queue import low_risk_until, weigh
    from recollate.shapes.review import Reviews

    with current_workspace() as workspace:
        weigh(workspace)
        with workspace.reading() as session:
            shown = low_risk_until(session, seen)
        decided = decisions.accept_low_risk(workspace, author_in(workspace), shown)
    answer(Reviews.of(decided), as_json, _say_reviews)


def revert(
    reference: Reference,
    seen: Seen,
    accept_secrets: Annotated[
        bool, typer.Option("--accept-secrets", help="Even if that puts a secret back on disk.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """Undo all the changes that wait of one memory, as one change."""
    from recollate.curate.guard import SecretFound
    from recollate.curate.references import memory_id
    from recollate.review.decisions import revert_run
    from recollate.shapes.review import Reviews

    with current_workspace() as workspace:
        author, subject = author_in(workspace), memory_id(workspace, reference)
        try:
            decided = revert_run(workspace, author, subject, seen, accept_secrets=accept_secrets)
        except SecretFound as refusal:
            refusal.add_note("For that, give --accept-secrets.")
            raise
    answer(Reviews.of(decided), as_json, _say_reviews)


def undo(
    reviews: Annotated[list[int], typer.Argument(metavar="REVIEW...", help="Each decision's id.")],
    as_json: AsJson = False,
) -> None:
    """Take decisions back, so that their changes wait again."""
    from recollate.review.decisions import undo_reviews
    from recollate.shapes.review import Reopened

    with current_workspace() as workspace:
        memories = undo_reviews(workspace, author_in(workspace), reviews)
    sentence = f"{counted(len(memories), 'item waits', 'items wait')} again."
    answer(Reopened(reopened=[each.id for each in memories]), as_json, lambda _: say(sentence))


def comment(
    reference: Reference,
    text: Annotated[str, typer.Argument(metavar="TEXT")],
    as_json: AsJson = False,
) -> None:
    """Comment on a memory. No agent's tool shows it."""
    from recollate.curate.references import memory_id
    from recollate.review.comments import add_comment
    from recollate.shapes.review import Comment

    with current_workspace() as workspace:
        added = add_comment(workspace, author_in(workspace), memory_id(workspace, reference), text)
    answer(Comment.of(added, added.text), as_json, lambda _: say("Comment added."))


def _say_queue(queue: "Queue") -> None:
    say_table(
        [
            (each.id, f"seen {each.seen}", each.name, each.author, _in_words(each.risks))
            for each in queue.items
        ]
        + [(str(each.id), "held", each.name, each.author, each.operation) for each in queue.held]
    )
    if queue.oldest_held:
        days = (datetime.now(UTC) - datetime.fromisoformat(queue.oldest_held)).days
        age = counted(days, "day") if days > 0 else "less than a day"
        remark(f"The oldest held save has waited {age}. To look at one: recollate held show ID")
    if not queue.count:
        remark("Nothing to review.")
    elif queue.low_risk and len(queue.items) + len(queue.held) == queue.count:
        newest = max(each.seen for each in queue.items)
        remark(
            f"To accept the {queue.low_risk:,} with no risk: "
            f"recollate review accept-low-risk --seen {newest}"
        )


def _in_words(risks: list[str] | None) -> str:
    return "not weighed yet: list again" if risks is None else ", ".join(risks)


def _say_review(shown: "ReviewOfMemory") -> None:
    say(f"{shown.name}: its text was reviewed by {shown.reviewed_by or 'nobody'}.")
    if run := shown.waiting:
        say(f"Waiting: {run.operation}, by {', '.join(run.authors)}")
        say("\n".join(f"  {why}" for why in run.why or ["Low risk"]))
        pointer = ["Its pointer:", *run.pointer_diff[1:]] if run.pointer_diff else []
        say("\n".join(run.diff + pointer))
        remark(f"To accept: recollate review accept {shown.id} --seen {run.seen}")
    for each in shown.comments:
        say(f"{each.author}: {each.text}")


def _say_reviews(decided: "Reviews") -> None:
    if reviews := decided.reviews:
        subject = f"“{reviews[0].name}”" if len(reviews) == 1 else f"{len(reviews):,} items"
        ids = " ".join(str(each.id) for each in reviews)
        say(f"{reviews[0].decision.capitalize()} {subject}. To undo: recollate review undo {ids}")
    else:
        say("Nothing was accepted.")
    for warning in decided.warnings:
        remark(warning)
