"""Which pairs of notes are near enough to be weighed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import TYPE_CHECKING

from recollate.suggest.pairs.neighbourhood import CLOSE, CLOSE_IF_BRIEF, Near, Neighbourhood
from recollate.suggest.pairs.statement import Statement

if TYPE_CHECKING:
    from recollate.suggest.models.judge import Judge

Places = tuple[int, int]  # the lower first

_LEAST_NEARNESS, _LEAST_LONG_NEARNESS = 0.5, 0.9  # the cosines of words and of meaning, added
_BY_MEANING = 5
# How far behind a note's nearest another may be. The models are slow, so they get fewer.
_BEHIND, _BEHIND_WITH_MODELS = 0.12, 0.2
_MOST_WITH_MODELS = 2


def candidates(
    statements: Sequence[Statement], around: Neighbourhood, near: Near, judge: Judge | None
) -> dict[Places, bool]:
    """With each, whether neither note has a nearer neighbour."""
    if judge is None:
        return dict(_close(statements, near, CLOSE_IF_BRIEF, CLOSE, _BEHIND))
    near = _with_meaning(statements, around, near, judge)
    least = _LEAST_NEARNESS, _LEAST_LONG_NEARNESS
    return dict(_close(statements, near, *least, _BEHIND_WITH_MODELS))


def _with_meaning(
    statements: Sequence[Statement], around: Neighbourhood, by_words: Near, judge: Judge
) -> Near:
    """Words and meaning are fooled by different neighbours, so their sum is the best guide."""
    gists = [statement.gist for statement in statements]
    meanings = [dict(near) for near in judge.neighbours(gists, _BY_MEANING)]
    unknown = [(a, b) for a, near in enumerate(by_words) for b, _ in near if b not in meanings[a]]
    asked = judge.likeness([(gists[a], gists[b]) for a, b in unknown])
    for (a, b), meaning in zip(unknown, asked, strict=True):
        meanings[a][b] = meaning
    sums = (
        [(at, meaning + around.cosine(own, statements[at])) for at, meaning in near.items()]
        for own, near in zip(statements, meanings, strict=True)
    )
    return [sorted(near, key=itemgetter(1), reverse=True)[:_MOST_WITH_MODELS] for near in sums]


def _close(
    statements: Sequence[Statement], found: Near, least: float, least_long: float, behind: float
) -> Iterator[tuple[Places, bool]]:
    nearest = [near[0][0] if near else None for near in found]
    for at, near in enumerate(found):
        for other, value in near:
            if statements[at].is_brief and statements[other].is_brief:
                is_near = value >= max(least, near[0][1] - behind)
            else:
                is_near = value >= least_long and other == nearest[at]
            if is_near:
                yield (min(at, other), max(at, other)), (nearest[at], nearest[other]) == (other, at)
