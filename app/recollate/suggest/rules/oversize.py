"""A body or a hook so long that it costs more than it tells."""

from collections.abc import Iterator

from recollate.suggest.fixes import open_editor
from recollate.suggest.note import Note
from recollate.suggest.originals import originals
from recollate.suggest.rule import Fault, Quote, Rule, note_by_note
from recollate.suggest.scope_view import ScopeView

# In characters: past the first it is doubtful, past the second sure.
LONG_BODY, OVERLONG_BODY = 20_000, 40_000
LONG_HOOK, OVERLONG_HOOK = 300, 600
_OPENING = 200


def find(scope: ScopeView) -> list[Fault]:
    return note_by_note(scope, scope.lasting(originals), _faults_of)


def _faults_of(_scope: ScopeView, note: Note) -> Iterator[Fault]:
    memory, body = note.memory, note.document.body
    if len(body) > LONG_BODY:
        is_loaded = note.dialect.is_instructions
        cost = "every session loads them" if is_loaded else "a reader pays for all of them"
        yield Fault(
            memory,
            [memory.path],
            f"“{memory.name}” has {len(body):,} characters, and {cost}. Split or shorten it.",
            [open_editor(memory)],
            {"part": "body", "doublings": _doublings(len(body), LONG_BODY)},
            [Quote(memory, body[:_OPENING] + "…", note.document.body_line)],
            is_doubtful=len(body) <= OVERLONG_BODY or note.is_log,  # a log is searched
        )
    if note.pointer and note.index and len(hook := note.pointer.hook) > LONG_HOOK:
        line = note.pointer.first + 1
        yield Fault(
            memory,
            [note.index.path, memory.path],
            f"The hook of “{memory.name}” has {len(hook):,} characters, which every session "
            "loads. One line is enough to tell when to read it.",
            [open_editor(note.index, line)],
            {"part": "hook", "doublings": _doublings(len(hook), LONG_HOOK)},
            [Quote(note.index, hook, line, "Its hook")],
            is_doubtful=len(hook) <= OVERLONG_HOOK,
        )


def _doublings(length: int, limit: int) -> int:
    """A rejection holds until the text is in the next class of size."""
    return ((length - 1) // limit).bit_length()


RULE = Rule("oversize", "Too long to be read", 1, find)
