"""From a backup's records to the rows of the history."""

import os
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from sqlmodel import Session, SQLModel, select

from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.writing.catalogue import Catalogue
from recollate.curate.writing.describe import describe
from recollate.files.disk import digest
from recollate.store.database import insert_rows, last_id
from recollate.store.history import promote_followers
from recollate.store.tables import Change, Json, Memory, Touch, Version
from recollate.store.versions import packed_after, version_data
from recollate.transfer import records
from recollate.transfer.restore.backup import Backup
from recollate.transfer.restore.matching import Matching
from recollate.transfer.restore.placing import Placing

_BATCH = 200


class Past:
    """Keys and versions' ids go on from this workspace's, which a running process may know."""

    def __init__(
        self, session: Session, backup: Backup, matching: Matching, placing: Placing
    ) -> None:
        self.session = session
        self.backup = backup
        self.matching = matching
        self.placing = placing
        self._last_version = last_id(session, "version")
        ids = (memory.id for memory in backup.read(records.MemoryRecord))
        self.keys = {each: key for key, each in enumerate(ids, last_id(session, "memory") + 1)}

    def version(self, version_id: int | None) -> int | None:
        return None if version_id is None else self._last_version + 1 + version_id

    def person(self, person_id: str | None) -> str | None:
        return person_id and self.matching.people[person_id]

    def insert(self, table: type[SQLModel], rows: Iterable[Json]) -> None:
        waiting = iter(rows)
        while batch := list(islice(waiting, _BATCH)):
            insert_rows(self.session, table, batch)

    def store_versions(self) -> None:
        rows: list[Json] = []
        previous: dict[str, int | None] = {}
        for record, data in self.backup.versions():
            if record.memory in previous or len(rows) == _BATCH:  # it may build on the last
                self.insert(Version, rows)
                rows.clear()
            dated = None if record.dated is None else [record.dated, record.dated_from or "file"]
            rows.append(
                {
                    "id": self.version(record.id),
                    "memory_key": self.keys[record.memory],
                    "digest": record.sha256,
                    **packed_after(self.session, previous.get(record.memory), data),
                    "secret": record.brings_secret,
                    "marks": record.secret_spans or None,
                    "dated": dated,
                }
            )
            previous[record.memory] = self.version(record.id)
        self.insert(Version, rows)

    def store_memories(self, guard: Guard) -> None:
        """All that follows from a text is worked out here, and not taken from the backup."""
        waiting, catalogue = self.backup.read(records.MemoryRecord), Catalogue(self.session)
        while batch := list(islice(waiting, _BATCH)):
            self.insert(Memory, [self._memory(record, guard, catalogue) for record in batch])
            catalogue.flush()

    def store_changes(self) -> None:
        changes = (
            {**dict(record), "person_id": self.person(record.person)}
            for record in self.backup.read(records.ChangeRecord)
        )
        self.insert(Change, changes)
        self.insert(Touch, self._touches())
        if self.backup.manifest.scope:  # a change's subject may lie in another
            promote_followers(self.session, self.session.exec(select(Change.id)).all())

    def _memory(self, record: records.MemoryRecord, guard: Guard, catalogue: Catalogue) -> Json:
        source, path = self.placing.locate(record.state)
        key, version_id = self.keys[record.id], self.version(record.state.version)
        data = version_data(self.session, version_id)
        description = describe(data, path, record.is_index, source, guard)
        catalogue.put(key, description, record.author, is_new=True)
        unmeasured = 0 if DIALECTS[source.dialect].counts_uses else None
        return {
            **dict(record),
            **description.columns,
            **self._state(record.state),
            "key": key,
            "scope_id": source.scope_id,
            "real_path": os.path.realpath(path),
            "signature": "",  # so that the next catch-up compares it with the disk
            "version_id": version_id,
            "digest": None if data is None else digest(data),
            "born": record.created,
            "last_used": record.last_used or unmeasured,
            "liked": 0,
            "disliked": 0,
        }

    def _touches(self) -> Iterator[Json]:
        for record in self.backup.read(records.TouchRecord):
            before = record.before
            yield {
                "change_id": record.change,
                "memory_key": self.keys[record.memory],
                "scope_id": self.placing.locate(record.after)[0].scope_id,
                "is_subject": record.is_subject,
                "revision": record.revision,
                "before": before and self._state(before),
                "after": self._state(record.after),
                "before_version": self.version(before.version) if before else None,
                "after_version": self.version(record.after.version),
            }

    def _state(self, state: records.FileState) -> dict[str, Any]:
        source, path = self.placing.locate(state)
        return {
            "path": path,
            "source_id": source.id,
            "status": state.status,
            "pinned": state.pinned,
            "quiet": state.quiet,
            "reasons": [dict(reason) for reason in state.reasons],
            "retirement": state.retirement and dict(state.retirement),
        }
