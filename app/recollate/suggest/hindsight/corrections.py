"""Where a body corrects itself, or says that its matter is settled."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import takewhile

from recollate.files.prose import FILLER
from recollate.suggest.caches import sparse_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.progress import is_done
from recollate.suggest.hindsight.prose import DATE, Passage, blocks, date_in
from recollate.suggest.hindsight.quoted_claims import retracted_in

_LABEL = re.compile(
    r"(?:[\W_](?<![*\0])|\d{1,2}[.)]\s|\*\s)*+"
    r"(?:\*\*(?P<bold>[^*]{2,160}+)\*\*|(?P<plain>[^:：*]{2,90}?)(?:[:：](?!\d)|\s[—–]\s))"
)
_COLON = re.compile(r"[:：](?![\d/])(?![^()]{0,80}+\))")
_ASIDE = re.compile(r"[(（][^()（）]*+[)）]")
_WORD = re.compile(r"[A-Za-zÀ-ÿа-я\0]+|[\u3040-\u9fff\uac00-\ud7af]{1,3}")
# A lesson's origin, or words about a correction that has already been worked in.
_NOT_OF_THIS_TEXT = cues.Cue("""
    user, user's, owner, why, mistake, error, course, used to say, previously said, used to read,
    originally said, earlier version, earlier draft, previous version, ユーザー, 用户, 사용자""")
_OWN_WORDS = re.compile(
    r"(?i)\b(?:my|I first)\b.{0,40}\b(?:was|were) (?:wrong|false|incorrect|mistaken)"
)
# Never a bare "This is wrong:", which introduces a bad example.
_SECOND_THOUGHT = re.compile(
    r"(?i)\W{0,4}(?:actually|wait|edit|update|turns out)\W{1,4}"
    r"(?:(?:that|this) (?:is|was) (?:wrong|false|incorrect|not true|outdated)"
    r"|it(?: is|'s) actually\b.{1,80}, not )"
)
_THRESHOLD = re.compile(r"(?i)\babove\s(?=(?:the|an?|it|its|this|that)\b|[\d~\0])|[以向]上の")
_BELOW = cues.Cue("below, unten, ci-dessous, abajo, abaixo, ниже, 以下, 下記, 下文, 아래")
_MOST_READ = 3_000  # of a block
_ANY = (cues.CORRECTION, cues.RETRACTED, cues.UPDATE, cues.DONE, cues.TAKEN_BACK)


class Kind(Enum):
    CORRECTS = auto()
    SETTLES = auto()


@dataclass(frozen=True)
class Correction:
    kind: Kind
    passage: Passage  # from its label to the end of its block
    date: float | None
    is_on_top: bool
    is_clear: bool  # that it is about the text before it
    is_in_list: bool
    is_paragraph: bool  # a whole one, which can be moved
    claim: str = ""  # the words that it takes back, if it quotes them

    @property
    def words(self) -> str:
        """What it says, less a label that only says "correction"."""
        text = self.passage.bare
        label, *rest = re.split(r"[:：]\s*", text, maxsplit=1)
        is_bare = cues.CORRECTION.search(label) and len(_WORD.findall(_plain(label))) <= 2
        return rest[0] if rest and rest[0] and is_bare else text


@dataclass(frozen=True)
class _Place:
    block: Passage
    follows: Passage
    top: int  # where the first block under the title starts, or the last of the banners there
    opens_section: bool


@sparse_text_cache
def corrections(body: str) -> tuple[Correction, ...]:
    """At most one a block."""
    if not (present := [cue for cue in _ANY if cue.may_be_in(body)]):
        return ()
    all_blocks = blocks(body)
    prose = [block for block in all_blocks if not block.is_heading]
    banners = list(takewhile(lambda block: block.text.startswith("CORRECTION "), prose))
    top = next((block.start for block in banners[-1:] or prose), 0)
    found = []
    for at, block in enumerate(all_blocks):
        if not any(cue.may_be_in(block.prose) for cue in present):
            continue
        before, after = all_blocks[max(at - 1, 0)], all_blocks[min(at + 1, len(all_blocks) - 1)]
        place = _Place(block, after, top, before.is_heading and before is not block)
        sentences = (s for s in block.sentences if any(c.may_be_in(s.prose) for c in present))
        if each := next(filter(None, (_correction(body, place, s) for s in sentences)), None):
            found.append(each)
    return tuple(found)


def _correction(body: str, place: _Place, sentence: Passage) -> Correction | None:
    block = place.block
    offset = sentence.start - block.start
    said = block.part(offset, offset + _MOST_READ)
    label = sentence.prose if block.is_heading else _label(sentence)
    if place.follows is not block and (block.is_heading or len(said.text) < len(label) + 12):
        said = _joined(said, place.follows)
    claim = retracted_in(sentence)
    judged = _judge(label, sentence, said, opens_section=place.opens_section and not offset)
    if not (judged or claim) or "~~" in body[max(sentence.start - 120, 0) : sentence.start + 4]:
        return None  # beside what it has struck out, it is already right
    kind, is_clear = judged or (Kind.CORRECTS, False)
    is_alone = body[max(block.start - 2, 0) : block.start] == "\n\n" and not block.is_item
    return Correction(
        kind,
        said,
        date_in(label) or date_in(sentence.text[:120]),
        is_on_top=sentence.start <= place.top + (80 if block.start <= place.top else 0),
        is_clear=is_clear,
        is_in_list=block.is_item,
        is_paragraph=is_alone and said == block and not body[block.end : block.end + 2].strip(),
        claim=claim,
    )


def _judge(
    label: str, sentence: Passage, said: Passage, *, opens_section: bool
) -> tuple[Kind, bool] | None:
    takes_back = bool(cues.TAKEN_BACK.search(said.prose))
    is_dated = bool(DATE.search(label))
    if _leads(cues.CORRECTION, label) and not _NOT_OF_THIS_TEXT.search(_plain(label)):
        is_alone = len(_WORD.findall(_plain(label))) <= 1
        is_worked_in = bool(_NOT_OF_THIS_TEXT.search(said.prose[len(label) :])) and not takes_back
        looks_back = takes_back or bool(cues.ABOVE.search(said.prose))
        if is_alone or looks_back or is_dated:
            return Kind.CORRECTS, (is_alone or looks_back) and not is_worked_in
    if _leads(cues.RETRACTED, label, 0) and len(_WORD.findall(_plain(label))) <= 4:
        has_occasion = is_dated or bool(re.search(rf"\d|{FILLER}", label))
        is_about_what_follows = opens_section or _BELOW.search(sentence.prose)
        if has_occasion or len(_WORD.findall(_plain(label))) == 1:
            return Kind.CORRECTS, has_occasion and not is_about_what_follows
    is_update = _leads(cues.UPDATE, label, 1)
    is_shouted = bool(re.search("[A-Z]{4}", _plain(label))) or is_dated
    if (_leads(cues.DONE, label, 1) and is_done(label) and is_shouted) or (
        is_update and any(is_done(clause.prose) for clause in sentence.clauses[:2])
    ):
        return Kind.SETTLES, is_dated or not is_update
    if (is_update and takes_back and is_shouted) or _SECOND_THOUGHT.match(sentence.prose):
        return Kind.CORRECTS, True
    for clause in sentence.clauses:
        if cues.TAKEN_BACK.search(clause.prose) and not _NOT_OF_THIS_TEXT.search(clause.prose):
            if _near(cues.ABOVE, cues.TAKEN_BACK, _THRESHOLD.sub("", clause.prose)):
                return Kind.CORRECTS, not re.search(r"(?i)\b(?:if|when|unless)\b", clause.prose)
            if cues.OWN_EARLIER.search(clause.prose) or _OWN_WORDS.search(clause.prose):
                return Kind.CORRECTS, False
    return None


def _label(sentence: Passage) -> str:
    match = _LABEL.match(sentence.prose)
    return _COLON.split(match["bold"] or match["plain"], maxsplit=1)[0] if match else ""


def _plain(label: str) -> str:
    return DATE.sub(" ", _ASIDE.sub(" ", label))


def _leads(cue: cues.Cue, label: str, most_before: int = 2) -> bool:
    match = cue.search(plain := _plain(label))
    return match is not None and len(_WORD.findall(plain[: match.start()])) <= most_before


def _near(first: cues.Cue, second: cues.Cue, text: str) -> bool:
    pairs = ((one, other) for one in first.matches(text) for other in second.matches(text))
    return any(-50 < one.start() - other.end() < 40 for one, other in pairs)


def _joined(label: Passage, block: Passage) -> Passage:
    """A heading says little without what follows it."""
    rest = block.part(0, _MOST_READ)
    gap = " " if label.text.rstrip("* ").endswith((":", "：", ".")) else ": "
    return Passage(label.start, label.text + gap + rest.bare, label.prose + gap + rest.prose)
