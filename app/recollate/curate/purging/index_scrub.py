"""A memory's words also sit in old versions of the index files that pointed to it."""

import os
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import delete, or_
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.curate.indexes import as_written
from recollate.curate.purging.shortlist import Shortlist
from recollate.curate.writing.catalogue import describe_again
from recollate.files.disk import digest
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.pointers import Index
from recollate.secrets.scan import scan
from recollate.store import history, memories
from recollate.store.database import chunks
from recollate.store.links import indexes_pointing_to
from recollate.store.tables import Json, Memory, Status, Touch, Version
from recollate.store.versions import each_version, rewrite_versions, version_data

_PLAIN_NAME = re.compile(r"[a-z0-9_.-]+")
_ESCAPED = re.compile(r"\]\([^)\n]{0,1000}?(?:%(?!20)|\\_)")
_REST_OF_ITEM = re.compile(r"[^\n]*+(?:\n[ \t][^\n]*+)*+\n?")


@dataclass(frozen=True)
class IndexScrub:
    index: Memory
    rewritten: dict[int, bytes]  # by version id
    idle_changes: set[int]  # in which nothing but that pointer had changed

    def apply(self, session: Session, guard: Guard) -> None:
        # Only the write path may change the one on disk.
        texts = {id_: d for id_, d in self.rewritten.items() if not _is_on_disk(self.index, id_)}
        rewrite_versions(session, self.index.key, texts)
        for version_id, data in texts.items():
            version = session.get_one(Version, version_id)
            version.digest = digest(data)
            version.secret, version.marks = bool(scan(text_of(data))), None
            if version_id == self.index.version_id:
                self.index.digest = version.digest
        if self.index.version_id in self.rewritten:  # an index file that is gone
            describe_again(session, guard, [self.index.key])
        for ids in chunks(self.idle_changes):
            idle = (col(Touch.memory_key) == self.index.key) & col(Touch.change_id).in_(ids)
            session.connection().execute(delete(Touch).where(idle))


def index_scrubs(
    session: Session, memory: Memory, shortlist: Shortlist | None = None
) -> list[IndexScrub]:
    """Old pointers are taken out or, for a living memory, made to read as today's does."""
    if memory.is_index:
        return []
    states, paths = _states_and_paths(session, memory)
    touched = select(Touch.memory_key).where(
        col(Touch.change_id).in_(
            select(Touch.change_id).where(Touch.memory_key == memory.key, col(Touch.is_subject))
        ),
        ~col(Touch.is_subject),
    )
    nearby = or_(
        col(Memory.source_id).in_({state["source_id"] for state in states}),
        col(Memory.key).in_(touched),
        col(Memory.key).in_([index.key for index in indexes_pointing_to(session, paths)]),
    )
    tenancy = _Tenancy(session, memory, paths, shortlist)
    indexes = session.exec(select(Memory).where(Memory.is_index, nearby)).all()
    scrubs = (_scrub(session, index, memory, tenancy) for index in indexes)
    return [scrub for scrub in scrubs if scrub.rewritten]


def all_paths(session: Session, memory: Memory) -> set[str]:
    return _states_and_paths(session, memory)[1]


def dead_paths(session: Session, memory: Memory) -> set[str]:
    """Where the memory once lay, and no file does now."""
    paths = all_paths(session, memory)
    if memory.status == Status.NORMAL:
        paths -= set(memories.paths_of(session, memory))
    return {path for path in paths if not os.path.lexists(path)}


def _states_and_paths(session: Session, memory: Memory) -> tuple[list[Json], set[str]]:
    touches = history.touches_to(session, memory.key)
    states = [state for touch in touches for state in (touch.before, touch.after) if state]
    paths = {state["path"] for state in states} | set(memories.paths_of(session, memory))
    return states, paths | set((memory.remains or {}).get("links", ()))


def _is_on_disk(index: Memory, version_id: int) -> bool:
    return index.status == Status.NORMAL and index.version_id == version_id


class _Tenancy:
    """A pointer is not this memory's while another memory lies at the path."""

    def __init__(
        self, session: Session, memory: Memory, paths: set[str], shortlist: Shortlist | None
    ) -> None:
        self._paths = paths
        was_there = col(Touch.after)["path"].as_string().in_(paths)
        keys = select(Touch.memory_key).where(was_there, Touch.memory_key != memory.key)
        if shortlist:
            keys = keys.where(*shortlist.narrowing(session, paths))
        self._own = history.touches_to(session, memory.key)[::-1]
        self._others = [history.touches_to(session, key)[::-1] for key in set(session.exec(keys))]

    def paths_during(self, first_change: int, last_change: int) -> set[str]:
        """For a version of an index. An agent may write a pointer first, and then its file."""
        first, last = (
            {_path_as_of(touches, change_id) for touches in self._others}
            for change_id in (first_change, last_change)
        )
        return self._paths - first - (last - {_path_as_of(self._own, first_change)})


def _path_as_of(touches: Sequence[Touch], change_id: int) -> str | None:
    position = bisect_right(touches, change_id, key=lambda touch: touch.change_id)
    state = touches[position - 1].after if position else None
    return state["path"] if state and state["status"] == Status.NORMAL else None


def _scrub(session: Session, index: Memory, memory: Memory, tenancy: _Tenancy) -> IndexScrub:
    touches = history.touches_to(session, index.key)
    made_in = {touch.after_version: touch.change_id for touch in touches}
    last_in = {touch.before_version: touch.change_id - 1 for touch in reversed(touches)}
    folder = os.path.dirname(index.path)
    today = Index(text_of(version_data(session, index.version_id)), folder)
    is_living = memory.status == Status.NORMAL
    kept = today.find(as_written(today, memories.paths_of(session, memory))) if is_living else []
    wording = [today.text_of(pointer) for pointer in kept]
    rewritten, digests = {}, {}
    for version_id, _, data in each_version(session, Version.memory_key == index.key):
        if is_today := _is_on_disk(index, version_id):
            paths = dead_paths(session, memory)
        else:
            first = made_in.get(version_id, 0)
            paths = tenancy.paths_during(first, last_in.get(version_id, first))
        scrubbed = _without(data, folder, paths, wording, is_today) if text_of(data) else data
        digests[version_id] = digest(scrubbed)
        if scrubbed != data:
            rewritten[version_id] = scrubbed
    return IndexScrub(index, rewritten, _idle_changes(touches, rewritten, digests))


def _without(
    data: bytes, folder: str, paths: set[str], wording: list[str], is_today: bool
) -> bytes:
    document = Document.from_bytes(data, "")
    text = document.text
    start, stop = (0, len(text)) if is_today else _lines_naming(text, paths)
    index = Index(text[start:stop], folder)
    spelled = as_written(index, paths)
    pointers = index.find(spelled)
    if all(index.text_of(pointer) in wording for pointer in pointers):
        return data
    index = index.without(spelled)
    if wording:
        index = index.inserted(min(pointers[0].first, len(index.lines)), wording[0])
    return document.encoding.encode(text[:start] + index.text + text[stop:])


def _lines_naming(text: str, paths: set[str]) -> tuple[int, int]:
    """The stretch that can hold the pointers. Parsing all of every version would take minutes."""
    names = {os.path.basename(path).lower() for path in paths}
    lowered = text.replace("İ", "i").lower()  # the one character that grows when lowered
    if _ESCAPED.search(lowered) or not all(map(_PLAIN_NAME.fullmatch, names)):
        return 0, len(text)
    firsts = [at for name in names if (at := lowered.find(name)) >= 0]
    if not firsts:
        return 0, 0
    item = _REST_OF_ITEM.match(text, max(map(lowered.rfind, names)))
    start = text.rfind("\n", 0, min(firsts)) + 1
    # The line end above comes too, so that a last line without one leaves none behind.
    return start - len(_line_end_before(text, start)), item.end() if item else len(text)


def _line_end_before(text: str, offset: int) -> str:
    return next((end for end in ("\r\n", "\n") if text.endswith(end, 0, offset)), "")


def _idle_changes(
    touches: Sequence[Touch], rewritten: dict[int, bytes], digests: dict[int, str]
) -> set[int]:
    return {
        touch.change_id
        for touch in touches
        if touch.before == touch.after
        and touch.before_version
        and touch.after_version
        and (touch.before_version in rewritten or touch.after_version in rewritten)
        and digests[touch.before_version] == digests[touch.after_version]
    }
