"""What a measure yields: figures, and whether they meet their target."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median


class Failed(Exception):
    """A measure could not be taken, or the work that it timed was not done."""


def require(condition: object, otherwise: str) -> None:
    if not condition:
        raise Failed(otherwise)


def p95(values: Sequence[float]) -> float:
    """By nearest rank, so that it is a time which was really taken."""
    return sorted(values)[math.ceil(0.95 * len(values)) - 1]


@dataclass(frozen=True)
class Row:
    """`ours` and `theirs` hold a figure for each round. With no `theirs`, `limit` is absolute."""

    work: str
    ours: Sequence[float] = ()
    unit: str = ""
    against: str = ""
    theirs: Sequence[float] = ()
    limit: float | None = None
    as_speed_up: bool = False  # the ratio is theirs to ours, and `limit` the least that it may be
    note: str = ""

    @property
    def value(self) -> float:
        ours = median(self.ours)
        return self._ratio(ours, median(self.theirs)) if self.theirs else ours

    @property
    def spread(self) -> tuple[float, float] | None:
        """Of the rounds. None where a side ran only once."""
        if len(self.ours) < 2 or len(self.theirs) == 1:
            return None
        if not self.theirs:
            return min(self.ours), max(self.ours)
        is_paired = len(self.ours) == len(self.theirs)
        theirs = self.theirs if is_paired else [median(self.theirs)] * len(self.ours)
        ratios = list(map(self._ratio, self.ours, theirs))
        return min(ratios), max(ratios)

    @property
    def verdict(self) -> str:
        if not self.ours:
            return "NOT MEASURED"
        if self.limit is None:
            return ""
        is_met = self.value >= self.limit if self.as_speed_up else self.value <= self.limit
        return "met" if is_met else "MISSED"

    def share_of_target(self, ratio: float) -> float:
        """Up to 1 it is met."""
        assert self.limit
        return self.limit / ratio if self.as_speed_up else ratio / self.limit

    def cells(self) -> list[str]:
        work = f"{self.work} ({self.note})" if self.note else self.work
        if not self.ours:
            return [work, "", "", "", "", self.verdict]
        ours = _amount(median(self.ours), self.unit)
        spread = " ({} to {})".format(*map(figure, self.spread)) if self.spread else ""
        if not self.theirs:
            target = "" if self.limit is None else f"at most {_amount(self.limit, self.unit)}"
            return [work, ours + spread, "", "", target, self.verdict]
        theirs = f"{self.against}: {_amount(median(self.theirs), self.unit)}"
        if not spread and self.unit != "MB":  # a size does not vary as a time does
            spread = " (one run)"
        faster = " times faster" if self.as_speed_up else ""
        ratio = figure(self.value) + faster + spread
        bound = "at least" if self.as_speed_up else "at most"
        target = "" if self.limit is None else f"{bound} {self.limit:g}"
        return [work, ours, theirs, ratio, target, self.verdict]

    def __str__(self) -> str:
        work, *rest = self.cells()
        return f"{work}\n    " + " | ".join(filter(None, rest))

    def _ratio(self, ours: float, theirs: float) -> float:
        return theirs / ours if self.as_speed_up else ours / theirs


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _amount(value: float, unit: str) -> str:
    if unit == "s" and value < 1:
        value, unit = value * 1000, "ms"
    return f"{figure(value)} {unit}".strip()
