"""A flax encoder for compact observations. No weight depends on an env's sizes or on its vocabulary."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from gwob_jax.compiler.arrays import take
from gwob_jax.compiler.tables import Array, Tables
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Flag
from gwob_jax.errors import InputError
from gwob_jax.train.features import ELEMENT_FEATURES, PAGE_FEATURES, ROW_FEATURES, Features, features_of

WORD_BUCKETS = 2048
_SMALL_TABLE = 2048  # up to here, a product with the whole table beats gathering its rows


class Encoding(NamedTuple):
    """The first three serve most learners. XLA computes only the parts that are used."""

    summary: Array  # [..., width]
    elements: Array  # [..., E, width], zero for padding
    rows: Array  # [..., R, width]
    labels: Array  # [labels, width]: index it with `heading` or `row_key`
    looks: Array  # [looks, width]: index it with `look`
    captions: Array  # [looks, width]: the words of each look's label and placeholder
    features: Features
    text: tuple[Array, Array] | None  # with `read_text`: the words of the contents and of the rows' values


def scores_against(query: Array, table: Array, ids: Array) -> Array:
    """[..., n]: the dot product of [..., width] with table[ids], without making [..., n, width]."""
    if len(table) > _SMALL_TABLE:
        return jnp.einsum("...w,...nw->...n", query, take(table, ids))
    return jnp.take_along_axis(query @ table.T, ids.astype(jnp.int32), axis=-1, mode="promise_in_bounds")


def _sum_of_rows(table: Array, ids: Array) -> Array:
    """[..., width]: table[ids], summed over the last axis of `ids`."""
    if len(table) > _SMALL_TABLE:
        return take(table, ids).sum(axis=-2)

    def count(row: Array) -> Array:
        return jnp.zeros(len(table), table.dtype).at[row].add(1, mode="promise_in_bounds", wrap_negative_indices=False)

    return jax.vmap(count)(ids.reshape(-1, ids.shape[-1])).reshape(*ids.shape[:-1], -1) @ table


class ObservationEncoder(nn.Module):
    """Call it with a compact observation, batched or not, and `params.tables`.

    Labels, tags and keys are read as words: each distinct row is encoded once a call and then looked up.
    Values and product text enter through their overlap with the requirement rows, and with `read_text`
    as words too, which is several times slower.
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

        def project(name: str, columns: list[Array], most: int) -> Array:
            kernel = self.param(name, nn.initializers.normal(0.7), (most, self.width)).astype(self.dtype)
            return jnp.stack([column.astype(self.dtype) for column in columns], axis=-1) @ kernel[: len(columns)]

        features, look = features_of(observation, with_shop=tables.shop is not None), observation["look"]
        labels = read(tables.words.labels)
        attributes = take(labels, tables.looks.labels)  # [looks, 4, width]
        looks = nn.relu(dense("look", attributes.reshape(len(attributes), -1)))
        elements = take(looks, look) + take(labels, observation["heading"])
        elements += project("element", features.elements, ELEMENT_FEATURES)
        rows = take(labels, observation["row_key"]) + project("row", features.rows, ROW_FEATURES)

        is_real = (jnp.arange(len(looks)) > 0)[:, None]
        by_visit = jnp.where(is_real, dense("pool", looks, 2 * self.width), 0).reshape(-1, self.width)
        pooled = _sum_of_rows(by_visit, 2 * look.astype(jnp.int32) + (observation["flags"] & Flag.VISITED)) / 8
        pooled += project("page", features.page, PAGE_FEATURES)
        text = None
        if self.read_text:
            text = (
                read(take(tables.words.texts, observation["content"])),
                read(take(tables.words.texts, observation["row_value"])),
            )
            elements, rows = elements + text[0], rows + text[1]
            pooled += dense("text", text[0].sum(axis=-2) / 8)
        summary = jnp.tanh(dense("summary", nn.relu(dense("hidden", nn.relu(pooled), 2 * self.width))))
        elements = jnp.where(observation["element_mask"][..., None], elements, 0)
        return Encoding(summary, elements, rows, labels, looks, attributes[:, 1] + attributes[:, 2], features, text)
