"""Sentences that are the same but for a "not", a number, a rival or two words changing places."""

from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass
from itertools import combinations
from operator import itemgetter

from recollate.curate.vocabulary import PIVOTS, stem
from recollate.suggest.caches import text_cache
from recollate.suggest.pairs.entries import FEWEST_TERMS, Entry, in_order
from recollate.suggest.pairs.groups import Groups
from recollate.suggest.pairs.lexicon import ADDITIVE, LABELS, RIVALS
from recollate.suggest.pairs.statement import Sentence, Statement, is_number
from recollate.suggest.scope_view import ScopeView

Frame = int  # a hash of a sentence's terms, with a slot for each value

_MOST_VERSIONS = 4  # more are a list of cases
_FEWEST_OUT_OF_CONTEXT = 4  # terms of a sentence from the midst of a long note
_MOST_TERMS = 40
_NUMBER = -1


@dataclass(frozen=True)
class Clash:
    a: Entry
    b: Entry
    ours: Sentence
    theirs: Sentence


_InFrame = tuple[tuple[int, int], list[Clash]]  # with where the frame first stands


def clashes_in(scope: ScopeView) -> Iterator[Clash]:
    """At most one for two texts. Sentences meet by their frame, so no pairs are searched."""
    found = scope.lasting(_by_frame).results()
    seen: set[tuple[Entry, Entry]] = set()
    for _, clashes in sorted(found, key=itemgetter(0)):
        for clash in clashes:
            if (clash.a, clash.b) not in seen:
                seen.add((clash.a, clash.b))
                yield clash


def _by_frame(scope: ScopeView) -> Groups[_InFrame]:
    return Groups(scope, lambda _, statement: _frames(statement), _clashes_among)


def _clashes_among(frame: Frame, holders: Set[Entry]) -> _InFrame | None:
    firsts: dict[object, tuple[Entry, Sentence]] = {}  # to hold each version
    for entry in holders:
        sentence = _frames(entry.statement)[frame]
        version = sentence.terms, sentence.denied
        if version not in firsts or entry.place < firsts[version][0].place:
            firsts[version] = entry, sentence
        if len(firsts) > _MOST_VERSIONS:
            return None
    versions = sorted(firsts.values(), key=lambda v: (not v[0].is_own, v[0].note.memory.path))
    clashes = [
        Clash(a, b, ours, theirs)
        for (a, ours), (b, theirs) in combinations(versions, 2)
        if a.is_own and _clash(ours, theirs)
    ]
    if not clashes:
        return None
    [first, *_] = in_order(entry for entry, _ in versions)
    return (first.place, list(_frames(first.statement)).index(frame)), clashes


def clash_between(a: Statement, b: Statement) -> tuple[Sentence, Sentence] | None:
    ours, theirs = _frames(a), _frames(b)
    pairs = ((sentence, theirs[frame]) for frame, sentence in ours.items() if frame in theirs)
    return next((pair for pair in pairs if _clash(*pair)), None)


@text_cache
def _frames(statement: Statement) -> dict[Frame, Sentence]:
    """A frame that a text fills in two ways is a list of its own, and is left out."""
    fewest = FEWEST_TERMS if statement.is_brief else _FEWEST_OUT_OF_CONTEXT
    found: dict[Frame, Sentence] = {}
    listed: set[Frame] = set()
    for sentence in (*statement.sentences, statement.claims[0]):
        if fewest <= len(sentence.terms) <= _MOST_TERMS and _is_claim(sentence.text):
            frame = _frame(sentence.terms)
            if found.setdefault(frame, sentence).terms != sentence.terms:
                listed.add(frame)
    return {frame: sentence for frame, sentence in found.items() if frame not in listed}


def _is_claim(text: str) -> bool:
    return not (text.startswith(("#", "|", "`", "$")) or text.endswith((":", "?")) or "~~" in text)


def _frame(terms: tuple[str, ...]) -> Frame:
    if "".join(terms).isalpha():  # no number
        return hash(tuple(map(RIVALS.get, terms, terms)))
    return hash(tuple(map(_slot, ("", *terms), terms)))


def _slot(before: str, term: str) -> str | int:
    if not is_number(term):
        return RIVALS.get(term, term)
    return term if before in LABELS else _NUMBER


def _clash(ours: Sentence, theirs: Sentence) -> bool:
    """Two differences are two cases, and so is another subject."""
    changed = [at for at, term in enumerate(ours.terms) if term != theirs.terms[at]]
    if not changed:
        return ours.is_negative != theirs.is_negative
    if sorted(ours.terms) == sorted(theirs.terms):
        return ours.is_negative == theirs.is_negative and _has_pivot(ours.text.lower().split())
    is_subject = changed[0] == 0 and ours.text.lower().startswith(ours.terms[0])
    # "Never on Friday" and "never on Monday" go together.
    has_room = ours.is_negative or theirs.is_negative or not ADDITIVE.isdisjoint(ours.terms)
    return len(changed) == 1 and not (is_subject or has_room)


def _has_pivot(words: Iterable[str]) -> bool:
    return not PIVOTS.isdisjoint(map(stem, words))
