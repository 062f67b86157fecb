"""A memory's text, as it may be shown."""

from collections.abc import Sequence

from sqlmodel import Session

from recollate.curate.guard import Guard, SecretFound
from recollate.files.document import Document
from recollate.files.paths import stem_of
from recollate.store.headlines import Listable
from recollate.store.scanned import scanned_bodies
from recollate.store.tables import Memory
from recollate.store.versions import fetch_ahead, version_data


def masked_document(session: Session, guard: Guard, memory: Listable) -> Document:
    data = version_data(session, memory.version_id)
    return Document(guard.masked_text_of(data), stem_of(memory.path))


def masked_bodies(session: Session, guard: Guard, memories: Sequence[Listable]) -> list[str]:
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
