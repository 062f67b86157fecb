"""Changing a memory's name, description, type and text. All else in the file stays as it is."""

from collections.abc import Mapping

from recollate import limits
from recollate.curate.authors import Author
from recollate.curate.fields import checked, require_free_name
from recollate.curate.indexes import as_written, indexes_for, paths_of
from recollate.curate.rename import follow_rename
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan, require_present
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid
from recollate.files.document import Document, Fields, one_line
from recollate.files.encoding import text_of
from recollate.files.lines import plain
from recollate.store.history import Operation
from recollate.store.tables import Memory


class StaleRevision(Conflict):
    def __init__(self, memory: Memory, revision: int) -> None:
        super().__init__(
            f"“{memory.name}” is at revision {memory.revision}, not {revision}: it has changed "
            "since it was read. Read it again, and make the edit on that."
        )
        self.revision = memory.revision

    def details(self) -> Mapping[str, object]:
        return {"revision": self.revision}


def edit(
    workspace: Workspace,
    author: Author,
    memory_id: str,
    revision: int,
    fields: Fields,
    hook: str | None = None,
    *,
    asks_before_cut: bool = False,
) -> Outcome:
    """Without `hook`, the pointer's hook follows the description only if it was a copy of it."""

    def build(plan: Plan) -> None:
        plan.asks_before_cut = asks_before_cut
        try:
            step = subject_at(plan, memory_id, revision)
        except StaleRevision:  # the draft would now be scanned and merged, however large
            checked(fields, plan.subject(memory_id).document.fields)
            raise
        change_fields(plan, step, fields, hook)

    return perform(workspace, author, Operation.EDIT, build)


def subject_at(plan: Plan, memory_id: str, revision: int) -> Step:
    step = plan.subject(memory_id)
    assert step.memory is not None
    require_present([step])
    if step.memory.revision != revision:
        raise StaleRevision(step.memory, revision)
    return step


def change_fields(plan: Plan, step: Step, fields: Fields, hook: str | None = None) -> None:
    old, dialect = step.document, plan.dialect(step)
    if not dialect.has_fields:
        _refuse_new_fields(step, fields)
    is_plain = step.is_index or not dialect.has_fields
    wanted = checked(Fields(text=fields.text) if is_plain else fields, old.fields)
    step.is_authored = True
    step.document = new = old.edited(wanted, nest_type=dialect.nests_type)
    if is_plain:
        return
    step.answer_feedback()
    if hook is not None or new.description != old.description:
        change_hooks(plan, step, old.description, new.description, hook)
    if new.name != old.name:
        require_free_name(plan, plan.source(step.after.source_id), new.name)
        if not dialect.links_by_path:
            follow_rename(plan, step, old, new)
        elif new.stem != old.stem:
            step.document = new.with_value(dialect.name_key, new.name)
        if new.body == old.body and new.description == old.description:
            plan.operation = Operation.RENAME


def _refuse_new_fields(step: Step, fields: Fields) -> None:
    for name in ("name", "description", "type"):
        if getattr(fields, name) not in (None, getattr(step.memory, name, None)):
            raise Invalid(f"This file has no {name} of its own to change, only its text.")


def follow_description(plan: Plan, step: Step) -> None:
    """For a memory that goes back to older words: its pointer may have moved to another index."""
    if step.before and step.before.present and step.after.present and not step.is_index:
        old, new = (Document(text_of(s.data), "").description for s in (step.before, step.after))
        if old != new:
            change_hooks(plan, step, old, new, None)


def change_hooks(plan: Plan, step: Step, old: str, new: str, hook: str | None) -> None:
    """For a description that goes from `old` to `new`."""
    if hook is not None:
        hook = one_line(plain(hook))
        limits.check_length("hook", hook, limits.DESCRIPTION_CHARACTERS)
    dialect = plan.dialect(step)
    if dialect.rebuilds_index and hook not in (None, new):
        plan.warnings.append(
            f"{dialect.reader} rebuilds its index from the descriptions, so this hook will not "
            "last. Change the description instead."
        )
    for position, index_step in enumerate(indexes_for(plan, [step])):
        index = index_step.index
        for pointer in index.find(as_written(index, paths_of(plan, [step])))[:1]:
            if hook is not None and position == 0:
                if hook != pointer.hook:
                    index_step.index = index.with_hook(pointer, hook)
            elif (
                dialect.rebuilds_index or pointer.hook == " ".join(old.split())
            ) and not step.after.quiet:
                index_step.index = index.with_hook(pointer, new)
            elif pointer.hook not in ("", new) and new != old and hook is None:
                shown = plan.guard.masked(pointer.hook)
                plan.warnings.append(f"Its pointer, which agents load, still says “{shown}”.")
