"""What one memory leaves open, and another's summary reports as done."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from recollate.suggest.caches import text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.names import pieces_of_work, telling_words
from recollate.suggest.hindsight.progress import is_done, is_open, open_matters
from recollate.suggest.hindsight.prose import Passage, passage
from recollate.suggest.hindsight.quoting import said_by
from recollate.suggest.hindsight.verdicts import names_in
from recollate.suggest.note import Note

_MOST_WITNESSES = 16  # of one word
_NO_MATTER = telling_words("project feedback reference status work item question issue next")


@dataclass(frozen=True)
class Match:
    older: Note
    claim: Passage
    newer: Note
    news: Passage
    is_clear: bool


def settled_matters(notes: list[Note], telling: list[Note]) -> Iterator[Match]:
    """Only the `telling` notes can leave a matter open."""
    claims = [(n, each) for n in telling if not n.is_log for each in open_matters(said_by(n))]
    if not claims:
        return
    about = {note: _matter(f"{note.memory.name} {note.document.description}") for note in notes}
    holders = Counter(word for words in about.values() for word in words)
    reports = {note: _reported(note.memory.name, note.document.description) for note in notes}
    reporting: dict[str, list[Note]] = defaultdict(list)
    for note, words in reports.items():
        for word in words:
            reporting[word].append(note)

    def rarity(word: str) -> float:
        """1 for a word that one summary has."""
        return math.log((len(notes) + 2) / holders[word]) / math.log(len(notes) + 2)

    for older, (sentence, clause) in claims:
        words = _matter(clause.text)
        witnesses = {n: None for w in sorted(words) for n in reporting[w][:_MOST_WITNESSES]}
        scored = [
            (sum(map(rarity, words & reports[newer])), newer)
            for newer in witnesses
            if newer is not older and _is_same_work(clause.text, newer.document.description)
        ]
        for weight, newer in sorted(scored, key=lambda pair: -pair[0])[:2]:
            shared = words & reports[newer]
            cover = len(shared) / len(words)
            is_linked = weight >= 0.8 and (_names(older, newer) or _names(newer, older))
            # Sibling notes share their topic, which says nothing of what is done.
            is_pointed_at = is_linked and sum(map(rarity, shared - about[older])) >= 0.8
            is_clear = is_pointed_at or (len(shared) >= 2 and cover >= 0.6 and weight >= 1)
            if is_clear or (weight >= 1.5 and cover >= 0.25):
                news = passage(newer.document.description)
                yield Match(older, sentence, newer, Passage(-1, news.text, news.prose), is_clear)


@text_cache
def _matter(text: str) -> frozenset[str]:
    return frozenset(telling_words(cues.DONE.without(cues.OPEN.without(text))) - _NO_MATTER)


@text_cache
def _reported(name: str, description: str) -> frozenset[str]:
    """The words for what a summary calls done."""
    clauses = passage(description).clauses if cues.DONE.may_be_in(description) else []
    if not (done := [each.text for each in clauses if is_done(each.prose)]):
        return frozenset()
    waiting = " ".join(each.text for each in clauses if is_open(each.prose))
    return _matter(" ".join([name, *done])) - _matter(waiting)


def _is_same_work(claim: str, news: str) -> bool:
    ours, theirs = pieces_of_work(claim), pieces_of_work(news)
    return not ours or bool(ours & theirs)


def _names(note: Note, other: Note) -> bool:
    return bool({other.memory.name_key, other.memory.stem_key} & names_in(note.document.body))
