"""The network for Shop-v1 and Checkout-v1. It compares each line with each requirement, and remembers what it found.

Axes: B envs, E elements, R rows. No weight depends on an env's sizes or words.
"""

import functools
import operator
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.core.arrays import row_of, running_sum, take
from gwob_jax.core.state import Observation
from gwob_jax.errors import InputError
from gwob_jax.networks.bags import read_bags
from gwob_jax.networks.interface import Memory, Pointer, at
from gwob_jax.networks.layers import Linear
from gwob_jax.networks.site_features import likeness, unpacked
from gwob_jax.page.tables import TEXTS, PageTables, Role, SiteFlag

_BUCKETS, _WORD_GAIN = 2**14, 3.0
_NOTE, _SENT = 16, 8  # the widths of a row's memory, and of a message
_HEADINGS = 16  # of earlier pages, which are remembered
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
        rows, found = (x.reshape(len(x), -1, _NOTE) for x in (rows, found))
        # A note keeps the best evidence so far. The sort of page decides what is forgotten, and what counts.
        keep, counts = jnp.split(nn.sigmoid(2 * Linear(2 * _NOTE)(seen) + 2)[:, None], 2, axis=-1)
        rows = jnp.maximum(keep * rows, counts * found).reshape(len(rows), -1)
        is_new = (heading > 0) & (heading != headings[:, :1])
        headings = jnp.where(is_new, jnp.concatenate([heading, headings[:, :-1]], axis=1), headings)
        return (page, rows, headings), jnp.concatenate([page, headings, rows], axis=1)


def _unit(x: Array) -> Array:
    return x * jax.lax.rsqrt((x * x).sum(axis=-1, keepdims=True) + 1e-3)


def _said(observation: Observation, looks: Any) -> Array:
    """[B, E] strings: what an element's text is, or else its first caption."""
    said = jnp.zeros_like(observation["content"])
    for caption in reversed(_CAPTIONS):
        said = jnp.where(looks.texts[..., caption] > 0, looks.texts[..., caption], said)
    return jnp.where(said > 0, said, observation["content"])


def _comparisons(observation: Observation, tables: PageTables, said: Array) -> tuple[list[Array], list[Array]]:
    """[B, R, E] each: how alike a row's value and key are spelt to an element; and whether the value is its very
    text, a greater number, or a smaller one.
    """
    strings = tables.strings.replace(words=None, grams=None, ends=None)
    mine, value, key = (row_of(strings, ids) for ids in (said, observation["row_value"], observation["row_key"]))
    number, wanted = mine.numbers[:, None, :, 0], value.numbers[:, :, None, 0]
    is_same = (
        jnp.where(observation["content"] > 0, observation["content"], -1)[:, None]
        == observation["row_value"][..., None]
    )
    spelling = [likeness(mine.signature, row.signature).mT ** 2 for row in (value, key)]
    return spelling, [test.astype(jnp.float32) for test in (is_same, number < wanted, number > wanted)]


def _relations(observation: Observation, looks: Any) -> list[Array]:
    """[B, E, E] each: elements of one card, and elements that look the same, as a group of options does."""
    shown, look = observation["element_mask"], observation["look"]
    card = running_sum(((looks.depth == 0) & shown).astype(jnp.int32))
    return [((ids[:, :, None] == ids[:, None, :]) & shown[:, None, :]).astype(jnp.float32) for ids in (card, look)]


class ShopperNetwork(nn.Module):
    """It reads Shop-v1 and Checkout-v1, and remembers what each page said of each requirement. It takes a batch of [B,
    ...] observations, and gives a Pointer and [B] values. `width` is that of its layers, and `dtype` that of its
    matrix products.

    Example:
        network = gwob_jax.ShopperNetwork(width=64)  # for train_policy(network=network)
    """

    width: int = 32
    dtype: DTypeLike = jnp.float32

    def _dense(self, width: int, *inputs: Array, scale: float = 2.0) -> Array:
        """One layer on several inputs, which a CPU multiplies one by one faster than it joins them."""
        layers = (Linear(width, self.dtype, scale / len(inputs))(x.reshape(-1, x.shape[-1])) for x in inputs)
        return functools.reduce(operator.add, layers).reshape(*inputs[0].shape[:-1], width)

    def _read(self, tables: PageTables, *strings: Array) -> list[Array]:
        table = self.param("words", nn.initializers.normal(0.1), (_BUCKETS, self.width))
        hashes = [take(tables.strings.words, ids) for ids in strings]
        words = [jnp.where(each > 0, jnp.maximum(each & _BUCKETS - 1, 1), 0) for each in hashes]
        return [_WORD_GAIN * bag for bag in read_bags(table, words, jnp.zeros(len(words[0]), jnp.uint32))]

    @nn.compact
    def __call__(self, observation: Observation, tables: PageTables, memory: Memory) -> tuple[Pointer, Array]:
        if not isinstance(tables, PageTables):
            raise InputError("the network 'shopper' reads Shop-v1 and Checkout-v1 only")
        dense, width, (envs, size) = self._dense, self.width, observation["look"].shape
        shown, is_row = (observation[name][..., None].astype(jnp.float32) for name in ("element_mask", "row_mask"))
        looks = row_of(tables.looks.replace(grams=None, signatures=None, colours=None), observation["look"])
        said, heading = _said(observation, looks), looks.texts[..., _HEADING].max(axis=1, keepdims=True)
        words, keys, values, topic = self._read(tables, said, observation["row_key"], observation["row_value"], heading)
        marks = [observation["flags"] & bit > 0 for bit in SiteFlag] + [
            observation["content"] > 0,
            looks.traits[..., 0],
        ]
        marked = unpacked([*marks, *(looks.role == role for role in Role)]) * shown
        elements = nn.relu(dense(width, words, marked)) * shown
        rows = nn.relu(dense(_NOTE, keys))

        # Each row reads the elements, and each element the rows, through a few [R, E] matrices of likeness.
        spelling, tests = _comparisons(observation, tables, said)
        gains = self.param("gains", nn.initializers.ones, (2, 3))
        alike = [
            nn.sigmoid(8 * gain[0] * _unit(side) @ _unit(words).mT + 2 * gain[1] * spelt + gain[2] * tests[0] - 4)
            for side, spelt, gain in zip((values, keys), spelling, gains, strict=True)
        ]
        links = jnp.stack([*alike, *tests], axis=2).reshape(envs, -1, size)  # [B, R x 5, E]
        found = jnp.log1p(links @ (nn.relu(dense(_SENT, elements) + 0.5) * shown)).reshape(*rows.shape[:2], -1)
        found = nn.relu(dense(_NOTE, found, rows))

        roles = jnp.log1p(marked.sum(axis=1))
        seen = jnp.tanh(dense(width, roles, topic[:, 0], scale=1.0))
        title = jnp.where(looks.role == Role.HEADING, observation["content"], 0).max(axis=1, keepdims=True)
        inputs = jnp.concatenate([title.astype(jnp.float32), seen, found.reshape(envs, -1)], axis=1)
        page, headings, notes = jnp.split(memory(_Notes(width), inputs), [width, width + _HEADINGS], axis=1)
        rows = nn.relu(dense(width, notes.reshape(found.shape), found, rows))
        rows = nn.relu(dense(width, rows, jnp.roll(rows, 1, axis=1))) * is_row  # an alternative stands just before
        summary = nn.relu(dense(2 * width, page, seen, rows.max(axis=1), observation["time_step"]))

        offered = (dense(len(alike + tests) * _SENT, rows) * is_row).reshape(envs, -1, _SENT)
        was_seen = (observation["content"][..., None] == headings[:, None, :]).any(axis=-1) & (said > 0)
        seen_mark = self.param("seen", nn.initializers.normal(1.0), (1, 1, width))
        elements = nn.relu(
            dense(width, elements, links.mT @ offered) + was_seen[..., None].astype(jnp.float32) * seen_mark
        )
        heard = [jnp.log1p(related @ nn.relu(dense(_SENT, elements))) for related in _relations(observation, looks)]
        hidden = nn.relu(dense(width, elements, *heard) + dense(width, summary)[:, None])
        slope = self.param("slope", nn.initializers.constant(0.02), ())  # the first of equals is preferred
        logits = 4 * dense(1, hidden, scale=0.01)[..., 0] - 10 * slope * jnp.arange(size, dtype=jnp.float32)[None]
        for_row = 4 * dense(1, rows, scale=0.01) + 8 * self.param("by_key", nn.initializers.ones, ()) * alike[1]
        return Pointer(logits, lambda element: at(for_row.mT, element)), dense(1, summary, scale=0.01)[:, 0]
