"""What every call reads and few writes alter, kept with its connection until anybody writes."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from sqlmodel import Session

from recollate.store.database import CHANGES_AT_BEGIN, COMMITS_SEEN, driver_and_info, plain_rows
from recollate.store.sight import sees_everything, sight_of

Value = TypeVar("Value")
_KEPT = "kept_until_a_write"
_MOST_KEPT = 1_000


def kept_until_a_write(session: Session, key: Hashable, read: Callable[[], Value]) -> Value:
    """`read` may depend only on the database, the sight and `key`. Do not alter what it gives."""
    if session.autoflush:
        session.flush()
    driver, info = driver_and_info(session)
    if info[COMMITS_SEEN] is None:  # asking fixes what the transaction sees
        [(info[COMMITS_SEEN],)] = plain_rows(session, "PRAGMA data_version")
    state = info[COMMITS_SEEN], driver.total_changes  # others' commits, and this connection's rows
    if state[1] != info[CHANGES_AT_BEGIN]:
        return read()  # of rows that may yet be rolled back
    if _KEPT not in info or info[_KEPT][0] != state or len(info[_KEPT][1]) > _MOST_KEPT:
        info[_KEPT] = state, {}
    kept: dict[Any, Value] = info[_KEPT][1]
    as_seen = key, sight_of(session), sees_everything(session)
    if as_seen not in kept:
        kept[as_seen] = read()
    return kept[as_seen]
