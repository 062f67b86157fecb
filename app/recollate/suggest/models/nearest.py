"""Nearest vectors. Many are split by random planes first, so that not every pair is compared."""

import heapq
from collections.abc import Iterator
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from recollate.suggest.models.transformer import Floats

_LEAF = 1_500  # so many are compared with each other
_TREES = 4


def nearest(rows: Floats, count: int) -> list[list[tuple[int, float]]]:
    """For each row of length 1, the places and cosines of its nearest others, the nearest first."""
    found: list[dict[int, float]] = [{} for _ in rows]
    if len(rows) < 2:
        return [[] for _ in rows]
    chance = np.random.default_rng(0)
    for _ in range(_TREES if len(rows) > _LEAF else 1):
        for leaf in _leaves(rows, np.arange(len(rows)), chance):
            cosines = rows[leaf] @ rows[leaf].T
            np.fill_diagonal(cosines, -2)
            wanted = min(count, len(leaf) - 1)
            best = np.argpartition(cosines, -wanted)[:, -wanted:]
            values = np.take_along_axis(cosines, best, 1).tolist()
            for place, others, near in zip(leaf.tolist(), leaf[best].tolist(), values, strict=True):
                found[place].update(zip(others, near, strict=True))
    return [heapq.nlargest(count, each.items(), key=itemgetter(1)) for each in found]


def _leaves(
    rows: Floats, places: NDArray[np.intp], chance: np.random.Generator
) -> Iterator[NDArray[np.intp]]:
    if len(places) <= _LEAF:
        yield places
        return
    first, second = rows[chance.choice(places, 2, replace=False)]
    for half in np.array_split(places[np.argsort(rows[places] @ (first - second))], 2):
        yield from _leaves(rows, half, chance)
