"""Holding every plan to what the dialects of its files allow, whichever action built it."""

import getpass
from collections.abc import Iterable

from recollate.agents.dialect import Dialect, Writer
from recollate.agents.registry import DIALECTS
from recollate.curate.authors import Author
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step, document_of
from recollate.errors import Invalid
from recollate.files.encoding import text_of
from recollate.files.paths import relative_link
from recollate.store.history import GOING_BACK, Snapshot


def conform(plan: Plan, author: Author) -> None:
    for step in [step for step in plan.steps if step.changes]:
        _refuse_read_only(plan, step)
        _refuse_unread_path(plan, step)
        if plan.operation not in GOING_BACK and _is_written(step):
            is_at_home = step.before and step.before.source_id == step.after.source_id
            earlier = document_of(step.before) if step.before and is_at_home else None
            document = step.document
            chose_type = step.is_authored and (earlier is None or earlier.type != document.type)
            is_person = author.person_id is not None
            writer = Writer(_login() if is_person else author.name, is_person, chose_type)
            conformed = plan.dialect(step).conformed(document, earlier, writer)
            if conformed != document:
                step.document = conformed


def require_unfixed(plan: Plan, steps: Iterable[Step]) -> None:
    """For a pin, a move or a status."""
    for step in steps:
        if cause := plan.dialect(step).fixed:
            raise Invalid(f"“{step.memory.name if step.memory else step.after.path}”: {cause}")


def allows(dialect: Dialect, before: Snapshot | None, after: Snapshot) -> bool:
    if not dialect.read_only:
        return True
    if before is None or before.path != after.path:
        return False
    return before.on_disk == after.on_disk or (dialect.is_discardable and before.data == after.data)


def _refuse_unread_path(plan: Plan, step: Step) -> None:
    path, dialect = step.after.path, plan.dialect(step)
    is_new_there = step.after.present and not (step.before and step.before.path == path)
    relative = relative_link(plan.source(step.after.source_id).path, path)
    if is_new_there and not dialect.holds(relative):
        raise Invalid(f"{dialect.reader} takes no file {relative} for a memory. Name it otherwise.")


def _refuse_read_only(plan: Plan, step: Step) -> None:
    before, after = step.before, step.after
    for state in filter(None, (before, after)):
        dialect = DIALECTS[plan.source(state.source_id).dialect]
        if not allows(dialect, before, after):
            if step.is_subject or before is None:
                raise Invalid(f"{state.path}: {dialect.read_only}")
            step.after = before  # a link in it would only have followed along


def _is_written(step: Step) -> bool:
    before, after = step.before, step.after
    is_new = before is None or (before.data, before.source_id) != (after.data, after.source_id)
    return is_new and after.present and not step.is_index and bool(text_of(after.data))


def _login() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # as in a container, whose user may have no name
        return "owner"
