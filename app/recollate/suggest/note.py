"""A file as the rules read it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from sqlmodel import Session

from recollate.agents.dialect import Dialect
from recollate.files.document import Document
from recollate.files.encoding import text_of
from recollate.files.paths import stem_of
from recollate.files.pointers import Pointer
from recollate.store.database import chunks
from recollate.store.reasons import is_log
from recollate.store.tables import Memory
from recollate.store.versions import versions_data
from recollate.suggest.turns import in_turns


@dataclass(eq=False)
class Note:
    """A memory or an instruction file that can be read, and that holds no secret."""

    memory: Memory
    dialect: Dialect
    document: Document
    pointer: Pointer | None = None  # its hook is masked
    index: Memory | None = None  # the file that holds the pointer

    @cached_property
    def is_log(self) -> bool:
        """Its old entries are history, and never stale."""
        return is_log(self.memory)

    @property
    def told(self) -> str:
        """Its description, then its body: one text to search."""
        return f"{self.document.description}\n\n{self.document.body}"

    @property
    def when(self) -> float:
        """When it became true, as far as that is known."""
        return self.memory.valid_from or self.memory.updated

    @property
    def is_dated(self) -> bool:
        """A file's own time says little: a copy or a clone sets it."""
        return bool(self.memory.valid_from) or self.memory.updated_from != "file"

    @property
    def can_retire(self) -> bool:
        """Whether a fix may take the whole file away."""
        dialect = self.dialect
        return not (self.memory.pinned or dialect.holds_many_facts or dialect.read_only)

    def line_at(self, offset: int) -> int:
        """The line of the file, from 1, at an offset in the body."""
        return self.document.body_line + self.document.body.count("\n", 0, offset)


def read_notes(session: Session, memories: Sequence[tuple[Memory, Dialect]]) -> Iterator[Note]:
    """Unmasked, so give no withheld one."""
    for some in chunks(memories):
        data = versions_data(session, [memory.version_id for memory, _ in some])
        for memory, dialect in in_turns(some):
            text = text_of(data.get(memory.version_id))
            yield Note(memory, dialect, Document(text, stem_of(memory.path)))
