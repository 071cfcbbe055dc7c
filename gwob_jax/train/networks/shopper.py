"""The network for Shop-v1 and Checkout-v1. It compares each line with each requirement, and remembers what it found.

Axes: B envs, E elements, R rows. No weight depends on an env's sizes or words.
"""

from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import row_of, running_sum, take
from gwob_jax.core.state import Observation
from gwob_jax.dom.tables import Role
from gwob_jax.errors import InputError
from gwob_jax.sites.tables import TEXTS, SiteFlag, Tables
from gwob_jax.train.networks.interface import Memory, Pointer, at
from gwob_jax.train.networks.layers import Linear
from gwob_jax.train.networks.site_features import likeness

_BUCKETS, _WORD_GAIN, _ELEMENT_WORDS, _ROW_WORDS = 2**14, 8.0, 8, 4
_PAIR, _HEADINGS = 16, 16  # the width of a pair and of a row's memory; how many pages' headings are remembered
_CAPTIONS = [TEXTS.index(name) for name in ("label", "near", "placeholder", "name")]
_HEADING = TEXTS.index("heading")


class _Notes(nn.Module):
    """A memory of the page, one of each row, and the last headings that were seen. Inputs and outputs are flat."""

    width: int

    @nn.nowrap
    def initialize_carry(self, key: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
        sizes = self.width, shape[1] - self.width - 1, _HEADINGS
        return tuple(jnp.zeros((shape[0], size), jnp.float32) for size in sizes)

    @nn.compact
    def __call__(self, carry: tuple[Array, ...], inputs: Array) -> tuple[tuple[Array, ...], Array]:
        (page, rows, headings), (heading, seen, found) = carry, jnp.split(inputs, [1, 1 + self.width], axis=1)
        page, _ = nn.GRUCell(self.width)(page, seen)
        rows, found = (x.reshape(len(x), -1, _PAIR) for x in (rows, found))
        gates = Linear(2 * _PAIR)(jnp.concatenate([rows, found], axis=-1)) + Linear(2 * _PAIR)(seen)[:, None]
        keep = nn.sigmoid(gates[..., :_PAIR] + 1)
        rows = (keep * rows + (1 - keep) * jnp.tanh(gates[..., _PAIR:])).reshape(len(rows), -1)
        is_new = (heading > 0) & (heading != headings[:, :1])
        headings = jnp.where(is_new, jnp.concatenate([heading, headings[:, :-1]], axis=1), headings)
        return (page, rows, headings), jnp.concatenate([page, headings, rows], axis=1)


def _said(observation: Observation, looks: Any) -> Array:
    """[B, E] strings: what an element's text is, or else its first caption."""
    said = jnp.zeros_like(observation["content"])
    for caption in reversed(_CAPTIONS):
        said = jnp.where(looks.texts[..., caption] > 0, looks.texts[..., caption], said)
    return jnp.where(said > 0, said, observation["content"])


def _comparisons(observation: Observation, tables: Tables, said: Array) -> list[Array]:
    """[B, E, R] each: how an element and a row are alike in spelling, and in their first numbers."""
    strings = tables.strings.replace(words=None, grams=None, ends=None)
    mine, value, key = (row_of(strings, ids) for ids in (said, observation["row_value"], observation["row_key"]))
    number, wanted = mine.numbers[:, :, None, 0], value.numbers[:, None, :, 0]
    is_same = (observation["content"][:, :, None] == observation["row_value"][:, None, :]) & (said > 0)[..., None]
    spelling = [likeness(mine.signature, row.signature) for row in (value, key)]
    return [*(share**2 for share in spelling), is_same, number < wanted, number == wanted, number > wanted]


def _relations(observation: Observation, looks: Any) -> list[Array]:
    """[B, E, E] each: elements of one card, and elements that look the same, as a group of options does."""
    shown, look = observation["element_mask"], observation["look"]
    card = running_sum(((looks.depth == 0) & shown).astype(jnp.int32))
    return [((ids[:, :, None] == ids[:, None, :]) & shown[:, None, :]).astype(jnp.float32) for ids in (card, look)]


class ShopperNetwork(nn.Module):
    width: int = 32
    dtype: Any = jnp.float32

    def _dense(self, width: int, *inputs: Array, scale: float = 2.0) -> Array:
        return Linear(width, self.dtype, scale)(jnp.concatenate([x.astype(jnp.float32) for x in inputs], axis=-1))

    @nn.compact
    def __call__(self, observation: Observation, tables: Tables, memory: Memory) -> tuple[Pointer, Array]:
        if not isinstance(tables, Tables):
            raise InputError("the network 'shopper' reads Shop-v1 and Checkout-v1 only")
        dense, width, shown, is_row = self._dense, self.width, observation["element_mask"], observation["row_mask"]
        table = self.param("words", nn.initializers.normal(0.02), (_BUCKETS, width))

        def read(strings: Array, most: int) -> Array:
            hashes = take(tables.strings.words[:, :most], strings)
            return _WORD_GAIN * jnp.where((hashes > 0)[..., None], take(table, hashes % _BUCKETS), 0).sum(axis=-2)

        looks = row_of(tables.looks.replace(grams=None, signatures=None, colours=None), observation["look"])
        said = _said(observation, looks)
        words, heading = read(said, _ELEMENT_WORDS), read(looks.texts[..., _HEADING], 1)
        keys, values = read(observation["row_key"], _ROW_WORDS), read(observation["row_value"], _ROW_WORDS)
        marks = [observation["flags"] & bit > 0 for bit in SiteFlag] + [
            observation["content"] > 0,
            looks.traits[..., 0],
        ]
        roles = jax.nn.one_hot(looks.role, len(Role), dtype=jnp.float32)
        elements = nn.relu(dense(width, words, heading, roles, jnp.stack(marks, axis=-1)))
        rows = nn.relu(dense(_PAIR, keys, ~observation["row_key"].astype(bool)[..., None]))

        alike = [jnp.tanh(words @ side.mT / 4) for side in (values, keys)] + _comparisons(observation, tables, said)
        gains = self.param("pairs", nn.initializers.normal(1.0), (len(alike), _PAIR))
        pairs = jnp.stack([each.astype(jnp.float32) for each in alike], axis=-1) @ gains
        pairs += dense(_PAIR, elements, scale=0.3)[:, :, None] + dense(_PAIR, rows, scale=0.3)[:, None]
        pairs = jnp.where((shown[:, :, None] & is_row[:, None, :])[..., None], nn.relu(pairs), 0)

        seen = dense(width, (elements * shown[..., None]).max(axis=1), scale=1.0)
        title = jnp.where(looks.role == Role.HEADING, observation["content"], 0).max(axis=1, keepdims=True)
        found = pairs.max(axis=1)
        inputs = jnp.concatenate([title.astype(jnp.float32), seen, found.reshape(len(found), -1)], axis=1)
        page, headings, notes = jnp.split(memory(_Notes(width), inputs), [width, width + _HEADINGS], axis=1)
        rows = nn.relu(dense(width, notes.reshape(found.shape), found, rows))
        rows = nn.relu(dense(width, rows, jnp.roll(rows, 1, axis=1))) * is_row[..., None]  # an alternative comes before
        summary = nn.relu(dense(2 * width, page, seen, rows.max(axis=1), observation["time_step"]))

        asked = (pairs * nn.sigmoid(dense(_PAIR, rows, scale=0.3))[:, None]).max(axis=2)
        was_seen = (observation["content"][..., None] == headings[:, None, :]).any(axis=-1) & (said > 0)
        elements = nn.relu(dense(width, elements, asked, was_seen[..., None]))
        sent = jnp.split(nn.relu(dense(width, elements)), 2, axis=-1)
        heard = [jnp.log1p(related @ part) for related, part in zip(_relations(observation, looks), sent, strict=True)]
        hidden = nn.relu(dense(width, elements, *heard) + dense(width, summary)[:, None])
        slope = self.param("slope", nn.initializers.constant(0.02), ())  # the first of equals is preferred
        logits = (
            4 * dense(1, hidden, scale=0.01)[..., 0] - 10 * slope * jnp.arange(shown.shape[1], dtype=jnp.float32)[None]
        )
        by_row = 4 * (dense(1, pairs, scale=0.01) + dense(1, rows, scale=0.01)[:, None])[..., 0]
        return Pointer(logits, lambda element: at(by_row, element)), dense(1, summary, scale=0.01)[:, 0]
