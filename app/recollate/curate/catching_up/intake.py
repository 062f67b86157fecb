"""Recording what happened to files outside Recollate. Runs under the write lock.

A survey only names suspects: each is looked at again here, since it may have been one of our
own writes, or have been recorded by another process meanwhile.
"""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from sqlmodel import Session, col, select

from recollate.agents.dialect import INDEX_NAME
from recollate.agents.registry import DIALECTS
from recollate.curate import authors
from recollate.curate.catching_up.bursts import Burst
from recollate.curate.catching_up.listing import is_stub
from recollate.curate.catching_up.renames import Renames
from recollate.curate.guard import Guard
from recollate.curate.writing.record import Recorder
from recollate.curate.writing.step import Step
from recollate.files import git
from recollate.files.disk import Unreadable, digest, exists_as_spelled
from recollate.files.paths import relative_link
from recollate.files.patience import Patience
from recollate.files.walk import Found, look_at
from recollate.store import history
from recollate.store.history import Operation, Snapshot
from recollate.store.memories import PRESENT, by_keys
from recollate.store.safekeeping.recoveries import FIRST_REVISION
from recollate.store.scopes import SourceCache
from recollate.store.settings import announce, get_setting
from recollate.store.tables import RETIRED, Change, Memory, SecondPath, Source, Status, Touch


@dataclass
class Pass:
    """What the batches of one catch-up share."""

    started: float
    last_change: float
    vanished: set[int]
    bursts: dict[str, Burst]  # by path
    patience: Patience
    commit_times: dict[int, dict[str, float]] = field(default_factory=dict)

    def time_of(self, found: Found) -> float:
        """When a file changed. A copy or a rename keeps an old time, which says nothing."""
        return found.modified if self.last_change < found.modified < self.started else self.started


class Intake:
    def __init__(self, session: Session, guard: Guard, this_pass: Pass) -> None:
        self._session = session
        self._pass = this_pass
        self._recorder = Recorder(session, guard, get_setting(session, FIRST_REVISION, 1))
        self._renames = Renames(session, this_pass.vanished)
        self._sources = SourceCache(session)
        self._at_path: dict[str, list[Memory]] = {}
        self._holders: dict[str, str] = {}  # real path to the path that the file is known by
        self._found_change: Change | None = None
        self._batches: dict[Burst, tuple[Change, set[int]]] = {}
        self._has_second_paths = session.exec(select(SecondPath).limit(1)).first() is not None

    def take(self, batch: Sequence[tuple[int, Found]], deadline: float) -> int:
        """How many of `batch` were dealt with before the deadline: at least one."""
        self._load(batch)
        done = 0
        for source_id, suspect in batch:
            source = self._sources[source_id]
            is_link = os.path.islink(suspect.path)
            found = look_at(suspect.path, source.boundary, None if is_link else suspect.real_path)
            if found and source.tracked:
                found.is_imported = suspect.is_imported
                self._take(source, found)
            done += 1
            if time.monotonic() > deadline:
                break
        self._recorder.flush()
        return done

    def note_vanished(self, keys: Sequence[int]) -> None:
        for memory in by_keys(self._session, keys).values():
            if memory.status != Status.NORMAL:
                continue
            source = self._sources[memory.source_id]
            dialect = DIALECTS[source.dialect]
            if not exists_as_spelled(memory.path) or is_stub(dialect, memory.path):
                self._note_missing(memory)
            elif not dialect.holds(relative_link(source.path, memory.path)):
                self._note_missing(memory, Status.UNTRACKED)  # its source has another dialect now
        self._recorder.flush()

    def _load(self, batch: Sequence[tuple[int, Found]]) -> None:
        paths = [found.path for _, found in batch]
        newest_first = select(Memory).order_by(col(Memory.changed).desc())
        for memory in self._session.exec(newest_first.where(col(Memory.path).in_(paths))):
            self._at_path.setdefault(memory.path, []).append(memory)
        real_paths = col(Memory.real_path).in_([found.real_path for _, found in batch])
        holders = select(Memory.real_path, Memory.path).where(real_paths, PRESENT)
        self._holders.update(self._session.exec(holders).all())

    def _take(self, source: Source, found: Found) -> None:
        here = [m for m in self._at_path.get(found.path, ()) if m.path == found.path]
        memory = next((m for m in here if m.status == Status.NORMAL), None)
        holder = self._holders.get(found.real_path, found.path)
        if holder != found.path and _leads_to(holder, found.real_path):
            self._note_second_path(source, found, memory)
            return
        if self._has_second_paths and (second := self._session.get(SecondPath, found.path)):
            self._session.delete(second)
        self._holders[found.real_path] = found.path
        data, problem = _read(found, self._pass.patience)
        if memory is None:
            self._take_new(source, found, data, problem, here)
        elif data is None or digest(data) == memory.digest:
            self._refresh(memory, source, found, problem)
        else:
            self._take_known(Operation.EDIT, memory, source, found, data)

    def _note_second_path(self, source: Source, found: Found, replaced: Memory | None) -> None:
        second = SecondPath(path=found.path, real_path=found.real_path, source_id=source.id)
        self._session.merge(second)
        if replaced:  # a file of its own, which has become a link to another memory
            self._note_missing(replaced)

    def _note_missing(self, memory: Memory, status: Status = Status.MISSING) -> None:
        before = history.snapshot_of(self._session, memory)
        step = Step(memory, before, replace(before, status=status), memory.is_index)
        operation = Operation.UNTRACK if status == Status.UNTRACKED else Operation.DELETE
        self._record(operation, step, self._pass.started)

    def _refresh(self, memory: Memory, source: Source, found: Found, problem: str | None) -> None:
        """Nothing to record: the text is the same, or cannot be read just now."""
        if problem is None and memory.problem:
            problem = history.text_problem(self._session, memory)
        if problem != memory.problem:
            announce(self._session)
        memory.signature, memory.real_path = found.signature, found.real_path
        memory.source_id, memory.scope_id, memory.problem = source.id, source.scope_id, problem

    def _take_new(
        self,
        source: Source,
        found: Found,
        data: bytes | None,
        problem: str | None,
        earlier: Sequence[Memory],
    ) -> None:
        if data is None and problem is None:
            return  # gone again
        is_index = DIALECTS[source.dialect].has_index_files and _is_index(found.path)
        if data is not None:
            for memory in earlier:
                # What a person took away is the same memory only if the very same text returns.
                was_taken = memory.status in (Status.FORGOTTEN, *RETIRED)
                if not was_taken or is_index or memory.digest == digest(data):
                    self._take_known(Operation.RETURN, memory, source, found, data)
                    return
            if renamed := self._renames.origin_of(source, found, data, is_index):
                self._take_known(Operation.RENAME, renamed, source, found, data)
                return
        elif missing := next((m for m in earlier if m.status == Status.MISSING), None):
            # It cannot be read yet. As a new memory it would lose its id and its pin for good.
            last = history.snapshot_of(self._session, missing).data
            self._take_known(Operation.RETURN, missing, source, found, last, problem)
            return
        after = Snapshot(found.path, source.id, data)
        step = Step(None, None, after, is_index, True, found=found, problem=problem)
        # Going back to before a file was created removes it, but not to before it was found.
        if found.is_imported or (source.baseline is not None and found.modified <= source.baseline):
            step.dated = self._date_found(source, found)
            self._recorder.add(self._found(), step, authors.outside(source).name)
        else:
            self._record(Operation.CREATE, step, self._pass.time_of(found))

    def _take_known(
        self,
        operation: Operation,
        memory: Memory,
        source: Source,
        found: Found,
        data: bytes | None,
        problem: str | None = None,
    ) -> None:
        before = history.snapshot_of(self._session, memory)
        after = replace(before, path=found.path, source_id=source.id, data=data)
        step = Step(
            memory, before, replace(after, status=Status.NORMAL, retirement=None), memory.is_index
        )
        step.found, step.problem = found, problem
        step.answer_feedback()
        self._pass.vanished.discard(memory.key)
        if before.status == Status.UNTRACKED and before.data == data:
            step.is_subject = True
            self._recorder.add(self._found(), step)
        else:
            self._record(operation, step, self._pass.time_of(found))

    def _record(self, operation: Operation, step: Step, when: float) -> None:
        step.is_subject = True
        author = authors.outside(self._sources[step.after.source_id])
        change = self._batch_for(step) if operation != Operation.UNTRACK else None
        self._recorder.add(
            change or self._recorder.open(operation, author, when), step, author.name
        )

    def _batch_for(self, step: Step) -> Change | None:
        """The one change of its burst, unless the file has had a later one."""
        if (burst := self._pass.bursts.get(step.after.path)) is None:
            return None
        if burst not in self._batches:
            query = select(Change).where(
                Change.operation == Operation.BATCH, Change.time == burst.time
            )
            begun = self._session.exec(query).first()
            change = begun or self._recorder.open(Operation.BATCH, burst.author, burst.time)
            since = select(Touch.memory_key).where(Touch.change_id >= change.id)
            self._batches[burst] = change, set(self._session.exec(since))
        change, touched_since = self._batches[burst]
        return None if step.memory and step.memory.key in touched_since else change

    def _found(self) -> Change:
        """A first index is one change, however many batches it takes."""
        if self._found_change is None:
            query = select(Change).order_by(col(Change.id).desc()).limit(1)
            newest, started = self._session.exec(query).first(), self._pass.started
            if not (newest and newest.operation == Operation.FOUND and newest.time == started):
                newest = self._recorder.open(Operation.FOUND, authors.RECOLLATE, started)
            self._found_change = newest
        return self._found_change

    def _date_found(self, source: Source, found: Found) -> tuple[float, str]:
        if DIALECTS[source.dialect].is_instructions:  # the log of a whole project takes too long
            committed = git.commit_time(found.path)
        else:
            if source.id not in self._pass.commit_times:
                self._pass.commit_times[source.id] = git.commit_times(source.path)
            committed = self._pass.commit_times[source.id].get(found.path)
        return (committed, "git") if committed else (found.modified, "file")


def _leads_to(path: str, real_path: str) -> bool:
    return os.path.realpath(path) == real_path and exists_as_spelled(path)


def _read(found: Found, patience: Patience) -> tuple[bytes | None, str | None]:
    try:
        return (None, found.problem) if found.problem else (patience.read(found.path), None)
    except Unreadable as unreadable:
        return None, str(unreadable)


def _is_index(path: str) -> bool:
    """`memory.md` is one only where the file system takes it for `MEMORY.md`."""
    folder, name = os.path.split(path)
    if name == INDEX_NAME or name.upper() != INDEX_NAME.upper():
        return name == INDEX_NAME
    proper = os.path.join(folder, INDEX_NAME)
    return os.path.exists(proper) and not exists_as_spelled(proper)
