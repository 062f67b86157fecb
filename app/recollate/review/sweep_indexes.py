"""However an index's own lines went back in a sweep, each pointer ends up true to its memory."""

from collections.abc import Collection, Mapping, Sequence

from recollate.curate.edit import follow_description
from recollate.curate.indexes import as_written, indexes_for, paths_of, restore_pointers
from recollate.curate.unforget import bring_back_pointers
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step, index_of
from recollate.files.encoding import text_of
from recollate.review.sweep_span import Streak
from recollate.store import history
from recollate.store.history import Snapshot


def place_of(state: Snapshot | None) -> str | None:
    return state.path if state and state.present else None


def mend_indexes(
    plan: Plan, streaks: Mapping[int, Sequence[Streak]], left: Collection[int]
) -> None:
    """`left` has the keys of the files that stay as they are."""
    memories = [step for step in plan.steps if not step.is_index]
    changed = [step for step in memories if step.changes]
    staying = {s.after.path for s in memories if s.memory and s.memory.key in left}
    for index in [step for step in plan.steps if step.is_index]:
        assert index.memory is not None
        if index.memory.key in left:
            _restore_hooks(plan, index, streaks[index.memory.key], changed)
        elif index.changes:
            _keep_pointers(plan, index, staying)
    for step in changed:
        if (old := place_of(step.before)) and (new := place_of(step.after)) and old != new:
            for index in indexes_for(plan, [step]):
                index.index = index.index.retargeted({old}, new)
    leaving = [step for step in changed if place_of(step.before) and not step.after.present]
    # Another memory may come back to the path, and the pointer is then its own.
    dead = paths_of(plan, leaving) - {place_of(step.after) or "" for step in changed}
    for index in indexes_for(plan, leaving):
        index.index = index.index.without(as_written(index.index, dead))
    bring_back_pointers(plan, [s for s in changed if s.after.present and not place_of(s.before)])
    for step in changed:
        follow_description(plan, step)


def _keep_pointers(plan: Plan, index: Step, paths: set[str]) -> None:
    if not (index.before and text_of(index.before.on_disk)):
        return
    now, undone = (_pointers(state) for state in (index.before, index.after))
    if kept := paths & {path for path, _, _ in now ^ undone}:
        if not index.after.present:
            index.after = index.before
        restore_pointers(plan, index, index.before.data or b"", kept)


def _restore_hooks(plan: Plan, index: Step, streaks: Sequence[Streak], changed: list[Step]) -> None:
    """Where lines would not merge, a pointer that nobody else has reworded still goes back."""
    assert index.memory is not None
    then = history.data_before(plan.session, index.memory.key, streaks[0].first.change_id)
    last = streaks[-1].ends(plan.session)[1]
    if not (text_of(then) and text_of(last.on_disk) and text_of(index.after.on_disk)):
        return
    untouched = {path for path, _, _ in _pointers(last) & _pointers(index.after)}
    if paths := untouched & {place_of(step.after) or "" for step in changed}:
        restore_pointers(plan, index, then or b"", paths)


def _pointers(state: Snapshot) -> set[tuple[str, str, str]]:
    found = index_of(state).pointers if state.present else ()
    return {(pointer.path, pointer.title, pointer.hook) for pointer in found}
