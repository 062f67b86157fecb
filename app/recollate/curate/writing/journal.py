"""Writing several files as one: the intent is stored first, and undone unless seen through."""

import os
from collections.abc import Container, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sqlmodel import Session, col, select

from recollate.curate.empty_projects import end_trial, on_trial
from recollate.errors import Refusal
from recollate.files import atomic
from recollate.files.atomic import FileMovedOn, Write
from recollate.files.faults import NO_ROOM, HalfDone, NotUndone, require_room
from recollate.files.paths import missing_up_from
from recollate.files.undo import undo
from recollate.store.database import insert_rows, plain_write
from recollate.store.kept_query import KeptQuery
from recollate.store.tables import Intent
from recollate.store.versions import version_data

# In a session's `info`: the temporary names of writes.
_UNFINISHED = "writes_unfinished"
_NOT_MADE = "writes_not_made"
_LONGEST_COPIED = 16_000  # bytes
_CLEAR = "DELETE FROM intent"
_ANY_INTENT = KeptQuery(select(Intent.position).limit(1))


def is_open(session: Session) -> bool:
    return bool(_ANY_INTENT.rows(session) or on_trial(session))


def recover(session: Session) -> None:
    """Undoes what a killed writer left. For whoever has just taken the lock."""
    if _ANY_INTENT.rows(session):
        with suppress(HalfDone):  # which is no reason to refuse another change
            roll_back(session)
    end_trial(session)


def carry_out(
    session: Session, writes: Sequence[Write], versions: Mapping[str, int | None] | None = None
) -> None:
    """Leaves the session in a transaction whose commit makes the writes final.

    Until then `roll_back` undoes them, in this process or the next to take the lock.
    `versions` has, by real path, the version that an index is recorded with. A memory's text is
    always copied, so that putting it back rests on nothing else.
    """
    if not writes:
        return
    size = sum(len(write.before or b"") + len(write.after or b"") for write in writes)
    require_room(Path(session.connection().engine.url.database or "").parent, size)
    folders = _missing_folders(writes)
    intents = [*(Write(folder, None, None) for folder in folders), *writes]
    rows = [
        _as_stored(session, at, w, (versions or {}).get(w.path)) for at, w in enumerate(intents)
    ]
    insert_rows(session, Intent, rows)
    session.commit()
    for folder in folders:
        atomic.make_folder(folder)
    waiting = session.info[_UNFINISHED] = {write.temporary_name for write in writes}
    try:
        atomic.apply_all(writes, lambda done: waiting.discard(done.temporary_name))
    except FileMovedOn:
        # Or the undoing would take a rival's change for ours, where the two are alike.
        session.info[_NOT_MADE] = waiting
        raise
    plain_write(session, _CLEAR)


def roll_back(session: Session) -> None:
    """What cannot be undone stays on disk, and is then recorded as an outside edit."""
    session.rollback()
    intents = session.exec(select(Intent).order_by(col(Intent.position).desc())).all()
    unfinished, not_made = session.info.pop(_UNFINISHED, ()), session.info.pop(_NOT_MADE, ())
    writes = filter(None, (_as_meant(session, intent) for intent in intents))
    failures = _undo_all((w for w in writes if w.temporary_name not in not_made), unfinished)
    for _, error in failures:
        if error.errno in NO_ROOM:  # that will pass, so the intents stay
            raise NotUndone(error)
    if intents:
        plain_write(session, _CLEAR)
        session.commit()
    if failures:
        raise HalfDone(*failures[0])


def _as_stored(
    session: Session, position: int, write: Write, version_id: int | None
) -> dict[str, object]:
    """A long index is in the history, and mostly grows at its end. Then only that end is stored."""
    row = {"position": position, **vars(write), "shared": None, "before_version": None}
    is_long = len(write.before or b"") > _LONGEST_COPIED
    if is_long and write.after is not None and version_data(session, version_id) == write.before:
        row |= {"before": None, "before_version": version_id}
    if write.before and write.after and write.after.startswith(write.before):
        row |= {"shared": len(write.before), "after": write.after[len(write.before) :]}
    return row


def _as_meant(session: Session, intent: Intent) -> Write | None:
    """None if its version is lost. The file must then stay as it is."""
    write = Write(**intent.model_dump(exclude={"position", "shared", "before_version"}))
    if intent.before_version is not None:
        if (before := version_data(session, intent.before_version)) is None:
            return None
        write = replace(write, before=before)
    if intent.shared and write.before and write.after is not None:
        return replace(write, after=write.before[: intent.shared] + write.after)
    return write


def _undo_all(writes: Iterable[Write], unfinished: Container[str]) -> list[tuple[str, OSError]]:
    failures = []
    for write in writes:
        if write.before is None and write.after is None:
            with suppress(OSError):  # never made, or in use by now
                os.rmdir(write.path)
            continue
        try:
            undo(write)
        except OSError as error:
            failures.append((write.path, error))
        except Refusal as refusal:
            # Unless reading failed, something else has taken the file's place.
            if isinstance(refusal.__cause__, OSError) and write.temporary_name not in unfinished:
                failures.append((write.path, refusal.__cause__))
    return failures


def _missing_folders(writes: Sequence[Write]) -> list[str]:
    folders = {os.path.dirname(write.path) for write in writes}
    return sorted({each for folder in folders for each in missing_up_from(folder)}, key=len)
