"""A scope's notes, with each one that git copies into several worktrees counted once."""

import os

from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView


def originals(scope: ScopeView) -> list[Note]:
    """Instruction files too. Of copies that are the same, the main working tree's."""
    roots = {view.source.id: view.source.boundary for view in scope.sources}
    notes = (*scope.instructions, *scope.notes)
    first: dict[tuple[str, str | None], Note] = {}
    for note in sorted(notes, key=lambda note: roots[note.memory.source_id] != scope.scope.path):
        path, root = note.memory.path, roots[note.memory.source_id]
        first.setdefault((os.path.relpath(path, root) if root else path, note.memory.digest), note)
    return list(first.values())
