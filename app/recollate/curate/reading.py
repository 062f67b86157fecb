"""A memory's text and pointer, as they may be shown."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from sqlmodel import Session

from recollate.agents.dialect import INDEX_NAME, Cut
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard, SecretFound
from recollate.curate.indexes import as_written
from recollate.files.document import Document, Fields
from recollate.files.lines import plain
from recollate.files.merge import merge
from recollate.files.paths import stem_of
from recollate.files.pointers import Index
from recollate.store import history, memories
from recollate.store.links import indexes_pointing_to
from recollate.store.scanned import scanned_bodies
from recollate.store.tables import Memory, Source
from recollate.store.versions import fetch_ahead, version_data


@dataclass(frozen=True)
class ShownPointer:
    index: Memory
    title: str
    hook: str
    line: int  # from 1
    lines: int
    cut: Cut | None  # set when the agent stops reading above it


def masked_document(session: Session, guard: Guard, memory: Memory) -> Document:
    data = version_data(session, memory.version_id)
    return Document(guard.masked_text_of(data), stem_of(memory.path))


def masked_bodies(session: Session, guard: Guard, memories: Sequence[Memory]) -> list[str]:
    """For snippets and comparisons: an accent may be spelled otherwise than in the file."""
    bodies = scanned_bodies(session, memories)
    if rest := [memory for memory in memories if memory.key not in bodies]:
        fetch_ahead(session, (memory.version_id for memory in rest))
        bodies |= {memory.key: masked_document(session, guard, memory).body for memory in rest}
    return [bodies[memory.key] for memory in memories]


def open_document(session: Session, guard: Guard, memory: Memory) -> Document:
    """Refuses a withheld memory, whose masked text must not be taken for the real one."""
    if memory.withheld and (sightings := guard.sightings(version_data(session, memory.version_id))):
        raise SecretFound(sightings, "the memory is withheld. Redact or forget it in the console.")
    return masked_document(session, guard, memory)


def pointer_to(session: Session, guard: Guard, memory: Memory) -> ShownPointer | None:
    """In its source's own index if there is one there, else in any other."""
    source = session.get_one(Source, memory.source_id)
    own, paths = os.path.join(source.path, INDEX_NAME), memories.paths_of(session, memory)
    for index_file in sorted(indexes_pointing_to(session, paths), key=lambda m: m.path != own):
        text = masked_document(session, guard, index_file).text
        index = Index(text, os.path.dirname(index_file.path))
        for pointer in index.find(as_written(index, paths)):
            cut = DIALECTS[source.dialect].cut(text) if index_file.path == own else None
            cut = cut if cut and pointer.first >= cut.line else None
            title, hook = plain(pointer.title), plain(pointer.hook)
            return ShownPointer(index_file, title, hook, pointer.first + 1, len(index.lines), cut)
    return None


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
