"""A flax encoder for compact observations. No weight depends on an env's sizes or on its vocabulary."""

import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import take
from gwob_jax.core.state import Observation
from gwob_jax.dom.reading import check_compact
from gwob_jax.dom.tables import Flag
from gwob_jax.train.networks.features import ELEMENT_FEATURES, PAGE_FEATURES, ROW_FEATURES, Features, features_of
from gwob_jax.train.networks.layers import Linear, UsedRows, product, sum_of_rows

WORD_BUCKETS = 2048


class Vectors(NamedTuple):
    """A vector for each look and label that the batch uses, in float32, and the batch's ids into them."""

    labels: Array  # [labels, width]
    looks: Array  # [looks, width]
    captions: Array  # [looks, width]: the words of each look's label and placeholder
    look: Array  # [..., E] into `looks` and `captions`
    heading: Array  # [..., E] into `labels`
    row_key: Array  # [..., R] into `labels`


class Encoding(NamedTuple):
    """The first three serve most learners. XLA computes only the parts that are used."""

    summary: Array  # [..., width]
    elements: Array  # [..., E, width], zero for padding
    rows: Array  # [..., R, width]
    labels: Array | None  # those of `vectors`, where they are the bank's whole tables, which ids then index
    looks: Array | None
    captions: Array | None
    features: Features
    text: tuple[Array, Array] | None  # with `read_text`: the words of the contents and of the rows' values
    vectors: Vectors


class ObservationEncoder(nn.Module):
    """Call it with a compact observation, batched or not, and `params.tables`.

    Labels, tags and keys are read as words: each row that the batch uses is encoded once and then looked up.
    Values and product text enter through their overlap with the requirement rows, and with `read_text`
    as words too, which is several times slower.
    """

    width: int = 32
    read_text: bool = False
    dtype: Any = jnp.float32

    @nn.compact
    def __call__(self, observation: Observation, tables: Any) -> Encoding:
        check_compact(observation, "the encoder")
        words, width = tables.words, self.width
        embedding = self.param("words", nn.initializers.normal(0.7), (WORD_BUCKETS, width))

        def read(table: Array, ids: Array) -> Array:
            """[...] ids to [..., width]. A word is the sum of two buckets, so words rarely coincide."""
            tokens = take(table, ids)
            hashes, used = take(words.hashes, tokens), (tokens > 0)[..., None]
            vectors = take(embedding, hashes % WORD_BUCKETS) + take(embedding, (hashes >> 16) % WORD_BUCKETS)
            return (
                jnp.where(used, vectors, 0).sum(axis=-2) * jnp.maximum(used.sum(axis=-2), 1).astype(jnp.float32) ** -0.5
            )

        def project(name: str, columns: list[Array], most: int) -> Array:
            kernel = self.param(name, nn.initializers.normal(0.7), (most, width))
            return product(
                jnp.stack([c.astype(self.dtype) for c in columns], axis=-1), kernel[: len(columns)], self.dtype
            )

        used_labels = UsedRows.of(len(words.labels), observation["heading"], observation["row_key"])
        labels = used_labels.encoded(functools.partial(read, words.labels))
        to_look = Linear(width, self.dtype, name="look").function(4 * width)
        to_pool = Linear(2 * width, self.dtype, name="pool").function(width)

        def encode_looks(rows: Array) -> tuple[Array, Array, Array]:
            named = take(tables.looks.labels, rows)
            attributes = take(labels, named) if used_labels.used is None else read(words.labels, named)  # [n, 4, width]
            looks = nn.relu(to_look(attributes.reshape(len(rows), -1)))
            return looks, attributes[:, 1] + attributes[:, 2], jnp.where((rows > 0)[:, None], to_pool(looks), 0)

        used_looks = UsedRows.of(len(tables.looks.labels), observation["look"])
        looks, captions, by_visit = used_looks.encoded(encode_looks)
        vectors = Vectors(labels, looks, captions, *used_looks.ids, *used_labels.ids)
        features = features_of(observation, with_shop=tables.shop is not None)
        elements = take(looks, vectors.look) + take(labels, vectors.heading)
        elements += project("element", features.elements, ELEMENT_FEATURES)
        rows = take(labels, vectors.row_key) + project("row", features.rows, ROW_FEATURES)

        look_and_visit = 2 * vectors.look.astype(jnp.int32) + (observation["flags"] & Flag.VISITED)
        pooled = sum_of_rows(by_visit.reshape(-1, width), look_and_visit) / 8
        pooled += project("page", features.page, PAGE_FEATURES)
        text = None
        if self.read_text:
            text = read(words.texts, observation["content"]), read(words.texts, observation["row_value"])
            elements, rows = elements + text[0], rows + text[1]
            pooled += Linear(width, self.dtype, name="text")(text[0].sum(axis=-2) / 8)
        hidden = nn.relu(Linear(2 * width, self.dtype, name="hidden")(nn.relu(pooled)))
        summary = jnp.tanh(Linear(width, self.dtype, name="summary")(hidden))
        elements = jnp.where(observation["element_mask"][..., None], elements, 0)
        summary, elements, rows = (part.astype(self.dtype) for part in (summary, elements, rows))
        whole = vectors[:3] if used_labels.used is None and used_looks.used is None else (None, None, None)
        return Encoding(summary, elements, rows, *whole, features, text, vectors)
