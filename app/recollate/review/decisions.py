"""Accepting and reverting runs, and taking that back. Each decision names what was seen."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.revert import revert
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.waiting_pointers import Indexes
from recollate.errors import Conflict, Invalid, NotFound, TooLarge
from recollate.review.queue import in_order
from recollate.review.reverting import plan_revert
from recollate.review.runs import risks_in, run_of
from recollate.store.history import Operation, get_change
from recollate.store.memories import by_ids, get_memory
from recollate.store.review_tables import Decision, Review, Waiting
from recollate.store.reviews import reopen, reviews_of, settle, waiting_by_keys
from recollate.store.settings import announce
from recollate.store.sight import require_reach
from recollate.store.tables import Memory


@dataclass(frozen=True)
class Decided:
    reviews: list[tuple[Review, Memory]]
    warnings: list[str]


class DecidedAlready(Conflict):
    def __init__(self, memory: Memory, review: Review) -> None:
        super().__init__(f"{review.author} has {review.decision} “{memory.name}” already.")
        self._details = {"reviewer": review.author, "decision": review.decision}

    def details(self) -> Mapping[str, object]:
        return self._details


class ChangedAgain(Conflict):
    def __init__(self, memory: Memory) -> None:
        super().__init__(f"“{memory.name}” has changed since you saw it. Look at it again.")


def accept(workspace: Workspace, author: Author, memory_id: str, seen: int) -> Decided:
    """`seen` is the run's newest change, as the reviewer was shown it."""
    workspace.require_writable()
    with workspace.writing() as session:
        memory = get_memory(session, memory_id)
        review = _accept(session, author, _as_seen(session, memory, seen), memory)
        announce(session)
    return Decided([(review, memory)], [])


def accept_low_risk(workspace: Workspace, author: Author, seen: Mapping[str, int]) -> Decided:
    """By memory id. Leaves any that has a risk, has changed, or has been decided meanwhile."""
    workspace.require_writable()
    _check_count(len(seen))
    reviews = []
    with workspace.writing() as session:
        memories = {memory.key: memory for memory in by_ids(session, seen).values()}
        guard, indexes = workspace.guard(session), Indexes(session)
        for key, row in waiting_by_keys(session, memories).items():
            if row.last_change != seen[memories[key].id] or row.weight:
                continue
            if row.weight == 0 or not risks_in(session, guard, run_of(session, row, indexes)):
                reviews.append((_accept(session, author, row, memories[key]), memories[key]))
        announce(session)
    left = len(seen) - len(reviews)
    warning = f"Left out {left:,} that had changed again, had a risk, or had been decided."
    return Decided(reviews, [warning] if left else [])


def accept_batch(workspace: Workspace, author: Author, change_id: int, shown: int) -> Decided:
    """Whatever their risks. Leaves any file for which another change waits too."""
    workspace.require_writable()
    with workspace.writing() as session:
        if get_change(session, change_id).operation != Operation.BATCH:
            raise Invalid(f"Change {change_id} is no batch. Accept its files one by one.")
        is_in_it = Waiting.first_change == change_id, Waiting.last_change == change_id
        rows = in_order(session, *is_in_it, limit=limits.BULK_MEMORIES)
        if not 0 < len(rows) <= shown:
            raise Conflict("What waits of that change is no longer as shown. Look at it again.")
        reviews = [(_accept(session, author, row, memory), memory) for row, memory in rows]
        announce(session)
    return Decided(reviews, [])


def revert_run(
    workspace: Workspace, author: Author, memory_id: str, seen: int, *, accept_secrets: bool = False
) -> Decided:
    def build(plan: Plan) -> None:
        session = plan.session
        memory = get_memory(session, memory_id)
        plan.need_whole(plan.source(memory.source_id))
        waiting = _as_seen(session, memory, seen)
        plan.accepts_secrets = accept_secrets
        plan_revert(plan, run_of(session, waiting))
        as_seen = waiting.model_dump()

        def enter(change_id: int | None) -> None:
            # The recorder has, unless a person's work in between keeps it from being as it was.
            if left := waiting_by_keys(session, [memory.key]).get(memory.key):
                left.sqlmodel_update(as_seen)
                settle(session, left, Decision.REVERTED, author.name, author.person_id, change_id)

        plan.on_commit.append(enter)

    with workspace.locked():
        outcome = perform(workspace, author, Operation.REVERT, build)
        with workspace.reading() as session:
            memory = get_memory(session, memory_id)
            return Decided([(reviews_of(session, memory.key, 1)[0], memory)], outcome.warnings)


def undo_reviews(workspace: Workspace, author: Author, review_ids: Sequence[int]) -> list[Memory]:
    """The runs wait again. A revert is reverted; of those, one at a time."""
    workspace.require_writable()
    _check_count(len(review_ids))
    with workspace.locked():
        with workspace.writing() as session:
            found = [_undoable(session, each) for each in dict.fromkeys(review_ids)]
            made = [review.made_change for review, _ in found if review.made_change]
            if made and len(found) > 1:
                raise Conflict("Only acceptances can be taken back together.")
            for review, _ in () if made else found:
                reopen(session, review)
        for change_id in made:
            revert(workspace, author, change_id)
    return [memory for _, memory in found]


def _as_seen(session: Session, memory: Memory, seen: int) -> Waiting:
    waiting = session.get(Waiting, memory.key)
    if waiting and waiting.last_change == seen:
        return waiting
    for review in reviews_of(session, memory.key, 1):
        if waiting is None or review.last_change >= seen:
            raise DecidedAlready(memory, review)
    if waiting:
        raise ChangedAgain(memory)
    raise NotFound(f"No change to “{memory.name}” waits for review.")


def _accept(session: Session, author: Author, waiting: Waiting, memory: Memory) -> Review:
    require_reach(session, memory.scope_id)
    return settle(session, waiting, Decision.ACCEPTED, author.name, author.person_id)


def _undoable(session: Session, review_id: int) -> tuple[Review, Memory]:
    review = session.get(Review, review_id) if 0 < review_id <= limits.LARGEST_NUMBER else None
    if review is None:
        raise NotFound("That decision has been taken back already, or was never made.")
    memory = session.get_one(Memory, review.memory_key)
    require_reach(session, memory.scope_id)
    if (newest := reviews_of(session, memory.key, 1)[0]) is not review:
        raise Conflict(f"{newest.author} has {newest.decision} a later change to “{memory.name}”.")
    return review, memory


def _check_count(count: int) -> None:
    if count > limits.BULK_MEMORIES:
        raise TooLarge(f"One action takes at most {limits.BULK_MEMORIES:,} memories.")
