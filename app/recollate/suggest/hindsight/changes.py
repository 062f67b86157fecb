"""Changes that a text records: this became that, or this is gone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

from recollate.suggest.caches import sparse_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.names import is_code_like, tokens
from recollate.suggest.hindsight.prose import Passage, sentences_with

_VALUE = (
    r"(?<![A-Za-z0-9_./@-])[`*\"']{0,3}+(?P<%s>[A-Za-z0-9_./@:-]{1,120}+)(?:\(\))?[`*\"']{0,3}+"
)
_OLD, _NEW = _VALUE % "old", _VALUE % "new"
_WORD = r"(?:\s[a-z]{1,12})?"
_OLD_AND_NEW = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_OLD}\s?(?:→|->|=>|⇒)\s?{_NEW}",
        rf"\b(?:from|von|de|da|с)\s{_OLD}{_WORD}\s(?:to|zu|auf|nach|à|vers|a|para|на)\s{_NEW}",
        rf"\b(?:renamed|moved)\s(?:\S{{1,30}}+\s){{0,3}}?{_OLD}{_WORD}\sto\s{_NEW}",
        rf"\b(?:decided|decision|resolution|resolved)\W{{1,4}}+(?:to\s)?rename\s"
        rf"(?:\S{{1,30}}+\s){{0,3}}?{_OLD}\sto\s{_NEW}",
        rf"\breplaced\s(?:the\s)?{_OLD}{_WORD}\s(?:with|by)\s{_NEW}",
        rf"{_OLD}{_WORD}\s(?:was|is|were|has been|got)\s(?:now\s|since\s)?"
        rf"(?:renamed(?:\sto)?|moved to|replaced (?:by|with))\s{_NEW}",
        rf"{_NEW}\s\(?(?:was\s)?(?:renamed from|formerly|moved from)\s{_OLD}",
        rf"{_OLD}\s?(?:から|を|は|에서|[을를])\s?{_NEW}\s?(?:に|へ|으?로)",
        rf"{_OLD}\s?已?(?:重命名为|更名为|改名为|改为|改成|迁移到|替换为|升级到|增加到|调整为)\s?{_NEW}",
        rf"{_OLD}\s(?:wurde\s)?(?:in|zu|durch)\s{_NEW}\s(?:umbenannt|ersetzt)",
        rf"{_OLD}\s(?:\S{{1,8}}+\s){{0,2}}?(?:renommée?|renombrad[oa]|renomead[oa]|rinominato)"
        rf"\s(?:en|a|para|in)\s{_NEW}",
    )
]
_IS_GONE = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_OLD}{_WORD}\s(?:(?:was|were|has been|have been|is now|are now)\s(?:since\s)?\**"
        r"(?:removed|deleted|retired|gone)\b(?!\**\sfrom)|no longer exists?\b|is gone\b)",
        rf"{_OLD}\s?[はを은는을를]?\s?(?:削除済|廃止|已删除|已移除|已废弃|삭제됨|제거됨)",
    )
]
_FORMERLY = cues.Cue("formerly")
_ADVICE = cues.Cue("fix, todo, plan, nit, suggestion, example, e.g, such as, option")


class How(Enum):
    RENAMED = auto()
    MOVED = auto()  # or replaced
    CHANGED = auto()  # a value
    REMOVED = auto()


@dataclass(frozen=True)
class Change:
    how: How
    old: str
    new: str  # empty when it is gone
    sentence: Passage


@sparse_text_cache
def changes(text: str) -> tuple[Change, ...]:
    found: dict[tuple[str, str], Change] = {}
    wanted = cues.RENAME, cues.MOVE, cues.CHANGE, cues.GONE, _FORMERLY
    for sentence in sentences_with(text, *wanted):
        for change in _changes_in(sentence):
            found.setdefault((change.old, change.new), change)
    return tuple(found.values())


def is_name(value: str) -> bool:
    """Of code or of a product, and not just any word."""
    return is_code_like(value) or bool(re.fullmatch(r"[A-Z][a-z]{2,}|\w+(?:-\w+)+", value))


def _changes_in(sentence: Passage) -> Iterator[Change]:
    for pattern in _OLD_AND_NEW:
        for match in pattern.finditer(sentence.text):
            old, new = _value(match["old"]), _value(match["new"])
            if old and new and old != new and (how := _how(sentence, match)):
                yield Change(how, old, new, sentence)
    for pattern in _IS_GONE:
        for match in pattern.finditer(sentence.text):
            if is_code_like(old := _value(match["old"])) and _is_stated(sentence, match):
                yield Change(How.REMOVED, old, "", sentence)


def _value(written: str) -> str:
    value = written.rstrip(".:/")
    return value if tokens(value) == {value} else ""


def _how(sentence: Passage, match: re.Match[str]) -> How | None:
    near = sentence.prose[max(match.start() - 70, 0) : match.end() + 25]
    if not _is_stated(sentence, match):
        return None
    if cues.RENAME.search(near) or _FORMERLY.search(near):
        return How.RENAMED
    if cues.MOVE.search(near):
        return How.MOVED
    return How.CHANGED if cues.CHANGE.search(near) else None


def _is_stated(sentence: Passage, match: re.Match[str]) -> bool:
    """As a fact, and not as a plan or as advice."""
    lead = re.split(r"[;；]|\s[—–]\s", sentence.prose[: match.start()])[-1][-70:]
    near = lead + sentence.prose[match.start() : match.end() + 8]
    return not (cues.HEDGE.search(near) or cues.OPEN.search(near) or _ADVICE.search(lead))
