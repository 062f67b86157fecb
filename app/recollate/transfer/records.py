"""The export format: a manifest, and one class for each file of JSON lines.

docs/storage.md describes it. A field that older readers must not overlook takes a new `VERSION`.
"""

import re
from typing import Annotated, ClassVar, Literal

from pydantic import (
    BaseModel,
    Field,
)

from recollate.curate.correct.fact import Mode
from recollate.standing import Verdict
from recollate.store.held_tables import HeldState
from recollate.store.history import Operation
from recollate.store.reasons import Doubt
from recollate.store.review_tables import Decision
from recollate.store.suggestion_tables import State
from recollate.store.tables import Role, ScopeKind, Status
from recollate.transfer.record_fields import (
    ChangeId,
    Count,
    Id,
    MemoryId,
    Name,
    PersonId,
    ScopeId,
    SourceId,
    Time,
    VersionId,
    Words,
)

FORMAT = "recollate-export"
VERSION = 1
MANIFEST = "recollate.json"
DATA_FOLDER = "_data"
# None of these names a folder or an endpoint, or starts a download.
CARRIED_SETTINGS = re.compile(r"agents\..+|review\..+|suggestions\.(retired_terms|as_reasons)")


class Manifest(BaseModel):
    format: str
    version: int
    kind: Literal["plain", "full"]
    created: Time
    scope: Name | None = None  # the one that it is limited to
    home: Name | None = None  # to know the same folders under another
    salt: Name | None = None  # of the false alarms' fingerprints
    settings: dict[str, bool | int | str] = {}
    checksums: dict[str, str] = {}  # SHA-256, by file


class Record(BaseModel):
    section: ClassVar[str]

    @classmethod
    def file_name(cls) -> str:
        return f"{DATA_FOLDER}/{cls.section}.jsonl"


class PersonRecord(Record):
    section = "people"
    id: Id
    name: Name
    role: Role
    has_account: bool
    joined: Time
    removed: Time | None = None


class ScopeRecord(Record):
    section = "scopes"
    id: Id
    kind: ScopeKind
    name: Name
    folder: Name  # in the zip
    is_own: bool = False  # the user-wide scope of whoever exported
    person: PersonId | None = None
    path: Name | None = None
    aliases: list[Name] = []


class FileRecord(Record):
    """One of today's files in the zip."""

    section = "files"
    file: Name
    id: Id
    scope: ScopeId
    kind: Literal["memory", "index", "instructions"]
    created: Time
    updated: Time
    pinned: bool = False
    quiet: bool = False
    doubts: list[Words] = []


class SourceRecord(Record):
    section = "sources"
    id: Count
    scope: ScopeId
    dialect: Name
    label: Name
    path: Name
    tracked: bool = True
    shared: bool = True


class Reason(BaseModel):
    id: Id
    doubt: Doubt
    author: Name
    note: Words
    time: Time
    newer: Id | None = None


class Retirement(BaseModel):
    reason: Words
    successor: Id | None = None


class FileState(BaseModel):
    source: SourceId
    path: Name  # within the source; absolute for an instruction file from elsewhere
    version: VersionId | None = None
    status: Status = Status.NORMAL
    pinned: bool = False
    quiet: bool = False
    reasons: list[Reason] = []
    retirement: Retirement | None = None


class Text(BaseModel):
    """Exactly one of these."""

    text: str | None = None
    base64: str | None = None
    file: Name | None = None
    patch: str | None = None  # base64 of a zstd frame, with the version before it as prefix


class VersionRecord(Record):
    section = "versions"
    id: Count
    memory: Id
    content: Text
    sha256: str
    dated: Time | None = None
    dated_from: Name | None = None
    brings_secret: bool = False
    secret_spans: list[tuple[Count, Count, Name]] = []


class MemoryRecord(Record):
    section = "memories"
    id: Id
    is_index: bool = False
    revision: Count
    state: FileState
    author: Name
    created: Time
    updated: Time
    updated_from: Name
    changed: Time
    uses: Count = 0
    ranked_uses: Count = 0
    last_used: Time | None = None


class ChangeRecord(Record):
    section = "changes"
    id: Annotated[Count, Field(ge=1)]
    time: Time
    operation: Operation
    author: Name
    person: PersonId | None = None
    reason: Words = ""
    reverts: Count | None = None


class TouchRecord(Record):
    section = "touches"
    change: ChangeId
    memory: MemoryId
    is_subject: bool
    revision: Count
    before: FileState | None = None
    after: FileState


class CheckpointRecord(Record):
    section = "checkpoints"
    id: Count
    after_change: Count
    time: Time
    label: Words
    author: Name
    automatic: bool = False
    scope: ScopeId | None = None


class RatingRecord(Record):
    section = "ratings"
    memory: MemoryId
    verdict: Verdict
    note: Words = ""
    author: Name
    time: Time


class LineCheckRecord(Record):
    section = "line-checks"
    memory: MemoryId
    digest: Name
    author: Name
    time: Time


class FalseAlarmRecord(Record):
    section = "false-alarms"
    id: Name  # the fingerprint
    kind: Name
    author: Name
    time: Time


class CorrectionRecord(Record):
    section = "corrections"
    change: ChangeId
    wrong: Words
    right: Words
    source: Words
    summary: Words
    wordings: list[Words] = []
    mode: Mode | None = None
    author: Name
    who: Name
    time: Time
    project: ScopeId | None = None
    scopes: list[ScopeId] | None = None  # None for all
    also_covers: list[MemoryId] = []
    settled: list[Name] = []
    corrected: list[Id] = []
    touched: list[Id] = []


class DecisionRecord(Record):
    """On a suggestion. The rules find its quotes and fixes again."""

    section = "decisions"
    id: Id
    rule: Name
    scope: ScopeId
    memory: MemoryId
    message: Words = ""
    topic: Words = ""
    revisions: dict[Id, Count] = {}
    state: State
    time: Time
    until: Time | None = None
    author: Name | None = None
    change: Count | None = None


class Run(BaseModel):
    """Changes to one file that are reviewed together."""

    memory: MemoryId
    first_change: Count
    last_change: Count
    author: Name
    time: Time
    index: MemoryId | None = None
    pointer_since: Count | None = None


class WaitingRecord(Run, Record):
    section = "to-review"


class ReviewRecord(Record):
    section = "reviews"
    run: Run
    decision: Decision
    author: Name
    person: PersonId | None = None
    time: Time
    version: VersionId | None = None
    change: Count | None = None


class Remark(BaseModel):
    author: Name
    time: Time
    text: Words


class CommentRecord(Remark, Record):
    section = "comments"
    memory: MemoryId
    person: PersonId | None = None


class HeldRecord(Record):
    section = "held-saves"
    id: Count
    operation: Literal["create", "edit", "forget"]
    source: SourceId
    memory: MemoryId | None = None
    name: Name
    base_version: VersionId | None = None
    content: Text | None = None
    supersedes: Id | None = None
    author: Name
    time: Time
    weight: Count = 0
    comments: list[Remark] = []
    state: HeldState
    decided: Time | None = None
    decided_by: Name | None = None
    change: Count | None = None


class OriginRecord(Record):
    """That another store's original was imported, or that a memory was purged. All digests."""

    section = "origins"
    mark: Name
    scope: ScopeId
    memory: Id
    change: Count | None = None
    original: Name | None = None
    written: Name | None = None


# Each refers only to those before it.
SECTIONS: tuple[type[Record], ...] = (
    *(PersonRecord, ScopeRecord, FileRecord, SourceRecord, VersionRecord, MemoryRecord),
    *(ChangeRecord, TouchRecord, CheckpointRecord, RatingRecord, LineCheckRecord),
    *(FalseAlarmRecord, CorrectionRecord, DecisionRecord, WaitingRecord, ReviewRecord),
    *(CommentRecord, HeldRecord, OriginRecord),
)
