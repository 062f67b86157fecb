"""A DeBERTa-v3 cross-encoder for natural language inference."""

from pathlib import Path

import numpy as np

from recollate.suggest.models.transformer import MOST_TOKENS, Floats, Transformer, gelu

LABELS = ("entailment", "contradiction", "neutral")


class Inferrer(Transformer):
    kind = "deberta-v2"
    prefix = "deberta."

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        # Up to 128 tokens apart each distance has its own bucket, and no text here is longer.
        middle = self.config["position_buckets"]
        table = self.weights["encoder.rel_embeddings.weight"]
        near = table[None, middle - MOST_TOKENS : middle + MOST_TOKENS]
        distances = self.norm("encoder.LayerNorm", near)
        names = [
            f"{layer}attention.self.{kind}_proj"
            for layer in self.layers
            for kind in ("query", "key")
        ]
        self._distances = {name: self.heads(name, distances).swapaxes(2, 3) for name in names}

    def forward(self, states: Floats, mask: Floats) -> Floats:
        """Each row has the logits of `LABELS`, then the state that they were read from."""
        states = self.norm("embeddings.LayerNorm", states)
        for name in self.layers:
            states = self.layer(name, states, mask, self._scores)
        logits = self.linear("classifier", gelu(self.linear("pooler.dense", states[:, 0])))
        order = [self.config["label2id"][label] for label in LABELS]
        return np.hstack([logits[:, order], states[:, 0]])

    def _scores(self, name: str, states: Floats) -> Floats:
        """Content to content, content to distance, and distance to content."""
        query, key = name + "query_proj", name + "key_proj"
        queries, keys = self.heads(query, states), self.heads(key, states)
        length = states.shape[1]
        window = slice(MOST_TOKENS - length, MOST_TOKENS + length)
        asking, asked = np.indices((length, length))
        distance = asking - asked + length
        scores: Floats = queries @ keys.swapaxes(2, 3)
        scores += (queries @ self._distances[key][..., window])[:, :, asking, distance]
        scores += (keys @ self._distances[query][..., window])[:, :, asked, distance]
        scores *= (3 * queries.shape[-1]) ** -0.5
        return scores
