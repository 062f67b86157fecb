"""Marking a search's words in a text."""

import re
from collections.abc import Sequence

from recollate.files.diff import Piece
from recollate.store.search_words import Word

_BEFORE, _LENGTH = 30, 170
_MOST_WORDS = 20


class Highlighter:
    def __init__(self, words: Sequence[Word]) -> None:
        longest_first = sorted(words[:_MOST_WORDS], key=lambda word: -len(word.text))
        patterns = "|".join(f"(?:{word.pattern})" for word in longest_first)
        self._pattern = re.compile(patterns, re.IGNORECASE) if patterns else None

    def pieces(self, text: str) -> list[Piece]:
        pieces, done = [], 0
        for match in self._pattern.finditer(text) if self._pattern else ():
            pieces += [Piece(text[done : match.start()], False), Piece(match[0], True)]
            done = match.end()
        return [*pieces, Piece(text[done:], False)]

    def snippet(self, body: str) -> list[Piece]:
        """The stretch around the first match. Empty when there is none."""
        match = self._pattern.search(body) if self._pattern else None
        if match is None:
            return []
        start = max(0, match.start() - _BEFORE)
        if start and (gap := re.search(r"\s", body[start : match.start()])):
            start += gap.end()
        stretch = " ".join(body[start : start + _LENGTH].split())
        return self.pieces("…" * (start > 0) + stretch + "…" * (start + _LENGTH < len(body)))

    def opening(self, body: str) -> list[Piece]:
        """For a hit whose words all stand elsewhere than in its body."""
        stretch = " ".join(body[:_LENGTH].split())
        return [Piece(stretch + "…" * (len(body) > _LENGTH), False)] if stretch else []
