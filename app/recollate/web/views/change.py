"""Changes as they are shown: who, what, and masked diffs."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.files.diff import Diff, diff
from recollate.files.encoding import text_of
from recollate.files.paths import shorten_home
from recollate.store import history
from recollate.store.history import NOT_REVERTIBLE, Operation
from recollate.store.scopes import scope_title
from recollate.store.tables import Change, Correction, Json, Memory, Scope, Status, Touch, Version
from recollate.store.versions import versions_data
from recollate.web.views.standing import standing_notes
from recollate.web.wording import day_title, local

ROWS_IN_A_LIST = 12
ROWS_IN_FULL = 2_000
FILES_IN_A_LIST = 4
# Packed. A longer text is scanned and compared only when someone asks for that diff.
_LARGE_BYTES = 48 * 1024


@dataclass(frozen=True)
class FileView:
    touch: Touch
    memory: Memory
    scope: str
    notes: list[str]
    diff: Diff | None
    is_deferred: bool


@dataclass(frozen=True)
class ChangeView:
    change: Change
    day: str
    files: list[FileView]
    file_count: int
    subject_count: int
    reverted_by: int | None
    has_check: bool = False  # it made a correction

    @property
    def can_revert(self) -> bool:
        return self.change.operation not in NOT_REVERTIBLE


def change_views(
    session: Session,
    guard: Guard,
    changes: Sequence[Change],
    *,
    only: Memory | None = None,
    most_files: int = FILES_IN_A_LIST,
    most_rows: int = ROWS_IN_A_LIST,
) -> list[ChangeView]:
    """`only` leaves out the other memories of a bulk change."""
    ids = [change.id for change in changes]
    counted = select(Touch.change_id, func.count(), func.count().filter(col(Touch.is_subject)))
    counted = counted.where(col(Touch.change_id).in_(ids)).group_by(col(Touch.change_id))
    counts = {change_id: (files, subjects) for change_id, files, subjects in session.exec(counted)}
    reverts = dict(
        session.exec(select(Change.reverts, Change.id).where(col(Change.reverts).in_(ids))).all()
    )
    checked = select(Correction.change_id).where(col(Correction.change_id).in_(ids))
    corrections = set(session.exec(checked))
    views = []
    for change in changes:
        file_count, subject_count = counts.get(change.id, (0, 0))
        is_found = change.operation == Operation.FOUND
        touches = history.touches_of(session, change.id, most_files) if not is_found else []
        if only and (subject_count > 1 or all(memory is not only for _, memory in touches)):
            touches = [(session.get_one(Touch, (change.id, only.key)), only)]
        files = []
        for touch, memory in touches:
            # An index's history names the memory that it followed, but shows only its own lines.
            is_aside = only is not None and only.is_index and memory is not only
            rows = 0 if is_found or is_aside else most_rows
            files.append(file_view(session, guard, touch, memory, rows))
        day = day_title(local(change.time).date())
        after = reverts.get(change.id), change.id in corrections
        views.append(ChangeView(change, day, files, file_count, subject_count, *after))
    return views


def file_view(
    session: Session,
    guard: Guard,
    touch: Touch,
    memory: Memory,
    most_rows: int,
    *,
    force: bool = False,
) -> FileView:
    before = touch.before_version if _is_on_disk(touch.before) else None
    after = touch.after_version if _is_on_disk(touch.after) else None
    scope = scope_title(session.get_one(Scope, touch.scope_id))
    notes = state_notes(guard, touch.before, touch.after)
    if before == after or not most_rows:
        return FileView(touch, memory, scope, notes, None, False)
    unpacked = func.coalesce(Version.size, 3 * func.length(Version.packed))
    size = select(func.sum(unpacked)).where(col(Version.id).in_([before, after]))
    if not force and (session.exec(size).one() or 0) > _LARGE_BYTES:
        return FileView(touch, memory, scope, notes, None, True)
    data = versions_data(session, [before, after])
    shown = masked_diff(guard, data.get(before), data.get(after), most_rows)
    if not shown.hunks and before and after:
        notes.append(unseen_difference(data[before], data[after]))
    return FileView(touch, memory, scope, notes, shown, False)


def masked_diff(guard: Guard, before: bytes | None, after: bytes | None, most_rows: int) -> Diff:
    context = 1 if most_rows <= ROWS_IN_A_LIST else 3
    return diff(guard.masked_text_of(before), guard.masked_text_of(after), context, most_rows)


def _is_on_disk(state: dict[str, object] | None) -> bool:
    return state is not None and state["status"] in (Status.NORMAL, Status.UNTRACKED)


def state_notes(guard: Guard, before: Json | None, after: Json) -> list[str]:
    if before is None:
        return []
    notes = []
    if before["path"] != after["path"]:
        is_rename = os.path.dirname(before["path"]) == os.path.dirname(after["path"])
        shown = os.path.basename if is_rename else shorten_home
        notes.append(f"{shown(before['path'])} → {shown(after['path'])}")
    if before["pinned"] != after["pinned"]:
        notes.append("Pinned" if after["pinned"] else "Unpinned")
    if before["status"] != after["status"]:
        notes.append(
            "Back on disk" if after["status"] == Status.NORMAL else f"Now {after['status']}"
        )
    return notes + standing_notes(guard, before, after)


def unseen_difference(before: bytes, after: bytes) -> str:
    if text_of(before).splitlines() == text_of(after).splitlines():
        return "Only line ends or the encoding changed"
    return "Only a masked secret changed"
