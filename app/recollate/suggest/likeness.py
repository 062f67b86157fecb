"""Which texts share rare words. The cost grows with the texts, not with their pairs."""

import heapq
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from operator import itemgetter

Vector = dict[str, float]  # of length 1

_CJK = r"\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_TERM = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]{{2,}}")
_IS_CJK = re.compile(f"[{_CJK}]")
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


def vectors(texts: Sequence[Sequence[str]]) -> list[Vector]:
    """TF-IDF, from each text's terms."""
    counts = [Counter(text) for text in texts]
    holders = Counter(term for count in counts for term in count)
    rarity = {term: math.log((1 + len(texts)) / (1 + n)) + 1 for term, n in holders.items()}
    result = []
    for count in counts:
        weights = {term: (1 + math.log(n)) * rarity[term] for term, n in count.items()}
        length = math.hypot(*weights.values()) or 1
        result.append({term: weight / length for term, weight in weights.items()})
    return result


def cosine(first: Vector, second: Vector) -> float:
    return sum(first[term] * second[term] for term in first.keys() & second.keys())


def neighbours(
    all_vectors: Sequence[Vector], count: int, *, effort: float = 1
) -> list[list[tuple[int, float]]]:
    """For each text, the places and cosines of its nearest others, the nearest first.

    Less `effort` looks at fewer terms and holders, which will do for finding close likenesses.
    """
    most_terms, most_holders = round(effort * _TERMS_ASKED), round(effort * _HOLDERS_KEPT)
    holders: dict[str, list[tuple[int, float]]] = defaultdict(list)
    for place, vector in enumerate(all_vectors):
        for term, weight in vector.items():
            holders[term].append((place, weight))
    kept = {
        term: sorted(held, key=itemgetter(1), reverse=True)[:most_holders]
        for term, held in holders.items()
        if len(held) > 1
    }
    result = []
    for place, vector in enumerate(all_vectors):
        rough: dict[int, float] = defaultdict(float)
        shared = filter(kept.__contains__, vector)
        for term in sorted(shared, key=vector.__getitem__, reverse=True)[:most_terms]:
            weight = vector[term]
            for other, its_weight in kept[term]:
                rough[other] += weight * its_weight
        rough.pop(place, None)
        near = sorted(rough, key=rough.__getitem__, reverse=True)[: count * _RESCORED]
        exact = ((other, cosine(vector, all_vectors[other])) for other in near)
        result.append(heapq.nlargest(count, exact, key=itemgetter(1)))
    return result
