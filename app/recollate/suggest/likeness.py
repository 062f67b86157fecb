"""Which texts share rare words. The cost grows with the texts, not with their pairs."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from operator import itemgetter

Vector = dict[str, float]  # of length 1

CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"[{CJK}]+|[^\W_{CJK}]{{2,}}")
_IS_CJK = re.compile(f"[{CJK}]")
_TERMS_ASKED = 48  # a text's weightiest
_HOLDERS_KEPT = 64  # of a term: those in which it weighs most
_RESCORED = 3  # candidates for each neighbour that is wanted


def terms(text: str) -> list[str]:
    """Words, and pairs of characters in scripts that set no spaces or glue endings on."""
    found: list[str] = []
    for word in _TERM.findall(text.casefold()):
        if _IS_CJK.match(word):
            found += [word[at : at + 2] for at in range(max(len(word) - 1, 1))]
        else:
            found.append(word)
    return found


class Rarity:
    """How few of some texts hold each term."""

    def __init__(self, texts: Sequence[Sequence[str]]) -> None:
        holders = Counter(chain.from_iterable(map(set, texts)))
        self._of_unknown = math.log(1 + len(texts)) + 1
        self._of = {term: self._of_unknown - math.log(1 + n) for term, n in holders.items()}

    def vector(self, text: Sequence[str]) -> Vector:
        rarity, unknown = self._of.get, self._of_unknown
        weights = {
            term: rarity(term, unknown) * (1 + math.log(n) if n > 1 else 1)
            for term, n in Counter(text).items()
        }
        length = math.hypot(*weights.values()) or 1
        return {term: weight / length for term, weight in weights.items()}


class Finder:
    """Less `effort` looks at fewer terms and holders, which will do for close likenesses."""

    def __init__(self, all_vectors: Sequence[Vector], effort: float = 1) -> None:
        self.vectors = list(all_vectors)
        self._most_terms = round(effort * _TERMS_ASKED)
        most_holders = round(effort * _HOLDERS_KEPT)
        holders: defaultdict[str, list[int]] = defaultdict(list)
        for place, vector in enumerate(all_vectors):
            for term in vector:
                holders[term].append(place)
        self._holders: dict[str, list[tuple[int, float]]] = {}
        for term, places in holders.items():
            held = [(place, all_vectors[place][term]) for place in places]
            self._holders[term] = sorted(held, key=itemgetter(1), reverse=True)[:most_holders]

    def add(self, vector: Vector) -> int:
        """Returns its place."""
        for term, weight in vector.items():
            self._holders.setdefault(term, []).append((len(self.vectors), weight))
        self.vectors.append(vector)
        return len(self.vectors) - 1

    def remove(self, place: int) -> None:
        for term in self.vectors[place]:
            self._holders[term] = [each for each in self._holders[term] if each[0] != place]
        self.vectors[place] = {}

    def nearest(self, place: int, count: int) -> list[tuple[int, float]]:
        """The places and cosines of its nearest others, the nearest first."""
        vector, holders = self.vectors[place], self._holders
        rough: dict[int, float] = defaultdict(float)
        shared = [term for term in vector if len(holders[term]) > 1]
        for term in sorted(shared, key=vector.__getitem__, reverse=True)[: self._most_terms]:
            weight = vector[term]
            for other, its_weight in holders[term]:
                rough[other] += weight * its_weight
        rough.pop(place, None)
        near = sorted(rough, key=rough.__getitem__, reverse=True)[: count * _RESCORED]
        exact = ((other, cosine(vector, self.vectors[other])) for other in near)
        return heapq.nlargest(count, exact, key=itemgetter(1))


def vectors(texts: Sequence[Sequence[str]]) -> list[Vector]:
    """TF-IDF, from each text's terms."""
    return list(map(Rarity(texts).vector, texts))


def cosine(first: Vector, second: Vector) -> float:
    return sum(first[term] * second[term] for term in first.keys() & second.keys())


def neighbours(
    all_vectors: Sequence[Vector], count: int, *, effort: float = 1
) -> list[list[tuple[int, float]]]:
    """`Finder.nearest` for each text."""
    finder = Finder(all_vectors, effort)
    return [finder.nearest(place, count) for place in range(len(all_vectors))]
