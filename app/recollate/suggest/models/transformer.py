"""What BERT and DeBERTa share, in NumPy: a runtime would be ten times the size of the install."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open
from tokenizers import Tokenizer, Truncation

from recollate.errors import Unavailable
from recollate.suggest.models.shelf import CONFIG, TOKENIZER, WEIGHTS

Floats: TypeAlias = NDArray[np.float32]
Input = str | tuple[str, str]

MOST_TOKENS = 128
_BATCH_TOKENS = 512  # more would leave the processor's cache
_LONGEST_TEXT = 2_000


class Transformer:
    kind: str  # its `model_type`
    prefix = ""  # of its weights' names

    def __init__(self, folder: Path) -> None:
        try:
            self.config = json.loads((folder / CONFIG).read_bytes())
            if self.config["model_type"] != self.kind:
                raise ValueError(f"it is no {self.kind} model")
            self._tokenizer = Tokenizer.from_file(folder / TOKENIZER).compile()
            file: Any = safe_open(folder / WEIGHTS, "numpy")
            # Most of the file is this table, of which a text needs a few rows.
            table = f"{self.prefix}embeddings.word_embeddings.weight"
            self._words = file.get_slice(table)
            self.weights: dict[str, Floats] = {
                name.removeprefix(self.prefix): file.get_tensor(name).astype(np.float32)
                for name in set(file.keys()) - {table}
            }
        except Exception as error:  # both libraries raise bare exceptions
            raise Unavailable(
                f"The model in {folder} cannot be read: {error}. "
                "Delete that folder, and run `recollate models`."
            ) from error
        self.layers = [f"encoder.layer.{n}." for n in range(self.config["num_hidden_layers"])]

    def run(self, inputs: Sequence[Input]) -> Iterator[dict[int, Floats]]:
        """A batch at a time: each input's place, with its result."""
        tokens = [self._tokens(each) for each in inputs]
        waiting = sorted(range(len(inputs)), key=lambda place: len(tokens[place]))
        while waiting:
            length = len(tokens[waiting[-1]])
            batch = [waiting.pop() for _ in range(min(_BATCH_TOKENS // length, len(waiting)))]
            states = np.zeros((len(batch), length, self.config["hidden_size"]), np.float32)
            mask = np.zeros((len(batch), length), np.float32)
            for row, place in enumerate(batch):
                count = len(tokens[place])
                states[row, :count] = [self._words[id_ : id_ + 1][0] for id_ in tokens[place]]
                mask[row, :count] = 1
            yield dict(zip(batch, self.forward(states, mask), strict=True))

    def forward(self, states: Floats, mask: Floats) -> Floats:
        """From the words' embeddings, by input and token, to a row for each input."""
        raise NotImplementedError

    def layer(
        self, name: str, states: Floats, mask: Floats, score: Callable[[str, Floats], Floats]
    ) -> Floats:
        scores = score(name + "attention.self.", states) + (mask[:, None, None, :] - 1) * 1e4
        value = "value_proj" if self.prefix else "value"
        seen = softmax(scores) @ self.heads(f"{name}attention.self.{value}", states)
        seen = seen.swapaxes(1, 2).reshape(states.shape)
        states = states + self.linear(name + "attention.output.dense", seen)
        states = self.norm(name + "attention.output.LayerNorm", states)
        wide = gelu(self.linear(name + "intermediate.dense", states))
        states += self.linear(name + "output.dense", wide)
        return self.norm(name + "output.LayerNorm", states)

    def linear(self, name: str, states: Floats) -> Floats:
        flat = states.reshape(-1, states.shape[-1]) @ self.weights[name + ".weight"].T
        flat += self.weights[name + ".bias"]
        return flat.reshape(*states.shape[:-1], -1)

    def heads(self, name: str, states: Floats) -> Floats:
        """A projection, by input, head and token."""
        shape = (*states.shape[:2], self.config["num_attention_heads"], -1)
        return self.linear(name, states).reshape(shape).swapaxes(1, 2)

    def norm(self, name: str, states: Floats) -> Floats:
        centred: Floats = states - states.mean(-1, keepdims=True)
        variance = np.square(centred).mean(-1, keepdims=True)
        centred /= np.sqrt(variance + self.config["layer_norm_eps"])
        centred *= self.weights[name + ".weight"]
        centred += self.weights[name + ".bias"]
        return centred

    def _tokens(self, given: Input) -> list[int]:
        texts = [text[:_LONGEST_TEXT] for text in ([given] if isinstance(given, str) else given)]
        encoding = self._tokenizer.encode(
            texts[0] if isinstance(given, str) else texts,
            encode_special_tokens=True,  # "[SEP]" in a memory is text
            padding=None,
            truncation=Truncation(MOST_TOKENS),
        )
        return list(encoding.ids)


def softmax(scores: Floats) -> Floats:
    powers: Floats = np.exp(scores - scores.max(-1, keepdims=True))
    powers /= powers.sum(-1, keepdims=True)
    return powers


def gelu(values: Floats) -> Floats:
    """By tanh, as NumPy has no erf. It is off by less than 0.001."""
    result: Floats = np.square(values)
    result *= 0.0356774
    result += 0.7978846
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result *= 0.5
    return result
