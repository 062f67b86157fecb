"""Reverting a change: whole where nothing has happened since, else without dropping later work."""

from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum

from sqlmodel import Session

from recollate.curate.authors import Author
from recollate.curate.revert_followers import revert_followers
from recollate.curate.touched import Touched, merged_back, reasons_back, touched_by
from recollate.curate.workspace import Workspace
from recollate.curate.writing.commit import Outcome, perform
from recollate.curate.writing.plan import Plan
from recollate.errors import Conflict, Invalid
from recollate.store import history
from recollate.store.history import NOT_REVERTIBLE, Operation, Snapshot
from recollate.store.tables import Change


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
        return {"modes": [Mode.ALONE, Mode.RESTORE] if self.can_undo_alone else [Mode.RESTORE]}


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
        subjects, followers = touched_by(plan, change)
        _revert_subjects(subjects, mode)
        if not any(each.step.changes for each in subjects):
            raise Conflict("This change has been undone already.")
        revert_followers(plan, change, subjects, followers, is_restore=mode == Mode.RESTORE)

    return perform(workspace, author, Operation.REVERT, build)


def revertible_change(session: Session, change_id: int) -> Change:
    change = history.get_change(session, change_id)
    if change.operation in NOT_REVERTIBLE:
        raise Invalid(
            f"Change {change_id} ({change.operation}) altered no file, so it has no revert."
        )
    return change


def _revert_subjects(subjects: list[Touched], mode: Mode) -> None:
    moved_on = [each for each in subjects if each.has_moved_on and each.step.after != each.earlier]
    alone = {} if mode == Mode.RESTORE else {each.step: undone_alone(each) for each in moved_on}
    can_undo_alone = None not in alone.values()
    if alone and (mode == Mode.ASK or not can_undo_alone):
        raise ChangedSince([each.memory.name for each in moved_on], can_undo_alone=can_undo_alone)
    for each in subjects:
        each.step.after = alone.get(each.step) or each.earlier
        if each.step.after.present and each.step.after.data is None:
            raise Invalid(f"{each.memory.path} could not be read then, so there is no text of it.")


def undone_alone(touched: Touched) -> Snapshot | None:
    """None when later work stands in the way."""
    before, after, now = touched.earlier, touched.after, touched.step.after
    if touched.before is None or before.present != after.present:
        if now.present == before.present:
            return now
        is_same_text = now.data == after.data
        undone = replace(now, status=before.status, retirement=before.retirement)
        return undone if is_same_text or before.present else None
    state = {
        name: value
        for name, value in before.state().items()
        if getattr(after, name) == getattr(now, name) != value
    }
    state["reasons"] = reasons_back(before, after, now)
    if before.path != after.path and now.path not in (before.path, after.path):
        return None
    if before.data == after.data:
        return replace(now, **state) if now.present == after.present else None
    data = merged_back(before, after, now) if now.present else None
    return None if data is None else replace(now, data=data, **state)
