"""What a reader finds in another store. Nothing here has been checked for secrets."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from recollate.files.document import Fields
from recollate.store.tables import ScopeKind, Status


@dataclass(frozen=True)
class ScopeHint:
    """Where a memory belonged. A project is looked up by its remotes, then path, then name."""

    kind: ScopeKind = ScopeKind.USER
    name: str = ""  # a project's
    path: str = ""
    remotes: tuple[str, ...] = ()  # URLs, or `host/path`


@dataclass(frozen=True)
class Incoming:
    """A memory to import."""

    origin: str  # the same at every reading, whatever becomes of its text: "mem0:<id>"
    name: str  # of a file, its path below its scope, without `.md`: the text may give another
    content: bytes | Fields = field(repr=False)  # a file that is kept as it is, or a record
    scope: ScopeHint = ScopeHint()
    more: Mapping[str, str] = field(default_factory=dict, repr=False)  # a record's frontmatter
    created: float | None = None
    updated: float | None = None
    pinned: bool = False
    quiet: bool = False
    status: Status = Status.NORMAL  # a forgotten one is listed in the preview, and left out
    successor: str | None = None  # the origin of the memory that supersedes it
    doubts: tuple[str, ...] = field(default=(), repr=False)  # reasons that make it suspect
    memory_id: str | None = None  # the id that it had in Recollate, for our own exports
    is_origin_unique: bool = False  # as an id is. A file's path counts only within one scope
    is_sensitive: bool = False  # says its own store, so it comes only when asked for
    real_path: str | None = None  # of a file that is read where it lies
    label: str = ""  # names a record where its words may not be shown, such as "item 3"

    @property
    def exact_origin(self) -> str | None:
        """Many folders are called `notes`, so only this tells a file from another of its name."""
        if self.is_origin_unique or self.memory_id:
            return self.origin
        return self.real_path and f"file:{self.real_path}"


@dataclass(frozen=True)
class Unusable:
    """An entry that cannot become a memory. The others are imported all the same."""

    label: str  # a file's path, or "item 3"
    cause: str  # a sentence
    is_secret: bool = False  # says its own store


@dataclass(frozen=True)
class Remark:
    """A warning about the store as a whole."""

    text: str


Finding = Incoming | Unusable | Remark
