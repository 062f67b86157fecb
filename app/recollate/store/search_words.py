"""A person's words as FTS5 terms. They enter MATCH only as quoted strings."""

import re
import unicodedata
from dataclasses import dataclass

from recollate import limits

_CJK = (
    "\u0e00-\u0e7f\u1100-\u11ff\u3005-\u3007\u3040-\u30ff\u3130-\u318f\u3400-\u4dbf"
    "\u4e00-\u9fff\uac00-\ud7af\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003134f"
)
_CJK_CHARACTER = f"[{_CJK}]"  # compiled when it is first needed, since that takes milliseconds
# SQLite's tokenizer takes emoji newer than its tables for letters, and joins them to a word.
_SET_APART = f"([{_CJK}\u20ba-\u20cf\u23f4-\u23ff\U0001f000-\U0001faff])"
_TOKEN = re.compile(r"[^\W_]+")
# The tokenizer drops these, but `C++`, `C#` and `$HOME` mean nothing without them.
_SYMBOL = re.compile(r"[+#$%&=<>@^|~]")
_DOT_OR_DASHES = re.compile(r"(?<![\w.-])(?:\.|--?)[A-Za-z]")  # and so do `.NET` and `-v`
_AROUND_A_WORD = "\"'`“”‘’()[]{},.;:!?*"
_UNSEARCHABLE = re.compile("[\0\ud800-\udfff]")


def indexable(text: str) -> str:
    """With each character of scripts that use no spaces set apart, as a token of its own."""
    if text.isascii():
        return text
    return re.sub(_SET_APART, r" \1 ", unicodedata.normalize("NFC", text))


def as_written(indexed: str) -> str:
    """Without the spaces that `indexable` put in."""
    return indexed if indexed.isascii() else re.sub(f" {_SET_APART} ", r"\1", indexed)


@dataclass(frozen=True)
class Word:
    text: str
    is_prefix: bool

    @property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(indexable(self.text))

    @property
    def phrase(self) -> str | None:
        if not self.tokens:
            return None
        return '"' + indexable(self.text).replace('"', " ") + ('"*' if self.is_prefix else '"')

    @property
    def literal(self) -> str | None:
        """Text that must stand in a hit as typed, since its tokens do not tell it apart."""
        if not self.tokens:
            return indexable(self.text)
        bare = self._bare
        return indexable(bare) if _SYMBOL.search(bare) or _DOT_OR_DASHES.match(bare) else None

    @property
    def _bare(self) -> str:
        """Without the punctuation around it."""
        text = self.text.rstrip(_AROUND_A_WORD)
        start = len(text) - len(text.lstrip(_AROUND_A_WORD))
        return text[start - 1 if start and _DOT_OR_DASHES.match(text, start - 1) else start :]

    def pattern(self, *, among_cjk: bool) -> str:
        """A regular expression for where the word matches in a text.

        Milliseconds go into compiling the scripts' ranges. Without them, use `without_cjk`.
        """
        unspaced = _CJK if among_cjk else ""
        letter = rf"(?-i:[^\W_{unspaced}])"
        if self.literal:
            start = "(?<![a-zA-Z0-9-])" if is_option(self.literal) else ""
            return start + re.escape(self._bare or self.text)
        tokens = self.tokens
        # After the first letter, to which the engine can then skip.
        start = "" if has_cjk(tokens[0][0]) else f"(?<!{letter}.)"
        is_open = self.is_prefix or has_cjk(tokens[-1][0])
        end = "" if is_open else f"(?!{letter})"
        first, rest = tokens[0][0], [tokens[0][1:], *tokens[1:]]
        return first + start + r"(?:[^\w\0]|_){0,8}".join(map(re.escape, rest)) + end


def is_option(literal: str) -> bool:
    """Such as `-v` or `--force`."""
    return literal.startswith("-") and _DOT_OR_DASHES.match(literal) is not None


def has_cjk(text: str) -> bool:
    return not text.isascii() and re.search(_CJK_CHARACTER, text) is not None


def without_cjk(text: str) -> str:
    """As long as it was, with NULs in their place."""
    return text if text.isascii() else re.sub(_CJK_CHARACTER, "\0", text)


def plain_words(text: str) -> list[str]:
    """As the index splits a text."""
    return _TOKEN.findall(indexable(text).lower())


def parse_words(query: str) -> list[Word]:
    """The last word is a prefix, since it may be half typed."""
    limits.check_length("search", query, limits.SEARCH_CHARACTERS)
    texts = unicodedata.normalize("NFC", _UNSEARCHABLE.sub(" ", query)).split()
    return list(dict.fromkeys(Word(text, at == len(texts)) for at, text in enumerate(texts, 1)))
