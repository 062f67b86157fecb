"""Making sure that a corrected pointer loads, and lasts."""

from collections.abc import Container, Sequence

from recollate.agents.lost_pointers import past_cut
from recollate.curate.correct.copies import states
from recollate.curate.correct.edits import Edit
from recollate.curate.correct.fact import Fact
from recollate.curate.correct.rewording import inert
from recollate.curate.indexes import as_written, by_source, pinned_paths
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.pointer_order import lifted
from recollate.store.memories import present_at

# Each pointer that moves reads the whole index again, and pushes another down.
_MOST_RAISED = 50


def mend_descriptions(
    plan: Plan, fact: Fact, edits: Sequence[Edit], left_out: Container[str]
) -> list[Step]:
    """For edits of pointers. Returns the steps of the memories that these lead to."""
    targets = (present_at(plan.session, path) for path in dict.fromkeys(e.key for e in edits))
    steps = [plan.step(each) for each in targets if each and not each.problem]
    for step in steps:
        assert step.memory is not None
        is_rebuilt = plan.dialect(step).rebuilds_index and not step.memory.withheld
        if not is_rebuilt or step.changes or states(fact, step.document.description):
            continue
        if step.after.path in left_out:
            plan.warn_once(
                f"{plan.dialect(step).reader} rebuilds its index from the descriptions, so the "
                f"new hook of “{step.memory.name}” will not last while that file is left out."
            )
        else:
            step.document = step.document.with_value("description", inert(fact.short))
    return steps


def raise_above_the_cut(plan: Plan, steps: Sequence[Step]) -> None:
    """To the top of the index, but below the pins."""
    living = [step for step in dict.fromkeys(steps) if step.after.present and not step.is_index]
    for source_id, some in by_source(living).items():
        dialect = plan.dialect(some[0])
        index_step = plan.own_index(plan.source(source_id)) if dialect.has_index else None
        if not (index_step and index_step.after.present):
            continue
        if dialect.rebuilds_index:
            _follow_descriptions(index_step, some)
        index = before = index_step.index
        paths = as_written(index, {step.after.path for step in some})
        pinned = pinned_paths(plan, source_id)
        new_pins = [step.after.path for step in some if step.after.pinned and not step.before]
        for _ in range(min(len(paths), _MOST_RAISED)):
            if lost := [path for path in past_cut(index, dialect.cut(index.text)) if path in paths]:
                index = lifted(index, {lost[-1]})
        if index is not before:
            plan.warnings.append(
                f"What is corrected past the cut of {index_step.after.path} moves to its top, "
                "so that it loads."
            )
        if index is not before or new_pins:
            pins = [pointer.path for pointer in before.pointers if pointer.path in pinned]
            for path in reversed([*new_pins, *pins[:_MOST_RAISED]]):
                index = lifted(index, {path})
            index_step.index = index


def _follow_descriptions(index_step: Step, steps: Sequence[Step]) -> None:
    """As the agent's next rebuild would have it."""
    for step in steps:
        if step.memory and step.changes and not step.after.quiet:
            index, description = index_step.index, step.document.description
            if description != step.memory.description:
                for pointer in index.find(as_written(index, {step.after.path}))[:1]:
                    index_step.index = index.with_hook(pointer, description)
