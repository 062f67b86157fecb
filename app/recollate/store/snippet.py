"""Marking a search's words in a text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from recollate.files.diff import Piece
from recollate.store.search_words import Word, has_cjk, without_cjk

_BEFORE, _LENGTH = 30, 170
_MOST_WORDS = 20


class Highlighter:
    def __init__(self, words: Sequence[Word]) -> None:
        self._words = sorted(words[:_MOST_WORDS], key=lambda word: -len(word.text))
        self._among_cjk = any(has_cjk(word.text) for word in self._words)

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        each = (f"(?:{word.pattern(among_cjk=self._among_cjk)})" for word in self._words)
        return re.compile("|".join(each), re.IGNORECASE)

    def _matches(self, text: str) -> Iterator[re.Match[str]]:
        if not self._words:
            return iter(())
        return self._pattern.finditer(text if self._among_cjk else without_cjk(text))

    def pieces(self, text: str) -> list[Piece]:
        pieces, done = [], 0
        for match in self._matches(text):
            pieces += [Piece(text[done : match.start()], False), Piece(match[0], True)]
            done = match.end()
        return [*pieces, Piece(text[done:], False)]

    def snippet(self, body: str) -> list[Piece]:
        """The stretch around the first match. Empty when there is none."""
        match = next(self._matches(body), None)
        if match is None:
            return []
        start = max(0, match.start() - _BEFORE)
        if start and (gap := re.search(r"\s", body[start : match.start()])):
            start += gap.end()
        stretch = " ".join(body[start : start + _LENGTH].split())
        opening = "…" if start > 0 else ""
        closing = "…" if start + _LENGTH < len(body) else ""
        return self.pieces(opening + stretch + closing)

    def opening(self, body: str) -> list[Piece]:
        """For a hit whose words all stand elsewhere than in its body."""
        stretch = " ".join(body[:_LENGTH].split())
        closing = "…" if len(body) > _LENGTH else ""
        return [Piece(stretch + closing, False)] if stretch else []
