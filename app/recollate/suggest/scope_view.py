"""One scope as the rules see it. All its text is masked."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from sqlmodel import Session, col, select

from recollate.agents.dialect import INDEX_NAME, Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.preferences import USE_MODELS, get_preference
from recollate.curate.reading import masked_document
from recollate.curate.workspace import Workspace
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.files.pointers import Index, Pointer
from recollate.secrets.mask import mask
from recollate.secrets.scan import Finding, scan
from recollate.store.links import Resolver
from recollate.store.memories import PRESENT, count_memories
from recollate.store.scopes import tracked_sources, widest_scope
from recollate.store.tables import Link, Memory, Scope, SecondPath, Source
from recollate.store.versions import version_data
from recollate.suggest.caches import text_cache, versions
from recollate.suggest.kept_files import WORTH_KEEPING, kept_files
from recollate.suggest.note import Note

Result = TypeVar("Result")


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


class ScopeView:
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
        self.session = session
        self.scope = scope
        self.guard = guard
        self.workspace = workspace
        self.uses_models: bool = get_preference(session, USE_MODELS) if models is None else models
        self._is_run = is_run
        self.pulse: Callable[[], None] = lambda: None  # call it in long work; it may raise to stop
        self._worked_out: dict[Callable[[ScopeView], Any], Any] = {}

    @cached_property
    def files(self) -> dict[int, Memory]:
        here = Memory.scope_id == self.scope.id, PRESENT
        if self._is_run and count_memories(self.session, *here) > WORTH_KEEPING:
            return kept_files(self.session, self.scope.id)
        return {memory.key: memory for memory in self.session.exec(select(Memory).where(*here))}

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

    def once(self, work_out: Callable[["ScopeView"], Result]) -> Result:
        """For what several rules need."""
        if work_out not in self._worked_out:
            self._worked_out[work_out] = work_out(self)
        result: Result = self._worked_out[work_out]
        return result

    def source(self, source_id: int) -> Source:
        return self.session.get_one(Source, source_id)

    @cached_property
    def sources(self) -> list[SourceView]:
        """Those that can be read: of the others we know too little to find fault."""
        views = {
            source.id: SourceView(source, DIALECTS[source.dialect], [], [], self._second_paths)
            for source in tracked_sources(self.session, self.scope.id)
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
    def wiki_links(self) -> list[tuple[Memory, str, Memory | None]]:
        """Origin, target as written, and the memory that it leads to."""
        query = select(Link.memory_key, Link.target).join(Memory)
        query = query.where(Memory.scope_id == self.scope.id, PRESENT, col(Link.is_wiki))
        links = [(self.files[key], target) for key, target in self.session.exec(query)]
        views = filter(None, (self, self.widest)) if links else ()
        resolver = Resolver(m for view in views for m in view.files.values() if not m.is_index)
        return [(origin, target, resolver.resolve(origin, target)) for origin, target in links]

    @cached_property
    def widest_scope_id(self) -> str:
        return widest_scope(self.session).id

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
