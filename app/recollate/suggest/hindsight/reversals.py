"""Sentences that say "no longer", and the sentences elsewhere that may still say otherwise."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Set
from dataclasses import dataclass
from itertools import islice

from recollate.suggest.caches import sparse_text_cache
from recollate.suggest.hindsight import cues
from recollate.suggest.hindsight.holders import holders_of
from recollate.suggest.hindsight.names import code_names, telling_words, tokens
from recollate.suggest.hindsight.prose import Passage, blocks, sentences_with
from recollate.suggest.hindsight.quoting import said_by
from recollate.suggest.note import Note
from recollate.suggest.scope_view import ScopeView

_REVERSES = cues.Cue("""
    no longer, anymore, reverses, reversal, is gone, are gone, is deleted, now comes, is now,
    are now, nicht mehr, n'est plus, ya no, já não, non più, больше не,
    もはや, なくなった, 廃止, 不再, 더 이상""")
_MOST_HOLDERS = 40  # a name that more memories hold says little
_MOST_SENTENCES = 200  # of one memory
_CLAIMS = 4  # for one reversal


@dataclass(frozen=True)
class Reversal:
    older: Note
    claim: Passage
    newer: Note
    news: Passage
    overlap: float


def reversals(scope: ScopeView, telling: list[Note]) -> Iterator[Reversal]:
    """Only the `telling` notes can hold such a sentence."""
    said = [(note, *each) for note in telling for each in reversing(said_by(note))]
    if not said:
        return
    wanted = {name for _, _, names in said for name in names}
    holders = holders_of(scope, scope.notes, _names_held, wanted)
    rare = {name for name, held in holders.items() if 1 < len(held) <= _MOST_HOLDERS}
    claims: dict[str, list[tuple[Note, Passage, set[str]]]] = defaultdict(list)
    for note in dict.fromkeys(note for name in sorted(rare) for note in holders[name]):
        sentences = (each for block in blocks(said_by(note)) for each in block.sentences)
        for sentence in islice(sentences, _MOST_SENTENCES):
            if (shared := tokens(sentence.text) & rare) and not _knows(sentence):
                words = telling_words(sentence.text)
                for name in shared:
                    claims[name].append((note, sentence, words))
    for newer, news, names in said:
        words = telling_words(news.text)
        near = {
            (older, claim): len(words & its) / math.sqrt(len(words) * len(its) or 1)
            for name in sorted(names)
            for older, claim, its in claims.get(name, ())
            if older is not newer
        }
        for older, claim in heapq.nlargest(_CLAIMS, near, key=near.__getitem__):
            yield Reversal(older, claim, newer, news, near[older, claim])


def _names_held(_scope: ScopeView, note: Note, wanted: Set[str]) -> Set[str]:
    return set() if note.is_log else tokens(said_by(note)) & wanted


def _knows(sentence: Passage) -> bool:
    return any(cue.search(sentence.prose) for cue in (_REVERSES, cues.MOVE, cues.GONE))


@sparse_text_cache
def reversing(text: str) -> tuple[tuple[Passage, frozenset[str]], ...]:
    sentences = islice(sentences_with(text, _REVERSES), _MOST_SENTENCES)
    return tuple((s, frozenset(code_names(s.text))) for s in sentences if "~~" not in s.text)
