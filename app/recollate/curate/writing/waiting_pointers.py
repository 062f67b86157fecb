"""An agent writes a memory and its pointer as two changes, in either order. They wait as one."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property

from sqlalchemy import func
from sqlmodel import Session, col, select

from recollate.files.encoding import text_of
from recollate.files.paths import fold
from recollate.files.pointers import Index
from recollate.store.database import only_a_filter
from recollate.store.history import touches_before
from recollate.store.kept_query import KeptQuery, listed
from recollate.store.memories import PRESENT, by_keys
from recollate.store.review_tables import Waiting
from recollate.store.reviews import waiting_by_keys
from recollate.store.tables import Memory, Source, Status, Touch
from recollate.store.versions import version_data


class Wordings:
    """How an index words its pointers. Of thousands, only those that are asked for are read."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._on_line: dict[int, dict[str, str]] = {}  # by folded path

    def of(self, paths: Collection[str]) -> str:
        folded = sorted(set(map(fold, paths)))
        return "".join(self._on(n)[path] for path in folded for n in self._numbers.get(path, ()))

    def of_each(self, folded: Collection[str]) -> dict[str, str]:
        """In one pass, which costs less than `of` does the first time."""
        lines = self.index.outline.by_line.items()
        numbers = dict.fromkeys(n for n, on_line in lines for t in on_line if t.folded in folded)
        found = dict.fromkeys(folded, "")
        for number in numbers:
            for path, wording in self._on(number).items():
                if path in found:
                    found[path] += wording
        return found

    @cached_property
    def _numbers(self) -> dict[str, dict[int, None]]:
        numbers: dict[str, dict[int, None]] = {}
        for number, on_line in self.index.outline.by_line.items():
            for target in on_line:
                numbers.setdefault(target.folded, {})[number] = None
        return numbers

    def _on(self, number: int) -> dict[str, str]:
        if number not in self._on_line:
            lines: dict[str, list[str]] = {}
            for pointer in self.index.pointers_on(number):
                text = self.index.text_of(pointer)
                lines.setdefault(fold(pointer.path), []).extend(text.splitlines())
            self._on_line[number] = {path: "\n".join(each) + "\n" for path, each in lines.items()}
        return self._on_line[number]


# By scope, where SQLite finds the index files without reading every memory.
_SCOPES = select(Source.scope_id).where(col(Source.id).in_(listed("sources")))
_WAITING_INDEXES = KeptQuery(
    select(Waiting.memory_key)
    .join(Memory)
    .where(col(Memory.scope_id).in_(_SCOPES), PRESENT, Memory.is_index)
    .where(only_a_filter(col(Memory.source_id).in_(listed("sources"))))
)


class Indexes:
    """Index files as they once were, each version parsed once."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._parsed: dict[int | None, Wordings] = {}
        self._touches: dict[tuple[int, int], Touch | None] = {}

    def look_ahead(self, rows: Iterable[Waiting]) -> list[int | None]:
        """One query for all their `pointer_change`. Returns the versions that it will read."""
        moments = [
            (row.index_key, change_id)
            for row in rows
            if row.index_key is not None and row.pointer_since is not None
            for change_id in (row.pointer_since, row.last_change + 1)
        ]
        found = touches_before(self._session, moments)
        self._touches = {moment: found.get(moment) for moment in moments}
        return [t.after_version for t in found.values() if t.after_version not in self._parsed]

    def before(self, key: int, change_id: int) -> Wordings:
        moment = key, change_id
        known = (
            self._touches if moment in self._touches else touches_before(self._session, [moment])
        )
        touch = known.get(moment)
        if touch is None or touch.after["status"] != Status.NORMAL:
            return Wordings(Index("", ""))
        if touch.after_version not in self._parsed:
            text = text_of(version_data(self._session, touch.after_version))
            index = Index(text, os.path.dirname(touch.after["path"]))
            self._parsed[touch.after_version] = Wordings(index)
        return self._parsed[touch.after_version]

    def pointer_change(self, row: Waiting, paths: Collection[str]) -> tuple[str, str]:
        """The lines that pointed to any of `paths` before the run, and those after it."""
        if row.index_key is None or row.pointer_since is None:
            return "", ""
        old = self.before(row.index_key, row.pointer_since)
        new = self.before(row.index_key, row.last_change + 1)
        return old.of(paths), new.of(paths)

    def has_pointer_changed(self, row: Waiting) -> bool:
        old, new = self.pointer_change(row, [self._session.get_one(Memory, row.memory_key).path])
        return old != new


def fold_pointers(
    session: Session, indexes: Indexes, source_ids: Collection[int]
) -> dict[int, Waiting]:
    """An index waits by itself only for what is not a waiting memory's pointer.

    Returns the memories' rows that got a pointer.
    """
    joined: dict[int, Waiting] = {}
    for index in by_keys(session, _WAITING_INDEXES.values(session, sources=[*source_ids])).values():
        row = session.get_one(Waiting, index.key)
        old = indexes.before(index.key, row.first_change)
        new = indexes.before(index.key, row.last_change + 1)
        suspects = new.index.outline.folded_apart_from(old.index.outline)
        owners = _owners(session, index, suspects)
        theirs = {path for paths in owners.values() for path in paths}
        before, after = old.of_each(theirs), new.of_each(theirs)
        owned = {
            key: changed
            for key, paths in owners.items()
            if (changed := {path for path in paths if before[path] != after[path]})
        }
        for key, owner in waiting_by_keys(session, owned).items():
            joined[key] = _join(owner, row)
        taken = {path for paths in owned.values() for path in paths}
        if taken and _rest(old.index, taken) == _rest(new.index, taken):
            session.delete(row)
    return joined


def _owners(session: Session, index: Memory, paths: set[str]) -> dict[int, set[str]]:
    """Those of `paths` at which each waiting memory lies, or lay before it was renamed."""
    is_first = (col(Touch.change_id) == Waiting.first_change) & (
        col(Touch.memory_key) == Memory.key
    )
    query = select(Waiting.memory_key, Memory.path, col(Touch.before)["path"].as_string())
    query = query.select_from(Waiting).join(Memory).outerjoin(Touch, is_first)
    # Their keys come from an index alone, so that only the rows of those that wait are read.
    in_source = select(Memory.key).where(Memory.source_id == index.source_id).correlate(None)
    waiting = select(Waiting.memory_key).where(col(Waiting.memory_key).in_(in_source))
    query = query.where(
        col(Memory.key).in_(waiting.correlate(None)),
        only_a_filter(~col(Memory.is_index)),
        func.coalesce(Waiting.index_key, index.key) == index.key,
    )
    return {
        key: found
        for key, path, earlier in (session.exec(query) if paths else ())
        if (found := {fold(path), fold(earlier or path)} & paths)
    }


def _join(owner: Waiting, index: Waiting) -> Waiting:
    since = min(owner.pointer_since or index.first_change, index.first_change)
    last = max(owner.last_change, index.last_change)
    if (since, last) != (owner.pointer_since, owner.last_change):
        owner.index_key, owner.pointer_since = index.memory_key, since
        owner.last_change, owner.weight = last, None
    return owner


def _rest(index: Index, folded: set[str]) -> list[str]:
    return index.without(index.outline.spellings_of(folded)).text.split()
