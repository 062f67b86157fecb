"""Where a backup's files lie in this workspace.

A folder in the backup is only ever compared with the sources that this workspace has found by
itself. What matches none of them is kept as a copy, in the workspace's own folder.
"""

import os
import re
import time

from sqlalchemy import func
from sqlmodel import Session, select

from recollate import limits
from recollate.agents.registry import DIALECTS, SHARED
from recollate.curate.catching_up.listing import would_list
from recollate.curate.restored import restored_source
from recollate.curate.shared_store import shared_place
from recollate.curate.workspace import Workspace
from recollate.files.paths import is_within
from recollate.store.scopes import tracked_sources
from recollate.store.tables import Memory, Source
from recollate.transfer.archive import BadArchive
from recollate.transfer.records import FileState, SourceRecord
from recollate.transfer.restore.backup import Backup
from recollate.transfer.restore.matching import Matching

_ROOT = re.compile(r"(?:[A-Za-z]:)?/")


class Placing:
    def __init__(
        self, workspace: Workspace, session: Session, backup: Backup, matching: Matching
    ) -> None:
        self._workspace = workspace
        self._backup = backup
        self._matching = matching
        self._last_id = session.exec(select(func.max(Source.id))).one() or 0
        self._found_paths = set(session.exec(select(Memory.path)))
        self.sources: dict[str, Source] = {}  # by path, as they will be
        for source in tracked_sources(session):
            self._keep(Source(**source.model_dump()))
        self._homes = self._match_sources()
        self._places = {place: self._place(*place) for place in sorted(backup.places)}

    def locate(self, state: FileState) -> tuple[Source, str]:
        return self._places[state.source, state.path]

    def source(self, source_id: int) -> Source:
        return self._homes.get(source_id) or self._copy_of(self._backup.sources[source_id])

    def store(self, session: Session) -> None:
        for source in self.sources.values():
            source.baseline = time.time()  # its other files are found, not created
            session.merge(source)
        session.flush()

    def _keep(self, source: Source) -> None:
        scope = self._matching.successors.get(source.scope_id)
        if scope:
            source.scope_id = scope.id
            if source.dialect == SHARED.key:
                source.path = source.real_path = shared_place(self._workspace, scope).path
        if not self._matching.founds_team or (scope and source.dialect == SHARED.key):
            self.sources[source.path] = source

    def _match_sources(self) -> dict[int, Source]:
        homes: dict[int, Source] = {}
        free = {path: each for path, each in self.sources.items() if each.dialect != SHARED.key}
        records = self._backup.sources.values()
        for record in records:
            if record.dialect == SHARED.key:
                homes[record.id] = self._shared_store(record)
                continue
            for path in self._matching.spellings(record.path):
                if path in free and free[path].dialect == record.dialect:
                    homes[record.id] = free.pop(path)
                    break
        by_title = {(each.scope_id, each.dialect, each.label): each for each in free.values()}
        for record in records:
            title = self._matching.scopes[record.scope].id, record.dialect, record.label
            if record.id not in homes and record.tracked and title in by_title:
                homes[record.id] = by_title.pop(title)
        for source_id, home in homes.items():
            if home.dialect != SHARED.key and not DIALECTS[home.dialect].is_instructions:
                home.is_shared = self._backup.sources[source_id].shared
        return homes

    def _shared_store(self, record: SourceRecord) -> Source:
        scope = self._matching.scopes[record.scope]
        place = shared_place(self._workspace, scope)
        source = Source(
            path=place.path,
            real_path=place.path,
            dialect=SHARED.key,
            label=place.label,
            audience=place.audience,
            scope_id=scope.id,
            preference=place.preference,
        )
        return self._added(source)

    def _copy_of(self, record: SourceRecord) -> Source:
        scope_id = self._matching.scopes[record.scope].id
        dialect = DIALECTS[record.dialect]
        source = restored_source(self._workspace, record.path, dialect, record.label, scope_id)
        source.tracked = record.tracked
        source.is_shared &= record.shared
        return self._added(source)

    def _added(self, source: Source) -> Source:
        if source.path not in self.sources:
            source.id = self._last_id = self._last_id + 1
            self.sources[source.path] = source
        return self.sources[source.path]

    def _place(self, source_id: int, written: str) -> tuple[Source, str]:
        record, home = self._backup.sources[source_id], self._homes.get(source_id)
        root = _ROOT.match(written) if DIALECTS[record.dialect].is_instructions else None
        relative = f"elsewhere/{written[root.end() :]}" if root else written
        _check_path(relative)
        if home and root:
            for path in self._matching.spellings(os.path.normpath(written)):
                if path in self._found_paths:
                    return home, path
        elif home:
            path = _joined(home, relative)
            if path in self._found_paths or would_list(home, path):
                return home, path
            if home.dialect == SHARED.key:
                raise BadArchive(f"“{written[:200]}” is no name for a memory's file")
        copy = self._copy_of(record)
        return copy, _joined(copy, relative)


def _check_path(relative: str) -> None:
    parts = relative.split("/")
    if {"", ".", ".."}.intersection(parts) or len(parts) > 2 * limits.FOLDER_DEPTH:
        raise BadArchive(f"the path “{relative[:200]}” does not lie within its folder")


def _joined(source: Source, relative: str) -> str:
    path = os.path.join(source.path, *relative.split("/"))
    if os.path.normpath(path) != path or not is_within(path, source.path):  # on Windows
        raise BadArchive(f"the path “{relative[:200]}” does not lie within its folder")
    return path
