"""Moving memories to another scope. Each takes its pointer's words along."""

import os
from collections.abc import Sequence

from recollate.curate.authors import Author
from recollate.curate.commit import Outcome, perform
from recollate.curate.fields import require_free_name
from recollate.curate.indexes import as_written, index_to_write, paths_of, remove_pointers
from recollate.curate.new import choose_home
from recollate.curate.plan import Plan, require_memories, require_present
from recollate.curate.step import Step
from recollate.curate.workspace import Workspace
from recollate.files.paths import stem_of
from recollate.files.pointers import pointer_line
from recollate.store.history import Operation
from recollate.store.links import inbound_links
from recollate.store.tables import Scope, ScopeKind, Source


def move(
    workspace: Workspace,
    author: Author,
    memory_ids: Sequence[str],
    scope_id: str,
    source_id: int | None = None,
) -> Outcome:
    def build(plan: Plan) -> None:
        steps = plan.subjects(memory_ids)
        require_memories(steps)
        require_present(steps)
        home = choose_home(plan.session, scope_id, source_id)
        moving = [step for step in steps if not _is_there(plan, step, home, source_id)]
        wordings = [_wording(plan, step) for step in moving]
        remove_pointers(plan, moving)
        for step, wording in zip(moving, wordings, strict=True):
            _move_to(plan, step, home, wording)
        _warn_of_links(plan, moving, home)

    return perform(workspace, author, Operation.MOVE, build)


def _is_there(plan: Plan, step: Step, home: Source, chosen: int | None) -> bool:
    source = plan.source(step.after.source_id)
    return source.id == home.id or (chosen is None and source.scope_id == home.scope_id)


def _wording(plan: Plan, step: Step) -> tuple[str, str]:
    """The title and hook of its pointer."""
    assert step.memory is not None
    index_step = plan.own_index(plan.source(step.after.source_id))
    if index_step and index_step.after.present:
        index = index_step.index
        for pointer in index.find(as_written(index, paths_of(plan, [step]))):
            return pointer.title, pointer.hook
    if step.memory.withheld:
        return stem_of(step.after.path), ""
    return step.memory.name, step.memory.description


def _move_to(plan: Plan, step: Step, home: Source, wording: tuple[str, str]) -> None:
    assert step.memory is not None
    require_free_name(plan, home, step.memory.name)
    name = os.path.basename(step.after.path)
    step.set(source_id=home.id, path=plan.free_path(home.path, name[:-3]))
    if index_step := index_to_write(plan, home):
        index, line = index_step.index, pointer_line(home.path, step.after.path, *wording)
        is_pinned = step.after.pinned
        index_step.index = (
            index.inserted(index.top_line(), line) if is_pinned else index.appended(line)
        )


def _warn_of_links(plan: Plan, steps: Sequence[Step], home: Source) -> None:
    moved = [step.memory for step in steps if step.memory]
    keys = {memory.key for memory in moved}
    is_user_wide = plan.session.get_one(Scope, home.scope_id).kind == ScopeKind.USER
    left_behind = {
        origin.key
        for memory in moved
        for origin, link in inbound_links(plan.session, memory)
        if origin.key not in keys
        and not (link.is_wiki and (is_user_wide or origin.scope_id == home.scope_id))
    }
    if left_behind:
        count = len(left_behind)
        links = (
            "1 memory that stays behind links"
            if count == 1
            else f"{count} memories that stay behind link"
        )
        plan.warnings.append(f"{links} to what was moved, and cannot reach it there.")
