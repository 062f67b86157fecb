"""What the rules remember between runs, so that an edit costs only the reading of that note.

There is room for the largest scope and some more. When that is used up, by other scopes or by
texts that have been edited since, all is let go but the knowledge of where there was nothing.
"""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from itertools import count
from typing import Any, Generic, TypeVar, cast

from sqlmodel import Session

from recollate.agents.dialect import Dialect
from recollate.files.document import Document
from recollate.store.tables import Memory
from recollate.suggest.note import Note, read_notes

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_ENTRIES = 32_768  # of one function
# Beside the largest scope. What is worked out of a million takes some 20 MB.
_SPARE_CHARACTERS, _LEAST_SPARE_CHARACTERS = 6_000_000, 2_000_000
_SPARE_SCOPES = 3  # as large as that one, since a small scope is soon read again
_LEAST_CHARACTERS = 500  # a shorter note takes about as much room
_MOST_BLANKS = 600_000  # about five for a memory, at 80 bytes each

_clearers: list[Callable[[], None]] = []
_blanks: dict[int, int] = {}  # by a hash of the arguments, a bit for each function
_bits = (1 << place for place in count())


def text_cache(function: Function, most: int = _MOST_ENTRIES) -> Function:
    """For a function whose arguments hold a note's text."""
    cached = lru_cache(most)(function)
    _clearers.append(cached.cache_clear)
    return cast(Function, cached)


def recent_text_cache(function: Function) -> Function:
    """For a result that is large, and wanted only while its note is being read."""
    return text_cache(function, 128)


def sparse_text_cache(function: Function) -> Function:
    """For one that returns a tuple, which for most texts is empty."""
    bit = next(_bits)
    known: dict[tuple[str, ...], Any] = {}  # no blank is in it, or its text would be kept too
    _clearers.append(known.clear)

    def remembering(*texts: str) -> Any:
        if _blanks.get(key := hash(texts), 0) & bit:
            return ()
        if found := known.get(texts) or function(*texts):
            if len(known) >= _MOST_ENTRIES:
                known.clear()
            known[texts] = found
        else:
            if len(_blanks) >= _MOST_BLANKS:
                _blanks.clear()
            _blanks[key] = _blanks.get(key, 0) | bit
        return found

    return cast(Function, remembering)


class PerText(Generic[Result]):
    """Remembers what was worked out from a note's `told`, by its file's digest."""

    def __init__(self, work_out: Callable[..., Result]) -> None:
        self._work_out = work_out
        self._known: dict[Hashable, Result] = {}
        _clearers.append(self._known.clear)

    def __call__(self, note: Note, *more: Hashable) -> Result:
        key = note.memory.digest, *more
        try:
            return self._known[key]
        except KeyError:
            if len(self._known) >= _MOST_ENTRIES:
                self._known.clear()
            result = self._known[key] = self._work_out(note.told, *more)
            return result


class _Versions:
    def __init__(self) -> None:
        self._documents: dict[tuple[str | None, str], Document] = {}  # by digest and path
        self._held = self._largest_scope = 0  # characters

    def of(self, session: Session, memories: Sequence[tuple[Memory, Dialect]]) -> list[Document]:
        """Of one scope. Unmasked, so give no withheld one."""
        keys = [(memory.digest, memory.path) for memory, _ in memories]
        found = {key: known for key in keys if (known := self._documents.get(key))}
        unread = [each for each, key in zip(memories, keys, strict=True) if key not in found]
        for note in read_notes(session, unread):
            key = note.memory.digest, note.memory.path
            found[key] = self._documents[key] = note.document
            self._held += _size(note.document)
        self._largest_scope = max(self._largest_scope, sum(map(_size, found.values())))
        return [found[key] for key in keys]

    def pass_by(self, characters: int) -> None:
        """For a text that is read outside a run, and may never be wanted again."""
        self._held += characters
        self.make_room()

    def make_room(self) -> None:
        spare = max(_SPARE_SCOPES * self._largest_scope, _LEAST_SPARE_CHARACTERS)
        if self._held > self._largest_scope + min(spare, _SPARE_CHARACTERS):
            self.let_go()

    def let_go(self) -> None:
        self._held = self._largest_scope = 0
        self._documents.clear()
        for clear in _clearers:
            clear()


def _size(document: Document) -> int:
    return max(len(document.text), _LEAST_CHARACTERS)


versions = _Versions()
