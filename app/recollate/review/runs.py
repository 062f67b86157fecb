"""A run of changes to one file, taken as one: from the last state that a person saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.curate.writing.waiting_pointers import Indexes
from recollate.review.risks import Risk, RiskKind, risks_of
from recollate.review.risks_in_text import commands_in, hidden_in, urls_in
from recollate.store import history
from recollate.store.history import Operation, Snapshot
from recollate.store.memories import by_keys
from recollate.store.review_tables import Waiting
from recollate.store.tables import Change, Memory, Status, Touch
from recollate.store.versions import fetch_ahead

_IN_A_POINTER = (RiskKind.SECRET, RiskKind.HIDDEN, RiskKind.COMMAND, RiskKind.URL)


@dataclass(frozen=True)
class Run:
    """Nothing in it is masked."""

    waiting: Waiting
    memory: Memory
    changes: Sequence[Change]  # oldest first, with any that people made in between
    before: Snapshot | None
    after: Snapshot
    pointer: tuple[str, str]  # its lines in the index, before and after

    @property
    def unreviewed(self) -> list[Change]:
        return [change for change in self.changes if change.person_id is None]

    @property
    def authors(self) -> list[str]:
        return list(dict.fromkeys(c.author for c in self.unreviewed)) or [self.waiting.author]

    @property
    def operation(self) -> str:
        """What the run comes to."""
        before, after, changes = self.before, self.after, self.unreviewed
        if before is None:
            return Operation.CREATE
        if before.present != after.present:
            gone = Operation.DELETE if after.status == Status.MISSING else Operation.FORGET
            return Operation.RETURN if after.present else gone
        if before.data != after.data or not changes:
            return Operation.EDIT
        return Operation.RENAME if before.path != after.path else changes[-1].operation

    @property
    def is_empty(self) -> bool:
        return self.before == self.after and self.pointer[0] == self.pointer[1]


def run_of(session: Session, waiting: Waiting, indexes: Indexes | None = None) -> Run:
    """`indexes` saves parsing an index again for each of its memories."""
    return runs_of(session, [waiting], indexes)[0]


def runs_of(session: Session, rows: Sequence[Waiting], indexes: Indexes | None = None) -> list[Run]:
    """In as many queries for a page of them as for one."""
    spans = [(row.memory_key, row.first_change, row.last_change) for row in rows]
    touches: dict[int, list[tuple[Touch, Change]]] = {row.memory_key: [] for row in rows}
    for touch, change in history.touches_within(session, spans):
        touches[touch.memory_key].append((touch, change))
    memories, indexes = by_keys(session, touches), indexes or Indexes(session)
    ends = [own[at][0] for own in touches.values() if own for at in (0, -1)]
    versions = [each for touch in ends for each in (touch.before_version, touch.after_version)]
    fetch_ahead(session, versions + indexes.look_ahead(rows))
    return [
        _run(session, row, memories[row.memory_key], touches[row.memory_key], indexes)
        for row in rows
    ]


def _run(
    session: Session,
    waiting: Waiting,
    memory: Memory,
    touches: list[tuple[Touch, Change]],
    indexes: Indexes,
) -> Run:
    changes = [change for _, change in touches]
    if not changes:  # an index whose only news was a pointer that has been purged
        now = history.snapshot_of(session, memory)
        return Run(waiting, memory, [], now, now, ("", ""))
    before, after = history.snapshots_of(session, touches[0][0])
    if len(changes) > 1:
        after = history.snapshots_of(session, touches[-1][0])[1]
    if before is None and not after.present:
        # One agent forgot what another saved: from nothing to nothing would show no text.
        last = max((n for n, each in enumerate(changes) if each.person_id is None), default=0)
        changes, before = changes[last:], history.snapshots_of(session, touches[last][0])[0]
    paths = {after.path, (before or after).path}
    pointer = indexes.pointer_change(waiting, paths)
    return Run(waiting, memory, changes, before, after, pointer)


def risks_in(session: Session, guard: Guard, run: Run) -> list[Risk]:
    """With those of its pointer, which agents load at every start."""
    risks = risks_of(session, guard, run.before, run.after, run.memory)
    text = run.pointer[1]
    if any(urls_in(text)) or any(commands_in(text)) or hidden_in(text) or guard.findings(text):
        old, new = (Snapshot(run.after.path, run.after.source_id, p.encode()) for p in run.pointer)
        kinds = set(_IN_A_POINTER) - {risk.kind for risk in risks}
        risks += [
            replace(risk, why=f"{risk.why}, in its pointer")
            for risk in risks_of(session, guard, old, new, run.memory)
            if risk.kind in kinds
        ]
    return sorted(risks, key=lambda risk: -risk.weight)
