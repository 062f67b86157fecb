"""The notes of a scope that are compared, with plain copies gathered."""

import os
from dataclasses import dataclass, field

from recollate.suggest.caches import text_cache
from recollate.suggest.note import Note
from recollate.suggest.pairs.statement import Statement
from recollate.suggest.scope_view import ScopeView

FEWEST_TERMS = 2


@dataclass(eq=False)
class Entry:
    """One text, and the notes that hold it."""

    statement: Statement
    notes: list[Note] = field(default_factory=list)
    is_own: bool = False  # else it is only user-wide, and this is a project

    @property
    def note(self) -> Note:
        return self.notes[0]

    @property
    def is_one_fact(self) -> bool:
        return not self.note.dialect.holds_many_facts


def entries_of(scope: ScopeView) -> list[Entry]:
    """The scope's own first. A log's entries are history, so logs are left out."""
    entries: dict[object, Entry] = {}
    for view in filter(None, (scope, scope.widest)):
        for note in view.once(distinct_notes):
            statement = statement_of(note)
            if statement.term_count >= FEWEST_TERMS:
                key = note if note.dialect.holds_many_facts else statement.wording
                entries.setdefault(key, Entry(statement, [], view is scope)).notes.append(note)
    return list(entries.values())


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
