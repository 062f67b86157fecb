"""Verdicts as the steps of one change. New memories go to their scope's shared store."""

import os
import time
from collections import Counter
from collections.abc import Sequence

from sqlalchemy import bindparam, update
from sqlmodel import col, select

from recollate import limits
from recollate.agents.registry import SHARED
from recollate.curate.authors import Author
from recollate.curate.edit import change_hooks
from recollate.curate.forget import take_away
from recollate.curate.status import MOST_REASONS, add_reason
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step
from recollate.errors import Conflict
from recollate.files.disk import digest
from recollate.files.document import one_line
from recollate.files.paths import fold
from recollate.store.database import insert_rows
from recollate.store.memories import by_keys
from recollate.store.origins import Origin
from recollate.store.reasons import Doubt
from recollate.store.tables import Memory, Source, Status
from recollate.transfer.groundwork import Groundwork
from recollate.transfer.judging import Fate, Verdict


class NotAsPreviewed(Conflict):
    def __init__(self) -> None:
        super().__init__(
            "What it would do has changed since the preview, so nothing was imported. "
            "Preview it again."
        )


class ImportPlan:
    def __init__(self, plan: Plan, author: Author, verdicts: Sequence[Verdict]) -> None:
        self._plan = plan
        self._author = author
        self._verdicts = verdicts
        shared = plan.session.exec(select(Source).where(Source.dialect == SHARED.key))
        self._stores = {source.scope_id: source for source in shared}
        self._taken: dict[int, set[str]] = {}  # by source: its paths, folded
        self._numbers: Counter[str] = Counter()
        self._steps: dict[Verdict, Step] = {}

    def build(self, groundwork: Groundwork) -> None:
        plan = self._plan
        new = [verdict for verdict in self._verdicts if verdict.fate == Fate.NEW]
        changed = [verdict for verdict in self._verdicts if verdict.fate == Fate.CHANGED]
        plan.need_whole(*(self._stores[id_] for id_ in {v.destination.scope.id for v in new}))
        known = [verdict.memory.key for verdict in new + changed if verdict.memory]
        memories = by_keys(plan.session, known)
        for verdict in new + changed:
            memory = verdict.memory and memories.get(verdict.memory.key)
            if verdict.memory and (not memory or memory.revision != verdict.memory.revision):
                raise NotAsPreviewed
            if memory and verdict.fate == Fate.CHANGED:
                step = self._changed(verdict, memory)
            else:
                step = self._added(verdict, memory)
            step.is_subject = step.is_authored = True
            if date := verdict.candidate.incoming.updated or verdict.candidate.incoming.created:
                step.dated = min(date, time.time()), "file"
            self._steps[verdict] = step
        self._retire()
        groundwork.hand_to((self._steps[verdict] for verdict in new), plan.guard)
        plan.on_commit += [self._store_origins, self._store_births]

    def _changed(self, verdict: Verdict, memory: Memory) -> Step:
        step = self._plan.step(memory)
        earlier = step.document.description
        step.set(data=verdict.data)
        step.answer_feedback()
        if step.document.description != earlier:
            change_hooks(self._plan, step, earlier, step.document.description, None)
        return step

    def _added(self, verdict: Verdict, earlier: Memory | None) -> Step:
        """After a revert it is the same memory again, with its name and its history."""
        incoming, store = verdict.candidate.incoming, self._stores[verdict.destination.scope.id]
        step = None
        if earlier and earlier.source_id == store.id and not os.path.lexists(earlier.path):
            step = self._plan.step(earlier)
        if step is None or step.is_subject:  # or another original has taken it
            step = self._plan.create(store, self._free_path(store, verdict), verdict.data)
        step.set(data=verdict.data, status=Status.NORMAL, retirement=None, reasons=[])
        step.set(pinned=incoming.pinned, quiet=incoming.quiet)
        for doubt in incoming.doubts[:MOST_REASONS]:
            add_reason(step, self._author, Doubt.PERSON, one_line(doubt)[: limits.NOTE_CHARACTERS])
        return step

    def _free_path(self, store: Source, verdict: Verdict) -> str:
        """`Plan.free_path` asks the database for each name, which thousands cannot wait for."""
        if store.id not in self._taken:
            paths = self._plan.session.exec(select(Memory.path).where(Memory.source_id == store.id))
            self._taken[store.id] = set(map(fold, paths))
        stem = os.path.join(store.path, *verdict.candidate.place)
        path = f"{stem}.md"
        while fold(path) in self._taken[store.id]:
            self._numbers[fold(stem)] += 1
            path = f"{stem}-{self._numbers[fold(stem)] + 1}.md"
        self._taken[store.id].add(fold(path))
        return path

    def _retire(self) -> None:
        ids = {
            verdict.candidate.incoming.origin: self._id_of(verdict) for verdict in self._verdicts
        }
        for verdict, step in self._steps.items():
            if verdict.candidate.is_retired:
                successor = ids.get(verdict.candidate.incoming.successor or "")
                successor = None if successor == self._id_of(verdict) else successor
                status = Status.SUPERSEDED if successor else Status.ARCHIVED
                step.set(status=status, retirement={"reason": "", "successor": successor})
                if verdict.fate == Fate.CHANGED:
                    take_away(self._plan, [step], status)

    def _id_of(self, verdict: Verdict) -> str | None:
        if step := self._steps.get(verdict):
            return step.memory.id if step.memory else step.new_id
        return verdict.memory.id if verdict.memory and verdict.fate == Fate.SAME else None

    def _store_origins(self, change_id: int | None) -> None:
        rows = [
            {
                "mark": mark,
                "scope_id": verdict.destination.scope.id,
                "memory_id": memory_id,
                "made_by": change_id if verdict in self._steps else None,
                "original": verdict.candidate.original,
                "written": verdict.base or digest(verdict.data),
            }
            for verdict in self._verdicts
            if (memory_id := self._id_of(verdict))
            and (verdict in self._steps or not _is_on_record(verdict))
            for mark in verdict.candidate.marks
        ]
        insert_rows(self._plan.session, Origin, rows)

    def _store_births(self, _change_id: int | None) -> None:
        births = [
            {"wanted": step.key, "date": min(created, time.time())}
            for verdict, step in self._steps.items()
            if step.memory is None and (created := verdict.candidate.incoming.created)
        ]
        if births:
            statement = update(Memory).where(col(Memory.key) == bindparam("wanted"))
            self._plan.session.connection().execute(
                statement.values(born=bindparam("date")), births
            )


def _is_on_record(verdict: Verdict) -> bool:
    origin, candidate = verdict.origin, verdict.candidate
    return origin is not None and (origin.mark, origin.original) == (
        candidate.marks[0],
        candidate.original,
    )
