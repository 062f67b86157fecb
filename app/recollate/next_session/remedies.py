"""Making a file load that does not. Each remedy is one change, which can be reverted."""

import os
from collections.abc import Sequence

from recollate.agents.agent import Machine
from recollate.agents.loading.context import Remedy, Skipped
from recollate.agents.loading.registry import load_context, loader_for
from recollate.connect.config import newline_of
from recollate.curate.authors import Author
from recollate.curate.indexes import by_source, index_to_write, line_for, pointers_by_step
from recollate.curate.instructions import instruction_file, look_into
from recollate.curate.pin import lift_pointers, pin
from recollate.curate.stranded import relocate
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid
from recollate.next_session.foresee import foresee, stranded_for
from recollate.store.history import Operation
from recollate.store.memories import present_at
from recollate.store.tables import Memory, Status


def apply_remedy(
    workspace: Workspace, author: Author, agent: str, cwd: str, remedy: Remedy, paths: Sequence[str]
) -> Outcome:
    """Only to files for which it is on offer now. Switching memory on is `set_auto_memory`."""
    workspace.require_writable()
    look_into(workspace, cwd)
    offered, wanted = Remedy.LIFT if remedy == Remedy.PIN else remedy, set(paths)
    skipped = foresee(workspace, agent, cwd).skipped
    files = [each for each in skipped if each.remedy == offered and each.path in wanted]
    if not files or remedy == Remedy.SWITCH_ON:
        raise Conflict("That fix no longer applies: the files have changed since it was offered.")
    with workspace.reading() as session:
        stranded = stranded_for(session, loader_for(agent).kind, cwd)
        memories = [_recorded(present_at(session, each.path), each) for each in files]
    if remedy == Remedy.TAKE_ALONG:
        holding = {memory.source_id for memory in memories}
        return relocate(workspace, author, [s.id for s in stranded if s.id in holding], cwd)
    if remedy == Remedy.PIN:
        return pin(workspace, author, [memory.id for memory in memories])

    def build(plan: Plan) -> None:
        plan.reason = f"So that {loader_for(agent).title} loads it."
        steps = plan.subjects([memory.id for memory in memories])
        if remedy == Remedy.LIFT:
            lift_pointers(plan, steps)
        elif remedy == Remedy.POINT:
            _point_to(plan, steps)
        else:
            for memory, file in zip(memories, files, strict=True):
                _carry_over(plan, plan.subject(memory.id), file)
            if remedy == Remedy.IMPORT:
                _require_loading(plan, workspace.machine, agent, cwd, files)

    return perform(workspace, author, Operation.FIX, build)


def _recorded(memory: Memory | None, file: Skipped) -> Memory:
    if memory is None:
        raise Invalid(f"{file.path} lies in no source that Recollate follows.")
    return memory


def _point_to(plan: Plan, steps: list[Step]) -> None:
    """At the end of the index, or at its top when the end does not load."""
    for source_id, group in by_source(steps).items():
        source = plan.source(source_id)
        if (index_step := index_to_write(plan, source)) is None:
            raise Invalid(f"{source.path} has no index that can be written.")
        index = index_step.index
        pointed = pointers_by_step(plan, index, group)  # by an index that was just made
        lines = [line_for(source, s.memory) for s in group if s.memory and s not in pointed]
        longer = index.appended("\n".join(lines)) if lines else index
        if plan.dialect(index_step).cut(longer.text):
            lift_pointers(plan, group)
        else:
            index_step.index = longer


def _carry_over(plan: Plan, step: Step, file: Skipped) -> None:
    if file.remedy == Remedy.IMPORT:
        _append(instruction_file(plan, file.into), f"@{os.path.basename(file.path)}")
    elif file.remedy == Remedy.COPY_TEXT:
        into = instruction_file(plan, file.into)
        if step.document.text.split() and _words(step) not in _words(into):
            _append(into, step.document.text)
    else:
        if (index := index_to_write(plan, plan.source(step.after.source_id))) is None:
            raise Invalid(f"{file.into} cannot be written.")
        if _words(step) not in _words(index):
            _append(index, step.document.text)
        step.set(status=Status.FORGOTTEN)


def _words(step: Step) -> str:
    return " ".join(step.document.text.split())


def _append(step: Step, addition: str) -> None:
    """As a paragraph of its own, with the file's line endings."""
    text = step.document.text
    newline = newline_of(text)
    breaks = text[len(text.rstrip("\r\n")) :].count("\n")
    gap = newline * (2 - breaks) if text.strip() else ""
    lines = addition.replace("\r\n", "\n").strip("\n").split("\n")
    step.document = step.document.with_text(text + gap + newline.join([*lines, ""]))


def _require_loading(
    plan: Plan, machine: Machine, agent: str, cwd: str, files: list[Skipped]
) -> None:
    planned = {os.path.realpath(step.after.path): step.after.on_disk for step in plan.steps}
    context = load_context(agent, machine, cwd, planned=planned)
    for file in files:
        if not context.has(file.path):
            raise Invalid(
                f"An import at the end of {file.into} would not load. That file may be excluded, "
                "or end inside a comment or a block of code."
            )
