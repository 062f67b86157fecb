"""Marking a search's words in a text."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property

from recollate.files.diff import Piece
from recollate.store.search_words import Word, has_cjk, without_cjk

_BEFORE, _LENGTH = 30, 170
_MOST_WORDS = 20
_SPACE = re.compile(r"\s")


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

    def _first_place(self, text: str) -> int | None:
        """A plain word is mostly found without a pattern, which takes long to compile."""
        if len(self._words) == 1 and (word := self._words[0]).is_prefix and word.text.isalnum():
            lowered, wanted = text.lower(), word.text.lower()
            at = lowered.find(wanted)
            while at > 0 and lowered[at - 1].isalnum():
                at = lowered.find(wanted, at + 1)
            if wanted.isascii() and (text if at < 0 else text[:at]).isascii():
                return None if at < 0 else at
        match = next(self._matches(text), None)
        return match.start() if match else None

    def pieces(self, text: str) -> list[Piece]:
        pieces, done = [], 0
        for match in self._matches(text):
            pieces += [Piece(text[done : match.start()], False), Piece(match[0], True)]
            done = match.end()
        return [*pieces, Piece(text[done:], False)]

    def snippet(self, body: str) -> list[Piece]:
        return self.pieces(stretch) if (stretch := self.stretch(body)) else []

    def stretch(self, body: str) -> str:
        """Around the first match. Empty when there is none."""
        if (first := self._first_place(body)) is None:
            return ""
        start = max(0, first - _BEFORE)
        if start and (gap := _SPACE.search(body, start, first)):
            start = gap.end()
        stretch = " ".join(body[start : start + _LENGTH].split())
        before = "…" if start > 0 else ""
        after = "…" if start + _LENGTH < len(body) else ""
        return before + stretch + after


def opening(body: str) -> str:
    """For a hit whose words all stand elsewhere than in its body."""
    stretch = " ".join(body[:_LENGTH].split())
    return f"{stretch}…" if stretch and len(body) > _LENGTH else stretch
