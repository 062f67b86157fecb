"""Fit the weights that `duplicate` and `conflict` use. It needs the extra `models`."""

import argparse
import json
import re
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from bench.accuracy.labelled_pairs import for_fitting
from recollate.store.model_results import ModelResults
from recollate.suggest.models.judge import Judge
from recollate.suggest.models.shelf import find_models
from recollate.suggest.pairs.odds import RELATIONS, WEIGHTS
from recollate.suggest.pairs.signals import Signals, model_signals, word_signals

# Chosen by cross-validation within the pairs that are fitted.
_PENALTY = 6.0
_STATE_SCALE = 0.3  # 384 numbers must be held back more than 50 signals
_STEPS = 600


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy.fit", description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the models' answers")
    cache = parser.parse_args().cache
    pairs = for_fitting()
    statements = [pair.statements for pair in pairs]
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(find_models(), ModelResults(cache or Path(scratch)))
        measured = model_signals(statements, judge)
    words = [word_signals(*pair) for pair in statements]
    both = [own | more for own, (more, _) in zip(words, measured, strict=True)]
    truth = np.eye(len(RELATIONS))[[RELATIONS.index(pair.relation) for pair in pairs]]
    weights = {
        "words": _fitted(words, [[] for _ in pairs], truth),
        "models": _fitted(both, [state for _, state in measured], truth),
    }
    text = json.dumps(weights, indent=1)
    WEIGHTS.write_text(re.sub(r"\s+(?=-?\d)|(?<=\d)\s+(?=\])", " ", text) + "\n", "utf-8")
    print(f"Fitted on {len(pairs)} pairs: {WEIGHTS}")


def _fitted(signals: list[Signals], states: list[list[float]], truth: Any) -> dict[str, Any]:
    names = list(signals[0])
    rows = np.array([[*own.values(), *state] for own, state in zip(signals, states, strict=True)])
    weights, bias = regress(rows, len(names), truth)
    return {
        "bias": bias.round(4).tolist(),
        "signals": dict(zip(names, weights.round(4).tolist(), strict=False)),
        "state": weights[len(names) :].T.round(4).tolist(),
    }


def regress(rows: Any, signals: int, truth: Any) -> tuple[Any, Any]:
    """Gradient descent with momentum on standard scores. The result applies to `rows` as given."""
    mean, spread = rows.mean(0), rows.std(0) + 1e-6
    spread[signals:] /= _STATE_SCALE
    scaled = np.hstack([(rows - mean) / spread, np.ones((len(rows), 1))])
    weights = speed = np.zeros((scaled.shape[1], truth.shape[1]))
    for _ in range(_STEPS):
        powers = np.exp(scaled @ weights)
        slope = scaled.T @ (powers / powers.sum(1, keepdims=True) - truth)
        slope[:-1] += _PENALTY * weights[:-1]
        speed = 0.9 * speed - 0.1 * slope / len(rows)
        weights = weights + speed
    plain = weights[:-1] / spread[:, None]
    return plain, weights[-1] - mean @ plain


if __name__ == "__main__":
    main()
