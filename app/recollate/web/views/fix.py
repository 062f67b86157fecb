"""What a suggestion's fix would do, with masked diffs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from recollate.curate.authors import Author
from recollate.curate.guard import Guard
from recollate.curate.workspace import Workspace
from recollate.curate.writing.step import Step
from recollate.errors import Refusal
from recollate.files.diff import Diff
from recollate.files.paths import stem_of
from recollate.suggest.applying import Choice, chosen_fix
from recollate.suggest.decide import get_suggestions, preview_fix
from recollate.suggest.shown import editable_text
from recollate.web.views.change import (
    FILES_IN_A_LIST,
    ROWS_IN_A_LIST,
    ROWS_IN_FULL,
    masked_diff,
    state_notes,
)

_FILES_IN_FULL = 200


@dataclass(frozen=True)
class FixedFile:
    name: str
    notes: list[str]
    diff: Diff | None


@dataclass
class FixView:
    text: str | None = None  # what a person may edit
    files: list[FixedFile] = field(default_factory=list)
    more_files: int = 0
    warnings: list[str] = field(default_factory=list)
    refusal: str | None = None


def fix_view(workspace: Workspace, author: Author, choice: Choice, *, whole: bool) -> FixView:
    """A refusal is a part of the view: the text may be edited until there is none."""
    view = FixView()
    try:
        with workspace.reading() as session:
            [row] = get_suggestions(session, [choice.suggestion_id])
            guard = workspace.guard(session)
            view.text = editable_text(guard, chosen_fix(row, Choice(row.id, choice.fix)))
        preview = preview_fix(workspace, author, choice)
    except Refusal as refusal:
        view.refusal = str(refusal)
        return view
    with workspace.reading() as session:
        guard = workspace.guard(session)  # again, for the preview has caught up with the disk
    steps = _in_reading_order(preview.steps)
    most_files = _FILES_IN_FULL if whole else FILES_IN_A_LIST
    view.files = [_file(guard, step, whole=whole) for step in steps[:most_files]]
    view.more_files, view.warnings = len(steps) - len(view.files), preview.warnings
    return view


def _in_reading_order(steps: Sequence[Step]) -> list[Step]:
    """A removal is the gravest part of a fix, but hundreds of them would bury its edits."""
    removals = [step for step in steps if not step.after.present]
    edits = sorted((step for step in steps if step.after.present), key=lambda step: step.is_index)
    return [*removals[:1], *edits, *removals[1:]]


def _file(guard: Guard, step: Step, *, whole: bool) -> FixedFile:
    before, after = step.before, step.after
    name = step.memory.name if step.memory else stem_of(after.path)
    notes = state_notes(guard, before.state() if before else None, after.state())
    old = before.on_disk if before else None
    if old == after.on_disk or not (after.present or whole):
        return FixedFile(name, notes, None)
    rows = ROWS_IN_FULL if whole else ROWS_IN_A_LIST
    return FixedFile(name, notes, masked_diff(guard, old, after.on_disk, rows))
