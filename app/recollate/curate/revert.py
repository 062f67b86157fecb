"""Reverting a change: whole where nothing has happened since, else without dropping later work."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum

from sqlmodel import Session

from recollate.curate.authors import OUTSIDE, Author
from recollate.curate.commit import Outcome, perform
from recollate.curate.guard import text_of
from recollate.curate.indexes import as_written, indexes_for, paths_of, restore_pointers
from recollate.curate.pin import lift_pointer, lower_pointers
from recollate.curate.plan import Plan
from recollate.curate.rename import follow_links
from recollate.curate.step import Step, document_of
from recollate.curate.unforget import bring_back_pointers
from recollate.curate.workspace import Workspace
from recollate.errors import Conflict, Invalid
from recollate.files.merge import merge
from recollate.files.pointers import Index
from recollate.store import history
from recollate.store.history import NOT_REVERTIBLE, Operation, Snapshot
from recollate.store.tables import Change, Memory, Status


class Mode(StrEnum):
    """What to do about a memory that has changed again since."""

    ASK = "ask"
    ALONE = "alone"  # undo this change, and keep the later ones
    RESTORE = "restore"  # go back to the version before it


class ChangedSince(Conflict):
    def __init__(self, names: list[str], *, can_undo_alone: bool) -> None:
        more = f" and {len(names) - 1} more" if len(names) > 1 else ""
        choice = "Undo this change alone, or" if can_undo_alone else "It cannot be undone alone:"
        super().__init__(
            f"“{names[0]}”{more} changed again after this change. {choice} "
            "restore the version before it, which drops the later work."
        )
        self.names = names
        self.can_undo_alone = can_undo_alone

    def details(self) -> Mapping[str, object]:
        return {"modes": [Mode.ALONE] * self.can_undo_alone + [Mode.RESTORE]}


@dataclass(frozen=True)
class _Touched:
    step: Step
    memory: Memory
    before: Snapshot | None
    after: Snapshot

    @property
    def has_moved_on(self) -> bool:
        return self.step.before != self.after

    @property
    def earlier(self) -> Snapshot:
        """Undoing a creation forgets the memory, so that its words stay in the history."""
        if self.before and self.before.status != Status.UNTRACKED:
            return self.before
        return replace(self.step.after, status=Status.FORGOTTEN)


def revert(
    workspace: Workspace,
    author: Author,
    change_id: int,
    mode: Mode = Mode.ALONE,
    *,
    accept_secrets: bool = False,
) -> Outcome:
    def build(plan: Plan) -> None:
        change = revertible_change(plan.session, change_id)
        plan.reverts, plan.accepts_secrets = change.id, accept_secrets
        plan.secret_advice = "reverting would put it back on disk, so it needs your go-ahead."
        subjects, followers = _touched(plan, change)
        _revert_subjects(subjects, mode)
        if not any(each.step.changes for each in subjects):
            raise Conflict("This change has been undone already.")
        for follower in followers:
            _revert_follower(plan, follower, subjects)
        _settle(plan, change, subjects, followers)

    return perform(workspace, author, Operation.REVERT, build)


def revertible_change(session: Session, change_id: int) -> Change:
    change = history.get_change(session, change_id)
    if change.operation in NOT_REVERTIBLE:
        raise Invalid(
            f"Change {change_id} ({change.operation}) altered no file, so it has no revert."
        )
    return change


def _touched(plan: Plan, change: Change) -> tuple[list[_Touched], list[_Touched]]:
    subjects: list[_Touched] = []
    followers: list[_Touched] = []
    for touch, memory in history.touches_of(plan.session, change.id):
        touched = _Touched(plan.step(memory), memory, *history.snapshots_of(plan.session, touch))
        touched.step.is_subject = touch.is_subject
        (subjects if touch.is_subject else followers).append(touched)
    return subjects, followers


def _revert_subjects(subjects: list[_Touched], mode: Mode) -> None:
    moved_on = [each for each in subjects if each.has_moved_on and each.step.after != each.earlier]
    alone = {} if mode == Mode.RESTORE else {each.step: _undone_alone(each) for each in moved_on}
    can_undo_alone = None not in alone.values()
    if alone and (mode == Mode.ASK or not can_undo_alone):
        raise ChangedSince([each.memory.name for each in moved_on], can_undo_alone=can_undo_alone)
    for each in subjects:
        each.step.after = alone.get(each.step) or each.earlier
        if each.step.after.present and each.step.after.data is None:
            raise Invalid(f"{each.memory.path} could not be read then, so there is no text of it.")


def _undone_alone(touched: _Touched) -> Snapshot | None:
    """None when later work stands in the way."""
    before, after, now = touched.earlier, touched.after, touched.step.after
    if touched.before is None or before.present != after.present:
        if now.present == before.present:
            return now
        is_same_text = now.data == after.data
        return replace(now, status=before.status) if is_same_text or before.present else None
    state = {
        name: value
        for name, value in before.state().items()
        if getattr(after, name) == getattr(now, name) != value
    }
    if before.path != after.path and now.path not in (before.path, after.path):
        return None
    if before.data == after.data:
        return replace(now, **state) if now.present == after.present else None
    data = _merged(before, after, now) if now.present else None
    return None if data is None else replace(now, data=data, **state)


def _merged(before: Snapshot, after: Snapshot, now: Snapshot) -> bytes | None:
    if now.data == after.data:
        return before.data
    try:
        document = document_of(now)
        merged = merge(document_of(after).text, document_of(before).text, document.text)
        return None if merged.conflicts else document.with_text(merged.text).to_bytes()
    except Invalid:
        return None


def _revert_follower(plan: Plan, follower: _Touched, subjects: list[_Touched]) -> None:
    """An index, or a memory whose links followed a rename. Its later work is always kept."""
    step, before = follower.step, follower.before
    changed = [each for each in subjects if each.step.changes]
    if not follower.has_moved_on and len(changed) == len(subjects):
        step.after = follower.earlier
    elif before and before.on_disk is not None and step.after.present:
        if (data := _merged(before, follower.after, step.after)) is not None:
            step.set(data=data)
        elif step.is_index:
            states = [state for each in changed for state in (each.earlier, each.after)]
            restore_pointers(plan, step, before.on_disk, {state.path for state in states})


def _settle(
    plan: Plan, change: Change, subjects: list[_Touched], followers: list[_Touched]
) -> None:
    """Mend the pointers and links that the change itself did not touch."""
    touched_sources = {each.after.source_id for each in followers if each.step.is_index}
    for each in subjects:
        step, was = each.step, each.step.before
        assert was is not None
        if step.is_index or not step.changes:
            continue
        is_handled = was.source_id in touched_sources
        if was.present and not step.after.present:
            _drop_pointers_made_since(plan, step, change)
        elif step.after.present and not was.present:
            if not is_handled:
                bring_back_pointers(plan, [step])
        elif step.after.present:
            _follow(plan, step, is_handled=is_handled and not each.has_moved_on)
            if was.pinned != step.after.pinned and each.earlier.pinned == each.after.pinned:
                _reorder(plan, step)


def _follow(plan: Plan, step: Step, *, is_handled: bool) -> None:
    assert step.before is not None
    if step.after.path != step.before.path and step.after.source_id == step.before.source_id:
        for index_step in indexes_for(plan, [step]):
            index = index_step.index
            paths = as_written(index, {step.before.path})
            index_step.index = index.retargeted(paths - {step.after.path}, step.after.path)
    if (
        not is_handled
        and text_of(step.after.data)
        and step.after.source_id == step.before.source_id
    ):
        follow_links(plan, step)


def _reorder(plan: Plan, step: Step) -> None:
    if step.after.pinned:
        lift_pointer(plan, step)
    else:
        lower_pointers(plan, [step])


def _drop_pointers_made_since(plan: Plan, step: Step, change: Change) -> None:
    """An agent writes a file and its pointer as two changes, and would still load the pointer."""
    for index_step in indexes_for(plan, [step]):
        assert index_step.memory is not None
        index = index_step.index
        paths = as_written(index, paths_of(plan, [step]))
        then = history.data_before(plan.session, index_step.memory.key, change.id)
        is_agents_new_file = (
            change.author.startswith(OUTSIDE) and step.after.status == Status.FORGOTTEN
        )
        if is_agents_new_file or not Index(text_of(then), index.folder).find(paths):
            index_step.index = index.without(paths)
