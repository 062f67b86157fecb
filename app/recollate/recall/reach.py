"""Which memories a caller may see. Every tool asks here, so nothing else can let one through."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

from sqlalchemy import bindparam, or_
from sqlalchemy.orm import aliased
from sqlmodel import Session, col, select

from recollate.agents.agent import Project
from recollate.agents.tool_index import Entry, Finding, word
from recollate.curate.guard import Guard
from recollate.errors import Ambiguous, Invalid, NotFound, Unavailable
from recollate.files.links import loose_key
from recollate.files.paths import stem_of
from recollate.recall.caller import Caller
from recollate.recall.findings import findings_on
from recollate.store.database import only_a_filter
from recollate.store.headlines import Listable
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.memories import IS_MEMORY, IS_RETIRED, PRESENT, WITHHELD, MemoryFilter, by_keys
from recollate.store.scopes import TEAM, USER
from recollate.store.tables import RETIRED, Memory, Scope, Source, Status
from recollate.store.unchanged import kept_until_a_write

USER_WIDE = (USER, "user-wide", "global")
TEAM_WIDE = (TEAM, "team-wide")
_IS_READABLE = col(Memory.problem).is_(None)
PRESENT_OR_RETIRED = PRESENT | IS_RETIRED
_MOST_CHOICES = 10
_SOURCES = KeptQuery(
    select(Source).where(Source.tracked, col(Source.scope_id).in_(listed("scopes")))
)


@dataclass(frozen=True)
class Reach:
    session: Session
    guard: Guard
    caller: Caller

    @cached_property
    def sources(self) -> list[Source]:
        scopes = self.caller.scope_ids
        tracked = _SOURCES.copies(self.session, Source, scopes=scopes)
        tracked.sort(key=lambda source: (scopes.index(source.scope_id), source.id))
        return [source for source in _one_copy_each(tracked, *self._trees) if source.is_shared]

    @cached_property
    def conditions(self) -> tuple[Any, ...]:
        """Whatever the memory's status."""
        caller = self.caller
        whose = caller.kind, *caller.scope_ids, self._trees
        return kept_until_a_write(self.session, whose, self._read_conditions)

    @property
    def searched(self) -> MemoryFilter:
        return MemoryFilter(also=(*self.conditions, PRESENT), within=tuple(self.caller.scope_ids))

    @cached_property
    def _trees(self) -> tuple[str | None, str | None]:
        """The caller's own worktree, and its project's main one."""
        caller = self.caller
        own = caller.tree or (Project.at(caller.folder).tree_root if caller.folder else None)
        return own, caller.project.path if caller.project else None

    def _read_conditions(self) -> tuple[Any, ...]:
        source_ids = tuple(source.id for source in self.sources)
        return _conditions(self.caller.kind, source_ids, tuple(self._copies_of_forgotten()))

    def _copies_of_forgotten(self) -> list[int]:
        """A forget cannot take a tracked file out of other worktrees, but no tool serves it."""
        in_trees = [source.id for source in self.sources if source.boundary]
        return _copies().values(self.session, sources=in_trees) if in_trees else []

    def scope(self, written: str | None) -> Scope | None:
        """None when none is given. Another project's name gets the answer that any word would."""
        wanted, project = (written or "").strip().casefold(), self.caller.project
        if not wanted:
            return None
        if wanted in USER_WIDE:
            return self.caller.user_wide
        team = self.caller.team_wide
        if team and wanted in TEAM_WIDE:
            return team
        if project:
            path = "" if team else project.path or ""
            if wanted in ("project", project.name.casefold(), path.casefold()):
                return project
        wide = '"user" or "team"' if team else '"user"'
        if project is None:
            raise Invalid(f"This session has no project, so the only scope is {wide}.")
        wide = '"user", "team"' if team else wide
        raise Invalid(f'The scope is {wide} or "project". Other projects are out of reach.')

    def named(self, name: str, scope: Scope | None = None) -> list[Memory]:
        """The best fits: by id, then by name, then by loose spelling. Living ones before stubs."""
        name, key = name.strip(), loose_key(name.strip())
        keys = _called(self.conditions).values(self.session, name=name, key=key)
        fitting = by_keys(self.session, keys).values()
        found = [memory for memory in fitting if scope is None or memory.scope_id == scope.id]
        for matches in (
            [memory for memory in found if memory.id == name],
            [memory for memory in found if memory.name == name],
            [memory for memory in found if name in (stem_of(memory.path), memory.name.lower())],
            found,
        ):
            if matches:
                living = [memory for memory in matches if memory.status == Status.NORMAL]
                return living or [max(matches, key=lambda memory: memory.changed)]
        return []

    def find(self, name: str, scope: str | None = None) -> Memory:
        matches = self.named(name, self.scope(scope))
        if not matches:
            self._tell_if_unreadable(name.strip())
            raise NotFound(f"No memory is called {word(name)}. Find it with memory_search.")
        if len(matches) > 1:
            choices = (
                self.entry(memory, needs_id=True).described for memory in matches[:_MOST_CHOICES]
            )
            heading = f"{len(matches)} memories are called {word(name)}. Give one's id as the name:"
            raise Ambiguous("\n".join([heading, *choices]))
        return matches[0]

    def _tell_if_unreadable(self, name: str) -> None:
        but_for_that = (each for each in self.conditions if each is not _IS_READABLE)
        fits = or_(col(Memory.id) == name, col(Memory.name) == name)
        query = select(Memory.problem).where(*but_for_that, ~_IS_READABLE, fits, PRESENT)
        if problem := self.session.exec(query).first():
            raise Unavailable(f"The file of {word(name)} is not read. {problem} Tell the user.")

    def entry(self, memory: Listable, *, needs_id: bool = False) -> Entry:
        findings = self.findings.get(memory.key, ())
        scope = self.caller.name_of(memory.scope_id)
        return Entry(memory, scope, self.guard.masked, needs_id, self.has, findings)

    def has(self, memory_id: str) -> bool:
        return memory_id in self._ids

    @cached_property
    def findings(self) -> dict[int, list[Finding]]:
        """By memory key."""
        return findings_on(self.session, self.caller.scope_ids, self.has)

    @cached_property
    def _ids(self) -> set[str]:
        return set(self.session.exec(select(Memory.id).where(*self.conditions, PRESENT)))

    def entries(self, memories: Sequence[Listable]) -> list[Entry]:
        names = Counter(memory.name for memory in memories)
        return [self.entry(memory, needs_id=names[memory.name] > 1) for memory in memories]


@cache
def _copies() -> KeptQuery:
    gone = aliased(Memory)
    is_copy = (col(gone.digest) == Memory.digest) & (col(gone.stem_key) == Memory.stem_key)
    is_gone_elsewhere = only_a_filter(
        gone.scope_id == Memory.scope_id,
        gone.source_id != Memory.source_id,
        col(gone.status).in_([Status.FORGOTTEN, *RETIRED]),
    )
    query = select(Memory.key).join(gone, is_copy)
    in_sources = col(Memory.source_id).in_(listed("sources"))
    return KeptQuery(query.where(in_sources, PRESENT, is_gone_elsewhere))


@lru_cache(maxsize=128)
def _conditions(
    kind: str, source_ids: tuple[int, ...], left_out: tuple[int, ...]
) -> tuple[Any, ...]:
    """The same objects for the same reach, so that what is built of them can be kept too."""
    for_its_kind = col(Memory.kinds).contains(f",{kind},", autoescape=True)
    return (
        only_a_filter(IS_MEMORY, ~WITHHELD),
        _IS_READABLE,
        col(Memory.source_id).in_(source_ids),
        or_(col(Memory.kinds) == "", for_its_kind),
        *([col(Memory.key).not_in(left_out)] if left_out else []),
    )


@lru_cache(maxsize=128)
def _called(conditions: tuple[Any, ...]) -> KeptQuery:
    by_key = (col(each) == bindparam("key") for each in (Memory.name_key, Memory.stem_key))
    fits = or_(col(Memory.id) == bindparam("name"), *by_key)
    return KeptQuery(select(Memory.key).where(*conditions, fits, PRESENT_OR_RETIRED))


def _one_copy_each(sources: list[Source], own: str | None, main: str | None) -> list[Source]:
    """Each worktree has its copy of a folder that git tracks. The caller's own counts."""
    if not any(source.boundary for source in sources):
        return sources
    chosen: dict[str, Source] = {}
    for source in sorted(sources, key=lambda s: (s.boundary != own, s.boundary != main)):
        place = os.path.relpath(source.path, source.boundary) if source.boundary else source.path
        chosen.setdefault(place, source)
    return list(chosen.values())
