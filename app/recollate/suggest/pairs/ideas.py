"""What a note's words stand for, by `thesaurus.txt`, and its subjects, by `fields.txt`."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, islice
from pathlib import Path

from recollate.curate.vocabulary import stem
from recollate.suggest.caches import text_cache
from recollate.suggest.likeness import CJK, CJK_CHARACTER
from recollate.suggest.pairs.lexicon import is_filler, term_of
from recollate.suggest.pairs.statement import Statement, read_sentence

Sense = tuple[str, bool]  # a line of a list, and whether it is the opposite that the line names

_WORD = re.compile(rf"[{CJK}]+|[^\W_{CJK}]+")
_DOUBLED = re.compile(r"(?<=[a-z]{2}([bdglmnprt]))\1\Z")
# Other ways to rule out what stands before them, and what stands after them.
_RULED_OUT = re.compile(
    r"\b(?:(?:is|are) (?:not|never) (?:allowed|permitted|used|wanted|an option)|off.limits"
    r"|(?:is|are|gets?) (?:rejected|refused|discouraged|deprecated|legacy|gone|removed)"
    r"|(?<!-)out(?= of (?!order|date)|\W*$)|must (?:not|never)(?= be | appear))\b"
)
_RULES_OUT = re.compile(
    r"\b(?:leave (?:out|off)|omit\w*|dislikes?|hates?|distrusts?|rejects?|refuses?|drop|zero)\b"
)
_FOCUS = 2  # words after a denial; those further on mostly say where it holds
_LONGEST_PHRASE = 3  # words
_LONGEST_CJK = 7  # characters
_MOST_READ = 600  # characters


@dataclass(frozen=True, slots=True)
class Mention:
    """A word or phrase of a note."""

    root: str
    senses: tuple[Sense, ...]
    fields: tuple[Sense, ...]
    is_denied: bool
    is_ruled_out: bool  # it is the very thing denied

    @property
    def is_phrase(self) -> bool:
        return "_" in self.root


@dataclass(frozen=True)
class Ideas:
    name: list[Mention]
    summary: list[Mention]
    lead: list[Mention]
    all: list[Mention]


@text_cache
def ideas_of(statement: Statement) -> Ideas:
    name = list(_mentions(statement.name.replace("-", " ")))
    summary = list(_mentions(statement.summary))
    lead = [mention for claim in statement.claims[1:] for mention in _mentions(claim.text)]
    body = [
        mention
        for sentence in statement.sentences
        if sentence.offset < _MOST_READ
        for mention in _mentions(sentence.text)
    ]
    return Ideas(name, summary, lead, [*name, *summary, *body])


def _mentions(text: str) -> Iterator[Mention]:
    text = text[:_MOST_READ].casefold()
    sentence = read_sentence(_RULES_OUT.sub("not", _RULED_OUT.sub("banned,", text)))
    runs = groupby(sentence.terms, sentence.denied.__contains__)
    focus = {term for is_denied, run in runs if is_denied for term in islice(run, _FOCUS)}
    words = _WORD.findall(text)
    roots = list(map(_root, words))
    senses, fields = _listed("thesaurus.txt"), _listed("fields.txt")
    for at, word in enumerate(words):
        if CJK_CHARACTER.match(word):
            keys = [(part, part[:2]) for part in _cjk_parts(word)]
        else:
            term = term_of(word)
            ends = range(at + 2, min(at + _LONGEST_PHRASE, len(words)) + 1)
            phrases = ("_".join(roots[at:end]) for end in ends)
            keys = [(phrase, term) for phrase in phrases if phrase in senses or phrase in fields]
            if not is_filler(word):
                keys.append((roots[at], term))
        for key, term in keys:
            yield _mention(key, term in sentence.denied, term in focus)


@lru_cache(50_000)
def _mention(root: str, is_denied: bool, is_ruled_out: bool) -> Mention:
    senses, fields = _listed("thesaurus.txt").get(root, ()), _listed("fields.txt").get(root, ())
    return Mention(root, senses, fields, is_denied, is_ruled_out)


def _cjk_parts(run: str) -> Iterator[str]:
    """The listed words in it, and elsewhere its pairs of characters, but for grammar."""
    at = 0
    while at < len(run):
        parts = (run[at : at + length] for length in range(_LONGEST_CJK, 0, -1))
        known = next((part for part in parts if part in _listed("thesaurus.txt")), "")
        pair = run[at : at + 2]
        if known or (len(pair) == 2 and not re.search("[\u3040-\u309f的了]", pair)):
            yield known or pair
        at += len(known) or 1


@lru_cache(50_000)
def _root(word: str) -> str:
    return _DOUBLED.sub("", stem(word))


@cache
def _listed(file: str) -> dict[str, tuple[Sense, ...]]:
    found: defaultdict[str, list[Sense]] = defaultdict(list)
    lines = Path(__file__).with_name(file).read_text("utf-8").splitlines()
    for number, line in enumerate(line for line in lines if not line.startswith("#")):
        for side, words in enumerate(line.split(" / ")):
            for key in {"_".join(map(_root, word.split("_"))) for word in words.split()}:
                found[key].append((f"§{number}", bool(side)))
    return {key: tuple(senses) for key, senses in found.items()}
