"""Where to start: the scopes with the most to mend, shown while no memory is open."""

from dataclasses import dataclass

from sqlmodel import Session

from recollate.store.scopes import scope_titles
from recollate.store.tallies import counts_by_scope
from recollate.suggest.listing import count_by_scope

_MOST_SCOPES = 8


@dataclass(frozen=True)
class ScopeLine:
    id: str
    title: str
    memories: int
    suggestions: int


@dataclass(frozen=True)
class Overview:
    memories: int
    scopes: int
    lines: list[ScopeLine]


def overview(session: Session) -> Overview:
    memories = {scope: count for scope, count in counts_by_scope(session).items() if count}
    faults = count_by_scope(session)
    worst = sorted(memories, key=lambda scope: (-faults.get(scope, 0), -memories[scope], scope))
    titles = scope_titles(session, shown := worst[:_MOST_SCOPES])
    lines = [ScopeLine(id_, titles[id_], memories[id_], faults.get(id_, 0)) for id_ in shown]
    return Overview(sum(memories.values()), len(memories), lines)
