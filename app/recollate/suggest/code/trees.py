"""The working trees that a scope's notes speak of."""

import os
from dataclasses import dataclass, field
from functools import cached_property

from recollate.agents.claude import AddedFolder
from recollate.files.git import Checkout, checkout_of
from recollate.files.git_past import Head, head_of, listed_files
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

_MOST_TREES = 4  # each may have a history of its own to read


@dataclass
class Tree:
    head: Head
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def files(self) -> list[str] | None:
        """From its root. None if git could not list them all: then nothing is known to be gone."""
        return listed_files(self.head.root)


def trees_of(scope: ScopeView) -> list[Tree]:
    """The main one first. A note that lies in a worktree speaks of that one."""
    heads = ((head_of(checkout), notes) for checkout, notes in scope.lasting(_notes_by_checkout))
    return [Tree(head, notes) for head, notes in heads if head]


def _notes_by_checkout(scope: ScopeView) -> list[tuple[Checkout, list[Note]]]:
    path = scope.scope.path
    main = checkout_of(path) if path and os.path.isdir(path) else None
    if main is None or main.root != os.path.realpath(path or ""):
        return []
    checkouts: dict[int, Checkout] = {}
    for view in scope.sources:
        own = checkout_of(view.source.boundary) if view.source.boundary else None
        if not isinstance(view.dialect, AddedFolder):  # such a folder may be about anything
            checkouts[view.source.id] = own or main
    notes: dict[Checkout, list[Note]] = {main: []}
    for note in (*scope.instructions, *scope.notes):
        if note.memory.source_id in checkouts and not note.is_log:
            notes.setdefault(checkouts[note.memory.source_id], []).append(note)
    return [(checkout, its) for checkout, its in notes.items() if its][:_MOST_TREES]
