"""A pinned memory whose pointer an agent has moved down. We suggest, and never write unasked."""

from collections.abc import Iterator

from recollate.curate.indexes import as_written
from recollate.curate.pin import lift_pointer
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.files.pointer_order import is_at_top
from recollate.store.tables import Json
from recollate.suggest.fixes import own
from recollate.suggest.rule import Fault, Rule, by_outline
from recollate.suggest.scope_view import ScopeView


@by_outline
def find(scope: ScopeView) -> Iterator[Fault]:
    for view in scope.sources:
        pins = [memory for memory in view.memories if memory.pinned]
        if view.own_index is None or not pins or view.dialect.rebuilds_index:
            continue
        index_file, index = view.own_index
        pinned = as_written(index, [path for memory in pins for path in scope.paths_of(memory)])
        for memory in pins:
            paths = as_written(index, scope.paths_of(memory))
            pointers = index.find(paths)
            if pointers and not memory.withheld and not is_at_top(index, paths, pinned):
                yield Fault(
                    memory,
                    [index_file.path, memory.path],
                    f"“{memory.name}” is pinned, but its pointer is now on line "
                    f"{pointers[0].first + 1} of {index_file.name}, below others.",
                    [own("Move it to the top")],
                )


def mend(plan: Plan, step: Step, _evidence: Json) -> None:
    if step.after.pinned:
        lift_pointer(plan, step)


RULE = Rule("pin-not-on-top", "Pinned pointer no longer at the top", 3, find, mend)
