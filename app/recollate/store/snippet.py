"""Marking a search's words in a text."""

import re
from collections.abc import Sequence

from recollate.files.diff import Piece
from recollate.store.search_words import Word, has_cjk

_BEFORE, _LENGTH = 30, 170
_MOST_WORDS = 20


class Highlighter:
    def __init__(self, words: Sequence[Word]) -> None:
        self._words = sorted(words[:_MOST_WORDS], key=lambda word: -len(word.text))
        self._patterns: dict[bool, re.Pattern[str]] = {}

    def _pattern_for(self, text: str) -> re.Pattern[str]:
        if (among_cjk := has_cjk(text)) not in self._patterns:
            each = (f"(?:{word.pattern(among_cjk=among_cjk)})" for word in self._words)
            self._patterns[among_cjk] = re.compile("|".join(each), re.IGNORECASE)
        return self._patterns[among_cjk]

    def pieces(self, text: str) -> list[Piece]:
        pieces, done = [], 0
        for match in self._pattern_for(text).finditer(text) if self._words else ():
            pieces += [Piece(text[done : match.start()], False), Piece(match[0], True)]
            done = match.end()
        return [*pieces, Piece(text[done:], False)]

    def snippet(self, body: str) -> list[Piece]:
        """The stretch around the first match. Empty when there is none."""
        match = self._pattern_for(body).search(body) if self._words else None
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
