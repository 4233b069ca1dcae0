"""A BERT cross-encoder in NumPy. llama.cpp drops the token types that tell such a model the question from the text."""

import json
import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

Array = NDArray[np.float32]
Rows = Sequence[slice]


class CrossEncoder:
    """Reads a Hugging Face folder. Several threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        self._config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        self._weights = _mapped_tensors(folder / "model.safetensors")

    def relevance(self, query: str, texts: Sequence[str]) -> list[float]:
        """A logit for each text. Their tokens are the rows of one matrix, so no time goes on padding."""
        embedded = [self._embed(query, text) for text in texts]
        rows = [slice(*ends) for ends in pairwise(accumulate(map(len, embedded), initial=0))]
        states = self._normalise(np.concatenate(embedded), "embeddings.LayerNorm")
        *layers, last = (f"encoder.layer.{number}" for number in range(self._config["num_hidden_layers"]))
        for layer in layers:
            states = self._layer(layer, states, rows, states, rows)
        # The verdict is read from each text's first token, so the last layer computes no other.
        firsts = states[[one.start for one in rows]]
        firsts = self._layer(last, firsts, [slice(row, row + 1) for row in range(len(rows))], states, rows)
        logits = self._linear(np.tanh(self._linear(firsts, "pooler.dense")), "classifier")
        return [float(logit) for logit in logits[:, 0]]

    def _embed(self, query: str, text: str) -> Array:
        encoded = self._tokenizer.encode((query, text), padding=None, truncation=None)
        length = min(len(encoded.ids), self._config["max_position_embeddings"])
        words: Array = self._weights["embeddings.word_embeddings.weight"][encoded.ids[:length]]
        words += self._weights["embeddings.token_type_embeddings.weight"][encoded.type_ids[:length]]
        return words + self._weights["embeddings.position_embeddings.weight"][:length]

    def _layer(self, name: str, wanted: Array, wanted_rows: Rows, states: Array, rows: Rows) -> Array:
        """The next states of the `wanted` tokens, each of which attends to its own text's `states`."""
        queries = self._heads(wanted, f"{name}.attention.self.query")
        keys = self._heads(states, f"{name}.attention.self.key")
        values = self._heads(states, f"{name}.attention.self.value")
        attended = np.concatenate(
            [
                _attend(queries[:, asking], keys[:, text], values[:, text])
                for asking, text in zip(wanted_rows, rows, strict=True)
            ]
        )
        wanted = self._add(wanted, attended, f"{name}.attention.output")
        return self._add(wanted, _gelu(self._linear(wanted, f"{name}.intermediate.dense")), f"{name}.output")

    def _heads(self, states: Array, name: str) -> Array:
        return self._linear(states, name).reshape(len(states), self._config["num_attention_heads"], -1).swapaxes(0, 1)

    def _add(self, states: Array, change: Array, name: str) -> Array:
        return self._normalise(states + self._linear(change, f"{name}.dense"), f"{name}.LayerNorm")

    def _linear(self, states: Array, name: str) -> Array:
        result = states @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        return result

    def _normalise(self, states: Array, name: str) -> Array:
        result: Array = states - states.mean(-1, keepdims=True)
        result /= np.sqrt(np.square(result).mean(-1, keepdims=True) + self._config["layer_norm_eps"])
        result *= self._weights[f"{name}.weight"]
        result += self._weights[f"{name}.bias"]
        return result


def _attend(queries: Array, keys: Array, values: Array) -> Array:
    scores = (queries / math.sqrt(queries.shape[-1])) @ keys.swapaxes(1, 2)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    mixed: Array = weights @ values / weights.sum(-1, keepdims=True)
    return mixed.swapaxes(0, 1).reshape(queries.shape[1], -1)


def _gelu(values: Array) -> Array:
    """The usual approximation by tanh, since NumPy has no erf. In place, as the matrix is large."""
    result = np.square(values)
    result *= 0.044715 * math.sqrt(2 / math.pi)
    result += math.sqrt(2 / math.pi)
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result *= 0.5
    return result


def _mapped_tensors(path: Path) -> dict[str, Array]:
    content = np.asarray(np.memmap(path, np.uint8, "r"))
    data_start = 8 + int.from_bytes(content[:8].tobytes(), "little")
    tensors = {}
    for name, entry in json.loads(content[8:data_start].tobytes()).items():
        if entry.get("dtype") == "F32":
            start, end = (data_start + offset for offset in entry["data_offsets"])
            # This copies a tensor that the file doesn't align, which BLAS could not use.
            aligned = np.require(content[start:end].view("<f4"), requirements="A")
            tensors[name.removeprefix("bert.")] = aligned.reshape(entry["shape"])
    return tensors
