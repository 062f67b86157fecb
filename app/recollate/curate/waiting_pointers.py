"""An agent writes a memory and its pointer as two changes, in either order. They wait as one."""

import os
from collections.abc import Collection

from sqlmodel import Session, col, select

from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.files.pointers import Index
from recollate.store.review_tables import Waiting
from recollate.store.tables import Memory, Status, Touch
from recollate.store.versions import version_data

_Wordings = dict[str, str]  # by the folded path that they point to


class Indexes:
    """Index files as they once were, each version parsed once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._parsed: dict[int | None, tuple[Index, _Wordings]] = {}

    def before(self, key: int, change_id: int) -> tuple[Index, _Wordings]:
        query = select(Touch).where(Touch.memory_key == key, Touch.change_id < change_id)
        touch = self._session.exec(query.order_by(col(Touch.change_id).desc()).limit(1)).first()
        if touch is None or touch.after["status"] != Status.NORMAL:
            return Index("", ""), {}
        if touch.after_version not in self._parsed:
            text = text_of(version_data(self._session, touch.after_version))
            index = Index(text, os.path.dirname(touch.after["path"]))
            self._parsed[touch.after_version] = index, wordings_in(index)
        return self._parsed[touch.after_version]

    def pointer_change(self, row: Waiting, paths: Collection[str]) -> tuple[str, str]:
        """The lines that pointed to any of `paths` before the run, and those after it."""
        if row.index_key is None or row.pointer_since is None:
            return "", ""
        _, old = self.before(row.index_key, row.pointer_since)
        _, new = self.before(row.index_key, row.last_change + 1)
        return wording_of(old, paths), wording_of(new, paths)

    def has_pointer_changed(self, row: Waiting) -> bool:
        old, new = self.pointer_change(row, [self._session.get_one(Memory, row.memory_key).path])
        return old != new


def fold_pointers(
    session: Session, indexes: Indexes, source_ids: Collection[int]
) -> dict[int, Waiting]:
    """An index waits by itself only for what is not a waiting memory's pointer.

    Returns the memories' rows that got a pointer.
    """
    query = select(Waiting, Memory).join(Memory)
    of_indexes = query.where(Memory.is_index, col(Memory.source_id).in_(source_ids))
    joined: dict[int, Waiting] = {}
    for row, index in session.exec(of_indexes).all():
        if index.status != Status.NORMAL:
            continue
        old, was = indexes.before(index.key, row.first_change)
        new, now = indexes.before(index.key, row.last_change + 1)
        changed = {path for path in was.keys() | now.keys() if was.get(path) != now.get(path)}
        taken: set[str] = set()
        near = query.where(Memory.source_id == index.source_id, ~col(Memory.is_index))
        for owner, memory in session.exec(near).all() if changed else ():
            if paths := _paths(session, owner, memory) & changed:
                taken |= paths
                joined[owner.memory_key] = _join(owner, row)
        if taken and _rest(old, taken) == _rest(new, taken):
            session.delete(row)
    return joined


def _join(owner: Waiting, index: Waiting) -> Waiting:
    if owner.index_key != index.memory_key:
        owner.index_key, owner.pointer_since = index.memory_key, index.first_change
    if index.last_change > owner.last_change:
        owner.last_change, owner.weight = index.last_change, None
    return owner


def _paths(session: Session, row: Waiting, memory: Memory) -> set[str]:
    """With the one from which it was renamed."""
    first = session.get(Touch, (row.first_change, memory.key)) if row.mark_before else None
    return {
        fold(memory.path),
        fold(first.before["path"] if first and first.before else memory.path),
    }


def wordings_in(index: Index) -> _Wordings:
    lines: dict[str, list[str]] = {}
    for pointer in index.pointers:
        lines.setdefault(fold(pointer.path), []).extend(index.text_of(pointer).splitlines())
    return {path: "\n".join(each) + "\n" for path, each in lines.items()}


def wording_of(wordings: _Wordings, paths: Collection[str]) -> str:
    return "".join(wordings.get(path, "") for path in sorted(set(map(fold, paths))))


def _rest(index: Index, folded: set[str]) -> list[str]:
    paths = {pointer.path for pointer in index.pointers if fold(pointer.path) in folded}
    return index.without(paths).text.split()
