"""The line of an index that leads to a memory, as a page shows it."""

import os
from dataclasses import dataclass

from sqlmodel import Session

from recollate.agents.dialect import INDEX_NAME, Cut
from recollate.agents.registry import DIALECTS
from recollate.curate.guard import Guard
from recollate.curate.indexes import as_written
from recollate.curate.reading import masked_document
from recollate.files.lines import plain
from recollate.files.pointers import Index
from recollate.store import memories
from recollate.store.links import indexes_pointing_to
from recollate.store.tables import Memory, Source


@dataclass(frozen=True)
class ShownPointer:
    index: Memory
    title: str
    hook: str
    line: int  # from 1
    lines: int
    cut: Cut | None  # set when the agent stops reading above it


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
