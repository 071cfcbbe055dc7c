"""A flax encoder for compact observations. No weight depends on an env's sizes or on its vocabulary."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp

from gwob_jax.compiler.tables import Array, Tables
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import take
from gwob_jax.errors import InputError
from gwob_jax.train.features import ELEMENT_FEATURES, PAGE_FEATURES, ROW_FEATURES, features_of

WORD_BUCKETS = 2048


class Encoding(NamedTuple):
    elements: Array  # [..., E, width], zero for padding
    rows: Array  # [..., R, width]
    summary: Array  # [..., width]
    labels: Array  # [labels, width]: index it with `heading` or `row_key`
    captions: Array  # [looks, width]: the words of each look's label and placeholder; index it with `look`


class ObservationEncoder(nn.Module):
    """Call it with a compact observation, batched or not, and `params.tables`.

    Labels, tags and keys are read as words: each distinct row is encoded once a call and then gathered.
    Values and product text enter through their overlap with the requirement rows, and with `read_text`
    as words too, which costs about ten times as much.
    """

    width: int = 32
    read_text: bool = False
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, observation: Observation, tables: Tables) -> Encoding:
        if "look" not in observation:
            raise InputError("the encoder reads the compact observation, not the dense one")
        embedding = self.param("words", nn.initializers.normal(0.7), (WORD_BUCKETS, self.width)).astype(self.dtype)

        def read(tokens: Array) -> Array:
            """[..., K] word ids to [..., width]. A word is the sum of two buckets, so words rarely coincide."""
            hashes, used = take(tables.words.hashes, tokens), (tokens > 0)[..., None]
            words = take(embedding, hashes % WORD_BUCKETS) + take(embedding, (hashes >> 16) % WORD_BUCKETS)
            scale = jnp.maximum(used.sum(axis=-2), 1).astype(self.dtype) ** -0.5
            return jnp.where(used, words, 0).sum(axis=-2) * scale

        def dense(name: str, inputs: Array, width: int = self.width) -> Array:
            return nn.Dense(width, dtype=self.dtype, name=name)(inputs)

        def project(name: str, values: Array, most: int) -> Array:
            kernel = self.param(name, nn.initializers.normal(0.7), (most, self.width))
            return values.astype(self.dtype) @ kernel[: values.shape[-1]].astype(self.dtype)

        features = features_of(observation, with_shop=tables.shop is not None)
        labels = read(tables.words.labels)
        attributes = take(labels, tables.looks.labels)  # [looks, 4, width]
        looks = dense("look", attributes.reshape(len(attributes), -1))
        elements = take(looks, observation["look"]) + project("element", features.elements, ELEMENT_FEATURES)
        rows = take(dense("key", labels), observation["row_key"]) + project("row", features.rows, ROW_FEATURES)
        if self.read_text:
            elements += dense("content", read(take(tables.words.texts, observation["content"])))
            rows += dense("value", read(take(tables.words.texts, observation["row_value"])))
        elements = nn.relu(jnp.where(observation["element_mask"][..., None], elements, 0))

        pooled = dense("pool", elements.sum(axis=-2) / 16) + project("page", features.page, PAGE_FEATURES)
        summary = jnp.tanh(dense("summary", nn.relu(dense("hidden", nn.relu(pooled), 2 * self.width))))
        return Encoding(elements, rows, summary, labels, attributes[:, 1] + attributes[:, 2])
