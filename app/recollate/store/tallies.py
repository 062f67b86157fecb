"""How many memories there are of each sort, so that no page has to count them.

Triggers keep the table, whichever process writes. They are in migration 0003.
"""

from collections.abc import Sequence

from sqlalchemy import bindparam, func
from sqlmodel import Session, col, select

from recollate.store.kept_query import KeptQuery, listed
from recollate.store.memories import MemoryFilter
from recollate.store.tables import Source, Status, Tally

_TOTAL = func.coalesce(func.sum(Tally.memories), 0)
_WITHHELD = select(_TOTAL).where(Tally.withheld, Tally.status == Status.NORMAL)
_WITHHELD_IN_ALL = KeptQuery(_WITHHELD)
_WITHHELD_IN_SCOPE = KeptQuery(_WITHHELD.where(Tally.scope_id == bindparam("scope")))
_IN_ALL = KeptQuery(select(_TOTAL))
_IN_SCOPES = KeptQuery(select(_TOTAL).where(col(Tally.scope_id).in_(listed("scopes"))))


def count_in_scopes(session: Session, scope_ids: Sequence[str]) -> int:
    """Whatever their status. With no scope, all that are in sight."""
    return int((_IN_SCOPES if scope_ids else _IN_ALL).values(session, scopes=scope_ids)[0])


def count_listed(session: Session, wanted: MemoryFilter) -> int:
    return session.exec(select(_TOTAL).where(*wanted.conditions(Tally))).one()


def count_withheld(session: Session, scope_id: str | None = None) -> int:
    query = _WITHHELD_IN_SCOPE if scope_id else _WITHHELD_IN_ALL
    return int(query.values(session, scope=scope_id)[0])


def counts_by_scope(session: Session) -> dict[str, int]:
    query = select(Tally.scope_id, _TOTAL).where(*MemoryFilter().conditions(Tally))
    return dict(session.exec(query.group_by(col(Tally.scope_id))).all())


def types_and_labels(session: Session, wanted: MemoryFilter) -> Sequence[tuple[str, str]]:
    """Each type that occurs, with the label of each source in which it does."""
    query = select(Tally.type, Source.label).join(Source, col(Source.id) == Tally.source_id)
    return session.exec(query.where(*wanted.conditions(Tally)).distinct()).all()
