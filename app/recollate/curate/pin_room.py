"""Whether pins still fit among the described lines of the index that agents get."""

from collections.abc import Sequence

from sqlmodel import col, select

from recollate.agents.tool_index import Entry, size
from recollate.curate.preferences import INDEX_BUDGET, get_preference
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.store.memories import IS_MEMORY, PRESENT, WITHHELD
from recollate.store.scopes import user_scope, widest_scope_id
from recollate.store.tables import Memory, Scope, Source

_PINNED_MARK = len(", pinned")


def warn_of_overflow(plan: Plan, pinning: Sequence[Step]) -> None:
    session = plan.session
    keys = [step.memory.key for step in pinning if step.memory]
    query = select(Memory, Scope).join(Scope).join(Source, col(Source.id) == Memory.source_id)
    query = query.where(col(Memory.pinned) | col(Memory.key).in_(keys), PRESENT, IS_MEMORY)
    sizes: dict[str, int] = {}
    for memory, scope in session.exec(query.where(~WITHHELD, ~col(Memory.quiet), Source.is_shared)):
        needed = size(Entry(memory, scope.name).described)
        if not memory.pinned:
            needed += _PINNED_MARK
        sizes[scope.id] = sizes.get(scope.id, 0) + needed
    wide_ids = {user_scope(session).id, widest_scope_id(session)}
    wide = sum(sizes.pop(scope_id, 0) for scope_id in wide_ids)
    touched = {step.memory.scope_id for step in pinning if step.memory}
    # User-wide and team-wide pins stand in every project's index.
    in_projects = [used for id_, used in sizes.items() if id_ in touched or wide_ids & touched]
    needed, budget = wide + max(in_projects, default=0), get_preference(session, INDEX_BUDGET)
    if keys and needed > budget:
        plan.warnings.append(
            f"The pins no longer fit the index that agents get: they need {needed:,} of its "
            f"{budget:,} bytes, so some appear by name only. Unpin some, or raise {INDEX_BUDGET}."
        )
