"""Numbered stages of work, such as "phase 2", "sprints 3-5" and "M4"."""

import re
from dataclasses import dataclass

_NUMBER = r"\d{1,3}(?:\.\d{1,2})?"
_STAGE = re.compile(
    r"(?:(?P<word>(?i:\b(?:phase|sprint|milestone|wave|epic|iter(?:ation)?|stage|session|fase"
    r"|étape|etapa)s?)|フェーズ|阶段)[ -]?|(?<![\w.#/-])(?P<letter>M))"
    rf"(?P<numbers>{_NUMBER}(?:[a-z]?(?:\s?[–+&-]\s?M?|/|\sto\s|\sand\s){_NUMBER}){{0,9}})"
    r"(?![a-zA-Z]{2}|\d|\.\d)"
)


@dataclass(frozen=True, order=True)
class Stage:
    series: str
    number: tuple[int, ...]

    @property
    def is_of_project(self) -> bool:
        """Every effort has its phases, but a project has one count of sprints."""
        return self.series in ("spri", "iter", "mile", "m")

    def is_past(self, other: "Stage") -> bool:
        """Phase 2.1 is a part of phase 2, and not past it."""
        return self.series == other.series and self.number[: len(other.number)] > other.number


def stages_in(text: str) -> set[Stage]:
    return {
        Stage((match["word"] or match["letter"]).lower()[:4], tuple(map(int, number.split("."))))
        for match in _STAGE.finditer(text)
        for number in re.findall(_NUMBER, match["numbers"])
    }


def last_stages(text: str) -> list[Stage]:
    """The highest of each series."""
    return list({each.series: each for each in sorted(stages_in(text))}.values())
