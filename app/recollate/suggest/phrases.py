"""Where a note uses a word, and whether it speaks there of today or of what once was."""

import re
from dataclasses import dataclass
from functools import cached_property

from recollate.suggest.note import Note
from recollate.suggest.rule import Quote

_REACH = 400  # of a sentence, each way
_REACH_OF_HEADING = 4_000
# A line end is no boundary where a paragraph is only wrapped.
_BOUNDARY = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\b\d\d)(?<!\b\d)[.!?][*_)\"”]*+\s++(?![a-z\d])"
    r"|(?<=\d)\.\s++(?=[A-Z][a-z]*+ (?!\d))|[。\uff01\uff1f]"
    r"|\n(?=[ \t]*+(?:\n|[-*+] |\d++[.)] |[#|]|\*\*|```))"
)
_HEADING_OR_ROW = re.compile(r"[ \t]*+(?:#|\||```)")
_STRUCK = re.compile(r"~~[^~\n]++~~")
_NAMES = re.compile(r"`[^`\n]*+`|(?<![\w./-])[\w-]*+[_/][\w./-]*+", re.ASCII)
_OF_THE_PAST = re.compile(
    r"\b(?:removed|deleted|renamed|moved|dropped|replac(?:ed|es|ing)|superseded|supersedes"
    r"|retired|deprecated|obsolete|gone|former(?:ly)?|previous(?:ly)?|originally"
    r"|used to|no longer|any ?more|(?:not|n['\u2019]t) exists?|there is no|instead of"
    r"|(?:split|merged|folded|inlined|extracted|migrated|ported|switched) (?:in|out|from|to)\w*"
    r"|(?:not|never|n['\u2019]t) (?:use|say|call|re-?\w+|bring back)|correct(?:ed|ion)|histor\w+"
    r"|entfernt|gelöscht|umbenannt|früher|nicht mehr|supprimée?s?|renommée?s?|ancien(?:ne)?"
    r"|eliminad[oa]s?|renombrad[oa]s?|ya no|removid[oa]s?|renomead[oa]s?|rimoss[oa]|rinominat[oa]"
    r"|удал[её]н\w*|переименова\w+|перенес[её]н\w*|раньше|больше не)\b"
    r"|削除|廃止|改名|リネーム|名前を変更|移動|移行|以前|旧|訂正|删除|刪除|移除|废弃|弃用|重命名|更名|不再|原来|更正"
    r"|삭제|제거|폐기|이름 ?변경|이동|이전|예전|더 이상|정정",
    re.IGNORECASE,
)
# These say so only of what stands right beside them.
_PAST_BEFORE = re.compile(r"\b(?:was|were|old|legacy)\W+(?:\w+\W+){0,2}\Z", re.IGNORECASE)
_PAST_AFTER = re.compile(r"\W*+(?:\w++\W++)?(?:was|were|had)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Phrase:
    """Some words of a text, with what stands around them."""

    text: str
    start: int
    end: int

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]

    @cached_property
    def before(self) -> str:
        """From the start of their sentence."""
        first = max(0, self.start - _REACH)
        ends = [each.end() for each in _BOUNDARY.finditer(self.text, first, self.end + 1)]
        first = max((end for end in ends if end <= self.start), default=first)
        head, newline, rest = self.text[first : self.start].lstrip("\n").partition("\n")
        return rest if newline and _HEADING_OR_ROW.match(head) else head + newline + rest

    @cached_property
    def after(self) -> str:
        boundary = _BOUNDARY.search(self.text, self.end, self.end + _REACH)
        rest = self.text[self.end : boundary.end() if boundary else self.end + _REACH]
        return rest.partition("\n")[0] if _HEADING_OR_ROW.match(self.before) else rest.rstrip()

    @property
    def sentence(self) -> str:
        return (self.before + self.words + self.after).strip()

    @property
    def around(self) -> str:
        """The sentence's other words, without names from code."""
        marked = f"{self.before}_{self.after}"
        return _NAMES.sub(" ", marked)

    @property
    def heading(self) -> str:
        first = max(0, self.start - _REACH_OF_HEADING)
        above = self.text[first : self.start]
        _, mark, rest = (above if first else f"\n{above}").rpartition("\n#")
        return rest.partition("\n")[0] if mark else ""

    @property
    def is_struck(self) -> bool:
        first = max(0, self.start - _REACH)
        spans = _STRUCK.finditer(self.text, first, self.end + _REACH)
        return any(span.start() < self.start < span.end() for span in spans)

    @property
    def is_of_the_past(self) -> bool:
        """Whether the note itself says that they are gone, or were wrong."""
        is_beside = _PAST_BEFORE.search(self.before) or _PAST_AFTER.match(self.after)
        is_said = is_beside or _OF_THE_PAST.search(f"{self.heading}\n{self.around}")
        return bool(is_said) or self.is_struck


def quote_of(note: Note, phrase: Phrase) -> Quote:
    """For a phrase of `Note.told`."""
    offset = phrase.start - len(note.document.description) - 2
    if offset < 0:
        return Quote(note.memory, phrase.sentence, label="Its summary")
    return Quote(note.memory, phrase.sentence, note.line_at(offset))
