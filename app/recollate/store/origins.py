"""Where imported memories came from, so that an import can be run again."""

from sqlalchemy import update
from sqlmodel import Field, Session, col

from recollate.files.disk import digest
from recollate.store.row import Row
from recollate.store.tables import Memory


class Origin(Row, table=True):
    """That an original was taken for a memory. It holds only digests, and outlives a purge."""

    id: int = Field(default=None, primary_key=True)
    mark: str
    scope_id: str  # into which it went, wherever the memory is now
    memory_id: str = Field(index=True)
    made_by: int | None  # the change, if the import wrote the memory
    original: str | None  # what the other store held. None after a purge
    written: str | None  # the `Version` that an edit here is merged from


def mark_of(origin: str) -> str:
    return digest(origin.encode(errors="replace"))[:32]


def own_mark(memory_id: str) -> str:
    """Of a memory in one of our exports."""
    return mark_of(f"\0{memory_id}")


def scrub_origins(session: Session, memory: Memory) -> None:
    """A digest would confirm a guess at the purged words. The marks stay, to keep those out."""
    its_own = update(Origin).where(col(Origin.memory_id) == memory.id)
    session.connection().execute(its_own.values(original=None, written=None))
    session.add(
        Origin(
            mark=own_mark(memory.id),
            scope_id=memory.scope_id,
            memory_id=memory.id,
            made_by=None,
            original=None,
            written=None,
        )
    )
