"""Comparing what two texts claim, by their words alone.

Two claims are equal when only case, wrapping, emphasis or articles tell them apart. Their gist
also leaves out word endings, order and filler, and is what a rewording keeps.
"""

import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from recollate.curate.vocabulary import (
    NEGATIONS,
    PIVOTS,
    PLAIN,
    TAKING_BACK,
    UNCOUNTED,
    VALUES,
    stem,
    stem_each,
)
from recollate.store.search_words import has_cjk, indexable

_QUOTE_MARKS = re.compile(r"^(?:[ \t]*+>(?![=\d]))++ ?", re.MULTILINE)
_EMPHASIS = re.compile(r"\*\*|`")
_BOUNDARY = re.compile(
    r"(?<=[.!?;])[*_\"')]{0,4}\s+|。|[!?;](?<=[^\x00-\x7f].)"
    r"|\n[ \t]*+(?:\n|[-*+•] |\d{1,3}[.)] |(?=#{1,6} |\|))"
)
_LIST_MARK = re.compile(r"^[ \t]*+(?:[-*+•]|\d{1,3}[.)]) ", re.MULTILINE)
_HEADING = re.compile(r"^#{1,6} (.*)$", re.MULTILINE)
_LEAD_IN = re.compile(
    r"\A\W*+(?:(?:remember|reminder|note|important|fyi|fact|rule|why|how to apply)(?: that\b|\W*:)"
    r"|(?:per|from|according to) \S+\.md\W*)",
    re.IGNORECASE,
)
_CONTRACTION = re.compile(r"[nN](?i:'t|(?<=(?<![^\W_])cann)ot)(?![^\W_])")
_OPENERS, _CLOSERS = "*_\"'“”‘([{「『", "*_\"'“”)]},.;:!?」』、"
_UNSPOKEN = frozenset(("", "a", "an", "the", "please", "-", "--", "---", "–", "—", "|", "\ufe0f"))
_PART = re.compile(r"[^\W_]+|(?<![\w-])-(?:\d+|[A-Za-z]\b)|!(?==)|[<>=+#≠≤≥%$✅❌✓✗]")
_JAPANESE_NEGATION = re.compile("な い|ま せ ん|な く|べ か ら ず")
_PARTICLE = re.compile("'s|[的了在要得上中里]")
_SYLLABLE = re.compile("[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")
_RUN = re.compile(r"[^\W_]+")
_ASCII_GAPS = {code: " " for code in range(128) if not chr(code).isalnum()}
_ALIKE = 0.7
_FEWEST_WORDS = 2
_MOST_COMPARED = 8
_MANY_CLAIMS = 3
_SHORT_BODY_WORDS = 3  # "Always." says nothing without its description


@dataclass(frozen=True)
class Claim:
    """One sentence."""

    text: str  # its words, a space apart

    @property
    def words(self) -> list[str]:
        return self.text.split()

    @cached_property
    def stems(self) -> list[str]:
        """In scripts without spaces one character says too little, so each takes the next along."""
        if self.text.isascii():
            return stem_each(_PART.findall(self.text.replace("'s", "")))
        parts = _PART.findall(_JAPANESE_NEGATION.sub("not", _PARTICLE.sub("", self.text)))
        stems = []
        for part, following in zip(parts, [*parts[1:], ""], strict=False):
            if not _is_syllable(part):
                stems.append(stem(part))
            elif _is_syllable(following):
                stems.append(part + following)
        return stems

    @cached_property
    def gist(self) -> frozenset[str]:
        return frozenset(self.stems) - UNCOUNTED

    @cached_property
    def is_negative(self) -> bool:
        return not NEGATIONS.isdisjoint(self.stems)

    @cached_property
    def values(self) -> frozenset[str]:
        return frozenset(word for word in self.gist if word in VALUES or not word.isalpha())

    @cached_property
    def topic(self) -> frozenset[str]:
        return self.gist - self.values

    @cached_property
    def sides(self) -> tuple[frozenset[str], frozenset[str]]:
        """As in "tabs, not spaces": what stands only before the turning word, and only after it."""
        at = next((n for n, word in enumerate(self.stems) if word in PIVOTS), 0)
        before, after = self.gist & {*self.stems[:at]}, self.gist & {*self.stems[at + 1 :]}
        return before - after, after - before


def claims_in(text: str) -> list[Claim]:
    return [Claim(spelled) for spelled in map(_spelled, _sentences(text)) if spelled]


def claims_of(description: str, body: str) -> list[Claim]:
    claims = claims_in(body)
    return claims if stands_alone(claims) else claims_in(description) + claims


def stands_alone(body: Sequence[Claim]) -> bool:
    so_far = accumulate(len(claim.gist) + claim.is_negative for claim in body)
    return any(words >= _SHORT_BODY_WORDS for words in so_far)


def wording(claims: Iterable[Claim]) -> tuple[str, ...]:
    """Equal for one text, however it is broken into sentences."""
    return tuple(" ".join(claim.text for claim in claims).split())


def gist_of(claims: Iterable[Claim]) -> set[str]:
    return set[str]().union(*(claim.gist for claim in claims))


def rough_gist(text: str) -> set[str]:
    """Read in one go, many times faster. That of any of its claims is within it."""
    if has_cjk(text):
        return gist_of(claims_in(text))
    text = unicodedata.normalize("NFKC", text).replace("**", "").replace("`", "")
    text = text.casefold().replace("’", "'")
    if "n't" in text or "cannot" in text:
        text = _CONTRACTION.sub(" not", text)
    words = text.translate(_ASCII_GAPS).split() if text.isascii() else _RUN.findall(text)
    gist = set(stem_each(words))
    gist -= UNCOUNTED
    return gist


def overlap(ours: set[str], theirs: set[str]) -> float:
    """Of two gists, from 0 to 1. A long text holds a few of any text's words, so both count."""
    return len(ours & theirs) / max(math.sqrt(len(ours) * len(theirs)), 1)


def brings_back(new_text: str, new: Sequence[Claim], old_text: str, old: Sequence[Claim]) -> bool:
    """Whether much of `old` is claimed again, or `new` is little else, and none is taken back."""
    if not new or not old:
        return False
    if wording(new) == wording(old):
        return True
    pairs = list(_alike(new, old))
    agreeing = [(a, b) for a, b in pairs if not _contradicts(a, b) and not _swaps_a_word(a, b)]
    repeated, echoed = {a for a, _ in agreeing}, {b for _, b in agreeing}
    differing = [(a, b) for a, b in pairs if a not in repeated and b not in echoed]
    if not agreeing or any(_contradicts(a, b) for a, b in differing):
        return False
    # Among many sentences that are the same, another word in one of them is just another word.
    if differing and (len(echoed) < _MANY_CLAIMS or _weight(echoed) < _weight(old) * 2 / 3):
        return False
    is_much = _weight(echoed) >= _weight(old) / 2 or _weight(repeated) > _weight(new) / 2
    return is_much and not _takes_back(new_text, old_text, old)


def _sentences(text: str) -> list[str]:
    text = _QUOTE_MARKS.sub("", unicodedata.normalize("NFKC", text)).replace("’", "'")
    text = _HEADING.sub(r"\n\1\n", _LIST_MARK.sub("\n", _EMPHASIS.sub("", text)))
    return [_LEAD_IN.sub("", sentence) for sentence in _BOUNDARY.split(text)]


def _spelled(sentence: str) -> str:
    """Punctuation within a word stays, and so does an option's case: `-d` is not `-D`."""
    sentence = indexable(_CONTRACTION.sub(" not", sentence))
    words = [word.lstrip(_OPENERS).rstrip(_CLOSERS) for word in sentence.split()]
    folded = [word if word[:1] == "-" else word.casefold() for word in words]
    return " ".join([word for word in folded if word not in _UNSPOKEN])


def _is_syllable(part: str) -> bool:
    return bool(_SYLLABLE.match(part)) and part not in NEGATIONS and part not in VALUES


def _alike(new: Sequence[Claim], old: Sequence[Claim]) -> Iterator[tuple[Claim, Claim]]:
    """Pairs of sentences about the same thing, whatever they say of it."""
    holding: defaultdict[str, list[Claim]] = defaultdict(list)
    known = dict.fromkeys(old)
    for claim in known:
        for word in claim.gist:
            holding[word].append(claim)
    for claim in dict.fromkeys(new):
        if claim in known:
            yield claim, claim
            continue
        rarest = sorted((len(holding[word]), word) for word in claim.gist if word in holding)[:3]
        for other in {each for _, word in rarest for each in holding[word][:_MOST_COMPARED]}:
            fewer, more = sorted((len(claim.topic), len(other.topic)))
            needed = max(_FEWEST_WORDS, _ALIKE * fewer, more / 2)
            is_same = claim.gist == other.gist and len(claim.gist) >= _FEWEST_WORDS
            if is_same or len(claim.topic & other.topic) >= needed:
                yield claim, other


def _contradicts(new: Claim, old: Claim) -> bool:
    same_values = new.values <= old.values or (bool(old.values) and old.values <= new.values)
    is_turned = bool(new.sides[0] & old.sides[1] and new.sides[1] & old.sides[0])
    return new.is_negative != old.is_negative or not same_values or is_turned


def _swaps_a_word(new: Claim, old: Claim) -> bool:
    """As "yarn" for "pnpm". Words cannot tell that from a synonym, and to refuse is worse."""
    return bool(new.topic - old.topic - PLAIN and old.topic - new.topic - PLAIN)


def _takes_back(new_text: str, old_text: str, old: Sequence[Claim]) -> bool:
    """A word such as "wrong" counts in a sentence on the old text, or on nothing else."""
    said_before, subject = set(TAKING_BACK.findall(old_text.casefold())), gist_of(old)
    for claim in claims_in(new_text):
        if set(TAKING_BACK.findall(claim.text)) - said_before:
            rest = Claim(TAKING_BACK.sub("", claim.text)).gist
            if len(rest - subject) <= max(_FEWEST_WORDS, len(rest) / 2):
                return True
    return False


def _weight(claims: Iterable[Claim]) -> int:
    return sum(len(claim.gist) for claim in set(claims))
