"""The marks by which some agents know a pin themselves: a folder, or a key."""

import os
from collections.abc import Sequence

from recollate.curate.indexes import as_written, indexes_for
from recollate.curate.rename import carry_links, follow_links
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.curate.writing.writes import is_linked
from recollate.files.paths import is_within


def mark_pins(plan: Plan, steps: Sequence[Step]) -> None:
    """Or take the marks off, as each step's pin has it."""
    moved: dict[Step, str] = {}  # with the paths that they had
    for step in steps:
        old, dialect = step.after.path, plan.dialect(step)
        if dialect.pin_key:
            _set_key(step, dialect.pin_key)
        if dialect.pin_folder:
            _change_folder(plan, step, dialect.pin_folder)
        if step.after.path != old:
            moved[step] = old
        if dialect.rebuilds_index and step.after.pinned:
            plan.warn_once(
                f"{dialect.reader} leaves pinned files alone, but lists the newest first whenever "
                "it rebuilds its index, so the pointer may not stay on top."
            )
    moves = {old: step.after.path for step, old in moved.items()}
    for step, old in moved.items():
        carry_links(step, old, moves)
    for step in moved:
        follow_links(plan, step)


def _set_key(step: Step, key: str) -> None:
    document = step.document
    if (document.value(key).lower() == "true") != step.after.pinned:
        document = document if document.front else document.with_value(key, "")
        assert document.front is not None
        written = "true" if step.after.pinned else "false"
        step.document = document.with_frontmatter(document.front.with_line(key, written))


def _change_folder(plan: Plan, step: Step, name: str) -> None:
    """Sub-folders are kept, so that an unpin finds the way back."""
    root, old = plan.source(step.after.source_id).path, step.after.path
    pins = os.path.join(root, name)
    if is_within(old, pins) == step.after.pinned or is_linked(plan, step):
        return
    leaving, entering = (root, pins) if step.after.pinned else (pins, root)
    folder, file_name = os.path.split(os.path.join(entering, os.path.relpath(old, leaving)))
    step.set(path=plan.free_path(folder, os.path.splitext(file_name)[0]))
    own = plan.own_index(plan.source(step.after.source_id))
    for index_step in dict.fromkeys([*indexes_for(plan, [step]), own]):
        if index_step and index_step.after.present:
            index = index_step.index
            index_step.index = index.retargeted(as_written(index, {old}), step.after.path)
