"""The tables. Times are seconds since the epoch. docs/storage.md describes the format."""

from enum import StrEnum
from typing import Any

from sqlalchemy import JSON, Index, text
from sqlmodel import Field

from recollate.store.row import Row
from recollate.store.state_column import StateColumn

Json = dict[str, Any]
_NEVER_REUSE_IDS = {"sqlite_autoincrement": True}
# Of a memory: that it may rank higher than its age allows.
IS_LIFTED = "liked > 0 OR pinned OR valid_from IS NOT NULL OR confirmed IS NOT NULL"


class Status(StrEnum):
    NORMAL = "normal"  # the only status whose file is in its source
    FORGOTTEN = "forgotten"
    MISSING = "missing"
    ARCHIVED = "archived"
    SUPERSEDED = "superseded"
    UNTRACKED = "untracked"  # its folder was removed from the workspace


RETIRED = (Status.ARCHIVED, Status.SUPERSEDED)


class ScopeKind(StrEnum):
    USER = "user"
    TEAM = "team"
    PROJECT = "project"


class Role(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    OWNER = "owner"

    def includes(self, other: "Role") -> bool:
        ladder = list(Role)
        return ladder.index(self) >= ladder.index(other)


class Setting(Row, table=True):
    name: str = Field(primary_key=True)
    value: Any = Field(sa_type=JSON, nullable=False)


class Person(Row, table=True):
    id: str = Field(primary_key=True)
    name: str
    role: str = Role.OWNER
    joined: float = 0
    name_key: str | None = Field(default=None, unique=True, index=True)  # what signs in
    password: str | None = None  # argon2
    removed: float | None = None  # the row stays, since changes name it

    @property
    def has_account(self) -> bool:
        """False for the one person of a workspace that is no team's."""
        return self.name_key is not None or self.removed is not None


class SignIn(Row, table=True):
    """A browser's cookie, or a link that leads to one."""

    digest: str = Field(primary_key=True)
    kind: str
    person_id: str = Field(foreign_key="person.id")
    expires: float
    device: str = ""  # its origin: "Firefox on Linux", or the id of the owner who made a link
    created: float | None = None
    last_used: float | None = None


class Scope(Row, table=True):
    id: str = Field(primary_key=True)
    kind: str
    name: str
    path: str | None = None  # a project's main folder, when it is known
    person_id: str | None = Field(default=None, foreign_key="person.id")


class Alias(Row, table=True):
    """A path, git remote or agent's folder by which a project is known."""

    value: str = Field(primary_key=True)
    scope_id: str = Field(foreign_key="scope.id")


class AddedFolder(Row, table=True):
    path: str = Field(primary_key=True)
    is_project: bool


class Source(Row, table=True):
    id: int = Field(default=None, primary_key=True)
    path: str = Field(unique=True)
    real_path: str
    boundary: str | None = None  # no symlink is followed out of it
    dialect: str
    label: str
    audience: str  # which agents see it, as a sentence
    scope_id: str = Field(foreign_key="scope.id", index=True)
    preference: int | None = None  # as a home for new memories: lowest first
    tracked: bool = True
    is_shared: bool = True  # agents' tools reach it
    # Until the first index is through, files older than this were found, not created.
    baseline: float | None = None
    problem: str | None = None
    # For instruction files, which lie among other files: globs, relative to `path`.
    patterns: list[str] | None = Field(default=None, sa_type=JSON)
    restored_from: str | None = None  # the folder that it is a backup's copy of; never opened


class Memory(Row, table=True):
    """A memory or an index file. All but its path is masked; exact bytes are in `Version`."""

    __table_args__ = (
        Index("ix_memory_list", "is_index", "withheld", "pinned", "updated", "status"),
        Index("ix_memory_survey", "source_id", "status", "path", "signature"),
        Index("ix_memory_scope", "scope_id", "status", "is_index", "withheld"),
        Index("ix_memory_scope_list", "scope_id", "is_index", "withheld", "pinned", "updated"),
        Index("ix_memory_updated", "is_index", "withheld", "updated"),
        Index("ix_memory_uses", "is_index", "withheld", "uses", "updated"),
        Index("ix_memory_name", "is_index", "withheld", "name"),  # with COLLATE NOCASE
        Index("ix_memory_away", "is_index", "changed", sqlite_where=text("status != 'normal'")),
        Index("ix_memory_lifted", "key", sqlite_where=text(IS_LIFTED)),
        _NEVER_REUSE_IDS,
    )

    key: int = Field(primary_key=True)
    id: str = Field(unique=True)
    is_index: bool
    source_id: int = Field(foreign_key="source.id")
    scope_id: str = Field(foreign_key="scope.id")
    path: str = Field(index=True)
    real_path: str = Field(index=True)
    signature: str
    status: str
    pinned: bool
    quiet: bool
    reasons: list[Json] = Field(sa_type=JSON, nullable=False)  # see reasons.py
    retirement: Json | None = Field(sa_type=JSON)  # a reason, and the id of any successor
    revision: int
    version_id: int | None  # its last readable text, also when the file is gone
    digest: str | None = Field(index=True)
    remains: Json | None = Field(sa_type=JSON)  # mode and symlinks of a file that we took away
    name: str
    description: str
    type: str
    kind: str
    kinds: str  # of agent that may read it, each between commas. Empty for all
    valid_from: float | None
    name_key: str = Field(index=True)
    stem_key: str = Field(index=True)
    withheld: bool
    problem: str | None  # why the file cannot be read
    note: str | None  # what was odd about it, though it could be read
    yaml_fault: str | None
    author: str
    updated: float
    updated_from: str
    stated_date: float | None  # the date in its frontmatter
    changed: float  # when its last change was recorded
    born: float = Field(index=True)  # `updated` as it was when the memory was first recorded
    uses: int
    # What its rank goes by, tallied from `Use` and `Rating`.
    ranked_uses: int
    last_used: float | None  # None while reads are not measured
    liked: int
    disliked: int
    confirmed: float | None


class StaleScope(Row, table=True):
    """A scope that changed since the rules last looked at it."""

    scope_id: str = Field(primary_key=True)
    mark: int  # new at every change, so that a run can tell whether it saw the last


class Tally(Row, table=True):
    """The number of memories that agree in all that a list is filtered by. See tallies.py."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    scope_id: str = Field(primary_key=True)
    source_id: int = Field(primary_key=True)
    type: str = Field(primary_key=True)
    status: str = Field(primary_key=True)
    withheld: bool = Field(primary_key=True)
    pinned: bool = Field(primary_key=True)
    quiet: bool = Field(primary_key=True)
    has_reasons: bool = Field(primary_key=True)
    memories: int


class Use(Row, table=True):
    """A recent read by an agent. It stops counting for rank if the agent only saves it again."""

    id: int = Field(default=None, primary_key=True)
    memory_key: int = Field(foreign_key="memory.key", index=True)
    reader: str
    time: float = Field(index=True)
    last_used_before: float | None
    is_ranked: bool = True


class Rating(Row, table=True):
    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    memory_key: int = Field(foreign_key="memory.key", index=True)
    verdict: str
    note: str
    author: str
    time: float


class AgentCall(Row, table=True):
    """When a kind of agent last called a tool or a hook."""

    kind: str = Field(primary_key=True)
    time: float


class Checkpoint(Row, table=True):
    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    change_id: int  # the newest change at the time
    time: float
    label: str
    author: str
    automatic: bool
    scope_id: str | None = Field(foreign_key="scope.id")  # the project of the agent that made it


class SecondPath(Row, table=True):
    """Another path, through a symlink, to a memory's file."""

    path: str = Field(primary_key=True)
    real_path: str = Field(index=True)
    source_id: int = Field(foreign_key="source.id", index=True)


class Version(Row, table=True):
    __table_args__ = (
        Index("ix_version_secret", "secret", sqlite_where=text("secret = 1")),
        _NEVER_REUSE_IDS,
    )

    id: int = Field(primary_key=True)
    memory_key: int = Field(foreign_key="memory.key", index=True)
    digest: str
    packed: bytes  # see versions.py
    base_id: int | None = None  # the version from which it is a difference
    depth: int = 0  # how many versions ago that file had a whole one
    size: int | None = None  # unpacked; not known of the oldest
    secret: bool  # it brings a finding, be it a false alarm, that the version before lacked
    # Start, end and kind of secrets that only a purged version told for what they are.
    marks: list[Any] | None = Field(default=None, sa_type=JSON)
    dated: list[Any] | None = Field(default=None, sa_type=JSON)  # its `updated`, and from what


class Change(Row, table=True):
    __table_args__ = (Index("ix_change_time", "time", "operation"), _NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    time: float
    operation: str = Field(index=True)
    author: str = Field(index=True)
    person_id: str | None = Field(default=None, foreign_key="person.id")
    reason: str = ""  # never holds a memory's words, which a purge would have to find
    reverts: int | None = Field(default=None, index=True)
    token_id: str | None = None  # also of an agent's change, which has no person


class Touch(Row, table=True):
    """What one change did to one file: its `Snapshot` before and after."""

    __table_args__ = (
        Index("ix_touch_memory", "memory_key", "change_id"),
        Index("ix_touch_scope", "scope_id", "change_id"),
    )

    change_id: int = Field(foreign_key="change.id", primary_key=True)
    memory_key: int = Field(foreign_key="memory.key", primary_key=True)
    scope_id: str = Field(foreign_key="scope.id")
    is_subject: bool  # false for an index or a linking memory that only followed along
    revision: int
    before: Json | None = Field(sa_type=StateColumn)
    after: Json = Field(sa_type=StateColumn, nullable=False)
    before_version: int | None
    after_version: int | None


class Link(Row, table=True):
    memory_key: int = Field(foreign_key="memory.key", primary_key=True)
    target: str = Field(primary_key=True)
    is_wiki: bool = Field(primary_key=True)
    target_key: str = Field(index=True)


class PointerTarget(Row, table=True):
    """That an index file points to a path."""

    memory_key: int = Field(foreign_key="memory.key", primary_key=True)
    path: str = Field(primary_key=True)
    folded: str = Field(index=True)


class Intent(Row, table=True):
    """One write of the plan under way. Rows that outlive their process mean a crash.

    A row with no text before or after is a folder to be made.
    """

    position: int = Field(primary_key=True)
    path: str
    before: bytes | None
    after: bytes | None
    mode: int | None
    is_link: bool
    temporary_name: str
    shared: int | None = None  # so many bytes at the start of `after` are `before`'s, and left out
    before_version: int | None = None  # it holds `before`, which is then left out


class FalseAlarm(Row, table=True):
    fingerprint: str = Field(primary_key=True)
    kind: str
    author: str
    time: float


class Correction(Row, table=True):
    """A claim that a person has corrected. It is watched for as long as its change stands."""

    __table_args__ = _NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    change_id: int = Field(index=True)
    wrong: str
    right: str
    source: str
    summary: str
    author: str
    time: float
    details: Json = Field(sa_type=JSON, nullable=False)  # its reach, and what it did to each copy
