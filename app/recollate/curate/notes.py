"""Short texts that go with a status, a rating or a checkpoint. Agents read them too."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

from sqlmodel import Session

from recollate import limits
from recollate.curate.guard import Guard, SecretFound
from recollate.curate.known_secrets import KnownSecrets
from recollate.files.document import one_line
from recollate.files.lines import plain


def checked_note(
    guard: Guard, text: str | None, what: str = "note", limit: int = limits.NOTE_CHARACTERS
) -> str:
    note = one_line(plain(text or ""))
    limits.check_length(what, note, limit)
    if sightings := guard.sightings(note.encode()):
        raise SecretFound([replace(s, place=f"the {what}") for s in sightings], "take it out.")
    return note


def note_mask(session: Session) -> Callable[[str], str]:
    """For showing stored notes: a value in one may have turned out to be a secret since."""
    guard = cache(lambda: Guard(session, session.info[KnownSecrets]))
    return lambda note: note and guard().masked(note)
