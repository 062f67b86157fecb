"""Asking the models. Each answer is kept, so only new text costs their time."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from recollate.store.model_results import ModelResults
from recollate.suggest.models.embedder import Embedder
from recollate.suggest.models.inferrer import LABELS, Inferrer
from recollate.suggest.models.nearest import nearest
from recollate.suggest.models.shelf import EMBEDDING, NLI, Shelf
from recollate.suggest.models.transformer import Floats, Input, Transformer, softmax

_KINDS: dict[str, type[Transformer]] = {EMBEDDING: Embedder, NLI: Inferrer}


@dataclass(frozen=True)
class Inference:
    """What a premise does to a claim. The three shares add up to 1."""

    entailment: float
    contradiction: float  # also high for many unrelated texts: ask `likeness` first
    neutral: float
    state: Floats  # what the model read them from


class Judge:
    """Of a text, or a pair, the models read the first 128 tokens. Ask many things in one call."""

    def __init__(
        self, shelf: Shelf, results: ModelResults, between_batches: Callable[[], None] | None = None
    ) -> None:
        self._folders = {EMBEDDING: shelf.embedding, NLI: shelf.nli}
        self._results = results
        self._between_batches = between_batches

    def likeness(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The cosine of their meanings, in any two languages. Over 0.5 is one topic."""
        rows = self._answers(EMBEDDING, [text for pair in pairs for text in pair])
        return [float(a @ b) for a, b in zip(rows[::2], rows[1::2], strict=True)]

    def neighbours(self, texts: Sequence[str], count: int) -> list[list[tuple[int, float]]]:
        """As `likeness.neighbours`, by meaning."""
        return nearest(np.array(self._answers(EMBEDDING, texts)), count)

    def infer(self, pairs: Sequence[tuple[str, str]]) -> list[Inference]:
        """Each pair is a premise and a claim."""
        inferences = []
        for row in self._answers(NLI, pairs):
            entailment, contradiction, neutral = softmax(row[: len(LABELS)]).tolist()
            inferences.append(Inference(entailment, contradiction, neutral, row[len(LABELS) :]))
        return inferences

    def _answers(self, model: str, inputs: Sequence[Input]) -> list[Floats]:
        keys = [hashlib.sha256(json.dumps([model, each]).encode()).digest()[:16] for each in inputs]
        known = self._results.get(keys)
        new = list(
            {k: each for k, each in zip(keys, inputs, strict=True) if k not in known}.items()
        )
        if new:
            for batch in _loaded(model, self._folders[model]).run([each for _, each in new]):
                found = {new[at][0]: row.astype("<f2").tobytes() for at, row in batch.items()}
                self._results.put(found)
                known |= found
                if self._between_batches:
                    self._between_batches()
        return [np.frombuffer(known[key], "<f2").astype(np.float32) for key in keys]


@lru_cache(len(_KINDS))
def _loaded(model: str, folder: Path) -> Transformer:
    return _KINDS[model](folder)
