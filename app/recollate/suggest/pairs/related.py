"""The pairs of notes that are near enough to be weighed, with their odds."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from recollate.suggest.likeness import cosine, neighbours, vectors
from recollate.suggest.models.use import judge_of
from recollate.suggest.pairs.copies import cannot_be_one, is_near_copy, series_in
from recollate.suggest.pairs.entries import Entry, entries_of
from recollate.suggest.pairs.odds import Odds, odds_of
from recollate.suggest.scope_view import ScopeView

_NEIGHBOURS = 2
_EFFORT = 0.25
_LEAST_COSINE = 0.07
_LEAST_LONG_COSINE = 0.3  # long notes of one project share many words
_LEAST_MEANING = 0.4
_LEAST_LONG_MEANING = 0.7
_SURE, _SURE_MEANING = 0.95, 0.65
_TERMS_READ = 400
_FEWEST_WEIGHED = 3  # terms

Places = tuple[int, int]


@dataclass(frozen=True)
class Related:
    a: Entry  # the scope's own
    b: Entry
    cosine: float
    is_closest: bool  # neither has a nearer neighbour
    is_copy: bool
    odds: Odds

    @property
    def is_clear(self) -> bool:
        """Whether the models are sure enough for the likelier relation to be unfolded."""
        odds = self.odds
        is_plain = self.is_brief and self.is_closest and odds.meaning >= _SURE_MEANING
        return is_plain and max(odds.duplicate, odds.conflict) >= _SURE

    @property
    def is_brief(self) -> bool:
        return self.a.statement.is_brief and self.b.statement.is_brief


def related_in(scope: ScopeView) -> list[Related]:
    judge = judge_of(scope)
    series = {entry for members in scope.once(series_in) for entry in members}
    entries = [each for each in scope.once(entries_of) if each.is_one_fact and each not in series]
    if len(entries) < 2 or not entries[0].is_own:
        return []
    statements = [entry.statement for entry in entries]
    weighted = vectors([[*each.named, *each.words[:_TERMS_READ]] for each in statements])
    by_words = neighbours(weighted, _NEIGHBOURS, effort=_EFFORT)
    copies = {
        (min(at, other), max(at, other))
        for at, near in enumerate(by_words)
        for other, value in near
        if statements[at].is_brief or value >= _LEAST_LONG_COSINE
        if entries[min(at, other)].is_own and is_near_copy(statements[at], statements[other])
    }
    near = dict(_close(entries, by_words, _LEAST_COSINE, _LEAST_LONG_COSINE))
    if judge:
        by_meaning = judge.neighbours([each.gist for each in statements], 1)
        # The models are slow, and their neighbours the better ones.
        near = {places: True for places, is_closest in near.items() if is_closest}
        near = dict(_close(entries, by_meaning, _LEAST_MEANING, _LEAST_LONG_MEANING)) | near
    weighed = [
        (a, b)
        for a, b in sorted(near.keys() - copies)
        if min(len(set(statements[at].words)) for at in (a, b)) >= _FEWEST_WEIGHED
    ]
    odds = odds_of([(statements[a], statements[b]) for a, b in weighed], judge)
    found = dict(zip(weighed, odds, strict=True)) | dict.fromkeys(sorted(copies), Odds(1, 0))
    return [
        Related(
            entries[a],
            entries[b],
            cosine(weighted[a], weighted[b]),
            near.get((a, b), False),
            (a, b) in copies,
            replace(each, duplicate=0) if cannot_be_one(statements[a], statements[b]) else each,
        )
        for (a, b), each in found.items()
    ]


def _close(
    entries: list[Entry], found: list[list[tuple[int, float]]], least: float, least_long: float
) -> Iterator[tuple[Places, bool]]:
    """Those of which one is the other's nearest, and whether that holds both ways."""
    for at, near in enumerate(found):
        for other, value in near[:1]:
            a, b = sorted((at, other))
            is_brief = entries[a].statement.is_brief and entries[b].statement.is_brief
            if entries[a].is_own and value >= (least if is_brief else least_long):
                yield (a, b), [place for place, _ in found[other][:1]] == [at]
