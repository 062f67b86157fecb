"""One edit of a correction, as a preview shows it."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum

from recollate.files.phrases import Phrase, Span
from recollate.store.tables import Memory


class Part(StrEnum):
    BLOCK = "correction"
    LINE = "line"
    NAME = "name"
    FILE_NAME = "file name"
    TITLE = "title"
    VALUE = "frontmatter"
    POINTER_TITLE = "pointer's title"
    HOOK = "pointer's hook"
    SUCCESSOR = "new memory"
    NOTE = "note"
    ADDITION = "addition"


@dataclass(frozen=True)
class Edit:
    part: Part
    path: str
    memory: Memory | None  # None for a file that is yet to be made
    before: str
    after: str
    span: Span = (0, 0)  # of the file's text. Empty where the edit inserts
    line: int | None = None  # from 1
    key: str = ""  # the frontmatter's key, the file that a pointer leads to, or the agent
    doubt: str = ""  # why it is only offered
    is_ticked: bool = True
    number: int = 0  # among edits with the same mark

    @property
    def mark(self) -> str:
        """The same for this copy after other lines of its file have changed. It holds no words."""
        words = Phrase(self.before).text.casefold() if self.part == Part.LINE else ""
        is_of_the_body = self.part in (Part.BLOCK, Part.SUCCESSOR) and self.span[0] >= self.span[1]
        part = Part.BLOCK if is_of_the_body else self.part
        owner = self.memory.id if self.memory else self.path
        identity = repr((owner, part.value, self.key, words)).encode()
        return hashlib.sha256(identity).hexdigest()[:8]

    @property
    def id(self) -> str:
        return f"{self.mark}-{self.number}" if self.number else self.mark

    @property
    def label(self) -> str:
        return self.key if self.part == Part.VALUE else self.part.value


@dataclass(frozen=True)
class Unreached:
    """A copy that no edit can correct."""

    memory: Memory
    cause: str
