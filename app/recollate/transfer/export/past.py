"""From the rows of the history to a full export's records."""

import base64
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from sqlalchemy import true
from sqlmodel import Session, col, select

from recollate.curate.guard import Guard
from recollate.files.disk import digest
from recollate.files.encoding import text_of
from recollate.secrets.scan import find_values
from recollate.store.held_tables import HeldSave
from recollate.store.tables import Change, Json, Memory, Person, Source, Touch, Version
from recollate.store.versions import SMALLEST_WORTH_IT, difference, each_version
from recollate.transfer import records
from recollate.transfer.export.selection import Selection, path_in, streamed

_LONGEST_AS_TEXT = 1024 * 1024  # JSON can take six bytes for one, and a line has a limit


class Past:
    def __init__(self, session: Session, wanted: Selection) -> None:
        self.session = session
        self.wanted = wanted
        self.patched_bytes = 0
        ours = select(Memory.key, Memory.id).where(wanted.has_scope(Memory.scope_id))
        self.ids = dict(session.exec(ours).all())
        self.sources = {source.id: source for source in self._sources()}
        # One scope's export has no people, or restoring it would found a team.
        everybody = session.exec(select(Person).order_by(col(Person.joined))).all()
        self._people = everybody[:1] if wanted.scope_id else everybody

    def person(self, person_id: str | None) -> str | None:
        return self._people[0].id if person_id and self.wanted.scope_id else person_id

    def has_change(self, change_id: Any) -> Any:
        touching = select(Touch.change_id).where(self.wanted.has_memory(Touch.memory_key))
        return col(change_id).in_(touching) if self.wanted.scope_id else true()

    def people(self) -> Iterator[records.PersonRecord]:
        for person in self._people:
            facts = person.model_dump(include={"id", "name", "role", "joined", "removed"})
            has_account = person.has_account and not self.wanted.scope_id
            yield records.PersonRecord(**facts, has_account=has_account)

    def source_records(self) -> Iterator[records.SourceRecord]:
        for source in self.sources.values():
            yield records.SourceRecord(
                **source.model_dump(include={"id", "dialect", "label", "tracked"}),
                scope=source.scope_id,
                path=source.restored_from or source.path,
                shared=source.is_shared,
            )

    def versions(self, guard: Guard, files: dict[int, str]) -> Iterator[records.VersionRecord]:
        """`files` names today's texts in the zip, by memory key."""
        ours = self.wanted.has_memory(Version.memory_key)
        query = select(Version.dated, Version.secret, Version.marks, Memory.version_id).join(Memory)
        query = query.where(ours).order_by(col(Version.memory_key), col(Version.id))
        facts = self.session.exec(query.execution_options(yield_per=200))
        earlier_key, earlier = 0, b""
        for (version_id, key, data), row in zip(
            each_version(self.session, ours), facts, strict=True
        ):
            dated, secret, marks, today = row
            if self.wanted.scope_id and guard.known:  # its label may stand in another scope
                bare = {each.value: each for each in find_values(text_of(data), guard.known)}
                marks = [(each.start, each.end, each.kind) for each in bare.values()]
            if version_id == today:  # never a patch, so that it can be read by itself
                content = records.Text(file=files[key]) if key in files else as_text(data)
            else:
                content = self._as_patch(earlier if key == earlier_key else b"", data)
            earlier_key, earlier = key, data
            yield records.VersionRecord(
                id=version_id,
                memory=self.ids[key],
                content=content,
                sha256=digest(data),
                dated=dated[0] if dated else None,
                dated_from=dated[1] if dated else None,
                brings_secret=secret or bool(marks),
                secret_spans=list(marks or ()),
            )

    def _as_patch(self, earlier: bytes, data: bytes) -> records.Text:
        if min(len(earlier), len(data)) < SMALLEST_WORTH_IT:
            return as_text(data)
        self.patched_bytes += len(data)
        return records.Text(patch=base64.b64encode(difference(earlier, data)).decode())

    def memories(self) -> Iterator[records.MemoryRecord]:
        query = select(Memory).where(self.wanted.has_scope(Memory.scope_id))
        for memory in streamed(self.session, query.order_by(col(Memory.key))):
            facts = memory.model_dump()
            state = self._state(facts, memory.version_id)
            yield records.MemoryRecord(**facts, created=memory.born, state=state)

    def changes(self) -> Iterator[records.ChangeRecord]:
        query = select(Change).where(self.has_change(Change.id)).order_by(col(Change.id))
        for change in streamed(self.session, query):
            yield records.ChangeRecord(**change.model_dump(), person=self.person(change.person_id))

    def touches(self) -> Iterator[records.TouchRecord]:
        for touch in self._touches():
            yield records.TouchRecord(
                change=touch.change_id,
                memory=self.ids[touch.memory_key],
                is_subject=touch.is_subject,
                revision=touch.revision,
                before=self._state(touch.before, touch.before_version) if touch.before else None,
                after=self._state(touch.after, touch.after_version),
            )

    def _touches(self) -> Iterator[Touch]:
        query = select(Touch).where(self.wanted.has_memory(Touch.memory_key))
        return streamed(self.session, query.order_by(col(Touch.change_id), col(Touch.memory_key)))

    def _state(self, state: Json, version_id: int | None) -> records.FileState:
        source = self.sources[state["source_id"]]
        place: Json = {"source": source.id, "path": path_in(source, state["path"])}
        return records.FileState(**state | place, version=version_id)

    def _sources(self) -> Iterator[Source]:
        """With those of other scopes, from which a memory was moved here."""
        used: set[int] = set()
        for table in (Memory, HeldSave):
            query = select(table.source_id).where(self.wanted.has_scope(table.scope_id))
            used.update(self.session.exec(query.distinct()))
        for state in (col(Touch.before), col(Touch.after)):
            query = select(state["source_id"].as_integer()).distinct()
            used.update(self.session.exec(query.where(self.wanted.has_memory(Touch.memory_key))))
        every = self.session.exec(select(Source).order_by(col(Source.id)))
        return (source for source in every if source.id in used)


def as_text(data: bytes) -> records.Text:
    if len(data) <= _LONGEST_AS_TEXT:
        with suppress(UnicodeDecodeError):
            return records.Text(text=data.decode())
    return records.Text(base64=base64.b64encode(data).decode())
