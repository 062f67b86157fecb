"""A quiet memory's pointer has no hook, so an agent that reads its folder loads just a title."""

from collections.abc import Iterable, Sequence

from sqlmodel import col, select

from recollate.curate.guard import text_of
from recollate.curate.indexes import indexes_for, pointers_by_step
from recollate.curate.plan import Plan
from recollate.curate.step import Step
from recollate.files.pointers import Index, Pointer
from recollate.store import history
from recollate.store.tables import Touch


def set_quiet(plan: Plan, steps: Sequence[Step], quiet: bool) -> None:
    changing = [step for step in steps if step.after.quiet != quiet]
    for step in changing:
        step.set(quiet=quiet)
    if quiet:
        drop_hooks(plan, changing)
    else:
        restore_hooks(plan, changing)


def drop_hooks(plan: Plan, steps: Sequence[Step]) -> None:
    for index_step in indexes_for(plan, steps):
        index_step.index = _without_hooks(plan, index_step.index, steps)


def restore_hooks(plan: Plan, steps: Sequence[Step]) -> None:
    """As each was before its memory went quiet, else from the description."""
    by_change: dict[int | None, list[Step]] = {}
    for step in steps:
        by_change.setdefault(_went_quiet_in(plan, step), []).append(step)
    for index_step in indexes_for(plan, steps):
        assert index_step.memory is not None
        for change_id, group in by_change.items():
            index = index_step.index
            data = history.data_before(plan.session, index_step.memory.key, change_id or 0)
            earlier = Index(text_of(data), index.folder)
            if _without_hooks(plan, earlier, group).text == index.text:
                index_step.index = earlier
                continue
            then = pointers_by_step(plan, earlier, group)
            hooks = [
                (now[0], then[step][0].hook if step in then else step.document.description)
                for step, now in pointers_by_step(plan, index, group).items()
                if not now[0].hook
            ]
            index_step.index = _with_hooks(index, hooks)


def _without_hooks(plan: Plan, index: Index, steps: Sequence[Step]) -> Index:
    found = pointers_by_step(plan, index, steps).values()
    return _with_hooks(index, ((pointer, "") for pointers in found for pointer in pointers))


def _with_hooks(index: Index, hooks: Iterable[tuple[Pointer, str]]) -> Index:
    """From the bottom up, so that the pointers above keep their positions."""
    for pointer, hook in sorted(hooks, key=lambda each: -each[0].link.start):
        index = index.with_hook(pointer, hook)
    return index


def _went_quiet_in(plan: Plan, step: Step) -> int | None:
    assert step.memory is not None
    went_quiet = col(Touch.after)["quiet"].as_boolean() & ~col(Touch.before)["quiet"].as_boolean()
    query = select(Touch.change_id).where(Touch.memory_key == step.memory.key, went_quiet)
    return plan.session.exec(query.order_by(col(Touch.change_id).desc()).limit(1)).first()
