"""Which memory a link leads to, and which memories link here."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import or_
from sqlmodel import Session, col, select

from recollate.files.links import link_stem, loose_key
from recollate.files.paths import fold, resolve_link, stem_of
from recollate.store.database import only_a_filter
from recollate.store.memories import IS_MEMORY, PRESENT
from recollate.store.scopes import widest_scope_id
from recollate.store.tables import Link, Memory, PointerTarget


class Resolver:
    """Resolves `[[links]]` among some memories."""

    def __init__(self, memories: Iterable[Memory]) -> None:
        self._by_key: dict[str, list[Memory]] = {}
        for memory in memories:
            for key in {memory.name_key, memory.stem_key}:
                self._by_key.setdefault(key, []).append(memory)

    def resolve(self, origin: Memory, target: str) -> Memory | None:
        """The nearest memory wins; then by name, by file name, and last by loose spelling."""
        namesakes = self._by_key.get(loose_key(target), [])
        if len(namesakes) < 2:
            return namesakes[0] if namesakes else None
        stem = link_stem(target)
        return min(
            namesakes,
            key=lambda memory: (
                memory.source_id != origin.source_id,
                memory.scope_id != origin.scope_id,
                memory.name != target,
                stem_of(memory.path) != stem,
                memory.key,
            ),
        )


def reachable(session: Session, scope_id: str, targets: Iterable[str] | None) -> Sequence[Memory]:
    """What links in a scope can lead to: its own memories and those that every agent gets."""
    in_reach = col(Memory.scope_id).in_([scope_id, widest_scope_id(session)])
    if targets is None:
        return session.exec(select(Memory).where(PRESENT, IS_MEMORY, in_reach)).all()
    return _named(session, targets, in_reach)


def _named(session: Session, names: Iterable[str], *conditions: Any) -> Sequence[Memory]:
    keys = {loose_key(name) for name in names}
    named = select(Memory.key).where(
        or_(col(Memory.name_key).in_(keys), col(Memory.stem_key).in_(keys))
    )
    query = select(Memory).where(
        col(Memory.key).in_(named), only_a_filter(PRESENT, IS_MEMORY, *conditions)
    )
    return session.exec(query).all()


def inbound_links(session: Session, memory: Memory) -> list[tuple[Memory, Link]]:
    """Links from files on disk, index files' `[[links]]` among them."""
    query = (
        select(Memory, Link)
        .join(Link)
        .where(col(Link.target_key).in_([memory.name_key, memory.stem_key]), PRESENT)
        .order_by(col(Memory.name))
    )
    linking = session.exec(query).all()
    if not linking:
        return []
    namesakes: dict[str, list[Memory]] = defaultdict(list)  # by scope
    for each in _named(session, [memory.name, stem_of(memory.path)]):
        namesakes[each.scope_id].append(each)
    widest = widest_scope_id(session)
    resolvers: dict[str, Resolver] = {}
    found = []
    for origin, link in linking:
        if link.is_wiki:
            if origin.scope_id not in resolvers:
                resolvers[origin.scope_id] = Resolver(
                    namesakes[origin.scope_id] + namesakes[widest]
                )
            target = resolvers[origin.scope_id].resolve(origin, link.target)
            leads_here = target is not None and target.key == memory.key
        else:
            leads_here = resolve_link(os.path.dirname(origin.path), link.target) == memory.path
        if leads_here:
            found.append((origin, link))
    return found


def indexes_pointing_to(session: Session, paths: Iterable[str]) -> Sequence[Memory]:
    pointing = select(PointerTarget.memory_key).where(
        col(PointerTarget.folded).in_([fold(path) for path in paths])
    )
    return session.exec(select(Memory).where(col(Memory.key).in_(pointing), PRESENT)).all()
