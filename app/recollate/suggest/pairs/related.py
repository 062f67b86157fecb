"""The pairs of notes that are near enough to be weighed, with their odds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from recollate.suggest.models.use import judge_of
from recollate.suggest.pairs.candidates import Places, candidates
from recollate.suggest.pairs.copies import cannot_be_one, is_near_copy, series_in
from recollate.suggest.pairs.entries import Entry, entries_of
from recollate.suggest.pairs.neighbourhood import Near, Neighbourhood, neighbourhood_of
from recollate.suggest.pairs.odds import Odds, odds_of
from recollate.suggest.pairs.statement import Statement
from recollate.suggest.scope_view import ScopeView

if TYPE_CHECKING:
    from recollate.suggest.models.judge import Judge

_LEAST_COPY_COSINE = 0.3
_SURE, _SURE_MEANING = 0.95, 0.65
_FEWEST_WEIGHED = 3  # terms


@dataclass(frozen=True)
class Related:
    a: Entry  # the scope's own
    b: Entry
    cosine: float
    cosine_of_headings: float
    is_closest: bool  # neither has a nearer neighbour
    is_likeliest: bool  # neither has a neighbour that is likelier to be at fault with it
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
    around = neighbourhood_of(scope.scope.id, [entry.statement for entry in entries])
    return related_among(entries, around, judge)


def related_among(
    entries: Sequence[Entry], around: Neighbourhood, judge: Judge | None
) -> list[Related]:
    statements = [entry.statement for entry in entries]
    by_words = around.near(statements)
    copies = {places for places in _copies(statements, by_words) if entries[places[0]].is_own}
    near = candidates(statements, around, by_words, judge)
    weighed = [
        (a, b)
        for a, b in sorted(near.keys() - copies)
        if entries[a].is_own
        and min(statements[a].term_count, statements[b].term_count) >= _FEWEST_WEIGHED
    ]
    odds = odds_of([(statements[a], statements[b]) for a, b in weighed], judge)
    found = dict(zip(weighed, odds, strict=True)) | dict.fromkeys(sorted(copies), Odds(1, 0))
    cosines = {(a, b): around.cosine(statements[a], statements[b]) for a, b in found}
    likeliest: dict[int, Places] = {}
    for places in sorted(found, key=lambda each: found[each].at_fault + 2 * cosines[each]):
        likeliest |= dict.fromkeys(places, places)
    return [
        Related(
            entries[a],
            entries[b],
            cosines[a, b],
            around.cosine_of_headings(statements[a], statements[b]),
            near.get((a, b), False),
            likeliest[a] == likeliest[b],
            (a, b) in copies,
            replace(each, duplicate=0) if cannot_be_one(statements[a], statements[b]) else each,
        )
        for (a, b), each in found.items()
    ]


def _copies(statements: Sequence[Statement], by_words: Near) -> set[Places]:
    return {
        (min(at, other), max(at, other))
        for at, near in enumerate(by_words)
        for other, value in near
        if value >= _LEAST_COPY_COSINE and is_near_copy(statements[at], statements[other])
    }
