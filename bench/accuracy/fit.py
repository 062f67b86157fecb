"""Fit the weights that `duplicate` and `conflict` use. It needs the extra `models`."""

import argparse
import json
import random
import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from bench.accuracy.labelled_pairs import LabelledPair, for_fitting
from recollate.store.model_results import ModelResults
from recollate.suggest.models.judge import Judge
from recollate.suggest.models.shelf import find_models
from recollate.suggest.pairs.candidates import candidates
from recollate.suggest.pairs.neighbourhood import Neighbourhood
from recollate.suggest.pairs.odds import RELATIONS, WEIGHTS
from recollate.suggest.pairs.signals import Pair, Signals, model_signals, word_signals
from recollate.suggest.pairs.statement import Statement

# Chosen by cross-validation within the pairs that are fitted.
_PENALTY = 7.0
_STATE_SCALE = 0.4  # 384 numbers must be held back more than 70 signals
_STEPS = 400
_STORE = 40  # notes
_TRULY_CLOSE = 0.42, 0.62  # by words, and by meaning: such notes may well repeat each other
_MOST_EMBEDDED = 400  # notes; the models are slow
_MOST_READ = 110, 60  # pairs of plain and of wordy strangers


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench.accuracy.fit", description=__doc__)
    parser.add_argument("--cache", type=Path, help="a folder that keeps the models' answers")
    cache = parser.parse_args().cache
    pairs = for_fitting()
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(find_models(), ModelResults(cache or Path(scratch)))
        weights = {
            "words": fit(pairs, strangers_among(pairs, None), None),
            "models": fit(pairs, strangers_among(pairs, judge), judge),
        }
    text = json.dumps(weights, indent=1)
    WEIGHTS.write_text(re.sub(r"\s+(?=-?\d)|(?<=\d)\s+(?=\])", " ", text) + "\n", "utf-8")
    print(f"Fitted on {len(pairs)} pairs: {WEIGHTS}")


def strangers_among(pairs: Sequence[LabelledPair], judge: Judge | None) -> list[Pair]:
    """Neighbours in small stores of notes from different pairs. Most in a real store are such."""
    notes = [pair.statements[at % 2] for at, pair in enumerate(pairs)]
    chance = random.Random(0)
    chance.shuffle(notes)
    wordy = [_with_reasons(note, chance.sample(notes, chance.randint(1, 3))) for note in notes]
    plain, padded = _neighbours(notes, judge), _neighbours(wordy, judge)
    return plain[: _MOST_READ[0]] + padded[: _MOST_READ[1]] if judge else plain + padded[::3]


def _with_reasons(note: Statement, others: list[Statement]) -> Statement:
    """Real notes are longer than the labelled ones."""
    reasons = " ".join(other.lead for other in others)
    return replace(note, body=f"{note.body}\n\n**Why:** {reasons}")


def _neighbours(notes: list[Statement], judge: Judge | None) -> list[Pair]:
    found = []
    notes = notes[: _MOST_EMBEDDED if judge else None]
    for start in range(0, len(notes), _STORE):
        around = Neighbourhood(store := notes[start : start + _STORE])
        places = candidates(store, around, around.near(store), judge)
        near = [(store[a], store[b]) for a, b in places]
        found += [pair for pair in near if _are_strangers(*pair, around)]
    if judge is None:
        return found
    meanings = judge.likeness([(a.gist, b.gist) for a, b in found])
    return [pair for pair, value in zip(found, meanings, strict=True) if value < _TRULY_CLOSE[1]]


def _are_strangers(a: Statement, b: Statement, around: Neighbourhood) -> bool:
    shares_a_sentence = {each.terms for each in a.sentences} & {each.terms for each in b.sentences}
    return around.cosine(a, b) < _TRULY_CLOSE[0] and not shares_a_sentence


def fit(pairs: Sequence[LabelledPair], strangers: list[Pair], judge: Judge | None) -> Any:
    statements = [pair.statements for pair in pairs] + strangers
    relations = [pair.relation for pair in pairs] + ["unrelated"] * len(strangers)
    truth = np.eye(len(RELATIONS))[list(map(RELATIONS.index, relations))]
    words = [word_signals(*pair) for pair in statements]
    if judge is None:
        return _fitted(words, [[] for _ in words], truth)
    measured = model_signals(statements, judge)
    both = [own | more for own, (more, _) in zip(words, measured, strict=True)]
    return _fitted(both, [state for _, state in measured], truth)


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
