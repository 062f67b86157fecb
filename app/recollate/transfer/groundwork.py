"""What is stored about each new memory, worked out before the write lock is taken."""

import os
from collections.abc import Iterable

from recollate.agents.registry import SHARED
from recollate.curate.guard import Guard
from recollate.curate.writing.describe import Description, describe
from recollate.curate.writing.step import Step
from recollate.store.tables import Source
from recollate.transfer.judging import Fate, Verdict

_ANY_STORE = Source(dialect=SHARED.key, path="", real_path="", label="", audience="", scope_id="")


class Groundwork:
    """In a shared store, a description rests only on the text, the file's name and the guard."""

    def __init__(self, guard: Guard, verdicts: Iterable[Verdict]) -> None:
        self._guard = guard
        self._descriptions: dict[tuple[bytes | None, str], Description] = {}
        for verdict in verdicts:
            if verdict.fate == Fate.NEW:
                name = f"{verdict.candidate.place[-1]}.md"
                description = describe(verdict.data, name, False, _ANY_STORE, guard)
                self._descriptions[verdict.data, name] = description

    def hand_to(self, steps: Iterable[Step], guard: Guard) -> None:
        """Whatever has come out otherwise since is worked out again when it is recorded."""
        if guard.agrees_with(self._guard):
            for step in steps:
                key = step.after.data, os.path.basename(step.after.path)
                step.description = self._descriptions.get(key)
