"""The pairs of notes that are near enough to be weighed, with their odds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from recollate.suggest.models.use import judge_of
from recollate.suggest.note import Note
from recollate.suggest.pairs.candidates import Places, candidates
from recollate.suggest.pairs.copies import cannot_be_one, is_near_copy, series_in
from recollate.suggest.pairs.entries import Entries, Entry, in_order
from recollate.suggest.pairs.neighbourhood import (
    CLOSE,
    LARGE,
    Near,
    Neighbourhood,
    neighbourhood_of,
)
from recollate.suggest.pairs.odds import Odds, odds_of
from recollate.suggest.pairs.statement import Statement
from recollate.suggest.scope_view import ScopeView
from recollate.suggest.workings import Follower

if TYPE_CHECKING:
    from recollate.suggest.models.judge import Judge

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
    judge, compared = judge_of(scope), scope.lasting(_Compared)
    if compared.around is None:
        return []
    # By meaning, any two can be near.
    entries = list(compared.entries.values()) if judge else compared.with_a_near_one()
    return related_among(entries, compared.around, judge)


class _Compared(Follower):
    """The entries that are weighed two by two, and their neighbourhood."""

    def __init__(self, scope: ScopeView) -> None:
        self._series = _in_series(scope)
        every = scope.lasting(Entries).all
        self.entries = {e.statement: e for e in every if e.is_one_fact and e not in self._series}
        self.around: Neighbourhood | None = None
        if len(self.entries) > 1 and next(iter(self.entries.values())).is_own:
            self.around = neighbourhood_of(list(self.entries), scope.handed_down)

    def with_a_near_one(self) -> list[Entry]:
        """And their neighbours. No pair comes of any other."""
        assert self.around is not None
        return in_order(self.entries[each] for each in self.around.close_ones())

    def follow(self, scope: ScopeView, edited: Sequence[Note]) -> bool:
        if _in_series(scope) != self._series:
            return False
        reworded = scope.lasting(Entries).reworded
        changed = [(entry, said) for entry, said in reworded if self.entries.get(said) is entry]
        for _, said in changed:
            del self.entries[said]
        self.entries |= {entry.statement: entry for entry, _ in changed}
        if self.around is None or not changed:
            return True
        if len(self.entries) <= LARGE:
            self.around = Neighbourhood([e.statement for e in in_order(self.entries.values())])
            return True
        return self.around.replace([said for _, said in changed], [e.statement for e, _ in changed])


def _in_series(scope: ScopeView) -> set[Entry]:
    return {entry for members in series_in(scope) for entry in members}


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
        if value >= CLOSE and is_near_copy(statements[at], statements[other])
    }
