"""The audit trail: a row for each file of each change, and for each decision of a reviewer."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cache
from typing import Any

from sqlalchemy import tuple_
from sqlmodel import Session, col, select

from recollate.curate.workspace import Workspace
from recollate.review.held import WITHOUT_TEXT
from recollate.store.held_tables import HeldSave
from recollate.store.history import ChangeFilter
from recollate.store.review_tables import Review
from recollate.store.scopes import all_scopes, scope_title
from recollate.store.tables import Change, Memory, Person, Touch
from recollate.store.team_tables import Token

_BATCH = 2_000

Place = tuple[float, int]  # in the order of its kind of row


@dataclass(frozen=True)
class Row:
    time: float
    event: str  # change, review or held save
    change: int | None
    operation: str
    author: str
    person: str
    token: str
    scope: str
    path: str
    earlier_path: str = ""
    reason: str = ""
    decision: str = ""
    decided_by: str = ""


COLUMNS = [field.name for field in fields(Row)]
_FREE_TEXT = ("author", "person", "token", "scope", "path", "earlier_path", "reason", "decided_by")


class _Names:
    def __init__(self, session: Session) -> None:
        self.scopes = {scope.id: scope_title(scope) for scope in all_scopes(session)}
        self._people = {each.id: each.name for each in session.exec(select(Person))}
        self._tokens = {each.id: each for each in session.exec(select(Token))}

    def behind(self, person_id: str | None, token_id: str | None) -> tuple[str, str]:
        """The person and the token's label. An agent's person is the one whose token it has."""
        token = self._tokens.get(token_id or "")
        person = self._people.get(person_id or (token.person_id if token else ""), "")
        return person, token.label if token else ""


Read = Callable[[Session, _Names, ChangeFilter, Place | None], list[tuple[Place, Row]]]


def audit_rows(workspace: Workspace, wanted: ChangeFilter) -> Iterator[Row]:
    """Newest first, and masked. A decision fits the dates by its own time."""
    kinds = (_in_batches(workspace, wanted, read) for read in (_reviews, _held_saves, _changes))
    return heapq.merge(*kinds, key=lambda row: -row.time)


def _in_batches(workspace: Workspace, wanted: ChangeFilter, read: Read) -> Iterator[Row]:
    """No session stays open while a slow reader takes its rows: that would hold up a purge."""
    place = None
    while True:
        with workspace.reading() as session:
            found = read(session, _Names(session), wanted, place)
            mask = cache(workspace.guard(session).masked)
        for _, row in found:
            masked: dict[str, Any] = {name: mask(getattr(row, name)) for name in _FREE_TEXT}
            yield replace(row, **masked)
        if len(found) < _BATCH:
            return
        place = found[-1][0]


def _changes(
    session: Session, names: _Names, wanted: ChangeFilter, place: Place | None
) -> list[tuple[Place, Row]]:
    """A purge may have left a change with no file."""
    query = select(Change, Touch).outerjoin(Touch).where(*wanted.conditions())
    if wanted.memory_key:
        query = query.where(Touch.memory_key == wanted.memory_key)
    if place:
        query = query.where(Change.id <= place[0])
        query = query.where((col(Change.id) < place[0]) | (col(Touch.memory_key) > place[1]))
    order = col(Change.id).desc(), col(Touch.memory_key)
    rows: list[tuple[Place, Row]] = []
    for change, touch in session.exec(query.order_by(*order).limit(_BATCH)):
        path = touch.after["path"] if touch else ""
        earlier = touch.before["path"] if touch and touch.before else path
        row = Row(
            change.time,
            "change",
            change.id,
            change.operation,
            change.author,
            *names.behind(change.person_id, change.token_id),
            names.scopes.get(touch.scope_id, "") if touch else "",
            path,
            earlier if earlier != path else "",
            change.reason or (f"Reverts change {change.reverts}" if change.reverts else ""),
        )
        rows.append(((change.id, touch.memory_key if touch else 0), row))
    return rows


def _reviews(
    session: Session, names: _Names, wanted: ChangeFilter, place: Place | None
) -> list[tuple[Place, Row]]:
    """Each with the first of the changes that it was about."""
    query = select(Review, Change, Memory.scope_id, Memory.path).select_from(Review)
    query = query.join(Memory).join(Change, col(Change.id) == Review.first_change)
    query = query.where(
        *_fitting(wanted, Review.time, Review.memory_key, Memory.scope_id, Change.operation),
        *_by(wanted, Change.author, Review.author),
        *([Review.id < place[0]] if place else []),
    )
    found = session.exec(query.order_by(col(Review.id).desc()).limit(_BATCH))
    rows: list[tuple[Place, Row]] = []
    for review, change, scope_id, path in found:
        is_run = review.last_change != review.first_change
        row = Row(
            review.time,
            "review",
            change.id,
            change.operation,
            change.author,
            *names.behind(change.person_id, change.token_id),
            names.scopes.get(scope_id, ""),
            path,
            reason=f"With all to this file up to change {review.last_change}" if is_run else "",
            decision=review.decision,
            decided_by=review.author,
        )
        rows.append(((review.id, 0), row))
    return rows


def _held_saves(
    session: Session, names: _Names, wanted: ChangeFilter, place: Place | None
) -> list[tuple[Place, Row]]:
    """Those that are decided. One that never became a file has its name for a path."""
    decided = col(HeldSave.decided)
    query = select(HeldSave, Memory.path).options(WITHOUT_TEXT)
    query = query.outerjoin(Memory, col(Memory.key) == HeldSave.memory_key).where(
        decided.is_not(None),
        *_fitting(wanted, decided, HeldSave.memory_key, HeldSave.scope_id, HeldSave.operation),
        *_by(wanted, HeldSave.author, HeldSave.decided_by),
        *([tuple_(decided, col(HeldSave.id)) < place] if place else []),
    )
    found = session.exec(query.order_by(decided.desc(), col(HeldSave.id).desc()).limit(_BATCH))
    rows: list[tuple[Place, Row]] = []
    for held, path in found:
        row = Row(
            held.decided or 0,
            "held save",
            held.made_change,
            held.operation,
            held.author,
            *names.behind(None, held.token_id),
            names.scopes.get(held.scope_id, ""),
            path or held.name,
            decision=held.state,
            decided_by=held.decided_by or "",
        )
        rows.append(((row.time, held.id), row))
    return rows


def _fitting(wanted: ChangeFilter, time: Any, key: Any, scope: Any, operation: Any) -> list[Any]:
    pairs = (
        (wanted.since, time >= (wanted.since or 0)),
        (wanted.until, time < (wanted.until or 0)),
        (wanted.memory_key, key == wanted.memory_key),
        (wanted.scope_id, scope == wanted.scope_id),
        (wanted.operation, operation == wanted.operation),
    )
    return [condition for value, condition in pairs if value is not None]


def _by(wanted: ChangeFilter, author: Any, decider: Any) -> Sequence[Any]:
    return [(author == wanted.author) | (decider == wanted.author)] if wanted.author else []
