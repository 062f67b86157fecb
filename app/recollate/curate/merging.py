"""Bringing a draft up to date with what was saved while it was open."""

from dataclasses import replace

from sqlmodel import Session

from recollate.curate.guard import Guard
from recollate.curate.reading import open_document
from recollate.files.document import Document, Fields
from recollate.files.merge import merge
from recollate.files.paths import stem_of
from recollate.store import history
from recollate.store.tables import Memory


def merge_draft(
    session: Session, guard: Guard, memory: Memory, revision: int, draft: Fields
) -> tuple[Fields, int]:
    """A draft made on `revision`, with what changed since, and the count of clashes in its text.

    Where both changed a one-line field, the draft's value stands.
    """
    current = open_document(session, guard, memory).fields
    base_text = guard.masked_text_of(history.data_at_revision(session, memory, revision))
    base = Document(base_text, stem_of(memory.path)).fields
    merged = merge(base.text or "", draft.text or "", current.text or "")
    untouched = {
        name: getattr(current, name)
        for name in ("name", "description", "type")
        if getattr(draft, name) == getattr(base, name)
    }
    return replace(draft, text=merged.text, **untouched), merged.conflicts
