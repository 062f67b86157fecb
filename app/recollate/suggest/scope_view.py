"""One scope as the rules see it. All its text is masked."""

import os
from dataclasses import dataclass
from functools import cached_property

from sqlmodel import Session, col, select

from recollate.agents.dialect import INDEX_NAME, Dialect
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.reading import masked_document
from recollate.files.document import Document
from recollate.files.pointers import Index
from recollate.store.links import Resolver, reachable
from recollate.store.memories import PRESENT
from recollate.store.scopes import tracked_sources, user_scope
from recollate.store.tables import Link, Memory, Scope, SecondPath, Source


@dataclass(frozen=True)
class SourceView:
    source: Source
    dialect: Dialect
    memories: list[Memory]  # withheld ones too
    indexes: list[tuple[Memory, Index]]

    @property
    def own_index(self) -> tuple[Memory, Index] | None:
        """The index that its agent loads."""
        path = os.path.join(self.source.path, INDEX_NAME)
        own = (pair for pair in self.indexes if pair[0].path == path)
        return next(own, None) if self.dialect.has_index else None


class ScopeView:
    def __init__(self, session: Session, guard: Guard, scope: Scope) -> None:
        self.session = session
        self.scope = scope
        self._guard = guard
        query = select(Memory).where(Memory.scope_id == scope.id, PRESENT)
        self.files = {memory.key: memory for memory in session.exec(query)}

    @cached_property
    def sources(self) -> list[SourceView]:
        """Those that can be read: of the others we know too little to find fault."""
        views = {
            source.id: SourceView(source, DIALECTS[source.dialect], [], [])
            for source in tracked_sources(self.session, self.scope.id)
            if os.path.isdir(source.path)
        }
        for file in self.files.values():
            if (view := views.get(file.source_id)) is None:
                continue
            if not file.is_index:
                view.memories.append(file)
            elif not file.problem:
                index = Index(self.document(file).text, os.path.dirname(file.path))
                view.indexes.append((file, index))
        return list(views.values())

    @cached_property
    def wiki_links(self) -> list[tuple[Memory, str, Memory | None]]:
        """Origin, target as written, and the memory that it leads to."""
        query = select(Link.memory_key, Link.target).join(Memory)
        query = query.where(Memory.scope_id == self.scope.id, PRESENT, col(Link.is_wiki))
        links = [(self.files[key], target) for key, target in self.session.exec(query)]
        resolver = Resolver(reachable(self.session, self.scope.id, None) if links else ())
        return [(origin, target, resolver.resolve(origin, target)) for origin, target in links]

    @cached_property
    def user_scope_id(self) -> str:
        return user_scope(self.session).id

    def paths_of(self, memory: Memory) -> list[str]:
        return [memory.path, *self._second_paths.get(memory.real_path, ())]

    def document(self, memory: Memory) -> Document:
        return masked_document(self.session, self._guard, memory)

    @cached_property
    def _second_paths(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for second in self.session.exec(select(SecondPath)):
            paths.setdefault(second.real_path, []).append(second.path)
        return paths
