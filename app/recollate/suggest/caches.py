"""What the rules remember between runs, so that an edit costs only the reading of that note.

A count of entries alone would keep every version of a large file that agents edit all day.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast

from recollate.suggest.note import Note

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_ENTRIES = 32_768  # of one function
_MOST_OUTDATED_CHARACTERS = 4_000_000

_clearers: list[Callable[[], None]] = []


def text_cache(function: Function, most: int = _MOST_ENTRIES) -> Function:
    """For a function whose arguments hold a note's text."""
    cached = lru_cache(most)(function)
    _clearers.append(cached.cache_clear)
    return cast(Function, cached)


def recent_text_cache(function: Function) -> Function:
    """For a result that is large, and wanted only while its note is being read."""
    return text_cache(function, 128)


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
        self._latest: dict[str, tuple[str | None, int]] = {}  # digest and length, by memory id
        self._outdated = 0

    def meet(self, notes: Iterable[Note]) -> None:
        """Empties the caches once the texts that have since been edited add up to much."""
        for note in notes:
            now = note.memory.digest, len(note.document.text)
            before = self._latest.get(note.memory.id, now)
            self._latest[note.memory.id] = now
            if before != now:
                self._outdated += before[1]
        self.pass_by(0)

    def pass_by(self, characters: int) -> None:
        """For a text that is read outside a run, and may never be wanted again."""
        self._outdated += characters
        if self._outdated > _MOST_OUTDATED_CHARACTERS:
            self._outdated = 0
            for clear in _clearers:
                clear()


versions = _Versions()
