"""One scope as the rules see it. All its text is masked."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import attrgetter
from typing import Any

from sqlalchemy import bindparam
from sqlmodel import Session, col, select

from recollate.agents.dialect import INDEX_NAME, Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.preferences import USE_MODELS, get_preference
from recollate.curate.reading import masked_document
from recollate.curate.workspace import Workspace
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.git import checkout_of
from recollate.files.paths import fold
from recollate.files.pointers import Index, Pointer
from recollate.secrets.mask import mask
from recollate.secrets.scan import Finding, scan
from recollate.store.kept_query import KeptQuery
from recollate.store.memories import PRESENT
from recollate.store.scopes import tracked_sources, widest_scope, widest_scope_id
from recollate.store.tables import Memory, Scope, SecondPath, Source
from recollate.store.versions import version_data
from recollate.suggest.caches import text_cache, versions
from recollate.suggest.note import Note
from recollate.suggest.workings import Workings

# What an edit in place leaves as it was.
_OUTLINE = attrgetter(
    *("scope_id", "source_id", "path", "real_path", "status", "withheld", "problem"),
    *("name", "name_key", "stem_key", "kind", "pinned", "quiet"),
)
_FILES = select(Memory).where(Memory.scope_id == bindparam("scope"), PRESENT)
_COPIES = KeptQuery(_FILES)


@dataclass(frozen=True)
class SourceView:
    source: Source
    dialect: Dialect
    memories: list[Memory]  # withheld ones too
    indexes: list[tuple[Memory, Index]]
    second_paths: Mapping[str, list[str]]  # by real path

    @cached_property
    def keys_at(self) -> dict[str, list[int]]:
        """Of its memories, by each of their folded paths."""
        keys: dict[str, list[int]] = {}
        for memory in self.memories:
            for path in (memory.path, *self.second_paths.get(memory.real_path, ())):
                keys.setdefault(fold(path), []).append(memory.key)
        return keys

    def keys_pointed_to(self, index: Index) -> set[int]:
        return {key for path in index.outline.folded for key in self.keys_at.get(path, ())}

    @property
    def own_index(self) -> tuple[Memory, Index] | None:
        """The index that its agent loads."""
        path = os.path.join(self.source.path, INDEX_NAME)
        own = (pair for pair in self.indexes if pair[0].path == path)
        return next(own, None) if self.dialect.has_index else None


class ScopeView(Workings):
    def __init__(
        self,
        session: Session,
        guard: Guard,
        scope: Scope,
        workspace: Workspace,
        *,
        models: bool | None = None,
        is_run: bool = False,  # of the rules, which see everything and change no memory
    ) -> None:
        super().__init__()
        self.session = session
        self.scope = scope
        self.guard = guard
        self.workspace = workspace
        self.uses_models: bool = get_preference(session, USE_MODELS) if models is None else models
        self._is_run = is_run
        self.handed_down: dict[type, Any] = {}  # from a large scope's view to its next one
        self.pulse: Callable[[], None] = lambda: None  # call it in long work; it may raise to stop

    @cached_property
    def files(self) -> dict[int, Memory]:
        if self._is_run:
            found = _COPIES.copies(self.session, Memory, scope=self.scope.id)
            return {memory.key: memory for memory in found}
        return {m.key: m for m in self.session.exec(_FILES, params={"scope": self.scope.id})}

    @cached_property
    def all_files(self) -> list[Memory]:
        return sorted(self.files.values(), key=lambda memory: memory.key)

    @cached_property
    def notes(self) -> list[Note]:
        """Its memories, without instruction files and without stores that an agent generates."""
        return [note for note in self.all_notes if not _is_apart(note.dialect)]

    @cached_property
    def instructions(self) -> list[Note]:
        return [note for note in self.all_notes if note.dialect.is_instructions]

    @cached_property
    def all_notes(self) -> list[Note]:
        """By path. Of a file that git tracks, each worktree's copy is a note."""
        readable = [
            (memory, view.dialect)
            for view in self.sources
            for memory in view.memories
            if not (memory.withheld or memory.problem)
        ]
        readable.sort(key=lambda pair: pair[0].path)
        notes, documents = [], versions.of(self.session, readable)
        for (memory, dialect), document in zip(readable, documents, strict=True):
            index, pointer = self.pointers.get(memory.key, (None, None))
            notes.append(Note(memory, dialect, document, pointer, index))
        return notes

    @cached_property
    def widest(self) -> "ScopeView | None":
        """What loads beside a project's own memory. None for that scope itself."""
        if self.scope.id == self.widest_scope_id:
            return None
        # All the projects of one run share it.
        if ScopeView not in self.session.info:
            scope, models = widest_scope(self.session), self.uses_models
            view = ScopeView(
                self.session, self.guard, scope, self.workspace, models=models, is_run=self._is_run
            )
            self.session.info[ScopeView] = view
        shared: ScopeView = self.session.info[ScopeView]
        return shared

    @cached_property
    def pointers(self) -> dict[int, tuple[Memory, Pointer]]:
        """By memory key: its first pointer, with the index file that holds it."""
        found: dict[int, tuple[Memory, Pointer]] = {}
        for view in self.sources:
            for index_file, index in sorted(view.indexes, key=lambda pair: len(pair[0].path)):
                for path, pointer in zip(index.outline.folded, index.pointers, strict=True):
                    if keys := view.keys_at.get(path):
                        found.setdefault(keys[-1], (index_file, pointer))
        return found

    def go_on_in(self, session: Session, guard: Guard, workspace: Workspace) -> None:
        """For a later run."""
        for view in filter(None, (self, vars(self).get("widest"))):
            view.session, view.guard, view.workspace = session, guard, workspace
            view._of_this_run.clear()

    def follow(self, memories: Sequence[Memory]) -> bool:
        """Takes in the rows of edited memories. False, and of no more use, if more has changed."""
        places = self._places_in(self.notes)
        if not all(memory.key in places for memory in memories):
            return False
        notes = [self.notes[places[memory.key]] for memory in memories]
        if not all(map(self._is_edit_in_place, notes, memories)):
            return False
        edited = [(memory, note.dialect) for memory, note in zip(memories, notes, strict=True)]
        documents = versions.of(self.session, edited)
        for note, memory, document in zip(notes, memories, documents, strict=True):
            # In place, so that every list that holds them stays right.
            vars(note.memory).update({name: getattr(memory, name) for name in Memory.model_fields})
            note.document = document
        return self._pass_on(notes)

    def _is_edit_in_place(self, note: Note, now: Memory) -> bool:
        """In a repository, its text also decides whether a worktree's copy counts."""
        is_in_a_tree = self.source(note.memory.source_id).boundary is not None
        return not is_in_a_tree and _OUTLINE(note.memory) == _OUTLINE(now)

    def source(self, source_id: int) -> Source:
        return self._tracked.get(source_id) or self.session.get_one(Source, source_id)

    @cached_property
    def _tracked(self) -> dict[int, Source]:
        return {source.id: source for source in tracked_sources(self.session, self.scope.id)}

    def on_disk(self) -> list[object]:
        """What it goes by besides the database, as that is just now."""
        there = [source for source in self._tracked.values() if os.path.isdir(source.path)]
        trees = filter(None, (self.scope.path, *(source.boundary for source in there)))
        renewals = [(s.path, DIALECTS[s.dialect].renews_index_at_start(s.path)) for s in there]
        return [*renewals, *map(checkout_of, trees)]

    @cached_property
    def sources(self) -> list[SourceView]:
        """Those that can be read: of the others we know too little to find fault."""
        views = {
            source.id: SourceView(source, DIALECTS[source.dialect], [], [], self._second_paths)
            for source in self._tracked.values()
            if os.path.isdir(source.path)
        }
        for file in self.files.values():
            if (view := views.get(file.source_id)) is None:
                continue
            if not file.is_index:
                view.memories.append(file)
            elif not file.problem:
                view.indexes.append((file, self._index(file)))
        return list(views.values())

    @cached_property
    def widest_scope_id(self) -> str:
        return widest_scope_id(self.session)

    def paths_of(self, memory: Memory) -> list[str]:
        return [memory.path, *self._second_paths.get(memory.real_path, ())]

    def document(self, memory: Memory) -> Document:
        return masked_document(self.session, self.guard, memory)

    def _index(self, file: Memory) -> Index:
        """Scanned and parsed once for each text, but masked by what is secret today."""
        text = text_of(version_data(self.session, file.version_id))
        last = _last_index(file.path)
        if last.text != text:
            last.text, last.scanned = text, scan(text)
        masked = mask(text, self.guard.findings(text, last.scanned))
        if last.index.text != masked:
            last.index = Index(masked, last.index.folder)
        return last.index

    @cached_property
    def _second_paths(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        ours = select(Memory.real_path).where(Memory.scope_id == self.scope.id)
        query = select(SecondPath).where(col(SecondPath.real_path).in_(ours))
        for second in self.session.exec(query):
            paths.setdefault(second.real_path, []).append(second.path)
        return paths


@dataclass
class _LastIndex:
    index: Index
    text: str = ""
    scanned: Sequence[Finding] = ()


@text_cache
def _last_index(path: str) -> _LastIndex:
    return _LastIndex(Index("", os.path.dirname(path)))


def _is_apart(dialect: Dialect) -> bool:
    return dialect.is_instructions or dialect.read_only is not None
