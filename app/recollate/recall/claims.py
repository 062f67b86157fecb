"""Comparing what two texts claim, by their words alone.

Case, wrapping, emphasis, word endings and filler do not tell two claims apart. A negation, a
number or a day of the week does.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from recollate.store.search_words import indexable

_QUOTE_MARKS = re.compile(r"^(?:[ \t]*+>)++ ?", re.MULTILINE)
_BOUNDARY = re.compile(
    r"(?<=[.!?;])[*_`\"')]{0,4}\s+|[。！？；]|\n[ \t]*+(?:\n|[-*+•] |\d{1,3}[.)] |(?=#{1,6} |\|))"
)
_LIST_MARK = re.compile(r"\A\s*+(?:[-*+•]|\d{1,3}[.)]) ")
_HEADING = re.compile(r"^(#{1,6} .*)$", re.MULTILINE)
_LEAD_IN = re.compile(
    r"\A\W*+(?:(?:remember|reminder|note|important|fyi|fact|rule|why|how to apply)(?: that\b|\W*:)"
    r"|(?:per|from|according to) \S+\.md\W*)"
)
_WORD = re.compile(r"(?<![\w-])-\d+|[^\W_]+|[<>=+#≠≤≥%$]|!(?==)")
_CONTRACTION = re.compile(r"n['’]t\b|(?<=\bcan)not\b")
_POSSESSIVE = re.compile(r"['’]s\b")
_ENDING = re.compile(r"(?<=[a-z]{3})(?:ing|ed|es|e|(?<!s)s)\Z")
_FILLER = frozenset(
    re.findall(
        r"\w+",
        "a an the this that these those it its is are be been being do does please just also very"
        " really of for and we our us you your i my me",
    )
)
# Words that a rewording swaps freely, though they can matter to an exact repeat.
_SLIGHT = frozenset(
    re.findall(
        r"\w+",
        "to in on at by with as from so then there here which when was were has have had get gets"
        " will would should must can ca wo need needs always every each all any make sure",
    )
)
_NEGATIONS = frozenset(
    re.findall(
        r"\w+",
        "not no never none nothing without avoid stop stopped nicht nie kein keine pas jamais nunca"
        " não не нет 不 没 沒 未 勿 禁 别 않 없 금",
    )
)
_JAPANESE_NEGATION = re.compile("ない|ません|なく|べからず")
_DAYS = "monday tuesday wednesday thursday friday saturday sunday"
_MONTHS = "january february march april june july august september october november december"
_OPPOSED = (
    "before after enabled disabled enable disable allowed forbidden banned required optional true"
    " false off first last left right above below min max include exclude public private one two"
    " three four five six seven eight nine ten"
)
_TAKING_BACK = re.compile(
    r"no longer|not true|any ?more"
    r"|\b(?:wrong|incorrect|untrue|outdated|obsolete|correction|instead)\b"
)
_ALIKE = 0.8
_FEWEST_WORDS = 2
_MOST_COMPARED = 50


def _stem(word: str) -> str:
    return _ENDING.sub("", word)


_VALUES = frozenset(map(_stem, f"{_DAYS} {_MONTHS} {_OPPOSED}".split()))
_UNCOUNTED = frozenset(map(_stem, _SLIGHT | _NEGATIONS))
_NEGATING = frozenset(map(_stem, _NEGATIONS))


@dataclass(frozen=True)
class Claim:
    """One sentence."""

    words: tuple[str, ...]

    @cached_property
    def gist(self) -> frozenset[str]:
        return frozenset(self.words) - _UNCOUNTED

    @cached_property
    def is_negative(self) -> bool:
        return not _NEGATING.isdisjoint(self.words)

    @cached_property
    def values(self) -> frozenset[str]:
        return frozenset(w for w in self.gist if w in _VALUES or not w.isalpha())


def claims_in(text: str) -> list[Claim]:
    text = _QUOTE_MARKS.sub("", unicodedata.normalize("NFKC", text).casefold())
    claims = []
    for sentence in _BOUNDARY.split(_HEADING.sub(r"\1\n", text)):
        sentence = _LEAD_IN.sub("", _LIST_MARK.sub("", sentence).lstrip("# \n"))  # noqa: PLW2901
        spelled = _JAPANESE_NEGATION.sub(" not ", _CONTRACTION.sub(" not", sentence))
        words = _WORD.findall(indexable(_POSSESSIVE.sub("", spelled)))
        if kept := tuple(_stem(word) for word in words if word not in _FILLER):
            claims.append(Claim(kept))
    return claims


def wording(claims: Iterable[Claim]) -> tuple[str, ...]:
    """Equal for one text, however it is broken into sentences."""
    return tuple(word for claim in claims for word in claim.words)


def overlap(first: Iterable[Claim], second: Iterable[Claim]) -> float:
    """The share of the shorter text's words that the other has too."""
    ours, theirs = ({word for claim in claims for word in claim.gist} for claims in (first, second))
    return len(ours & theirs) / max(min(len(ours), len(theirs)), 1)


def brings_back(new_text: str, new: Sequence[Claim], old_text: str, old: Sequence[Claim]) -> bool:
    """Whether much of `old` is claimed again, or `new` is little else, and none is taken back."""
    if not new or not old:
        return False
    if wording(new) == wording(old):
        return True
    if set(_TAKING_BACK.findall(new_text.casefold())) - set(
        _TAKING_BACK.findall(old_text.casefold())
    ):
        return False
    pairs = list(_alike(new, old))
    agreeing = [(a, b) for a, b in pairs if a.is_negative == b.is_negative and _same_values(a, b)]
    repeated, echoed = {a for a, _ in agreeing}, {b for _, b in agreeing}
    if any(a not in repeated and b not in echoed for a, b in pairs):
        return False  # it negates a sentence, or gives it another value
    return (
        _weight(echoed) >= _weight(old) / 2 or _weight(repeated) > _weight(new) / 2
        if agreeing
        else False
    )


def _alike(new: Sequence[Claim], old: Sequence[Claim]) -> Iterable[tuple[Claim, Claim]]:
    """Pairs of sentences about the same thing, whatever they say of it."""
    holding: defaultdict[str, list[Claim]] = defaultdict(list)
    for claim in set(old):
        for word in claim.gist - claim.values:
            holding[word].append(claim)
    for claim in set(new):
        ours = claim.gist - claim.values
        near = sorted((holding[word] for word in ours if word in holding), key=len)[:3]
        for other in {each for claims in near for each in claims[:_MOST_COMPARED]}:
            theirs = other.gist - other.values
            shared, (fewer, more) = len(ours & theirs), sorted((len(ours), len(theirs)))
            if shared >= max(_FEWEST_WORDS, _ALIKE * fewer, more / 2):
                yield claim, other


def _same_values(new: Claim, old: Claim) -> bool:
    return new.values <= old.values or (bool(old.values) and old.values <= new.values)


def _weight(claims: Iterable[Claim]) -> int:
    return sum(len(claim.gist) for claim in set(claims))
