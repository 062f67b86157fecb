"""Bringing back a forgotten or missing memory, with its pointer as and where it was."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial

from sqlmodel import col, select

from recollate.curate.authors import Author
from recollate.curate.guard import SecretFound, Sighting
from recollate.curate.indexes import as_written, restore_pointers
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan, require_memories
from recollate.curate.writing.step import Step
from recollate.errors import Invalid
from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.files.pointers import Index
from recollate.store import history
from recollate.store.history import Operation, Snapshot
from recollate.store.tables import RETIRED, Change, Memory, Status, Touch

# An agent removes a file and its pointer in two writes, in either order.
_SAME_TIDY_UP_SECONDS = 120
_VERSIONS_SEARCHED = 50
_SEEN_ON_DISK = (Operation.DELETE, Operation.BATCH)  # removals that were not ours


class SecretInOldText(SecretFound):
    def __init__(self, sightings: Sequence[Sighting], change_id: int) -> None:
        super().__init__(
            sightings,
            f"to bring it back all the same, revert change {change_id}, which asks first.",
        )
        self.change_id = change_id

    def details(self) -> Mapping[str, object]:
        return {**super().details(), "revert": self.change_id}


def unforget(workspace: Workspace, author: Author, memory_ids: Sequence[str]) -> Outcome:
    removals: list[int] = []

    def build(plan: Plan) -> None:
        steps = plan.subjects(memory_ids)
        require_memories(steps)
        gone = [step for step in steps if not step.after.present]
        for step in gone:
            change_id = removal_of(plan, step).id
            if step.after.data is None:
                raise Invalid(f"{step.after.path} could never be read, so there is no text of it.")
            if sightings := plan.guard.sightings(step.after.data):
                raise SecretInOldText(sightings, change_id)
            removals.append(change_id)
            step.set(status=Status.NORMAL, retirement=None)
        bring_back_pointers(plan, gone)

    try:
        return perform(workspace, author, Operation.UNFORGET, build)
    except SecretInOldText:
        raise
    except SecretFound as in_pointer:
        raise SecretInOldText(in_pointer.sightings, removals[-1]) from None


def removal_of(plan: Plan, step: Step) -> Change:
    """The change in which the memory's file last left its folder."""
    return _removals(plan, step)[0][1]


def _removal_as_it_is(plan: Plan, step: Step) -> Change:
    """A restore may have made it what an earlier removal left, and that one has its pointer."""
    removals = _removals(plan, step)
    for touch, change in removals if len(removals) > 1 else ():
        before, _ = history.snapshots_of(plan.session, touch)
        if before and _shown_by_pointer(before) == _shown_by_pointer(step.after):
            return change
    return removals[0][1]


def _shown_by_pointer(state: Snapshot) -> tuple[object, ...]:
    return state.path, state.data, state.pinned, state.quiet


def _removals(plan: Plan, step: Step) -> Sequence[tuple[Touch, Change]]:
    """Newest first."""
    assert step.memory is not None
    was, became = (col(state)["status"].as_string() for state in (Touch.before, Touch.after))
    query = select(Touch, Change).join(Change).where(Touch.memory_key == step.memory.key)
    query = query.where(was == Status.NORMAL, became != Status.NORMAL)
    return plan.session.exec(query.order_by(col(Change.id).desc()).limit(_VERSIONS_SEARCHED)).all()


def bring_back_pointers(plan: Plan, steps: Sequence[Step]) -> None:
    """Undo what took each pointer out, last removal first."""
    removals: dict[tuple[int, int], set[str]] = {}
    pointed = cache(partial(_pointed_before, plan))
    for step in steps:
        for touch in _pointer_removals(plan, step, pointed):
            removals.setdefault((touch.change_id, touch.memory_key), set()).update(_paths(step))
    for (change_id, key), paths in sorted(removals.items(), reverse=True):
        before, after = history.snapshots_of(
            plan.session, plan.session.get_one(Touch, (change_id, key))
        )
        index_step = plan.step(plan.session.get_one(Memory, key))
        assert before is not None and before.data is not None
        if index_step.after.present:
            index = index_step.index
            standing = {fold(pointer.path) for pointer in index.find(as_written(index, paths))}
            if lacking := {path for path in paths if fold(path) not in standing}:
                restore_pointers(plan, index_step, before.data, lacking)
        elif not after.present and index_step.after == after:  # it went with its only memory
            index_step.after = before
            _drop_forgotten(plan, index_step)


def _drop_forgotten(plan: Plan, index_step: Step) -> None:
    """What was forgotten while the index was gone must not load with it."""
    query = select(Memory.path).where(
        Memory.source_id == index_step.after.source_id,
        col(Memory.status).in_([Status.FORGOTTEN, *RETIRED]),
    )
    returning = {step.after.path for step in plan.steps if step.after.present}
    paths = {path for path in plan.session.exec(query) if not os.path.lexists(path)} - returning
    index = index_step.index
    index_step.index = index.without(as_written(index, paths))


def _paths(step: Step) -> set[str]:
    assert step.memory is not None
    return {step.after.path, *(step.memory.remains or {}).get("links", ())}


def _pointer_removals(
    plan: Plan, step: Step, pointed: Callable[[int, int], set[str]]
) -> list[Touch]:
    def points(touch: Touch) -> bool:
        return not pointed(touch.change_id, touch.memory_key).isdisjoint(map(fold, _paths(step)))

    removal = _removal_as_it_is(plan, step)
    if removal.operation not in _SEEN_ON_DISK:
        query = select(Touch).join(Memory).where(Touch.change_id == removal.id, Memory.is_index)
        return list(filter(points, plan.session.exec(query).all()))
    index_step = plan.own_index(plan.source(step.after.source_id))
    if index_step is None or index_step.memory is None:
        return []
    recent = history.recent_touches(plan.session, index_step.memory.key, _VERSIONS_SEARCHED)
    since = removal.time - _SAME_TIDY_UP_SECONDS
    return next(([t] for t, change in recent if change.time >= since and points(t)), [])


def _pointed_before(plan: Plan, change_id: int, index_key: int) -> set[str]:
    """The paths, folded, that an index pointed to before a change."""
    touch = plan.session.get_one(Touch, (change_id, index_key))
    before, _ = history.snapshots_of(plan.session, touch)
    if before is None or not before.present:
        return set()
    index = Index(text_of(before.data), os.path.dirname(before.path))
    return {fold(pointer.path) for pointer in index.pointers}
