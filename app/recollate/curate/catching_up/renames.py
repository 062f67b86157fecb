"""Telling a renamed or moved file from a new one, so that it keeps its id and history."""

import os
import time
from collections.abc import Collection
from functools import cached_property

from sqlmodel import Session, col, select

from recollate.curate.catching_up.survey import FOLDER_MISSING
from recollate.files.disk import digest, exists_as_spelled, inode_of
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.walk import Found
from recollate.store.history import Operation
from recollate.store.memories import PRESENT, by_keys
from recollate.store.tables import Change, Memory, Source, Status, Touch
from recollate.store.versions import version_data

# A move may be seen as a delete and, a moment later, a create.
_MOVE_SECONDS = 60
_LEAST_LIKENESS = 0.5
_MOST_COMPARED = 10


class Renames:
    def __init__(self, session: Session, vanished: Collection[int]) -> None:
        self._session = session
        self._vanished = vanished
        self._taken: set[int] = set()

    def origin_of(self, source: Source, found: Found, data: bytes, is_index: bool) -> Memory | None:
        if not self._by_digest:
            return None
        name = os.path.basename(found.path)
        twins = [
            memory
            for memory in self._by_digest.get(digest(data), ())
            if (memory.source_id == source.id and data)
            or (os.path.basename(memory.path) == name and _may_have_moved(memory, source, found))
        ]
        for memory in twins or self._edited_too(source, found, data):
            is_free = memory.key not in self._taken and not exists_as_spelled(memory.path)
            if is_free and memory.is_index == is_index:
                self._taken.add(memory.key)
                return memory
        return None

    def _edited_too(self, source: Source, found: Found, data: bytes) -> list[Memory]:
        """Inodes are reused and names repeat, so the texts must be alike as well."""
        text = text_of(data)
        traits = ("name", Document(text, "").name), ("inode", inode_of(found.signature))
        near = [
            m
            for trait in traits
            for m in self._by_trait.get((source.id, *trait), [])[:_MOST_COMPARED]
        ]
        return [
            m for m in near if _are_alike(text, text_of(version_data(self._session, m.version_id)))
        ]

    @cached_property
    def _candidates(self) -> list[Memory]:
        lost_folders = select(Source.id).where(Source.problem == FOLDER_MISSING)
        lost = select(Memory).where(col(Memory.source_id).in_(lost_folders), PRESENT)
        # By way of the history, since no index leads to the memories that are missing.
        since = time.time() - _MOVE_SECONDS
        lately = select(Change.id).where(Change.time > since, Change.operation != Operation.FOUND)
        touched = select(Touch.memory_key).where(col(Touch.change_id).in_(lately))
        missing = select(Memory).where(
            col(Memory.key).in_(touched), Memory.status == Status.MISSING, Memory.changed > since
        )
        vanished = by_keys(self._session, self._vanished).values()
        return [
            *(memory for memory in vanished if memory.status == Status.NORMAL),
            *self._session.exec(lost),
            *self._session.exec(missing),
        ]

    @cached_property
    def _by_digest(self) -> dict[str | None, list[Memory]]:
        grouped: dict[str | None, list[Memory]] = {}
        for memory in self._candidates:
            grouped.setdefault(memory.digest, []).append(memory)
        return grouped

    @cached_property
    def _by_trait(self) -> dict[tuple[int, str, str], list[Memory]]:
        grouped: dict[tuple[int, str, str], list[Memory]] = {}
        for memory in self._candidates:
            for trait in (("name", memory.name), ("inode", inode_of(memory.signature))):
                grouped.setdefault((memory.source_id, *trait), []).append(memory)
        return grouped


def _may_have_moved(memory: Memory, source: Source, found: Found) -> bool:
    """Projects share template files, so one's history goes to another only with the very file."""
    is_same_file = inode_of(memory.signature) == inode_of(found.signature)
    return is_same_file or memory.scope_id == source.scope_id


def _are_alike(first: str, second: str) -> bool:
    ours, theirs = (set(Document(text, "").body.split()) for text in (first, second))
    return len(ours & theirs) > _LEAST_LIKENESS * len(ours | theirs)
