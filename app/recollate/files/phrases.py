"""Finding a phrase in Markdown as a reader would. Spans are of the text as it is written.

Case, wrapping, emphasis, links, quote marks and Unicode's several spellings hide no copy. A phrase
is never found within a longer word or number.
"""

import re
import unicodedata
from functools import cached_property
from itertools import pairwise

Span = tuple[int, int]

_UNSPACED = (
    r"\u0e00-\u0e7f\u1100-\u11ff\u3000-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    r"\U00020000-\U0003ffff"
)
_LETTER = rf"[^\W_{_UNSPACED}]"
_ACCENT = r"[\u0300-\u036f]"
_TOKEN = rf"(?s){_LETTER}++|\s++|."  # not compiled here, or every start would wait for it
# Each stands for one character, so that a span fits the text before and after.
_LOOK_ALIKES = {
    **dict.fromkeys(map(ord, "‘’‚‛ʼ"), "'"),
    **dict.fromkeys(map(ord, "“”„‟"), '"'),
    **dict.fromkeys(map(ord, "‐‑‒–—−"), "-"),
    **{wide: chr(wide - 0xFEE0) for wide in range(0xFF01, 0xFF5F)},
}
_MARK = r"[*_`~\\\[\]\xad\u200b]"
_LINK_END = r"\]\([^()\s]{0,500}+\)"
_MARKS = rf"(?:{_LINK_END}|{_MARK}){{0,6}}"
_SPACE = r"[^\S\r\n]{0,200}+"
# One line end, and what may start a line that carries on a quote, a comment or a list.
_WRAP = rf"\\?(?:\r\n?|\n)(?:{_SPACE}>){{0,9}}{_SPACE}(?:(?:[-*+#]|//)[ \t]{_SPACE})?"
_GAP = rf"{_MARKS}(?=\s){_SPACE}(?:{_WRAP})?{_MARKS}"
_OPEN_GAP = rf"{_MARKS}(?:(?=\s){_SPACE}(?:{_WRAP})?{_MARKS})?"
_WORD_START = rf"(?<!{_LETTER})(?<!{_ACCENT})(?<!{_LETTER}[-_.])"
_WORD_END = rf"(?!{_LETTER}|{_ACCENT}|[-_.]{_LETTER}|(?<=\d),\d{{3}}|'t\b)"
_TYPED_MARKS = re.compile(r"`|\*\*|~~|(?<![^\n])[ \t]*+(?:>[ \t]|[-*+][ \t]|#{1,6}[ \t])")
_TYPED_EMPHASIS = re.compile(r"(?<!\S)([*_])(?=\w)([^*_]{1,200})\1(?!\w)")
_TYPED_LINK = re.compile(rf"\[([^\[\]]{{1,200}}){_LINK_END}")
_SEPARATORS = re.compile(r"[\W_]+")


class Phrase:
    def __init__(self, typed: str, *, keeps_case: bool = False) -> None:
        bare = _TYPED_MARKS.sub("", _TYPED_LINK.sub(r"\1", unicodedata.normalize("NFC", typed)))
        bare = " ".join(_TYPED_EMPHASIS.sub(r"\2", bare).translate(_LOOK_ALIKES).split())
        bare = bare.rstrip(".,;:!。 ")
        is_quoted = bare.count('"') == 2 and bare[0] == bare[-1] == '"'
        self.text = bare[1:-1].rstrip(".。") if is_quoted else bare
        self._flags = re.NOFLAG if keeps_case else re.IGNORECASE

    @property
    def has_words(self) -> bool:
        return any(map(str.isalnum, self.text))

    def spans(self, text: str) -> list[Span]:
        if not (self.has_words and self.may_be_in(comparable(text))):
            return []
        even = text if text.isascii() else text.translate(_LOOK_ALIKES)
        return [match.span() for match in self._pattern.finditer(even)]

    def may_be_in(self, lower: str) -> bool:
        """For a `comparable` text. Most lack one of its words, which is far quicker to tell."""
        return all(map(lower.__contains__, self._longest_words))

    def is_in(self, text: str) -> bool:
        return bool(self.spans(text))

    def is_in_name(self, name: str) -> bool:
        """Also where it is spelled like a file, as in `api-port-8080`."""
        is_one_word = bool(name) and " " not in name and bool(self._flags)
        return self.is_in(name) or (is_one_word and self._as_name.is_in(_spaced(name)))

    @cached_property
    def _as_name(self) -> "Phrase":
        return Phrase(_spaced(self.text))

    @cached_property
    def _longest_words(self) -> list[str]:
        words = dict.fromkeys(re.findall(_TOKEN, comparable(self.text)))
        return sorted(filter(str.isalnum, words), key=len, reverse=True)[:4]

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        tokens = re.findall(_TOKEN, self.text)
        parts = [_WORD_START if re.match(_LETTER, tokens[0]) else "", _spellings(tokens[0])]
        for at, (before, token) in enumerate(pairwise(tokens), 1):
            neighbours = tokens[at - 1 : at + 2] if token == " " else (before, token)
            # Scripts without spaces wrap anywhere, and set Latin words apart or not.
            is_open = any(re.match(f"[{_UNSPACED}]", each) for each in neighbours)
            if token == " ":
                parts.append(_OPEN_GAP if is_open else _GAP)
            else:
                if before != " ":
                    parts.append(_OPEN_GAP if is_open else _MARKS)
                parts.append(_spellings(token))
        parts.append(_WORD_END if re.match(_LETTER, tokens[-1]) else "")
        return re.compile("".join(parts), self._flags)


def comparable(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)).casefold()


def _spellings(token: str) -> str:
    apart = unicodedata.normalize("NFD", token)
    return re.escape(token) if apart == token else f"(?:{re.escape(token)}|{re.escape(apart)})"


def _spaced(name: str) -> str:
    return _SEPARATORS.sub(" ", unicodedata.normalize("NFC", name))
