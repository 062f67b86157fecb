"""What can be measured of two statements. Each signal is the same whichever comes first."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from typing import TYPE_CHECKING

from recollate.suggest.pairs.agreement import idea_signals
from recollate.suggest.pairs.lexicon import CHANGE, CIRCUMSTANCES, RIVALS
from recollate.suggest.pairs.statement import Statement, Terms, is_number, read_sentence

if TYPE_CHECKING:
    from recollate.suggest.models.judge import Inference, Judge

Pair = tuple[Statement, Statement]
Signals = dict[str, float]

_NAME = re.compile(r"(?<=[^.!?\n] )[A-Z][a-z]\w+|\b[A-Z][a-z]+[A-Z]\w*")
_ABSOLUTE = re.compile(r"\b(?:all|every|each|always|any|must|only|never)\b", re.IGNORECASE)
_MOST_TERMS = 120
_WORDY = 14  # different terms


def word_signals(a: Statement, b: Statement) -> Signals:
    ours, theirs = frozenset(a.words), frozenset(b.words)
    claimed = a.affirmed | a.denied, b.affirmed | b.denied
    summaries, firsts = (a.claims[0], b.claims[0]), (_first(a), _first(b))
    opposed = a.affirmed & b.denied | a.denied & b.affirmed
    numbers = [frozenset(filter(is_number, each)) for each in claimed]
    names = [_proper_names(each) for each in (a, b)]
    # A name says what its note is about. Two that each bring a word of their own are two cases.
    own_topics = [set(a.named) & set(firsts[0]) - theirs, set(b.named) & set(firsts[1]) - ours]
    aside = (ours - claimed[0]) & theirs | (theirs - claimed[1]) & ours
    signals = {
        "shared words": _overlap(ours, theirs),
        "shared count": math.log1p(min(len(ours & theirs), 12)),
        "shared in summaries": _overlap(summaries[0].terms, summaries[1].terms),
        "shared in first sentences": _overlap(*firsts),
        "shared in names": _overlap(a.named, b.named),
        "shared phrases": math.log1p(min(len(_phrases(a) & _phrases(b)), 4)),
        "shared letters": _overlap(_letters(a), _letters(b)),
        "shared in reasons": math.log1p(min(len(aside), 4)),
        "shared late": _overlap(_late(a, firsts[0]), theirs) + _overlap(_late(b, firsts[1]), ours),
        "summary covered": max(
            _share(summaries[0].terms, theirs), _share(summaries[1].terms, ours)
        ),
        "name covered": max(_share(a.named, theirs), _share(b.named, ours)),
        "names covered": min(_share(a.named, theirs), _share(b.named, ours)),
        "parallel leads": _parallel(a.lead, b.lead),
        "parallel summaries": _parallel(a.summary, b.summary),
        "own topics": all(own_topics),
        "own subjects": _opens_anew(firsts[0], theirs) and _opens_anew(firsts[1], ours),
        "own summary subjects": _opens_anew(summaries[0].terms, theirs)
        and _opens_anew(summaries[1].terms, ours),
        "same subject": summaries[0].terms[:1] == summaries[1].terms[:1],
        "opposed words": math.log1p(len(opposed)),
        "opposed summaries": _share(summaries[0].denied, b.affirmed)
        + _share(summaries[1].denied, a.affirmed),
        "denied by both": bool(a.denied & b.denied),
        "denies something else": bool(a.denied - theirs or b.denied - ours) and not opposed,
        "one denies": _denies(a) != _denies(b),
        "both deny": _denies(a) and _denies(b),
        "other numbers": bool(numbers[0] - theirs and numbers[1] - ours),
        "same numbers": bool(numbers[0] & numbers[1] - {"1"}),
        "same code": bool(a.code & b.code),
        "other names": bool(names[0] - theirs and names[1] - ours),
        "same names": bool(names[0] & names[1]),
        "rivals": differ_in(RIVALS, a.affirmed, b.affirmed),
        "same choice": any(term in RIVALS for term in a.affirmed & b.affirmed),
        "other circumstances": differ_in(CIRCUMSTANCES, *claimed),
        "tells of a change": bool(CHANGE.search(a.lead)) != bool(CHANGE.search(b.lead)),
        # Wordy notes share more by chance.
        "wordy": max(math.log((1 + min(a.term_count, b.term_count)) / _WORDY), 0),
        "absolute": sum(bool(_ABSOLUTE.search(each.lead)) for each in (a, b)) / 2,
    }
    differs = any(signals[name] for name in ("rivals", "other numbers", "other names"))
    signals["another value"] = differs
    signals["another value of one thing"] = signals["name covered"] if differs else 0
    return {name: float(value) for name, value in (signals | idea_signals(a, b)).items()}


def model_signals(pairs: Sequence[Pair], judge: Judge) -> list[tuple[Signals, list[float]]]:
    """With each pair's signals comes the mean state in which the NLI model read it."""
    gists = judge.likeness([(a.gist, b.gist) for a, b in pairs])
    names = judge.likeness([(_spoken(a.name), _spoken(b.name)) for a, b in pairs])
    leads = _both_ways(judge, [(a.lead, b.lead) for a, b in pairs])
    summaries = _both_ways(judge, [(a.summary, b.summary) for a, b in pairs])
    # Whether all that one says bears out the other's summary.
    wholes = _in_twos(judge.infer([(x.whole, y.summary) for p in pairs for x, y in (p, p[::-1])]))
    results = []
    for gist, name, *read in zip(gists, names, leads, summaries, wholes, strict=True):
        signals = {"meaning": gist, "one topic": min(gist, 0.55), "meaning of names": name}
        for part, inferences in zip(("leads", "summaries", "wholes"), read, strict=True):
            for label in ("entailment", "contradiction"):
                less, more = sorted(_odds(getattr(each, label)) for each in inferences)
                signals |= {f"{part}: least {label}": less, f"{part}: most {label}": more}
        states = [each.state for inferences in read for each in inferences]
        results.append((signals, (sum(states[1:], states[0]) / len(states)).tolist()))
    return results


def differ_in(families: dict[str, int], ours: Terms, theirs: Terms) -> bool:
    """Whether each has a member of one family that the other lacks."""
    own = {families[term] for term in ours - theirs if term in families}
    return any(families.get(term) in own for term in theirs - ours)


def _both_ways(judge: Judge, pairs: list[tuple[str, str]]) -> list[tuple[Inference, Inference]]:
    return _in_twos(judge.infer([way for pair in pairs for way in (pair, (pair[1], pair[0]))]))


def _in_twos(inferences: list[Inference]) -> list[tuple[Inference, Inference]]:
    return list(zip(inferences[::2], inferences[1::2], strict=True))


def _odds(share: float) -> float:
    return math.log((share + 1e-4) / (1 - share + 1e-4))


def _spoken(name: str) -> str:
    return name.replace("-", " ").replace("_", " ")


def _first(statement: Statement) -> tuple[str, ...]:
    return statement.claims[:2][-1].terms


def _late(statement: Statement, first: tuple[str, ...]) -> set[str]:
    return set(statement.words[:_MOST_TERMS]) - {*first, *statement.claims[0].terms}


def _denies(statement: Statement) -> bool:
    return any(claim.is_negative for claim in statement.claims)


def _opens_anew(terms: tuple[str, ...], other: Terms) -> bool:
    return bool(terms) and terms[0] not in other


def _proper_names(statement: Statement) -> Terms:
    found = _NAME.findall(f"{statement.summary}\n{statement.lead}")
    return frozenset(read_sentence(" ".join(found)).terms)


def _phrases(statement: Statement) -> set[tuple[str, str]]:
    return set(pairwise(statement.words[:_MOST_TERMS]))


def _letters(statement: Statement) -> set[str]:
    terms = {*statement.named, *statement.words[:_MOST_TERMS]}
    return {term[at : at + 4] for term in terms for at in range(max(len(term) - 3, 1))}


def _parallel(first: str, second: str) -> float:
    """How much of them stands word for word in the same order."""
    words = sorted(re.findall(r"[a-zà-ÿа-я\d]+|\w", text.lower()) for text in (first, second))
    return SequenceMatcher(None, words[0], words[1], autojunk=False).ratio()


def _overlap(first: Collection[str], second: Collection[str]) -> float:
    ours, theirs = set(first), set(second)
    return len(ours & theirs) / max(math.sqrt(len(ours) * len(theirs)), 1)


def _share(terms: Collection[str], among: Terms) -> float:
    return sum(term in among for term in terms) / max(len(terms), 1)
