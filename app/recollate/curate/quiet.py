"""A quiet memory's pointer has no hook, so an agent that reads its folder loads just a title."""

from collections.abc import Iterable, Sequence

from recollate.curate.edit import change_hooks
from recollate.curate.indexes import indexes_for, pointers_by_step
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.pointers import Index, Pointer
from recollate.store import history
from recollate.store.reasons import LOG
from recollate.store.versions import version_data


def set_quiet(plan: Plan, steps: Sequence[Step], quiet: bool) -> None:
    changing = [step for step in steps if step.after.quiet != quiet]
    for step in changing:
        step.set(quiet=quiet)
    if quiet:
        drop_hooks(plan, changing)
    else:
        restore_hooks(plan, changing)


def follow_kind(plan: Plan, step: Step) -> None:
    """For a memory whose text may have become a log, or ceased to be one."""
    memory, is_log = step.memory, step.document.value("kind").lower() == LOG
    if memory and is_log != (memory.kind == LOG) and not (memory.quiet or memory.pinned):
        if is_log:
            drop_hooks(plan, [step])
        else:
            restore_hooks(plan, [step])


def drop_hooks(plan: Plan, steps: Sequence[Step]) -> None:
    for reader in {plan.dialect(s).reader for s in steps if plan.dialect(s).rebuilds_index}:
        plan.warnings.append(f"{reader} puts the hook back when it next rebuilds its index.")
    for index_step in indexes_for(plan, steps):
        index_step.index = _without_hooks(plan, index_step.index, steps)


def restore_hooks(plan: Plan, steps: Sequence[Step]) -> None:
    """As each was before its memory went quiet, else from the description."""
    touches = {
        step: history.last_switched_on(plan.session, step.memory.key, "quiet")
        for step in steps
        if step.memory
    }
    by_change: dict[int, list[Step]] = {}
    for step, touch in touches.items():
        by_change.setdefault(touch.change_id if touch else 0, []).append(step)
    for index_step in indexes_for(plan, steps):
        assert index_step.memory is not None
        for change_id, group in by_change.items():
            index = index_step.index
            data = history.data_before(plan.session, index_step.memory.key, change_id)
            earlier = Index(text_of(data), index.folder)
            for step in group:
                if (touch := touches[step]) and touch.after["path"] != step.after.path:
                    earlier = earlier.retargeted({touch.after["path"]}, step.after.path)
            index_step.index = _with_hooks_of(plan, index, earlier, group)
    for step, touch in touches.items():
        if touch and step.memory and touch.after_version != step.memory.version_id:
            then = Document(text_of(version_data(plan.session, touch.after_version)), "")
            change_hooks(plan, step, then.description, step.document.description, None)


def _with_hooks_of(plan: Plan, index: Index, earlier: Index, steps: Sequence[Step]) -> Index:
    if _without_hooks(plan, earlier, steps).text == index.text:
        return earlier
    then = pointers_by_step(plan, earlier, steps)
    hooks: list[tuple[Pointer, str]] = []
    for step, pointers in pointers_by_step(plan, index, steps).items():
        old = [each.hook for each in then[step]] if step in then else [step.document.description]
        hooks += (pair for pair in zip(pointers, old, strict=False) if not pair[0].hook)
    return _with_hooks(index, hooks)


def _without_hooks(plan: Plan, index: Index, steps: Sequence[Step]) -> Index:
    found = pointers_by_step(plan, index, steps).values()
    return _with_hooks(index, ((pointer, "") for pointers in found for pointer in pointers))


def _with_hooks(index: Index, hooks: Iterable[tuple[Pointer, str]]) -> Index:
    """From the bottom up, so that the pointers above keep their positions."""
    for pointer, hook in sorted(hooks, key=lambda each: -each[0].link.start):
        index = index.with_hook(pointer, hook)
    return index
