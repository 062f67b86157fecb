"""The memory as it was: beside today's for a checkpoint, and by itself for a date."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlmodel import Session

from recollate.curate.checkpoint import Difference
from recollate.curate.guard import Guard
from recollate.files.diff import Diff
from recollate.files.document import Document
from recollate.files.paths import stem_of
from recollate.store.tables import Memory, Touch
from recollate.store.versions import versions_data
from recollate.web.views.change import masked_diff, state_notes

_MOST_FILES = 300
_DIFF_ROWS = 40
# Scanning and comparing stop here, so that a preview stays quick.
_MOST_COMPARED_BYTES = 2 * 1024 * 1024
_MOST_SHOWN_CHARACTERS = 20_000


@dataclass(frozen=True)
class Compared:
    difference: Difference
    notes: list[str]
    diff: Diff | None


@dataclass(frozen=True)
class MemoryThen:
    touch: Touch
    memory: Memory
    name: str
    description: str
    text: str
    is_cut: bool


def compared(guard: Guard, found: Sequence[Difference]) -> list[Compared]:
    """From now to then: what a restore would do."""
    views, room = [], _MOST_COMPARED_BYTES
    for each in found[:_MOST_FILES]:
        now, then = each.now.on_disk, each.then.on_disk
        shown = None
        if now != then:
            room -= len(now or b"") + len(then or b"")
            if room >= 0:
                shown = masked_diff(guard, now, then, _DIFF_ROWS)
        views.append(Compared(each, state_notes(guard, each.now.state(), each.then.state()), shown))
    return views


def memories_then(
    session: Session, guard: Guard, present: Sequence[tuple[Touch, Memory]]
) -> list[MemoryThen]:
    data = versions_data(session, [touch.after_version for touch, _ in present])
    views = []
    for touch, memory in present:
        document = Document(
            guard.masked_text_of(data.get(touch.after_version)), stem_of(touch.after["path"])
        )
        text = document.body[:_MOST_SHOWN_CHARACTERS]
        views.append(
            MemoryThen(
                touch, memory, document.name, document.description, text, text != document.body
            )
        )
    return views
