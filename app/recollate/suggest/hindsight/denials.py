"""Sentences that deny a summary's claim outright, with no label such as "Correction"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.changes import is_name
from recollate.suggest.hindsight.names import is_code_like, telling_words, tokens
from recollate.suggest.hindsight.prose import Passage, blocks, sentences_with

_NAME = r"[`*]{0,3}+([\w./@:-]{1,80}+)[`*]{0,3}+"
_NOT = cues.Cue("not")
_THIS_NOT_THAT = re.compile(
    rf"(?<![\w./@:-]){_NAME}(?: [a-z]{{1,12}}){{0,3}}?(?:, | \()not {_NAME}"
)
_NO_LONGER = cues.Cue("no longer")
_GIVEN_UP = re.compile(
    rf"\bno longer (?:uses?|using|runs? on|needs?|requires?) {_NAME}"
    rf"|(?<![\w./@:-]){_NAME} is no longer (?:used|needed|required)(?=[.;,]|$)"
)
_NEGATION = re.compile(r" (?:not|no longer)\b")
_PUNCTUATION = re.compile(r"\.(?!\w)|, (?:since|because)\b")
_WRONG = cues.Cue("wrong, false, incorrect")
_THAT_WAS_WRONG = re.compile(r"\W{0,4}(?:That|This) (?:was|turned out to be) (?:wrong|false|inco)")
_KNOWS = (cues.DENIAL, cues.TAKEN_BACK, cues.GONE, cues.MOVE, cues.CHANGE, cues.RENAME)
_CONTRASTS = cues.Cue("no, instead, rather, over, vs, versus, without, avoid, old, legacy")


def denials_of(summary: Passage, body: str) -> Iterator[Passage]:
    if any(cue.search(summary.prose) for cue in (*_KNOWS, _CONTRASTS)):
        return
    held, words = tokens(summary.text), telling_words(summary.text)
    for sentence in sentences_with(body, _NOT):
        if not _shares_most(words, sentence, fewest=2):
            continue
        for match in _THIS_NOT_THAT.finditer(sentence.text):
            right, wrong = (value.rstrip(".:") for value in match.groups())
            is_denied = wrong in held - tokens(sentence.text[: match.start()])
            if is_denied and right not in held and _are_values(right, wrong):
                yield sentence
    for sentence in sentences_with(body, _NO_LONGER):
        if gone := _GIVEN_UP.search(sentence.text):
            name, lead = (gone[1] or gone[2]).rstrip(".:"), sentence.text[: gone.start()]
            # "The parser no longer uses Redis" leaves Redis to the rest.
            is_general = telling_words(lead) <= words and not cues.HEDGE.search(lead)
            if name in held and is_name(name) and is_general:
                yield sentence
    for sentence in sentences_with(body, _NOT, _NO_LONGER):
        if _is_negated(summary, sentence):
            yield sentence
    if not _WRONG.may_be_in(body):
        return
    for block in blocks(body):
        for claim, verdict in pairwise(block.sentences):
            if _THAT_WAS_WRONG.match(verdict.prose) and _shares_most(words, claim, fewest=3):
                yield verdict


def _shares_most(words: set[str], sentence: Passage, *, fewest: int) -> bool:
    return len(words & telling_words(sentence.text)) >= max(fewest, 0.75 * len(words))


def _is_negated(summary: Passage, sentence: Passage) -> bool:
    """The summary's very words and a "not", with nothing that makes them an exception."""
    claim = _PUNCTUATION.split(sentence.bare.casefold())[0]
    affirmed, denials = _NEGATION.subn("", claim)
    said = affirmed.removesuffix(" any more").removesuffix(" anymore")
    return denials == 1 and said == summary.bare.casefold().rstrip(".")


def _are_values(*names: str) -> bool:
    return all(is_code_like(name) or any(map(str.isdigit, name)) for name in names)
