"""Where a text makes the wrong claim, and where it only seems to."""

import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from recollate.curate.claims import Claim, claims_in
from recollate.curate.correct.blocks import Block, blocks_in, keeps_history
from recollate.curate.correct.fact import Fact
from recollate.files.links import file_links, wiki_links
from recollate.files.phrases import Phrase, Span, comparable

DENIED = "It seems to deny the claim already."
REWORDED = "It says much the same, in other words."

_NEARBY = 80
_DENIAL_BEFORE = re.compile(
    r"(?:(?:\b(?:not|never|no longer|instead of|rather than|formerly|previously|used to|stop"
    r"|wrongly|wrong that|true that)|n['’]t)(?:\s+(?!forget|only|just)[^\W_]+)?\s+[*_`\"“']*"
    r"|~~|不是|不再|不要)\Z",
    re.IGNORECASE,
)
_DENIAL_AFTER = re.compile(
    r"[*_`\"”']*(?:~~|\s+\(?(?:is|was) (?:wrong|false|incorrect|outdated|no longer|not true))",
    re.IGNORECASE,
)
_BECOMES = re.compile(
    r"[\s*_`\"”']{0,9}(?:→|->|=>|⇒|(?:is |was )?(?:renamed|replaced|moved)\s+(?:to|by|with)|to"
    r"|became|is now)[\s*_`\"“']{0,9}",
    re.IGNORECASE,
)
_SENTENCE = re.compile(
    r"[^\s>*+#|-](?:[^.!?;。|\r\n]|[.!?;](?=\S)|(?<=[\w,])\r?\n(?=[ \t]{0,8}[a-z])){0,600}+"
)
_SHARE_OF_WORDS = 0.7
_FEWEST_WORDS = 2


@dataclass(frozen=True)
class Copy:
    span: Span
    doubt: str = ""  # why it may be no copy


def copies_in(fact: Fact, text: str, *, rewordings: bool = False) -> list[Copy]:
    """In order. What a correction above it has marked as history is no copy."""
    spans = _claimed(fact, text)
    copies = [
        Copy(span, DENIED if _is_denied(text, span) or _gives_way(fact, text, span) else "")
        for span in spans
    ]
    if rewordings:
        copies += (Copy(span, REWORDED) for span in _outside(_reworded(fact, text), spans))
    if not copies:
        return []
    blocks = blocks_in(text)
    has_history = bool(blocks) and keeps_history(text)
    above = (b for b in blocks if answers(fact, b) or (has_history and states(fact, b.text)))
    history = next(((block.span[0], len(text)) for block in above), (0, 0))
    addresses = [link.target_span for link in (*file_links(text), *wiki_links(text))]
    spared = [history, *addresses, *(block.span for block in blocks)]
    kept = set(_outside([copy.span for copy in copies], spared))
    return sorted((copy for copy in copies if copy.span in kept), key=lambda copy: copy.span)


def may_concern(fact: Fact, lower: str) -> bool:
    """A quick test of a `comparable` text, which most fail."""
    is_possible = any(claim.may_be_in(lower) for claim in fact.claims)
    return is_possible or _has_most(_as_claim(fact.wrong), lower)


def says_wrong(fact: Fact, text: str) -> bool:
    """With no correction above it."""
    is_bare = any(not copy.doubt for copy in copies_in(fact, text))
    return is_bare or any(asserted(fact, block) for block in blocks_in(text))


def states(fact: Fact, text: str) -> bool:
    """Whether it holds the right fact, and not just as a part of the wrong claim."""
    found = [span for truth in fact.truths for span in truth.spans(text)]
    return bool(found and _not_within(found, fact.claim.spans(text)))


def names(fact: Fact, name: str) -> bool:
    """Whether a name such as `api-port-8080` makes the claim."""
    is_claimed = any(claim.is_in_name(name) for claim in fact.claims)
    rights = (truth for truth in fact.truths if not truth.is_in(fact.wrong))
    spaced = re.sub("[-_]", " ", name)
    is_denied = any(_is_denied(spaced, span) for span in fact.claim.spans(spaced))
    return is_claimed and not is_denied and not any(truth.is_in_name(name) for truth in rights)


def answers(fact: Fact, block: Block) -> bool:
    """Whether the block is a correction of this very claim."""
    return any(fact.claim.is_in(quote) for quote in block.replaced)


def asserted(fact: Fact, block: Block) -> list[Span]:
    """Where what the block gives as right is itself the wrong claim."""
    return [span for span in _claimed(fact, block.right) if not _is_denied(block.right, span)]


def _claimed(fact: Fact, text: str) -> list[Span]:
    spans: list[Span] = []
    for claim in sorted(fact.claims, key=lambda claim: -len(claim.text)):
        spans = sorted([*spans, *_outside(claim.spans(text), spans)])
    if not spans:
        return []
    return _not_within(spans, [span for truth in fact.truths for span in truth.spans(text)])


def _is_denied(text: str, span: Span) -> bool:
    before = text[max(span[0] - _NEARBY, 0) : span[0]]
    return bool(_DENIAL_BEFORE.search(before) or _DENIAL_AFTER.match(text, span[1]))


def _gives_way(fact: Fact, text: str, span: Span) -> bool:
    """As in "old → new", which tells of the change itself."""
    if not (link := _BECOMES.match(text, span[1])):
        return False
    rest = text[link.end() : link.end() + len(fact.right) + _NEARBY]
    starts = (start for truth in fact.truths for start, _ in truth.spans(rest))
    return any(not re.search(r"\w", rest[:start]) for start in starts)


def _reworded(fact: Fact, text: str) -> Iterator[Span]:
    """Sentences with most of the claim's words, and with what sets it apart from the right fact."""
    wrong, right = _as_claim(fact.wrong), _as_claim(fact.right)
    mistaken, mended = wrong.gist - right.gist, right.gist - wrong.gist
    for sentence in _SENTENCE.finditer(text) if _has_most(wrong, comparable(text)) else ():
        if _has_most(wrong, comparable(sentence[0])) and not states(fact, sentence[0]):
            said = _as_claim(sentence[0])
            is_alike = _has_most(wrong, said.gist) and wrong.values <= said.gist
            is_mistaken = not mistaken or bool(mistaken & said.gist)
            is_mended = bool(mended) and mended <= said.gist
            if is_alike and is_mistaken and not is_mended and said.is_negative == wrong.is_negative:
                yield sentence.start(), sentence.start() + len(sentence[0].rstrip())


def _has_most(claim: Claim, words: Container[str]) -> bool:
    needed = max(_FEWEST_WORDS, _SHARE_OF_WORDS * len(claim.gist))
    return sum(word in words for word in claim.gist) >= needed


@lru_cache(maxsize=256)
def _as_claim(text: str) -> Claim:
    return Claim(" ".join(claim.text for claim in claims_in(Phrase(text).text)))


def _outside(spans: Iterator[Span] | Sequence[Span], others: Sequence[Span]) -> list[Span]:
    """Those that overlap none of the others."""
    starts, reach = _reach(others)
    return [span for span in spans if reach[bisect_right(starts, span[1] - 1)] <= span[0]]


def _not_within(spans: Sequence[Span], others: Sequence[Span]) -> list[Span]:
    starts, reach = _reach(others)
    return [span for span in spans if reach[bisect_right(starts, span[0])] < span[1]]


def _reach(spans: Sequence[Span]) -> tuple[list[int], list[int]]:
    """Their starts in order, and how far the first n of them reach."""
    ordered, reach = sorted(spans), [0]
    for _, stop in ordered:
        reach.append(max(reach[-1], stop))
    return [start for start, _ in ordered], reach
