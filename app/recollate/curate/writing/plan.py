"""What an action wants done. Building a plan writes nothing; `commit.perform` carries it out."""

import os
from collections.abc import Callable, Iterable, Sequence

from sqlalchemy import bindparam
from sqlmodel import Session, select

from recollate import limits
from recollate.agents.dialect import INDEX_NAME, Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.catching_up.sentry import sentry_of
from recollate.curate.workspace import Workspace
from recollate.curate.writing.step import Step
from recollate.errors import Conflict, Invalid, TooLarge, Unavailable
from recollate.files.disk import Unreadable, read_file
from recollate.files.paths import fold
from recollate.files.walk import folded_names_in, look_at
from recollate.store import history, memories
from recollate.store.history import Operation, Snapshot
from recollate.store.kept_query import KeptQuery
from recollate.store.scopes import SourceCache
from recollate.store.sight import seeing_everything
from recollate.store.tables import RETIRED, Memory, PointerTarget, Source, Status

_MOST_CLAIMS = 1_000  # on one name, by memories and pointers that have no file
_CLAIMANTS = (
    KeptQuery(select(Memory.key).where(Memory.path == bindparam("path"))),
    KeptQuery(select(PointerTarget.memory_key).where(PointerTarget.folded == bindparam("folded"))),
)


class BehindTheDisk(Exception):
    """Sources may have changes that are not recorded. The plan is built again once they are."""

    def __init__(self, *source_ids: int) -> None:
        self.source_ids = set(source_ids)


class Plan:
    def __init__(
        self, workspace: Workspace, session: Session, operation: Operation, caught_up: set[int]
    ) -> None:
        self.session = session
        self.guard = workspace.guard(session)
        self._workspace = workspace
        self.operation = operation
        self.reason = ""
        self.reverts: int | None = None
        self.checkpoint: str | None = None  # the label of one to make first
        self.warnings: list[str] = []
        self.accepts_secrets = False
        self.asks_before_cut = False  # else text may be pushed past a load limit, with a warning
        self.secret_advice = "take it out, or have a person mark it as a false alarm."
        self.steps: list[Step] = []
        # For rows that must be stored with the change or not at all. Each gets the change's id.
        self.on_commit: list[Callable[[int | None], None]] = []
        self._by_key: dict[int, Step] = {}
        self._caught_up = caught_up
        self.sources = SourceCache(session)
        self._indexes: dict[int, Step] = {}  # by source
        self._listed: dict[str, set[str]] = {}  # by folder: the names in it, folded
        self._given: set[str] = set()  # the free paths that it has handed out, folded

    def subjects(self, memory_ids: Sequence[str]) -> list[Step]:
        if not memory_ids:
            raise Invalid("Choose at least one memory.")
        if len(memory_ids) > limits.BULK_MEMORIES:
            raise TooLarge(f"One action takes at most {limits.BULK_MEMORIES:,} memories.")
        return [self.subject(memory_id) for memory_id in dict.fromkeys(memory_ids)]

    def subject(self, memory_id: str) -> Step:
        step = self.step(memories.get_memory(self.session, memory_id))
        step.is_subject = True
        return step

    def step(self, memory: Memory) -> Step:
        """The plan's step for a recorded file, which is first checked against the disk."""
        if memory.key not in self._by_key:
            before = history.snapshot_of(self.session, memory)
            self._check_against_disk(memory, before)
            self._by_key[memory.key] = Step(memory, before, before, memory.is_index)
            self.steps.append(self._by_key[memory.key])
        return self._by_key[memory.key]

    def create(self, source: Source, path: str, data: bytes, *, is_index: bool = False) -> Step:
        """`source` must come from this plan's session, since the checks go by it."""
        self.sources.setdefault(source.id, source)
        self.steps.append(step := Step(None, None, Snapshot(path, source.id, data), is_index))
        return step

    def source(self, source_id: int) -> Source:
        return self.sources[source_id]

    def dialect(self, step: Step) -> Dialect:
        return DIALECTS[self.source(step.after.source_id).dialect]

    def warn_once(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def need_whole(self, *sources: Source) -> None:
        """For a plan that depends on all of a source's files, not just on those it changes."""
        unseen = {source.id: source for source in sources if source.id not in self._caught_up}
        if unseen:
            sentry = sentry_of(self._workspace)
            with seeing_everything(self.session):
                if not sentry.are_current(self._workspace, self.session, list(unseen.values())):
                    raise BehindTheDisk(*unseen)
            self._caught_up = self._caught_up | unseen.keys()

    def count_as_whole(self, source: Source) -> None:
        """For a source that this plan makes, which has no files yet."""
        self._caught_up = self._caught_up | {source.id}

    def own_index(self, source: Source) -> Step | None:
        """The step of the source's index file, if one was ever recorded. It may be gone."""
        if source.id not in self._indexes and (step := self._find_index(source)):
            self._indexes[source.id] = step
        return self._indexes.get(source.id)

    def _find_index(self, source: Source) -> Step | None:
        path = os.path.join(source.path, INDEX_NAME)
        for step in self.steps:
            if step.is_index and step.after.path == path:
                return step
        memory = memories.index_at(self.session, path)
        if memory is None and os.path.exists(path):
            self.need_whole(source)
        return self.step(memory) if memory and not memory.problem else None

    def free_path(
        self, folder: str, stem: str, *, own: str | None = None, source: Source | None = None
    ) -> str:
        """A path that no file has in any letter case, and that no stale pointer leads to.

        With its `source`, a large folder mostly need not be listed.
        """
        number = 0
        while number < len(self._listed.get(folder, ())) + len(self._given) + _MOST_CLAIMS:
            number += 1
            path = os.path.join(folder, f"{stem}.md" if number == 1 else f"{stem}-{number}.md")
            if own and fold(path) == fold(own):
                return own
            if not (self._is_taken(path, source) or self._is_spoken_for(path)):
                self._given.add(fold(path))
                return path
        raise Conflict(f"Too many files are called {stem}. Choose another name.")

    def _is_taken(self, path: str, source: Source | None) -> bool:
        if fold(path) in self._given:
            return True
        if source and sentry_of(self._workspace).surely_lacks(self._workspace, source, path):
            return False
        folder, name = os.path.split(path)
        if folder not in self._listed:
            self._listed[folder] = folded_names_in(folder) or set()
        return fold(name) in self._listed[folder]

    def _is_spoken_for(self, path: str) -> bool:
        """A forgotten memory keeps its path, or it could not be brought back."""
        values = {"path": path, "folded": fold(path)}
        return any(query.rows(self.session, **values) for query in _CLAIMANTS)

    def _check_against_disk(self, memory: Memory, recorded: Snapshot) -> None:
        source = self.source(memory.source_id)
        if memory.status == Status.UNTRACKED:
            raise Invalid(f"{source.path} was removed from Recollate. Add it again first.")
        if not recorded.present:
            if os.path.lexists(memory.path):
                self.need_whole(source)
            return
        found = look_at(memory.path, source.boundary)
        try:
            if found and found.problem:
                raise Unreadable(found.problem)
            data = read_file(memory.path)
        except Unreadable as unreadable:
            raise Unavailable(f"{memory.path} cannot be changed. {unreadable}") from None
        if data is None and source.problem and source.id in self._caught_up:
            raise Unavailable(f"{memory.path} cannot be changed. {source.problem}")
        if data != recorded.data or found is None or found.real_path != memory.real_path:
            raise BehindTheDisk(source.id)


def require_present(steps: Iterable[Step]) -> None:
    for step in steps:
        if not step.after.present:
            name = step.memory.name if step.memory else step.after.path
            advice = "Set it to normal" if step.after.status in RETIRED else "Unforget it"
            raise Conflict(f"“{name}” is {step.after.status}. {advice} first.")


def require_memories(steps: Iterable[Step]) -> None:
    if any(step.is_index for step in steps):
        raise Invalid("That is an index file, not a memory. It can be edited and reverted.")
