"""The notes of a scope that are compared, with plain copies gathered."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from recollate.suggest.caches import text_cache
from recollate.suggest.note import Note
from recollate.suggest.pairs.statement import Statement
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.turns import in_turns
from recollate.suggest.workings import Follower

FEWEST_TERMS = 2


@dataclass(eq=False)
class Entry:
    """One text, and the notes that hold it."""

    statement: Statement
    place: int  # among its scope's
    notes: list[Note] = field(default_factory=list)
    is_own: bool = False  # else it is only user-wide, and this is a project

    @property
    def note(self) -> Note:
        return self.notes[0]

    @property
    def is_one_fact(self) -> bool:
        return not self.note.dialect.holds_many_facts


class Entries(Follower):
    """The scope's own first. A log's entries are history, so logs are left out."""

    def __init__(self, scope: ScopeView) -> None:
        self._by_key: dict[object, Entry] = {}
        self._of_note: dict[Note, Entry | None] = {}
        for view in filter(None, (scope, scope.widest)):
            for note in in_turns(view.lasting(distinct_notes)):
                self._of_note[note] = self._enter(note, is_own=view is scope)
        self.all = list(self._by_key.values())
        self.of_several = [entry for entry in self.all if len(entry.notes) > 1]
        self.reworded: list[tuple[Entry, Statement]] = []  # by the last edits, with what each said

    def _enter(self, note: Note, *, is_own: bool) -> Entry | None:
        if (statement := statement_of(note)).term_count < FEWEST_TERMS:
            return None
        fresh = Entry(statement, len(self._by_key), [], is_own)
        entry = self._by_key.setdefault(_key(note, statement), fresh)
        entry.notes.append(note)
        return entry

    def follow(self, scope: ScopeView, edited: Sequence[Note]) -> bool:
        """Unless a note joins or leaves others, or comes to say too little."""
        self.reworded = []
        for note in filter(self._of_note.__contains__, edited):
            entry, new = self._of_note[note], statement_of(note)
            if entry and entry.statement == new and len(entry.notes) == 1:
                continue
            if entry is None or len(entry.notes) > 1 or new.term_count < FEWEST_TERMS:
                return False
            del self._by_key[_key(note, entry.statement)]
            if self._by_key.setdefault(_key(note, new), entry) is not entry:
                return False
            self.reworded.append((entry, entry.statement))
            entry.statement = new
        return True


def _key(note: Note, statement: Statement) -> object:
    return note if note.dialect.holds_many_facts else statement.wording


def in_order(entries: Iterable[Entry]) -> list[Entry]:
    """Each once."""
    return sorted(set(entries), key=lambda entry: entry.place)


def distinct_notes(scope: ScopeView) -> list[Note]:
    """Of the copies that a repository's worktrees have of one file, the main tree's."""
    kept: dict[object, Note] = {}
    sources = {view.source.id: view.source for view in scope.sources}
    for note in sorted(scope.notes, key=lambda note: _remoteness(scope, note)):
        tree = sources[note.memory.source_id].boundary
        if not note.is_log:
            kept.setdefault(os.path.relpath(note.memory.path, tree) if tree else note, note)
    return sorted(kept.values(), key=lambda note: note.memory.path)


def statement_of(note: Note) -> Statement:
    document = note.document
    return _statement(note.memory.name, document.description or "", document.body)


@text_cache
def _statement(name: str, description: str, body: str) -> Statement:
    return Statement(name, description, body.replace("\r\n", "\n"))


def _remoteness(scope: ScopeView, note: Note) -> tuple[bool, int]:
    path = note.memory.path
    return not path.startswith(f"{scope.scope.path}{os.sep}"), len(path)
