"""A file as a past change left it, beside the step that reverts that change."""

import os
from collections import Counter
from dataclasses import dataclass, replace

from recollate.agents.dialect import INDEX_NAME
from recollate.curate.writing.plan import Plan
from recollate.curate.writing.step import Step, document_of, index_of
from recollate.errors import Invalid
from recollate.files.merge import merge
from recollate.store import history
from recollate.store.history import Snapshot
from recollate.store.tables import Change, Json, Memory, Status


@dataclass(frozen=True)
class Touched:
    step: Step
    memory: Memory
    before: Snapshot | None
    after: Snapshot

    @property
    def now(self) -> Snapshot:
        assert self.step.before is not None
        return self.step.before

    @property
    def has_moved_on(self) -> bool:
        return self.now != self.after

    @property
    def earlier(self) -> Snapshot:
        """Undoing a creation forgets the memory, so that its words stay in the history."""
        if self.before and self.before.status != Status.UNTRACKED:
            return self.before
        return replace(self.step.after, status=Status.FORGOTTEN)


def touched_by(plan: Plan, change: Change) -> tuple[list[Touched], list[Touched]]:
    """The change's subjects, and the files that only followed along."""
    touches = history.touches_of(plan.session, change.id)
    plan.need_whole(*(plan.source(memory.source_id) for _, memory in touches))
    subjects: list[Touched] = []
    followers: list[Touched] = []
    for touch, memory in touches:
        touched = Touched(plan.step(memory), memory, *history.snapshots_of(plan.session, touch))
        touched.step.is_subject = touch.is_subject
        (subjects if touch.is_subject else followers).append(touched)
    return subjects, followers


def merged_back(before: Snapshot, after: Snapshot, now: Snapshot) -> bytes | None:
    """Today's text without what one change did. None when later work stands in the way."""
    if now.data == after.data:
        return before.data
    try:
        document = document_of(now)
        merged = merge(document_of(after).text, document_of(before).text, document.text)
        data = document.with_text(merged.text).to_bytes()
        return None if merged.conflicts or _doubles_a_pointer(before, now, data) else data
    except Invalid:
        return None


def _doubles_a_pointer(before: Snapshot, now: Snapshot, merged: bytes) -> bool:
    """One that the change took out may have come back in another place since."""
    if os.path.basename(now.path) != INDEX_NAME:
        return False
    then, today, result = (
        Counter(path for _, path in index_of(state).targets)
        for state in (before, now, replace(now, data=merged))
    )
    return not result <= then | today


def reasons_back(before: Snapshot, after: Snapshot, now: Snapshot) -> list[Json]:
    """Today's reasons, less those that one change added and with those that it cleared."""
    kept = [each for each in now.reasons if each in before.reasons or each not in after.reasons]
    return [each for each in before.reasons if each not in after.reasons + kept] + kept
