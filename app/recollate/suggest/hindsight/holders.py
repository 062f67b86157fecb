"""Which notes hold some names or words."""

from collections import defaultdict
from collections.abc import Callable, Sequence, Set

from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

Held = Callable[[ScopeView, Note, Set[str]], Set[str]]  # those of the wanted that a note holds


def holders_of(
    scope: ScopeView, notes: Sequence[Note], held: Held, wanted: Set[str]
) -> defaultdict[str, dict[Note, None]]:
    """In the notes' order. All are read again only when others are wanted than the last time."""
    holders: defaultdict[str, dict[Note, None]] = defaultdict(dict)
    for note, words in scope.sifted(notes, held, wanted):
        for word in words:
            holders[word][note] = None
    return holders
