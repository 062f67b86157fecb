"""Today's files, in a folder a scope and source. Their bytes come from the history, so that all
are of one moment."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal

from sqlmodel import Session, col, select

from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.indexes import as_written
from recollate.errors import Refusal
from recollate.files.document import Document
from recollate.files.encoding import NotText
from recollate.files.pointers import Index
from recollate.store.memories import PRESENT, WITHHELD
from recollate.store.reasons import doubt_in_words
from recollate.store.scopes import scope_title
from recollate.store.tables import Memory, Scope, SecondPath, Source
from recollate.store.versions import versions_data
from recollate.transfer.export.packer import Packer
from recollate.transfer.export.selection import Selection, path_in, streamed
from recollate.transfer.records import FileRecord

_READ_TOGETHER = 16
_ROOT = re.compile(r"^(?:[A-Za-z]:)?/+")


class Today:
    def __init__(self, session: Session, guard: Guard, wanted: Selection, packer: Packer) -> None:
        self._session = session
        self._guard = guard
        self._wanted = wanted
        self._packer = packer
        self._scope_folders: dict[str, str] = {}
        self._sources: dict[int, tuple[Source, str]] = {}
        self._hidden = set() if wanted.holds_withheld else _withheld_paths(session)
        self.files: dict[int, str] = {}  # names in the zip, by memory key
        self.memories = 0

    def add_files(self) -> None:
        for memory, stored in self._with_texts():
            if (data := self._exported(memory, stored)) is not None:
                source, folder = self._source(memory.source_id)
                relative = _ROOT.sub("elsewhere/", path_in(source, memory.path))
                name = self._packer.add_file(folder, relative, data, memory.updated)
                self.files[memory.key] = name
                self.memories += not memory.is_index

    def records(self) -> Iterator[FileRecord]:
        for memory in (each for each in self._present() if each.key in self.files):
            doubts = (each["note"] or doubt_in_words(each["doubt"]) for each in memory.reasons)
            yield FileRecord(
                file=self.files[memory.key],
                id=memory.id,
                scope=memory.scope_id,
                kind=self._kind(memory),
                created=memory.born,
                updated=memory.updated,
                pinned=memory.pinned,
                quiet=memory.quiet,
                doubts=[self._guard.masked(doubt) for doubt in doubts],
            )

    def folder_of(self, scope: Scope) -> str:
        if scope.id not in self._scope_folders:
            self._scope_folders[scope.id] = self._packer.new_folder(scope_title(scope))
        return self._scope_folders[scope.id]

    def _present(self) -> Iterator[Memory]:
        query = select(Memory).where(PRESENT, self._wanted.has_scope(Memory.scope_id))
        return streamed(self._session, query.order_by(col(Memory.key)))

    def _with_texts(self) -> Iterator[tuple[Memory, bytes | None]]:
        present = self._present()
        while some := list(islice(present, _READ_TOGETHER)):
            texts = versions_data(self._session, [memory.version_id for memory in some])
            yield from ((memory, texts.get(memory.version_id)) for memory in some)

    def _exported(self, memory: Memory, data: bytes | None) -> bytes | None:
        if data is None or self._wanted.holds_withheld:
            return data
        if not memory.is_index:
            return None if memory.withheld else data
        if memory.problem and memory.withheld:
            return None
        if self._hidden:
            data = _without_pointers(data, os.path.dirname(memory.path), self._hidden)
        return None if data is None or (memory.withheld and self._guard.values(data)) else data

    def _source(self, source_id: int) -> tuple[Source, str]:
        if source_id not in self._sources:
            source = self._session.get_one(Source, source_id)
            within = self.folder_of(self._session.get_one(Scope, source.scope_id))
            self._sources[source_id] = source, self._packer.new_folder(source.label, within)
        return self._sources[source_id]

    def _kind(self, memory: Memory) -> Literal["memory", "index", "instructions"]:
        if DIALECTS[self._source(memory.source_id)[0].dialect].is_instructions:
            return "instructions"
        return "index" if memory.is_index else "memory"


def _withheld_paths(session: Session) -> set[str]:
    real_paths = select(Memory.real_path).where(PRESENT, WITHHELD)
    second = select(SecondPath.path).where(col(SecondPath.real_path).in_(real_paths))
    return {*session.exec(select(Memory.path).where(PRESENT, WITHHELD)), *session.exec(second)}


def _without_pointers(data: bytes, folder: str, paths: set[str]) -> bytes | None:
    try:
        document = Document.from_bytes(data, "")
        index = Index(document.text, folder)
        kept = index.without(as_written(index, paths)).text
        return data if kept == index.text else document.with_text(kept).to_bytes()
    except (NotText, Refusal):
        return None  # its pointers cannot be told
