"""Taking a purged memory's words out of the held saves."""

from collections.abc import Collection

from sqlmodel import Session, select

from recollate.files.encoding import text_of
from recollate.files.links import loose_key
from recollate.store.held_tables import HeldSave
from recollate.store.sight import seeing_everything
from recollate.store.tables import Memory


def scrub_held_saves(session: Session, memory: Memory, secrets: Collection[str]) -> None:
    """Those that are for it, under its name, or hold one of its secrets go, decided or not."""
    with seeing_everything(session):
        ids = session.exec(select(HeldSave.id)).all()
        for held in (session.get_one(HeldSave, each) for each in ids):
            is_namesake = (held.scope_id, loose_key(held.name)) == (
                memory.scope_id,
                memory.name_key,
            )
            is_its_own = held.memory_key == memory.key or (is_namesake and not held.memory_key)
            texts = [held.name, text_of(held.data), *(each["text"] for each in held.comments)]
            if is_its_own or any(secret in text for secret in secrets for text in texts):
                session.delete(held)
