"""Changes as they are shown: who, what, and masked diffs."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.files.diff import Diff, diff
from recollate.files.encoding import text_of
from recollate.files.paths import shorten_home
from recollate.store import history
from recollate.store.history import NOT_REVERTIBLE, Operation
from recollate.store.scopes import scope_titles
from recollate.store.tables import Change, Correction, Json, Memory, Status, Touch
from recollate.store.versions import version_sizes, versions_data
from recollate.web.views.standing import standing_notes
from recollate.web.wording import day_title, local

ROWS_IN_A_LIST = 12
ROWS_IN_FULL = 2_000
FILES_IN_A_LIST = 4
# Packed. A longer text is scanned and compared only when someone asks for that diff.
_LARGE_BYTES = 48 * 1024

Wanted = tuple[Touch, Memory, int]  # and the most rows of its diff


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
    counts = _counts(session, changes)
    reverts = dict(
        session.exec(select(Change.reverts, Change.id).where(col(Change.reverts).in_(ids))).all()
    )
    checked = select(Correction.change_id).where(col(Correction.change_id).in_(ids))
    corrections = set(session.exec(checked))
    wanted = _files_to_show(session, changes, counts, only, most_files, most_rows)
    files: dict[int, list[FileView]] = {change_id: [] for change_id in ids}
    for file in file_views(session, guard, wanted):
        files[file.touch.change_id].append(file)
    return [
        ChangeView(
            change,
            day_title(local(change.time).date()),
            files[change.id],
            *counts.get(change.id, (0, 0)),
            reverts.get(change.id),
            change.id in corrections,
        )
        for change in changes
    ]


def _counts(session: Session, changes: Sequence[Change]) -> dict[int, tuple[int, int]]:
    """By change, its files and how many of them are subjects."""
    change_id = col(Touch.change_id)

    def counting(ids: set[int], subjects: Any) -> Any:
        query = select(change_id, func.count(), subjects).where(change_id.in_(ids))
        return query.group_by(change_id)

    # All that a first index found are subjects, so none of its many rows has to be read.
    found = {change.id for change in changes if change.operation == Operation.FOUND}
    others = {change.id for change in changes} - found
    queries = (
        counting(found, func.count()),
        counting(others, func.count().filter(col(Touch.is_subject))),
    )
    return {
        id_: (files, subjects) for each in queries for id_, files, subjects in session.exec(each)
    }


def _files_to_show(
    session: Session,
    changes: Sequence[Change],
    counts: dict[int, tuple[int, int]],
    only: Memory | None,
    most_files: int,
    most_rows: int,
) -> Iterator[Wanted]:
    found = {change.id for change in changes if change.operation == Operation.FOUND}
    ids = {change.id for change in changes}
    firsts = history.first_touches(session, ids - found, most_files)
    own = {}
    if only:
        query = select(Touch).where(Touch.memory_key == only.key, col(Touch.change_id).in_(ids))
        own = {touch.change_id: touch for touch in session.exec(query)}
    for change in changes:
        touches, (_, subject_count) = firsts.get(change.id, []), counts.get(change.id, (0, 0))
        if only and (subject_count > 1 or all(memory is not only for _, memory in touches)):
            touches = [(own[change.id], only)]
        for touch, memory in touches:
            # An index's history names the memory that it followed, but shows only its own lines.
            is_aside = only is not None and only.is_index and memory is not only
            yield touch, memory, 0 if change.id in found or is_aside else most_rows


def file_views(
    session: Session, guard: Guard, wanted: Iterable[Wanted], *, force: bool = False
) -> list[FileView]:
    files = [(touch, memory, rows, _compared(touch, rows)) for touch, memory, rows in wanted]
    titles = scope_titles(session, {touch.scope_id for touch, *_ in files})
    pairs = {pair for *_, pair in files if pair}
    sizes = version_sizes(session, {each for pair in pairs for each in pair})
    if not force:
        pairs = {pair for pair in pairs if sum(sizes.get(each, 0) for each in pair) <= _LARGE_BYTES}
    data = versions_data(session, {each for pair in pairs for each in pair})
    views = []
    for touch, memory, rows, pair in files:
        notes, shown = state_notes(guard, touch.before, touch.after), None
        if pair and pair in pairs:
            before, after = pair
            shown = masked_diff(guard, data.get(before), data.get(after), rows)
            if not shown.hunks and before and after:
                notes.append(unseen_difference(data[before], data[after]))
        is_deferred = pair is not None and pair not in pairs
        views.append(FileView(touch, memory, titles[touch.scope_id], notes, shown, is_deferred))
    return views


def _compared(touch: Touch, rows: int) -> tuple[int | None, int | None] | None:
    """The versions before and after, if there is a diff to show."""
    before = touch.before_version if _is_on_disk(touch.before) else None
    after = touch.after_version if _is_on_disk(touch.after) else None
    return (before, after) if before != after and rows else None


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
