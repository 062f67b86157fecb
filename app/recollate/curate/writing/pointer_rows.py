"""The rows that say where each index points. An index of thousands mostly changes by one."""

from collections.abc import Mapping, Set

from sqlalchemy import delete
from sqlmodel import Session, col

from recollate.files.paths import fold
from recollate.store.database import chunks, insert_rows, plain_rows
from recollate.store.tables import Memory, PointerTarget

_STORED = "SELECT group_concat(path, char(0)) FROM pointertarget WHERE memory_key = ?"
_WORTH_KEEPING = 500  # pointers
_MOST_KEPT = 3
# By file and text, so it holds whoever recorded that, and whether or not we committed.
_recent: dict[tuple[str, str, str | None], Set[str]] = {}


def keep_in_mind(index: Memory, paths: Set[str]) -> None:
    """For an index that is recorded as pointing to these. What is masked can change by itself."""
    if len(paths) > _WORTH_KEEPING and not index.withheld:
        _recent[index.id, index.path, index.digest] = paths
        for oldest in list(_recent)[:-_MOST_KEPT]:
            _recent.pop(oldest, None)


def in_mind(index: Memory) -> Set[str] | None:
    return None if index.withheld else _recent.get((index.id, index.path, index.digest))


def stored_paths(session: Session, index_key: int) -> Set[str]:
    [(joined,)] = plain_rows(session, _STORED, index_key)
    return set(joined.split("\0")) if joined else set()


def store_paths(
    session: Session, wanted: Mapping[int, Set[str]], stored: Mapping[int, Set[str]]
) -> None:
    """Both are by memory key."""
    rows = []
    for key, paths in wanted.items():
        added = paths - stored.get(key, set())
        rows += [{"memory_key": key, "path": path, "folded": fold(path)} for path in added]
        if had := stored.get(key):
            is_all_there = len(paths) - len(added) == len(had)
            # The added too: a process with another HOME may have stored them for the same text.
            for gone in chunks(added if is_all_there else added | (had - paths)):
                is_gone = col(PointerTarget.memory_key) == key, col(PointerTarget.path).in_(gone)
                session.connection().execute(delete(PointerTarget).where(*is_gone))
    insert_rows(session, PointerTarget, rows)
