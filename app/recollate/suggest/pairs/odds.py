"""From signals to the chance of each relation, by a softmax regression.

`python -m bench.accuracy.fit` makes `weights.json`.
"""

from __future__ import annotations

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from operator import mul
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recollate.suggest.caches import text_cache
from recollate.suggest.pairs.signals import Pair, Signals, model_signals, word_signals
from recollate.suggest.pairs.statement import Statement
from recollate.suggest.turns import in_turns

if TYPE_CHECKING:
    from recollate.suggest.models.judge import Judge

RELATIONS = ("duplicate", "conflict", "both-true", "unrelated")
WEIGHTS = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Odds:
    """They hold for a sample in which most related notes are at fault. In a store few are."""

    duplicate: float
    conflict: float
    meaning: float = 0  # how alike they are to the embedding model, if it was asked

    @property
    def at_fault(self) -> float:
        return self.duplicate + self.conflict


def odds_of(pairs: Sequence[Pair], judge: Judge | None) -> list[Odds]:
    if judge is None:
        return [_by_words(*pair) for pair in in_turns(pairs)]
    return [
        _weigh("models", word_signals(*pair) | signals, state)
        for pair, (signals, state) in zip(pairs, model_signals(pairs, judge), strict=True)
    ]


@text_cache
def _by_words(a: Statement, b: Statement) -> Odds:
    return _weigh("words", word_signals(a, b), [])


def _weigh(kind: str, signals: Signals, state: list[float]) -> Odds:
    weights = _weights()[kind]
    powers = [
        math.exp(
            weights["bias"][at]
            + sum(value * weights["signals"][name][at] for name, value in signals.items())
            + sum(map(mul, state, weights["state"][at]))
        )
        for at in range(len(RELATIONS))
    ]
    return Odds(powers[0] / sum(powers), powers[1] / sum(powers), signals.get("meaning", 0))


@cache
def _weights() -> Any:
    return json.loads(WEIGHTS.read_bytes())
