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
from recollate.suggest.pairs.signals import Pair, Signals, model_signals, word_signals

# Chosen by cross-validation within the pairs that are fitted.
_PENALTY = 6.0
_STATE_SCALE = 0.3  # 384 numbers must be held back more than 50 signals
_STEPS = 600
_STRANGERS = 110
_LOOSELY = 0.45, 0.6  # closer ones may truly repeat each other


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy.fit", description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the models' answers")
    cache = parser.parse_args().cache
    pairs = for_fitting()
    statements = [pair.statements for pair in pairs]
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(find_models(), ModelResults(cache or Path(scratch)))
        strangers = _strangers(statements, judge)
        measured = model_signals(statements + strangers, judge)
    words = [word_signals(*pair) for pair in statements + strangers]
    both = [own | more for own, (more, _) in zip(words, measured, strict=True)]
    relations = [pair.relation for pair in pairs] + ["unrelated"] * len(strangers)
    truth = np.eye(len(RELATIONS))[list(map(RELATIONS.index, relations))]
    weights = {
        "words": _fitted(words[: len(pairs)], [[] for _ in pairs], truth[: len(pairs)]),
        "models": _fitted(both, [state for _, state in measured], truth),
    }
    text = json.dumps(weights, indent=1)
    WEIGHTS.write_text(re.sub(r"\s+(?=-?\d)|(?<=\d)\s+(?=\])", " ", text) + "\n", "utf-8")
    print(f"Fitted on {len(pairs)} pairs: {WEIGHTS}")


def _strangers(pairs: list[Pair], judge: Judge) -> list[Pair]:
    """Notes of two pairs that are loosely alike, as most neighbours in a store are."""
    notes = [note for pair in pairs for note in pair]
    places = dict.fromkeys(
        (min(at, other), max(at, other))
        for at, near in enumerate(judge.neighbours([note.gist for note in notes], 2))
        for other, meaning in near
        if other != at ^ 1 and _LOOSELY[0] <= meaning < _LOOSELY[1]
    )
    return [(notes[a], notes[b]) for a, b in list(places)[:_STRANGERS]]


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
