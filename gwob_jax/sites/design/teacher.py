"""A multilingual sentence encoder labels the words of its own vocabulary by the concept that they name.

Forms are then worded with them, so a network's table of letter runs learns what the encoder knows of captions.
The encoder is paraphrase-multilingual-MiniLM-L12-v2, by Nils Reimers and Iryna Gurevych, under Apache 2.0.
"""

import functools
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.errors import InputError, needs_extra
from gwob_jax.sites.design.wild import UNRELATED
from gwob_jax.sites.design.wordings import alternatives, captions

_MODEL, _LAYERS, _HEADS = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 12, 12
_EMBEDDINGS = "embeddings.word_embeddings.weight"
_CONCEPTS = (
    *("email", "username", "password", "first name", "last name", "full name", "phone", "street address", "city"),
    *("state", "postal code", "country", "birth date", "company", "message", "search"),
)
_CANDIDATES, _OTHERS, _BATCH = 8000, 4000, 250  # words that are encoded: the likeliest, and others at random
_ALIKE, _LEAD, _UNLIKE = 0.88, 0.04, 0.6  # cosines
_FEWEST = 12  # words of a concept. Fewer are mostly mistakes, and each would be shown often


@jax.jit
def _encoded(weights: Mapping[str, Array], embedded: Array) -> Array:
    """BERT's mean over [B, T, n] embedded tokens, as [B, n] of length 1."""

    def dense(name: str, x: Array) -> Array:
        return x @ weights[f"{name}.weight"].T + weights[f"{name}.bias"]

    def normed(name: str, x: Array) -> Array:
        standard = jax.nn.standardize(x, epsilon=1e-12)
        return standard * weights[f"{name}.LayerNorm.weight"] + weights[f"{name}.LayerNorm.bias"]

    places = weights["embeddings.position_embeddings.weight"][: embedded.shape[1]]
    x = normed("embeddings", embedded + places + weights["embeddings.token_type_embeddings.weight"][0])
    for layer in (f"encoder.layer.{number}" for number in range(_LAYERS)):
        heads = (dense(f"{layer}.attention.self.{part}", x) for part in ("query", "key", "value"))
        query, key, value = (each.reshape(*x.shape[:2], _HEADS, -1) for each in heads)
        attended = jax.nn.dot_product_attention(query, key, value).reshape(x.shape)
        x = normed(f"{layer}.attention.output", x + dense(f"{layer}.attention.output.dense", attended))
        inner = jax.nn.gelu(dense(f"{layer}.intermediate.dense", x), approximate=False)
        x = normed(f"{layer}.output", x + dense(f"{layer}.output.dense", inner))
    return _unit(x.mean(axis=1))


def _unit(x: Any) -> Any:
    return x / (x * x).sum(axis=-1, keepdims=True) ** 0.5


class _Encoder:
    def __init__(self) -> None:
        try:
            from huggingface_hub import hf_hub_download
            from safetensors.numpy import load_file
            from tokenizers import Tokenizer
        except ImportError:
            raise InputError(needs_extra("the set taught", "teacher")) from None
        self.tokenizer = Tokenizer.from_file(hf_hub_download(_MODEL, "tokenizer.json"))
        self.tokenizer.no_padding()
        weights = load_file(hf_hub_download(_MODEL, "model.safetensors"))
        self.embeddings, self.weights = weights.pop(_EMBEDDINGS), jax.tree.map(jnp.asarray, weights)

    def __call__(self, texts: Sequence[str]) -> np.ndarray:
        """[texts, n]. Those with equally many tokens go together, so none is padded."""
        ids = [each.ids for each in self.tokenizer.encode_batch(list(texts))]
        vectors, lengths = np.zeros((len(ids), self.embeddings.shape[1]), np.float32), np.array(list(map(len, ids)))
        for length in np.unique(lengths):
            rows = np.flatnonzero(lengths == length)
            for batch in np.split(rows, range(_BATCH, len(rows), _BATCH)):
                batch = np.resize(batch, min(_BATCH, len(rows)))  # one shape for each length
                vectors[batch] = _encoded(self.weights, self.embeddings[[ids[row] for row in batch]])
        return vectors

    def words_near(self, texts: Sequence[str]) -> list[str]:
        """The whole words whose embeddings are nearest to those of any text that is one token, and some others."""
        pieces = self.tokenizer.get_vocab().items()
        words = sorted((piece[1:], id) for piece, id in pieces if piece[0] == "▁" and piece[1:].isalpha() and piece[4:])
        anchors = {each.ids[1] for each in self.tokenizer.encode_batch(list(texts)) if len(each.ids) == 3}
        nearness = _unit(self.embeddings[[id for _, id in words]]) @ _unit(self.embeddings[sorted(anchors)]).T
        order = np.argsort(-nearness.max(axis=1))
        others = np.random.default_rng(0).choice(order[_CANDIDATES:], _OTHERS, replace=False)
        return [words[index][0] for index in (*order[:_CANDIDATES], *others)]


@functools.cache
def taught_words() -> dict[str, list[str]]:
    """For each concept, the words that are nearer to its captions than to any other's."""
    encoder, languages = _Encoder(), captions()["languages"].values()
    known = {name: [alternatives(language[name])[0] for language in languages] for name in _CONCEPTS}
    every = [caption for each in known.values() for caption in each]
    words = encoder.words_near([*every, *(caption.lower() for caption in every)])
    anchors = encoder(every).reshape(len(known), len(languages), -1)
    likeness = encoder(words) @ _unit(anchors.mean(axis=1)).T  # [words, concepts]
    second, best = np.sort(likeness, axis=1)[:, -2:].T
    labels = np.where((best > _ALIKE) & (best - second > _LEAD), likeness.argmax(axis=1), -1)
    listed = {text.lower() for language in languages for line in language.values() for text in alternatives(line)}
    labels[[word.lower() in listed for word in words]] = -1  # of those, the list knows better
    rows = {name: np.flatnonzero(labels == number) for number, name in enumerate(known)}
    taught = {name: [words[row].capitalize() for row in own] for name, own in rows.items() if len(own) >= _FEWEST}
    return taught | {UNRELATED: [words[row] for row in np.flatnonzero(best < _UNLIKE)]}
