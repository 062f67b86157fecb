"""A full export that has been checked from end to end."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from recollate import limits
from recollate.agents.registry import DIALECTS
from recollate.errors import TooLarge
from recollate.store.tables import ScopeKind
from recollate.store.versions import size_after
from recollate.transfer import records
from recollate.transfer.archive import BadArchive
from recollate.transfer.exported import Export, decoded
from recollate.transfer.parcel import Parcel


class Backup(Export):
    def __init__(self, parcel: Parcel) -> None:
        super().__init__(parcel)
        self.check_sums()
        self.counts: Counter[str] = Counter()  # of records, by section
        self.places: set[tuple[int, str]] = set()  # each source and path that a file has had
        self.last_change = 0
        self.with_secrets: set[str] = set()  # memories' ids
        self._owners: dict[int, str] = {}  # each version's memory
        self._last_versions: dict[str, int] = {}
        self._patched_bytes = 0
        self._seen: set[Hashable] = set()
        known: dict[str, Any] = {}
        for kind in records.SECTIONS:
            ids = known[kind.section] = set()
            for record in self.read(kind, known):
                self.counts[kind.section] += 1
                if (record_id := _identity(record)) is not None:
                    if record_id in ids:
                        raise BadArchive(f"{kind.file_name()} lists {record_id} twice")
                    ids.add(record_id)
                self._check(record)
        self.people = list(self.read(records.PersonRecord))
        self.scopes = list(self.read(records.ScopeRecord))
        self.sources = {source.id: source for source in self.read(records.SourceRecord)}
        self._check_whole(known["memories"])
        for _ in self.versions():  # last, since this takes longest
            pass

    def _check(self, record: records.Record) -> None:
        match record:
            case records.SourceRecord() if record.dialect not in DIALECTS:
                raise BadArchive(
                    f"this Recollate does not know folders of the kind “{record.dialect[:60]}”"
                )
            case records.VersionRecord():
                self._check_version(record)
            case records.MemoryRecord():
                self._check_states(record.id, [record.state])
            case records.ChangeRecord():
                self.last_change = max(self.last_change, record.id)
            case records.TouchRecord():
                self._check_states(record.memory, filter(None, (record.before, record.after)))
            case records.HeldRecord(content=records.Text() as content):
                self._check_once(content)
                self.text(content)

    def _check_version(self, version: records.VersionRecord) -> None:
        if version.id <= self._last_versions.get(version.memory, -1):
            raise BadArchive(f"the versions of memory {version.memory} are out of order")
        self._owners[version.id], self._last_versions[version.memory] = version.memory, version.id
        self._check_once(version.content)
        if version.content.patch is not None:
            self._patched_bytes += size_after(decoded(version.content.patch)) or limits.FILE_BYTES
            if self._patched_bytes > limits.HISTORY_BYTES:
                raise TooLarge("Its old versions have more than 64 GiB of text, the limit.")
        if version.brings_secret:
            self.with_secrets.add(version.memory)

    def _check_once(self, content: records.Text) -> None:
        """Or a small archive could unpack to any size."""
        if content.file in self._seen:
            raise BadArchive(f"two texts in it are the file “{content.file}”")
        if content.file is not None:
            self._seen.add(content.file)

    def _check_states(self, memory_id: str, states: Iterable[records.FileState]) -> None:
        for state in states:
            if state.version is not None and self._owners[state.version] != memory_id:
                raise BadArchive(f"memory {memory_id} has the text of another")
            self.places.add((state.source, state.path))

    def _check_whole(self, memory_ids: set[str]) -> None:
        if not memory_ids.issuperset(self._last_versions):
            raise BadArchive("it has versions of a memory that it lacks")
        owners = [scope.person for scope in self.scopes if scope.kind == ScopeKind.USER]
        everybody = sorted(person.id for person in self.people)
        if not everybody or None in owners:
            raise BadArchive("it lacks a person")
        if self.manifest.scope is None and sorted(map(str, owners)) != everybody:
            raise BadArchive("not every person in it has one user-wide scope")


def _identity(record: records.Record) -> Hashable:
    match record:
        case records.TouchRecord():
            return record.change, record.memory
        case records.LineCheckRecord():
            return record.memory, record.digest
        case records.WaitingRecord():
            return record.memory
    return getattr(record, "id", None)
