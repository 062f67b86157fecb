"""A scope's `[[links]]`, and where they lead."""

from collections.abc import Sequence
from functools import cached_property

from sqlalchemy import bindparam
from sqlmodel import col, select

from recollate.store.kept_query import KeptQuery
from recollate.store.links import Resolver
from recollate.store.memories import PRESENT
from recollate.store.tables import Link, Memory
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.workings import Follower

_LINKS = select(Link.memory_key, Link.target).where(col(Link.is_wiki)).order_by(col(Link.target))
_OF_SCOPE = KeptQuery(_LINKS.join(Memory).where(Memory.scope_id == bindparam("scope"), PRESENT))
_OF_FILE = KeptQuery(_LINKS.where(Link.memory_key == bindparam("key")))


class WikiLinks(Follower):
    def __init__(self, scope: ScopeView) -> None:
        self._targets: dict[int, list[str]] = {}
        for key, target in _OF_SCOPE.rows(scope.session, scope=scope.scope.id):
            self._targets.setdefault(key, []).append(target)
        self._files = [view.files for view in (scope, scope.widest) if view]

    def of(self, origin: Memory) -> list[tuple[str, Memory | None]]:
        """Each target as written, and the memory that it leads to."""
        targets = self._targets.get(origin.key, ())
        return [(target, self._resolver.resolve(origin, target)) for target in targets]

    def follow(self, scope: ScopeView, edited: Sequence[Note]) -> bool:
        for key in (note.memory.key for note in edited):
            self._targets[key] = [target for _, target in _OF_FILE.rows(scope.session, key=key)]
        return True

    @cached_property
    def _resolver(self) -> Resolver:
        return Resolver(m for files in self._files for m in files.values() if not m.is_index)
