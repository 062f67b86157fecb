"""Bringing the stored suggestions in line with what was found, and keeping what people decided."""

import json
import time
from collections.abc import Collection, Sequence
from functools import partial
from typing import Any

from sqlmodel import Session, col, select

from recollate.store.database import chunks, insert_rows, plain_rows
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.memories import PRESENT
from recollate.store.reviews import weigh_again
from recollate.store.settings import announce
from recollate.store.suggestion_tables import State, Suggestion
from recollate.store.tables import Memory
from recollate.suggest.caches import text_cache
from recollate.suggest.registry import RULES
from recollate.suggest.rows import Row

_OPEN = State.PENDING, State.SNOOZED
_PLAIN = "id", "rule", "scope_id", "memory_key", "message", "is_doubtful", "weight", "topic"
_JSON = "paths", "evidence", "quotes", "fixes", "revisions"
_STAMPS = "SELECT id, stamp FROM suggestion WHERE scope_id = ?"
_STORED = (
    f"SELECT state, change_id, {', '.join(_PLAIN + _JSON)} FROM suggestion "
    "WHERE id IN (SELECT value FROM json_each(?))"
)
_THOSE_STORED = KeptQuery(select(Suggestion.id).where(col(Suggestion.id).in_(listed("ids"))))


def differences(session: Session, scope_id: str, found: dict[str, Row], ran: set[str]) -> list[str]:
    """The ids for which `store_rows` may have work. It needs no write lock."""
    now = {key: (stamp, found.get(key)) for key, stamp in plain_rows(session, _STAMPS, scope_id)}
    agreed, gone = _agreed(scope_id), []
    unknown = [key for key, pair in now.items() if agreed.get(key) != pair]
    for state, change_id, *columns in plain_rows(session, _STORED, json.dumps(unknown)):
        key, rule = columns[:2]
        if row := found.get(key):
            stays = state == State.PENDING or _stays_put_off(state, change_id)
            if not (stays and _as_found(columns) == row):
                del now[key]
        elif state in _OPEN:
            del now[key]
            if rule in ran or _is_handed_in(rule):
                gone.append(key)
    agreed.clear()
    agreed.update(now)
    return [key for key in found if key not in now] + gone


@partial(text_cache, most=4)
def _agreed(_scope_id: str) -> dict[str, tuple[int, Row | None]]:
    """By id, the stored row's stamp and what was found, when there was last nothing to store."""
    return {}


def _as_found(columns: Sequence[Any]) -> Row:
    row = dict(zip((*_PLAIN, *_JSON), columns, strict=True))
    return row | {name: json.loads(row[name]) for name in _JSON}


def store_rows(
    session: Session, ids: Sequence[str], rows: dict[str, Row], ran: set[str], read_at: float
) -> None:
    """What was decided after the rules had read the scope is left for their next look."""
    found = {key: rows[key] for key in ids if key in rows}
    stored = stored_by_ids(session, ids)
    later = {key for key, each in stored.items() if read_at < each.since <= time.time()}
    merge_rows(session, {key: row for key, row in found.items() if key not in later}, stored)
    # A rejection outlasts its fault, which may be gone only until the next branch switch.
    gone = [
        each
        for key, each in stored.items()
        if key not in found and key not in later and each.state in _OPEN
    ]
    handed_in = [each for each in gone if _is_handed_in(each.rule)]
    revisions = _revisions(session, {key for each in handed_in for key in each.revisions})
    expired = [each for each in gone if each.rule in ran]
    expired += (each for each in handed_in if not each.revisions.items() <= revisions.items())
    settle(session, expired, State.EXPIRED)


def stored_by_ids(session: Session, ids: Collection[str]) -> dict[str, Suggestion]:
    """Most that are asked for are new, and that is found out sooner."""
    return {
        each.id: each
        for some in chunks(_THOSE_STORED.values(session, ids=list(ids)))
        for each in session.exec(select(Suggestion).where(col(Suggestion.id).in_(some)))
    }


def merge_rows(session: Session, found: dict[str, Row], stored: dict[str, Suggestion]) -> list[str]:
    """Returns the ids of those that have become pending."""
    fresh: Row = {"state": State.PENDING, "since": time.time()}
    fresh |= {"until": None, "decided_by": None, "change_id": None}
    new = [row | fresh for key, row in found.items() if key not in stored]
    insert_rows(session, Suggestion, new)
    arrived, has_changed = [row["id"] for row in new], bool(new)
    for key in found.keys() & stored.keys():
        each, row = stored[key], found[key]
        if each.state != State.PENDING and not _stays_put_off(each.state, each.change_id):
            row = row | fresh
            arrived.append(key)
        if any(getattr(each, name) != value for name, value in row.items()):
            each.sqlmodel_update(row)
            has_changed = True
    if has_changed:
        announce(session)
    conflicts = (found[key] for key in arrived if found[key]["rule"] == "conflict")
    weigh_again(session, {each for row in conflicts for each in row["evidence"]["says"]})
    return arrived


def settle(
    session: Session,
    suggestions: Sequence[Suggestion],
    state: State,
    decided_by: str | None = None,
    change_id: int | None = None,
    until: float | None = None,
) -> None:
    for each in suggestions:
        each.state, each.since, each.until = state, time.time(), until
        each.decided_by, each.change_id = decided_by, change_id
    if suggestions:
        announce(session)


def _is_handed_in(rule: str) -> bool:
    return rule in RULES and not RULES[rule].find


def _stays_put_off(state: str, change_id: int | None) -> bool:
    """A rejection that cleared a reason is found again only once that change is reverted."""
    return (state == State.REJECTED and change_id is None) or state == State.SNOOZED


def _revisions(session: Session, memory_ids: set[str]) -> dict[str, int]:
    query = select(Memory.id, Memory.revision).where(PRESENT, ~col(Memory.withheld))
    return {
        memory_id: revision
        for ids in chunks(memory_ids)
        for memory_id, revision in session.exec(query.where(col(Memory.id).in_(ids)))
    }
