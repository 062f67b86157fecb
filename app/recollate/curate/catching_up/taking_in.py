"""Recording what a survey has found, in batches that let other writers through."""

import os
import time
from collections.abc import Sequence

from sqlalchemy import delete, func
from sqlmodel import Session, col, select

from recollate.agents.dialect import INDEX_NAME
from recollate.curate.catching_up.bursts import bursts_in
from recollate.curate.catching_up.intake import Intake, Pass
from recollate.curate.catching_up.survey import (
    FOLDER_MISSING,
    Progress,
    Survey,
)
from recollate.curate.restored import give_way
from recollate.curate.workspace import Workspace
from recollate.files.patience import Patience
from recollate.files.walk import Found
from recollate.store.bulk import with_room
from recollate.store.database import chunks
from recollate.store.memories import holds_files
from recollate.store.scopes import sources_by_ids
from recollate.store.settings import announce
from recollate.store.tables import Change, SecondPath

# Whoever waits gets the lock between two batches, so that no save waits for a long first index.
_BATCH_FILES = 800
_BATCH_SECONDS = 0.5
# A commit writes every page of an index that was touched, which in a large database is one for
# each row. So commits get rarer as a pass goes on; what an interruption drops is read again.
_SHARE_AT_STAKE = 0.25  # of the time so far
_MOST_SECONDS_AT_STAKE = 3  # progress is told, and a stop heeded, only between commits


def take_in(workspace: Workspace, result: Survey, progress: Progress | None = None) -> None:
    if result.is_clean:
        return
    patience = Patience()
    for _, found in result.suspects:  # here, so that little of the waiting holds the lock
        if not found.problem:
            patience.wait_for(found.path, found.modified)
    if result.suspects:
        give_way(workspace, result.suspects)
    with workspace.writing() as session:
        newest = session.exec(select(func.max(Change.time))).one()
        # First, since the files of a missing folder may be among those that turn up elsewhere.
        _note_problems(session, result)
    with workspace.reading() as session:
        bursts = bursts_in(session, result, newest or 0)
    this_pass = Pass(time.time(), newest or 0, set(result.vanished), bursts, patience)
    waiting = _in_order(result.suspects, this_pass)
    _take_all(workspace, this_pass, waiting, progress or (lambda *_: None))
    gone = sorted(this_pass.vanished)
    for start in range(0, len(gone), _BATCH_FILES):
        with workspace.writing() as session:
            intake = Intake(session, workspace.guard(session), this_pass)
            intake.note_vanished(gone[start : start + _BATCH_FILES])
    if result.vanished_second_paths or result.problems:
        _finish(workspace, result)
    if progress and waiting:
        progress(len(waiting), len(waiting))


def _take_all(
    workspace: Workspace, this_pass: Pass, waiting: Sequence[tuple[int, Found]], progress: Progress
) -> None:
    done, started = 0, time.monotonic()
    while done < len(waiting):
        progress(done, len(waiting))
        at_stake = min((time.monotonic() - started) * _SHARE_AT_STAKE, _MOST_SECONDS_AT_STAKE)
        with workspace.writing() as session, with_room(session):
            guard, commit_by = workspace.guard(session), time.monotonic() + at_stake
            while True:
                batch = waiting[done : done + _BATCH_FILES]
                intake = Intake(session, guard, this_pass)
                done += intake.take(batch, time.monotonic() + _BATCH_SECONDS)
                is_due = time.monotonic() + _BATCH_SECONDS > commit_by
                if is_due or done == len(waiting) or workspace.file.is_wanted:
                    break


def _in_order(suspects: list[tuple[int, Found]], this_pass: Pass) -> list[tuple[int, Found]]:
    """As they were written, but a file before the links to it. In three sorts, to save memory."""

    def turn(found: Found) -> int:
        if found.path != found.real_path and os.path.islink(found.path):
            return 2
        # Review reads a waiting index again with every batch that follows it.
        return 1 if found.path in this_pass.bursts and found.path.endswith(INDEX_NAME) else 0

    ordered = sorted(suspects, key=lambda each: each[1].path)
    ordered.sort(key=lambda each: this_pass.time_of(each[1]))
    ordered.sort(key=lambda each: turn(each[1]))
    return ordered


def _finish(workspace: Workspace, result: Survey) -> None:
    with workspace.writing() as session:
        for paths in chunks([p for p in result.vanished_second_paths if not os.path.exists(p)]):
            session.connection().execute(delete(SecondPath).where(col(SecondPath.path).in_(paths)))
        for source in sources_by_ids(session, result.problems):
            source.baseline = None
            if source.problem == FOLDER_MISSING and not holds_files(session, source.id):
                source.problem = None  # they were all moved
                announce(session)


def _note_problems(session: Session, result: Survey) -> None:
    for source in sources_by_ids(session, result.problems):
        if source.problem != (problem := result.problems[source.id]):
            source.problem = problem
            announce(session)
