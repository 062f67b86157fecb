"""The rows that say where each index points. An index of thousands mostly changes by one."""

import json
from collections.abc import Mapping, Set

from sqlalchemy import delete
from sqlmodel import Session, col

from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.files.prose import holds_any
from recollate.store.database import chunks, insert_rows, plain_rows
from recollate.store.tables import Memory, PointerTarget

_STORED = "SELECT json_group_array(path) FROM pointertarget WHERE memory_key = ?"
_WORTH_KEEPING = 500  # pointers
_MOST_KEPT = 3
_HOME = "~/", "~\\", "~%", "%7E", "%7e"  # as a link may spell it
# By file and text, so it holds whoever recorded that, and whether or not we committed.
_recent: dict[tuple[str, str, str | None], Set[str]] = {}


def keep_in_mind(index: Memory, data: bytes | None, paths: Set[str]) -> None:
    """Only where they follow from the text alone: not from what is masked, nor from HOME."""
    if len(paths) > _WORTH_KEEPING and not (index.withheld or holds_any(text_of(data), *_HOME)):
        _recent[index.id, index.path, index.digest] = paths
        for oldest in list(_recent)[:-_MOST_KEPT]:
            _recent.pop(oldest, None)


def in_mind(index: Memory) -> Set[str] | None:
    return None if index.withheld else _recent.get((index.id, index.path, index.digest))


def stored_paths(session: Session, index_key: int) -> Set[str]:
    [(paths,)] = plain_rows(session, _STORED, index_key)
    return set(json.loads(paths))


def store_paths(
    session: Session, wanted: Mapping[int, Set[str]], stored: Mapping[int, Set[str]]
) -> None:
    """Both are by memory key."""
    rows = []
    for key, paths in wanted.items():
        had = stored.get(key, frozenset())
        added = paths - had
        rows += [{"memory_key": key, "path": path, "folded": fold(path)} for path in added]
        has_lost_some = len(paths) - len(added) < len(had)
        for gone in chunks(had - paths if has_lost_some else ()):
            is_gone = col(PointerTarget.memory_key) == key, col(PointerTarget.path).in_(gone)
            session.connection().execute(delete(PointerTarget).where(*is_gone))
    insert_rows(session, PointerTarget, rows)
