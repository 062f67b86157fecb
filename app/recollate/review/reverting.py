"""Planning the revert of a whole run. What people did in between stays."""

from sqlmodel import col, select

from recollate.curate.edit import follow_description
from recollate.curate.indexes import as_written, indexes_for, restore_pointers
from recollate.curate.pin import lift_pointers
from recollate.curate.revert import undone_alone
from recollate.curate.touched import Touched
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.curate.writing.waiting_pointers import Wordings
from recollate.errors import Conflict, Invalid
from recollate.review.runs import Run
from recollate.store import history
from recollate.store.history import Snapshot
from recollate.store.tables import Change, Memory, Touch


def plan_revert(plan: Plan, run: Run) -> None:
    step = plan.subject(run.memory.id)
    plan.secret_advice = "reverting would put it back on disk, so it needs your go-ahead."
    changes = run.unreviewed
    if len(changes) < len(run.changes):
        for change in reversed(changes):
            _undo_beside_people(plan, step, run.memory, change)
    else:
        step.after = Touched(step, run.memory, run.before, run.after).earlier
    if step.after.present and step.after.data is None:
        raise Invalid(f"{run.memory.path} could not be read then, so there is no text of it.")
    for change in reversed(changes):
        _undo_followers(plan, run, change)
    if not step.is_index:
        _put_pointers_back(plan, step, run)
        follow_description(plan, step)
    if not any(each.changes for each in plan.steps):
        raise Conflict("These changes have been undone already. Accept what is left, or edit it.")
    plan.reverts = changes[-1].id if changes else None
    plan.reason = f"In review, {len(changes):,} changes as one" if len(changes) > 1 else "In review"


def _undo_beside_people(plan: Plan, step: Step, memory: Memory, change: Change) -> None:
    touch = plan.session.get_one(Touch, (change.id, memory.key))
    undone = _undone(plan, step, memory, touch)
    if undone is None:
        raise Conflict(
            f"A person has since changed the same part of “{memory.name}”, and a revert would "
            "drop that. Edit it or forget it instead."
        )
    step.after = undone


def _undone(plan: Plan, step: Step, memory: Memory, touch: Touch) -> Snapshot | None:
    touched = Touched(step, memory, *history.snapshots_of(plan.session, touch))
    return touched.earlier if step.after == touched.after else undone_alone(touched)


def _undo_followers(plan: Plan, run: Run, change: Change) -> None:
    """Such as the doubt that a save cast on the memory that it claimed to replace."""
    query = select(Touch, Memory).join(Memory).where(Touch.change_id == change.id)
    is_own = plan.session.get_one(Touch, (change.id, run.memory.key)).is_subject
    following = query.where(~col(Touch.is_subject), ~col(Memory.is_index))
    for touch, memory in plan.session.exec(following).all() if is_own else ():
        step = plan.step(memory)
        step.after = _undone(plan, step, memory, touch) or step.after


def _put_pointers_back(plan: Plan, step: Step, run: Run) -> None:
    waiting, paths = run.waiting, {run.after.path, step.after.path}
    is_in_place = run.after.present and len(paths) == 1
    old, new = run.pointer
    for index_step in indexes_for(plan, [step]):
        assert index_step.memory is not None
        key, index = index_step.memory.key, index_step.index
        since = waiting.pointer_since if key == waiting.index_key else None
        now = Wordings(index).of(paths)
        # A person may have reworded it since, in the index alone.
        is_as_the_run_left_it = since and old != new == now
        if not step.after.present:
            index_step.index = index.without(as_written(index, paths))
        elif is_as_the_run_left_it or not (is_in_place or now):
            then = history.data_before(plan.session, key, since or waiting.first_change)
            restore_pointers(plan, index_step, then or b"", paths)
        elif len(paths) > 1:
            index_step.index = index.retargeted(
                as_written(index, {run.after.path}), step.after.path
            )
    is_pinned_since = step.after.pinned and not (run.before and run.before.pinned)
    if is_pinned_since and step.after.present:
        lift_pointers(plan, [step])
