"""A flax encoder for compact observations. No weight depends on an env's sizes or on its vocabulary."""

from typing import NamedTuple

import flax.linen as nn
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.classic.dom.tables import Flag, check_compact
from gwob_jax.core.arrays import PyTree, take
from gwob_jax.core.state import Observation
from gwob_jax.networks.classic.features import ELEMENT_FEATURES, PAGE_FEATURES, ROW_FEATURES, Features, features_of
from gwob_jax.networks.classic.narrowing import narrowed, outgrows
from gwob_jax.networks.layers import Linear, look_up, product, sum_of_rows

WORD_BUCKETS = 2048
# Blank words have more buckets, so that a new word seldom lands on one that was learned.
_BLANK_BUCKETS, _NEARLY_BLANK, _BLANK_GAIN = 16384, 0.003, 10.0


class Encoding(NamedTuple):
    """The first three serve most learners. XLA computes only the parts that are used."""

    summary: Array  # [..., width]
    elements: Array  # [..., E, width], zero for padding
    rows: Array  # [..., R, width]
    labels: Array  # [labels, width]: index it with `ids["heading"]` or `ids["row_key"]`
    looks: Array  # [looks, width]: index it with `ids["look"]`
    captions: Array  # [looks, width]: the words of each look's label and placeholder
    features: Features
    text: tuple[Array, Array] | None  # with `read_text`: the words of the contents and of the rows' values
    ids: dict[str, Array]  # the observation's own, unless the bank has far more rows than the batch can use


class ObservationEncoder(nn.Module):
    """Call it with a compact observation, batched or not, and `params.tables`.

    Labels, tags and keys are read as words: each row is encoded once a call, and then looked up.
    Values and product text enter through their overlap with the requirement rows, and with `read_text`
    as words too, which is several times slower.

    With `blank_words`, a word means nothing until it is learned, so one that training never showed adds no noise.

    It gives `summary` [..., width], `elements` [..., E, width] and `rows` [..., R, width].

    Example:
        encoding, weights = jax.jit(gwob_jax.ObservationEncoder().init_with_output)(key, observation, params.tables)
    """

    width: int = 32
    read_text: bool = False
    dtype: DTypeLike = jnp.float32
    blank_words: bool = False

    @nn.compact
    def __call__(self, observation: Observation, tables: PyTree) -> Encoding:
        check_compact(observation, "the encoder")
        if outgrows(tables, observation):
            observation, tables, _ = narrowed(observation, tables)
        words, width = tables.words, self.width
        buckets, spread = (_BLANK_BUCKETS, _NEARLY_BLANK) if self.blank_words else (WORD_BUCKETS, 0.7)
        embedding = self.param("words", nn.initializers.normal(spread), (buckets, width))

        def read(tokens: Array) -> Array:
            """[..., K] word ids to [..., width]. A word is the sum of two buckets, so words rarely coincide."""
            hashes, used = take(words.hashes, tokens), (tokens > 0)[..., None]
            vectors = look_up(embedding, hashes % buckets) + look_up(embedding, (hashes >> 16) % buckets)
            total = jnp.where(used, vectors, 0).sum(axis=-2)
            if self.blank_words:  # it saturates, so that two synonyms weigh no more than one
                return jnp.tanh(_BLANK_GAIN * total)
            return total * jnp.maximum(used.sum(axis=-2), 1).astype(jnp.float32) ** -0.5

        def project(name: str, columns: list[Array], most: int) -> Array:
            kernel = self.param(name, nn.initializers.normal(0.7), (most, width))
            return product(
                jnp.stack([c.astype(self.dtype) for c in columns], axis=-1), kernel[: len(columns)], self.dtype
            )

        ids = {name: observation[name] for name in ("look", "heading", "row_key")}
        labels = read(words.labels)
        attributes = look_up(labels, tables.looks.labels)  # [looks, 4, width]
        looks = nn.relu(Linear(width, self.dtype, name="look")(attributes.reshape(len(attributes), -1)))
        features = features_of(observation, with_shop=tables.visible().has_shop)
        elements = look_up(looks, ids["look"]) + look_up(labels, ids["heading"])
        elements += project("element", features.elements, ELEMENT_FEATURES)
        rows = look_up(labels, ids["row_key"]) + project("row", features.rows, ROW_FEATURES)

        is_real = (jnp.arange(len(looks)) > 0)[:, None]
        by_visit = jnp.where(is_real, Linear(2 * width, self.dtype, name="pool")(looks), 0).reshape(-1, width)
        pooled = sum_of_rows(by_visit, 2 * ids["look"].astype(jnp.int32) + (observation["flags"] & Flag.VISITED)) / 8
        pooled += project("page", features.page, PAGE_FEATURES)
        text = None
        if self.read_text:
            text = read(take(words.texts, observation["content"])), read(take(words.texts, observation["row_value"]))
            elements, rows = elements + text[0], rows + text[1]
            pooled += Linear(width, self.dtype, name="text")(text[0].sum(axis=-2) / 8)
        hidden = nn.relu(Linear(2 * width, self.dtype, name="hidden")(nn.relu(pooled)))
        summary = jnp.tanh(Linear(width, self.dtype, name="summary")(hidden))
        elements = jnp.where(observation["element_mask"][..., None], elements, 0)
        summary, elements, rows = (part.astype(self.dtype) for part in (summary, elements, rows))
        return Encoding(
            summary, elements, rows, labels, looks, attributes[:, 1] + attributes[:, 2], features, text, ids
        )
