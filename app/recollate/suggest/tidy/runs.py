"""The record of runs, and the lock that lets one endpoint run go at a time."""

import time
from collections.abc import Sequence
from enum import StrEnum

from filelock import BaseFileLock, FileLock
from sqlalchemy import delete
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.errors import Conflict
from recollate.files.faults import Unwritable
from recollate.files.locks import take
from recollate.store.settings import announce
from recollate.store.suggestion_tables import TidyRun

_KEPT_RUNS = 100
_SITTING_SECONDS = 30 * 60  # an agent's calls that lie closer together are one run
_PROBE_SECONDS = 0.3  # a page may hold the lock for an instant, to see if it is free


class RunState(StrEnum):
    RUNNING = "running"
    CANCELLING = "cancelling"
    FINISHED = "finished"
    PARTIAL = "partial"  # some topics stay unread; `problem` says why
    CANCELLED = "cancelled"
    FAILED = "failed"
    INTERRUPTED = "interrupted"  # its process ended
    AGENT = "agent"  # an agent's, whose end we are not told


UNDER_WAY = (RunState.RUNNING, RunState.CANCELLING)


def claim(workspace: Workspace) -> BaseFileLock:
    """The lock ends with the process, however that ends."""
    lock = _lock(workspace)
    if not take(lock, _PROBE_SECONDS):
        raise Conflict("A tidy-up is running already. Wait for it, or cancel it.")
    return lock


def begin(session: Session, reader: str, state: RunState, topics: int = 0) -> TidyRun:
    now = time.time()
    run = TidyRun(reader=reader, state=state, started=now, heartbeat=now, topics=topics, dropped={})
    session.add(run)
    session.flush()
    is_old, is_over = col(TidyRun.id) <= run.id - _KEPT_RUNS, col(TidyRun.state).not_in(UNDER_WAY)
    session.connection().execute(delete(TidyRun).where(is_old, is_over))
    announce(session)
    return run


def note_progress(session: Session, run: TidyRun) -> None:
    run.heartbeat = time.time()
    announce(session)


def agent_run(session: Session, reader: str) -> TidyRun:
    query = select(TidyRun).where(
        TidyRun.reader == reader,
        TidyRun.state == RunState.AGENT,
        TidyRun.heartbeat > time.time() - _SITTING_SECONDS,
    )
    run = session.exec(query).first() or begin(session, reader, RunState.AGENT)
    note_progress(session, run)
    return run


def under_way(session: Session) -> Sequence[TidyRun]:
    return session.exec(select(TidyRun).where(col(TidyRun.state).in_(UNDER_WAY))).all()


def recent_runs(workspace: Workspace, limit: int = 10) -> list[TidyRun]:
    """The latest first. They are read under the lock if it is free, so none can end meanwhile."""
    lock = _lock(workspace)
    try:
        is_free = take(lock, 0)
    except Unwritable:
        is_free = False
    if not is_free:
        return _latest(workspace, limit)
    try:
        runs = _latest(workspace, limit)
    finally:
        lock.release()
    for run in runs:
        if run.state in UNDER_WAY:
            run.state = RunState.INTERRUPTED
    return runs


def last_start(session: Session) -> float:
    """Of an endpoint's run. 0 if there was none."""
    query = select(TidyRun.started).where(TidyRun.state != RunState.AGENT)
    return session.exec(query.order_by(col(TidyRun.id).desc())).first() or 0


def move_back_to(session: Session, now: float) -> None:
    for run in session.exec(select(TidyRun).where(TidyRun.started > now)):
        run.started = run.heartbeat = now


def cancel(workspace: Workspace) -> bool:
    """Whether there was a run to cancel, in whichever process."""
    workspace.require_writable()
    if not any(run.state in UNDER_WAY for run in recent_runs(workspace, _KEPT_RUNS)):
        return False
    with workspace.writing() as session:
        for run in under_way(session):
            run.state = RunState.CANCELLING
        announce(session)
    return True


def _latest(workspace: Workspace, limit: int) -> list[TidyRun]:
    with workspace.reading() as session:
        return list(session.exec(select(TidyRun).order_by(col(TidyRun.id).desc()).limit(limit)))


def _lock(workspace: Workspace) -> BaseFileLock:
    # The thread that takes it for a run is not the one that reads.
    return FileLock(workspace.folder / "tidy.lock", thread_local=False)
