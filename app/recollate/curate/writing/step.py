"""What one change does to one file."""

import os
from dataclasses import dataclass, field, replace
from typing import Any

from recollate.curate.workspace import new_id
from recollate.curate.writing.describe import Description
from recollate.errors import Invalid
from recollate.files.document import Document
from recollate.files.encoding import NotText, text_of
from recollate.files.paths import stem_of
from recollate.files.pointers import Index
from recollate.files.walk import Found
from recollate.store.history import Snapshot
from recollate.store.reasons import FEEDBACK
from recollate.store.tables import Json, Memory


@dataclass(eq=False)
class Step:
    memory: Memory | None  # None until a new file is recorded
    before: Snapshot | None
    after: Snapshot
    is_index: bool
    is_subject: bool = False  # else it only follows along, as an index does on a forget
    is_authored: bool = False  # its text was just handed in, so it may hold no secret at all
    found: Found | None = None  # the file as it lies on disk afterwards
    remains: Json | None = None
    problem: str | None = None  # why a new file could not be read
    dated: tuple[float, str] | None = None  # when it was written and who says so, if not now
    description: Description | None = None  # of `after`, if that was worked out before the lock
    key: int = 0  # of its memory, once recorded
    new_id: str = field(default_factory=new_id)  # for its memory, if that is new

    @property
    def changes(self) -> bool:
        return self.before != self.after

    def set(self, **state: Any) -> None:
        self.after, self.description = replace(self.after, **state), None

    def answer_feedback(self) -> None:
        """Reports of stale or wrong text end when the text is rewritten, by whomever."""
        if not self.before or not self.after.reasons:
            return
        old, new = (Document(text_of(state.data), "") for state in (self.before, self.after))
        if _words(old) != _words(new):
            self.set(reasons=[each for each in self.after.reasons if each["doubt"] not in FEEDBACK])

    @property
    def document(self) -> Document:
        return document_of(self.after)

    @document.setter
    def document(self, document: Document) -> None:
        name = os.path.basename(self.after.path)
        self.set(data=document.encoding.encode(document.text, name))

    @property
    def index(self) -> Index:
        return index_of(self.after)

    @index.setter
    def index(self, index: Index) -> None:
        self.document = self.document.with_text(index.text)


def _words(document: Document) -> list[str]:
    """Wrapping and emphasis answer no report."""
    return f"{document.description} {document.body}".replace("**", "").replace("`", "").split()


def document_of(snapshot: Snapshot) -> Document:
    try:
        return Document.from_bytes(snapshot.data or b"", stem_of(snapshot.path))
    except NotText as error:
        raise Invalid(f"{snapshot.path} cannot be edited. {error}") from None


def index_of(snapshot: Snapshot) -> Index:
    return Index(document_of(snapshot).text, os.path.dirname(snapshot.path))
