"""Moving memories to another scope. Each takes its pointer's words along."""

from collections import Counter
from collections.abc import Sequence

from recollate.curate.authors import Author
from recollate.curate.fields import require_free_name
from recollate.curate.indexes import by_source, index_to_write, pointers_by_step, remove_pointers
from recollate.curate.new import choose_home, folder_for_new
from recollate.curate.pin_marks import mark_pins
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.conform import require_unfixed
from recollate.curate.writing.plan import Plan, require_memories, require_present
from recollate.curate.writing.step import Step
from recollate.errors import Conflict
from recollate.files.paths import stem_of
from recollate.files.pointers import pointer_line
from recollate.store.history import Operation
from recollate.store.links import inbound_links
from recollate.store.scopes import widest_scope_id
from recollate.store.tables import Source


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
        require_unfixed(plan, steps)
        home = choose_home(plan.session, scope_id, source_id)
        moving = [step for step in steps if not _is_there(plan, step, home, source_id)]
        if not moving:
            return
        plan.need_whole(home, *map(plan.source, by_source(moving)))
        _require_free_names(plan, moving, home)
        wordings = _wordings(plan, moving)
        remove_pointers(plan, moving)
        for step in moving:
            step.set(
                source_id=home.id,
                path=plan.free_path(folder_for_new(home), stem_of(step.after.path)),
            )
        _add_pointers(plan, home, wordings)
        mark_pins(plan, [step for step in moving if step.after.pinned])
        _warn_of_links(plan, moving, home)

    return perform(workspace, author, Operation.MOVE, build)


def _is_there(plan: Plan, step: Step, home: Source, chosen: int | None) -> bool:
    source = plan.source(step.after.source_id)
    return source.id == home.id or (chosen is None and source.scope_id == home.scope_id)


def _require_free_names(plan: Plan, steps: Sequence[Step], home: Source) -> None:
    for name, count in Counter(step.memory.name for step in steps if step.memory).items():
        if count > 1:
            raise Conflict(f"{count} of these memories are called “{name}”. Rename them first.")
        require_free_name(plan, home, name)


def _wordings(plan: Plan, steps: Sequence[Step]) -> dict[Step, tuple[str, str]]:
    """The title and hook of each one's pointer."""
    wordings = {step: _own_words(step) for step in steps}
    for source_id, group in by_source(steps).items():
        index_step = plan.own_index(plan.source(source_id))
        if index_step and index_step.after.present:
            for step, (first, *_) in pointers_by_step(plan, index_step.index, group).items():
                wordings[step] = first.title, first.hook
    return wordings


def _own_words(step: Step) -> tuple[str, str]:
    assert step.memory is not None
    if step.memory.withheld:
        return stem_of(step.after.path), ""
    return step.memory.name, step.memory.description


def _add_pointers(plan: Plan, home: Source, wordings: dict[Step, tuple[str, str]]) -> None:
    if index_step := index_to_write(plan, home):
        index = index_step.index
        lines = {s: pointer_line(home.path, s.after.path, *words) for s, words in wordings.items()}
        if pinned := [line for step, line in lines.items() if step.after.pinned]:
            index = index.inserted(index.top_line(), "\n".join(pinned))
        if others := [line for step, line in lines.items() if not step.after.pinned]:
            index = index.appended("\n".join(others))
        index_step.index = index


def _warn_of_links(plan: Plan, steps: Sequence[Step], home: Source) -> None:
    moved = [step.memory for step in steps if step.memory]
    keys = {memory.key for memory in moved}
    is_widest = home.scope_id == widest_scope_id(plan.session)
    left_behind = {
        origin.key
        for memory in moved
        for origin, link in inbound_links(plan.session, memory)
        if origin.key not in keys
        and not (link.is_wiki and (is_widest or origin.scope_id == home.scope_id))
    }
    if left_behind:
        count = len(left_behind)
        links = (
            "1 memory that stays behind links"
            if count == 1
            else f"{count} memories that stay behind link"
        )
        plan.warnings.append(f"{links} to what was moved, and cannot reach it there.")
