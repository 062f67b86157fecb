"""Keeping the table of what waits for review, in the transaction that records the changes."""

import json
from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.curate.writing.step import Step
from recollate.curate.writing.waiting_pointers import Indexes, fold_pointers
from recollate.files.disk import digest
from recollate.store.database import insert_rows
from recollate.store.history import Operation, Snapshot
from recollate.store.review_tables import Decision, Review, Waiting
from recollate.store.reviews import reopen, settle, waiting_by_keys
from recollate.store.tables import Change, Json, Status

_NO_NEWS = (Operation.FOUND, Operation.PURGE)
_EDITS = (Operation.EDIT, Operation.RENAME)
NO_FILE = ""  # the mark of one that is not there, and free to come


@dataclass(frozen=True)
class Entry:
    change: Change
    step: Step


def note_changes(session: Session, entries: list[Entry]) -> None:
    """Call once their touches are stored."""
    entries = [each for each in entries if each.change.operation not in _NO_NEWS]
    if not entries:
        return
    rows = waiting_by_keys(session, {each.step.key for each in entries})
    rows |= (reopened := _reopened(session, entries))
    indexes = {
        e.change.id: e.step.key for e in entries if e.step.is_index and not e.step.is_subject
    }
    newcomers: dict[int, Json] = {}  # most are, and plain rows are stored sooner
    for entry in entries:
        change, step = entry.change, entry.step
        row, index_key = rows.get(step.key), indexes.get(change.id)
        if step.after.status == Status.UNTRACKED:
            if row:
                session.delete(rows.pop(step.key))
        elif change.person_id is None and step.is_subject:
            if step.memory is None and step.after.present:
                newcomers[step.key] = _begun(entry, index_key)
            else:
                rows[step.key] = _extend(session, row, entry, index_key)
        elif row and step.key not in reopened and (decision := _decision_in(entry, row)):
            del rows[step.key]
            settle(session, row, decision, change.author, change.person_id, change.id)
        elif row:
            row.last_change, row.mark_now, row.weight = change.id, mark_of(step.after), None
    insert_rows(session, Waiting, [*newcomers.values()])
    parsed = Indexes(session)
    # A change that leaves its file with nothing to review brings no pointer and no owner.
    # Nor does a person's new memory, though its index may be waiting.
    sources = {
        each.step.after.source_id
        for each in entries
        if each.step.key in newcomers
        or (each.step.key in rows and not _is_a_persons_new_memory(each.change))
    }
    if sources:
        rows |= fold_pointers(session, parsed, sources)
    session.flush()
    for row in rows.values():
        is_back = row in session and row.mark_before == row.mark_now
        if is_back and not parsed.has_pointer_changed(row):
            session.delete(row)  # as after a switch to another branch and back


def _is_a_persons_new_memory(change: Change) -> bool:
    return change.operation == Operation.CREATE and change.person_id is not None


def mark_of(snapshot: Snapshot | None) -> str:
    if snapshot is None or snapshot.status in (Status.MISSING, Status.UNTRACKED):
        return NO_FILE
    state = json.dumps(snapshot.state(), sort_keys=True).encode()
    return digest(state + (snapshot.data or b""))


def _begun(entry: Entry, index_key: int | None) -> Json:
    """The row of a run that begins with this change."""
    change_id, step = entry.change.id, entry.step
    start = {"memory_key": step.key, "first_change": change_id, "mark_before": mark_of(step.before)}
    pointer = {"index_key": index_key, "pointer_since": change_id if index_key else None}
    return start | pointer | _newest(entry) | {"risks": ""}


def _newest(entry: Entry) -> Json:
    change = entry.change
    newest: Json = {"last_change": change.id, "time": change.time, "author": change.author}
    return newest | {"mark_now": mark_of(entry.step.after), "weight": None}


def _extend(session: Session, row: Waiting | None, entry: Entry, index_key: int | None) -> Waiting:
    if row is None:
        session.add(row := Waiting(**_begun(entry, index_key)))
        return row
    row.sqlmodel_update(_newest(entry))
    if index_key and not row.index_key:
        row.index_key, row.pointer_since = index_key, entry.change.id
    return row


def _decision_in(entry: Entry, row: Waiting) -> Decision | None:
    """What a person's own change says of the run. A pin or a fix says nothing: they may not
    have read the text."""
    operation, step = entry.change.operation, entry.step
    if not (step.is_subject and entry.change.person_id):
        return None
    is_unmade = row.mark_before == NO_FILE and not step.after.present
    if mark_of(step.after) == row.mark_before or (is_unmade and operation == Operation.REVERT):
        return Decision.REVERTED
    if operation in _EDITS and step.is_authored:
        return Decision.EDITED
    return (
        Decision.REMOVED if step.before and step.before.present and not step.after.present else None
    )


def _reopened(session: Session, entries: list[Entry]) -> dict[int, Waiting]:
    """Undoing the change that settled a run brings back what nobody has accepted."""
    undone = {each.change.reverts for each in entries} - {None}
    if not undone:
        return {}
    keys = {each.step.key for each in entries}
    reviews = session.exec(select(Review).where(col(Review.made_change).in_(undone))).all()
    rows = {each.memory_key: reopen(session, each) for each in reviews if each.memory_key in keys}
    session.flush()
    return rows
