"""Pinning. The pin lives in the database; in an agent's folder the pointer moves to the top."""

from collections.abc import Sequence

from recollate.curate.authors import Author
from recollate.curate.indexes import (
    as_written,
    by_source,
    index_to_write,
    line_for,
    paths_of,
    pointers_by_step,
    put_back_from,
)
from recollate.curate.pin_marks import mark_pins
from recollate.curate.pin_room import warn_of_overflow
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.conform import require_unfixed
from recollate.curate.writing.plan import Plan, require_memories, require_present
from recollate.curate.writing.step import Step, index_of
from recollate.files.pointer_order import lifted
from recollate.files.pointers import LIST_ITEM, Index, Pointer, pointer_line
from recollate.store import history
from recollate.store.history import Operation
from recollate.store.tables import Touch


def pin(workspace: Workspace, author: Author, memory_ids: Sequence[str]) -> Outcome:
    def build(plan: Plan) -> None:
        steps = _to_change(plan, memory_ids, pinned=True)
        lift_pointers(plan, steps)
        mark_pins(plan, steps)
        warn_of_overflow(plan, steps)

    return perform(workspace, author, Operation.PIN, build)


def unpin(workspace: Workspace, author: Author, memory_ids: Sequence[str]) -> Outcome:
    def build(plan: Plan) -> None:
        steps = _to_change(plan, memory_ids, pinned=False)
        mark_pins(plan, steps)
        lower_pointers(plan, steps)

    return perform(workspace, author, Operation.UNPIN, build)


def lift_pointers(plan: Plan, steps: Sequence[Step]) -> None:
    for first, *others in by_source(steps).values():
        _lift_together(plan, others)
        lift_pointer(plan, first)


def lift_pointer(plan: Plan, step: Step) -> None:
    """A memory with no pointer gets one, or the pin would mean nothing to its agent."""
    assert step.memory is not None
    source = plan.source(step.after.source_id)
    if index_step := index_to_write(plan, source):
        index = index_step.index
        paths = as_written(index, {step.after.path, *paths_of(plan, [step])})
        if index.find(paths):
            index_step.index = lifted(index, paths)
        else:
            index_step.index = index.inserted(index.top_line(), line_for(source, step.memory))


def _lift_together(plan: Plan, steps: Sequence[Step]) -> None:
    """Of one source. Lifted one by one, thousands would keep the write lock for minutes."""
    if not steps:
        return
    source = plan.source(steps[0].after.source_id)
    if index_step := index_to_write(plan, source):
        index = index_step.index
        found = pointers_by_step(plan, index, steps)
        lines = [
            _as_item(index, found[step][0]) if step in found else line_for(source, step.memory)
            for step in steps
            if step.memory
        ]
        index = index.without({first.path for first, *others in found.values() if not others})
        index_step.index = index.inserted(index.top_line(), "\n".join(lines))


def _as_item(index: Index, pointer: Pointer) -> str:
    text = index.text_of(pointer).lstrip()
    if LIST_ITEM.match(text):
        return text
    return pointer_line(index.folder, pointer.path, pointer.title, pointer.hook)


def lower_pointers(plan: Plan, steps: Sequence[Step]) -> None:
    """Back to where each stood before its pin, last pin first."""
    pins: dict[tuple[int, int], list[tuple[Step, str]]] = {}
    for step in steps:
        assert step.memory is not None
        if touch := history.last_switched_on(plan.session, step.memory.key, "pinned"):
            group = pins.setdefault((touch.change_id, step.after.source_id), [])
            group.append((step, (touch.before or touch.after)["path"]))
    for (change_id, source_id), group in sorted(pins.items(), reverse=True):
        index_step = plan.own_index(plan.source(source_id))
        if not (index_step and index_step.memory and index_step.after.present):
            continue
        if touch := plan.session.get(Touch, (change_id, index_step.memory.key)):
            _lower(plan, index_step, touch, group)


def _to_change(plan: Plan, memory_ids: Sequence[str], *, pinned: bool) -> list[Step]:
    steps = plan.subjects(memory_ids)
    require_memories(steps)
    require_present(steps)
    require_unfixed(plan, steps)
    changing = [step for step in steps if step.after.pinned != pinned]
    for step in changing:
        step.set(pinned=pinned)
    return changing


def _lower(plan: Plan, index_step: Step, touch: Touch, group: list[tuple[Step, str]]) -> None:
    """`group` has each memory with the path that it had when it was pinned."""
    before, after = history.snapshots_of(plan.session, touch)
    if before is None or not before.present:
        return  # the pin made the index, so there is no earlier place
    now, earlier, pinned = index_step.index, index_of(before), index_of(after)
    steps = [step for step, _ in group]
    today, then = (pointers_by_step(plan, index, steps) for index in (now, pinned))
    paths: set[str] = set()
    for step, old_path in group:
        if step not in today:
            continue  # the agent has dropped it
        paths |= (spelled := {pointer.path for pointer in today[step]})
        if _wording(today[step]) != _wording(then.get(step, [])) or old_path != step.after.path:
            earlier = _reworded(earlier, as_written(earlier, {old_path}), now, spelled)
    if paths:
        renamed = {old: step.after.path for step, old in group if old != step.after.path}
        put_back_from(plan, index_step, earlier, paths, renamed)


def _wording(pointers: list[Pointer]) -> list[tuple[str, str]]:
    return [(pointer.title, pointer.hook) for pointer in pointers[:1]]


def _reworded(earlier: Index, then: set[str], now: Index, paths: set[str]) -> Index:
    """`earlier` with today's words in the pointer, so that an unpin undoes no edit."""
    current = now.find(paths)[0]
    if not (old := earlier.find(then)):
        return earlier.appended(now.text_of(current))
    earlier = earlier.with_hook(old[0], current.hook)
    return earlier.retitled(earlier.find(then)[:1], current.title).retargeted(then, current.path)
