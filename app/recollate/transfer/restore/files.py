"""Which of a backup's files are written. One that is here is never replaced: if it differs, the
next catch-up records that as an outside edit, which can be reverted."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from recollate.agents.registry import DIALECTS
from recollate.curate.shared_store import shared_place
from recollate.curate.workspace import Workspace
from recollate.files.atomic import Write
from recollate.files.disk import Unreadable, digest, read_file
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.git import checkout_of
from recollate.files.paths import is_within
from recollate.files.walk import walk
from recollate.store.tables import Scope, ScopeKind, Source, Status
from recollate.transfer import records
from recollate.transfer.archive import BadArchive
from recollate.transfer.restore.backup import Backup
from recollate.transfer.restore.matching import Matching
from recollate.transfer.restore.placing import Placing


@dataclass(frozen=True)
class _Wanted:
    source: Source
    path: str
    updated: float
    is_memory: bool


class Files:
    def __init__(
        self, workspace: Workspace, backup: Backup, matching: Matching, placing: Placing
    ) -> None:
        self._own_folder = str(workspace.folder)
        self.writes: list[Write] = []
        self.dates: dict[str, float] = {}
        self.put_back: Counter[str] = Counter()  # by the agent's folder
        self.copies: Counter[str] = Counter()  # by the folder that they came from
        self.same = self.differing = self.not_written = 0
        self._paths: set[str] = set()  # of the backup's files
        self._carried: dict[str, bytes] = {}
        self._strangers: dict[int, set[str]] = {}
        for old, new in _renamed_folders(workspace, backup, matching):
            if old not in placing.sources:
                self._carry_over(old, new)
        wanted = self._wanted(backup, placing)
        for version in backup.read(records.VersionRecord):
            if version.id in wanted:
                self._settle(wanted[version.id], backup.text(version.content))

    def _wanted(self, backup: Backup, placing: Placing) -> dict[int, _Wanted]:
        wanted = {}
        for memory in backup.read(records.MemoryRecord):
            if memory.state.status == Status.NORMAL:
                source, path = placing.locate(memory.state)
                if path in self._paths:
                    raise BadArchive(f"two memories in it are the file “{memory.state.path[:200]}”")
                self._paths.add(path)
                if memory.state.version is not None:
                    wanted[memory.state.version] = _Wanted(
                        source, path, memory.updated, not memory.is_index
                    )
        return wanted

    def _carry_over(self, old: str, new: str) -> None:
        """Files that outlived their database, under the id that their person had in it."""
        for path in walk(old, old).files:
            with suppress(Unreadable):
                target, data = new + path[len(old) :], read_file(path)
                if data is not None and not (os.path.islink(path) or os.path.lexists(target)):
                    self.writes += (Write(target, None, data), Write(path, data, None))
                    self._carried[target], self.dates[target] = data, os.path.getmtime(path)

    def _settle(self, wanted: _Wanted, data: bytes) -> None:
        source, path = wanted.source, wanted.path
        if source.restored_from:
            self.copies[source.restored_from] += 1
        if path in self._carried or os.path.lexists(path):
            is_same = self._read(source, path) == data
            self.same += wanted.is_memory and is_same
            self.differing += wanted.is_memory and not is_same
        elif not _traits(data).isdisjoint(self._strangers_in(source)):
            self.differing += wanted.is_memory  # it has been renamed since
        elif self._may_write(source, path):
            self.writes.append(Write(path, None, data))
            self.dates[path] = wanted.updated
            if not is_within(path, self._own_folder):
                self.put_back[source.path] += 1
        else:
            self.not_written += 1

    def _may_write(self, source: Source, path: str) -> bool:
        """In a checkout git decides what is there, and an instruction file can import any other."""
        if not is_within(os.path.realpath(path), os.path.realpath(source.path)):
            return False
        if is_within(source.path, self._own_folder):
            return True
        if DIALECTS[source.dialect].is_instructions:
            return False
        return not source.boundary or checkout_of(source.boundary) is None

    def _strangers_in(self, source: Source) -> set[str]:
        """The traits of the folder's files that the backup does not have."""
        if source.id not in self._strangers:
            is_project = DIALECTS[source.dialect].is_instructions
            listed = () if is_project else walk(source.path, source.boundary).files
            carried = (path for path in self._carried if is_within(path, source.path))
            texts = (self._read(source, path) for path in {*listed, *carried} - self._paths)
            self._strangers[source.id] = {t for data in texts if data for t in _traits(data)}
        return self._strangers[source.id]

    def _read(self, source: Source, path: str) -> bytes | None:
        if path in self._carried:
            return self._carried[path]
        if not source.boundary or is_within(os.path.realpath(path), source.boundary):
            with suppress(Unreadable):
                return read_file(path)
        return None


def _traits(data: bytes) -> set[str]:
    return {digest(data), Document(text_of(data), "").value("name")} - {""}


def _renamed_folders(
    workspace: Workspace, backup: Backup, matching: Matching
) -> Iterator[tuple[str, str]]:
    for record in backup.scopes:
        if record.kind == ScopeKind.USER and not backup.manifest.scope:
            then = Scope(id=record.id, kind=record.kind, name="", person_id=record.person)
            now = matching.scopes[record.id]
            yield shared_place(workspace, then).path, shared_place(workspace, now).path
