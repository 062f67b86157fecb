"""Which texts share rare words. The cost grows with the texts, not with their pairs."""

import math
import re
from array import array
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, MutableSequence, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple

Weights = dict[str, float]  # by term
_Holders = tuple[tuple[int, ...], tuple[float, ...]]  # places and weights: pairs take more room

CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"[{CJK}]+|[^\W_{CJK}]{{2,}}")
CJK_CHARACTER = re.compile(f"[{CJK}]")
_TERMS_ASKED = 48  # a text's weightiest
_HOLDERS_KEPT = 64  # of a term: those in which it weighs most
_RESCORED = 3  # candidates for each neighbour that is wanted


class Vector(NamedTuple):
    """Not scaled to length 1, so that all vectors can share a few hundred numbers."""

    weights: Weights
    length: float


def terms(text: str) -> list[str]:
    """Words, and pairs of characters in scripts that set no spaces or glue endings on."""
    found: list[str] = []
    for word in _TERM.findall(text.casefold()):
        if CJK_CHARACTER.match(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            found.append(word)
    return found


class Rarity:
    """How few of some texts hold each term."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        holders = Counter(chain.from_iterable(map(set, texts)))
        self._of_unknown = math.log(1 + len(texts)) + 1
        by_count = {n: self._of_unknown - math.log(1 + n) for n in set(holders.values())}
        self._of = dict(zip(holders, map(by_count.__getitem__, holders.values()), strict=True))
        self._given: dict[float, float] = {}

    def vector(self, text: Sequence[str]) -> Vector:
        rarity, unknown = self._of.get, self._of_unknown
        weights = {
            term: self._repeated(rarity(term, unknown), n) if n > 1 else rarity(term, unknown)
            for term, n in Counter(text).items()
        }
        return Vector(weights, math.hypot(*weights.values()) or 1)

    def _repeated(self, rarity: float, times: int) -> float:
        weight = rarity * (1 + math.log(times))
        return self._given.setdefault(weight, weight)


class Finder:
    """Less `effort` looks at fewer terms and holders, which will do for close likenesses."""

    def __init__(self, all_vectors: Iterable[Vector], effort: float = 1) -> None:
        self.vectors: list[Vector] = []
        self._most_terms = round(effort * _TERMS_ASKED)
        self._most_holders = round(effort * _HOLDERS_KEPT)
        self._holders: defaultdict[str, MutableSequence[int]] = defaultdict(lambda: array("I"))
        self._heaviest: dict[str, _Holders] = {}
        for vector in all_vectors:
            self.add(vector)

    def add(self, vector: Vector) -> int:
        """Returns its place."""
        place, holders = len(self.vectors), self._holders
        for term in vector.weights:
            holders[term].append(place)
        if self._heaviest:
            for term in vector.weights:
                self._heaviest.pop(term, None)
        self.vectors.append(vector)
        return place

    def remove(self, place: int) -> None:
        for term in self.vectors[place].weights:
            holders = self._holders[term]
            del holders[bisect_left(holders, place)]
            self._heaviest.pop(term, None)
        self.vectors[place] = Vector({}, 1)

    def nearest(self, place: int, count: int) -> list[tuple[int, float]]:
        """The places and cosines of its nearest others, the nearest first."""
        vector, holders, heaviest = self.vectors[place], self._holders, self._heaviest
        own = vector.weights
        rough: dict[int, float] = defaultdict(float)
        shared = [term for term in own if len(holders[term]) > 1]
        for term in sorted(shared, key=own.__getitem__, reverse=True)[: self._most_terms]:
            weight = own[term]
            if len(holders[term]) <= self._most_holders:
                for other in holders[term]:
                    weights, length = self.vectors[other]
                    rough[other] += weight * weights[term] / length
                continue
            for other, its_weight in zip(*heaviest.get(term) or self._weigh(term), strict=True):
                rough[other] += weight * its_weight
        rough.pop(place, None)
        near = sorted(rough, key=rough.__getitem__, reverse=True)[: count * _RESCORED]
        exact = ((other, cosine(vector, self.vectors[other])) for other in near)
        return sorted(exact, key=itemgetter(1), reverse=True)[:count]

    def _weigh(self, term: str) -> _Holders:
        """For a common term, and only when it is asked for, which it seldom is."""
        holders = ((place, self.vectors[place]) for place in self._holders[term])
        held = [(place, weights[term] / length) for place, (weights, length) in holders]
        held.sort(key=itemgetter(1), reverse=True)
        places, weights = zip(*held[: self._most_holders], strict=True)
        self._heaviest[term] = places, weights
        return places, weights


def vectors(texts: Sequence[Sequence[str]]) -> list[Vector]:
    """TF-IDF, from each text's terms."""
    return list(map(Rarity(texts).vector, texts))


def cosine(first: Vector, second: Vector) -> float:
    return dot(first.weights, second.weights) / (first.length * second.length)


def dot(first: Weights, second: Weights) -> float:
    shared = first.keys() & second.keys()
    return sum([first[term] * second[term] for term in shared])


def neighbours(
    all_vectors: Sequence[Vector], count: int, *, effort: float = 1
) -> list[list[tuple[int, float]]]:
    """`Finder.nearest` for each text."""
    finder = Finder(all_vectors, effort)
    return [finder.nearest(place, count) for place in range(len(all_vectors))]
