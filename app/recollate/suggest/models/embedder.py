"""A sentence-transformers BERT: the mean of its last states."""

import numpy as np

from recollate.suggest.models.transformer import Floats, Transformer


class Embedder(Transformer):
    kind = "bert"

    def forward(self, states: Floats, mask: Floats) -> Floats:
        """Each row has length 1."""
        states += self.weights["embeddings.position_embeddings.weight"][: states.shape[1]]
        states += self.weights["embeddings.token_type_embeddings.weight"][0]
        states = self.norm("embeddings.LayerNorm", states)
        for name in self.layers:
            states = self.layer(name, states, mask, self._scores)
        sums: Floats = (states * mask[:, :, None]).sum(1)
        sums /= np.linalg.norm(sums, axis=1, keepdims=True)
        return sums

    def _scores(self, name: str, states: Floats) -> Floats:
        queries, keys = self.heads(name + "query", states), self.heads(name + "key", states)
        scores: Floats = queries @ keys.swapaxes(2, 3)
        scores *= queries.shape[-1] ** -0.5
        return scores
