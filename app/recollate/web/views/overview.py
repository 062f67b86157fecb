"""Where to start: the scopes with the most to mend, shown while no memory is open."""

from dataclasses import dataclass

from sqlmodel import Session, col, select

from recollate.store.kept_query import KeptQuery, listed
from recollate.store.scopes import scope_titles
from recollate.store.tables import StaleScope
from recollate.store.tallies import counts_by_scope
from recollate.suggest.listing import count_by_scope

_MOST_SCOPES = 8
_STALE = KeptQuery(select(StaleScope.scope_id).where(col(StaleScope.scope_id).in_(listed("ids"))))


@dataclass(frozen=True)
class ScopeLine:
    id: str
    title: str
    memories: int
    suggestions: int
    is_checked: bool  # since its last change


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
    stale = set(_STALE.values(session, ids=shown))
    lines = [
        ScopeLine(id_, titles[id_], memories[id_], faults.get(id_, 0), id_ not in stale)
        for id_ in shown
    ]
    return Overview(sum(memories.values()), len(memories), lines)
