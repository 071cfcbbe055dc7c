"""Looks and strings as vectors: the sum of a table's rows over their grams.

A batch shows the same few again and again, so each distinct one is summed once. Shapes are static, so that happens a
chunk at a time, in a loop that stops after the last.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import take
from gwob_jax.core.chance import scramble
from gwob_jax.networks.layers import used_rows
from gwob_jax.page.tables import Looks, Strings

_GAIN = 8.0  # so that words are learned faster than layers
_LOOK_GRAMS = 45  # the first of a look's; fewer than 2 in 100 generated looks have more
_LEAST_CHUNK, _CHUNKS = 128, 32


def _as_grams(*facts: Any) -> Array:
    """[n, facts]: a gram for each value of each fact. A fact of 0 has none."""
    grams = (jnp.where(fact > 0, scramble(fact.astype(jnp.uint32) + (i << 24)) >> 1, 0) for i, fact in enumerate(facts))
    return jnp.stack(list(grams), axis=1).astype(jnp.int32)


class Dropout(struct.PyTreeNode):
    """It hides some of each text's grams, so that the network also learns to act on words that it half knows."""

    share: float = struct.field(pytree_node=False)
    salt: Array | None  # [] uint32. With the id it decides which, so that acting and learning see the same

    def thinned(self, grams: Array, ids: Array) -> Array:
        """[n, G] grams of [n] ids."""
        if not self.share or self.salt is None:
            return grams
        # Each text has a rate of its own, up to 1: a word's grams repeat it, and so hide it only in bulk.
        own_salt = scramble(scramble(self.salt) + ids.astype(jnp.uint32))[:, None]
        rate = cpu.stored((own_salt.astype(jnp.float32) / 2.0**32) ** (1 / self.share - 1))
        return grams * (scramble(own_salt + grams.astype(jnp.uint32)).astype(jnp.float32) >= rate * 2.0**32)


def grams_of_looks(source: tuple[Looks, Dropout], ids: Array) -> Array:
    """[n, G] int32, with some for the role and the background. 0 is none."""
    looks, dropout = source
    grams = dropout.thinned(take(looks.grams, ids)[:, :_LOOK_GRAMS].astype(jnp.int32), ids)
    traits = take(looks.traits, ids)
    role = 4 * take(looks.role, ids).astype(jnp.int32) + 2 * traits[:, 0] + traits[:, 1]
    red, green, blue, opacity = take(looks.colours, ids)[:, 0].astype(jnp.int32).T
    shade = sum((channel + 32) // 64 << 3 * i for i, channel in enumerate((red, green, blue))) + 1
    pairs = (red, green), (green, blue), (blue, red)
    hue = sum(
        (first > second + 12) * 3**i + (second > first + 12) * 2 * 3**i for i, (first, second) in enumerate(pairs)
    )
    return jnp.concatenate([grams, _as_grams(role, shade * (opacity > 0), hue)], axis=1)


def grams_of_strings(source: tuple[Strings, Dropout], ids: Array) -> Array:
    """[n, G] int32, with some for a number's last digit and its size."""
    strings, dropout = source
    grams = dropout.thinned(take(strings.grams, ids).astype(jnp.int32), ids)
    number = take(strings.numbers, ids)[:, 0]
    digit = jnp.abs(number).astype(jnp.int32) % 10
    size = 2 * jnp.log2(1 + jnp.abs(number)).astype(jnp.int32) + (number < 0)
    facts = (jnp.where(jnp.isnan(number), 0, fact + start) for fact, start in ((digit, 1 << 12), (size, 1 << 13)))
    return jnp.concatenate([grams, _as_grams(*facts)], axis=1)


class _Bags(NamedTuple):
    source: Any  # the looks or the strings, with their Dropout
    ids: Array  # [whole chunks] int32, distinct
    used: Array  # [] int32 of them that are in use


class _Reading(NamedTuple):
    grams_of: Callable[[Any, Array], Array]
    chunk: int
    buckets: int

    def over_chunks(self, bags: _Bags, visit: Callable[..., Array], result: Array) -> Array:
        """`visit(result, first bag, [G, chunk] rows of the table, [chunk, 1] scale)` gives the next result."""

        def turn(number: Array, result: Array) -> Array:
            ids = jax.lax.dynamic_slice_in_dim(bags.ids, number * self.chunk, self.chunk)
            rows = cpu.stored(cpu.stored(self.grams_of(bags.source, ids)).T % self.buckets)
            scale = _GAIN * jax.lax.rsqrt(1 + (rows > 0).sum(axis=0, dtype=jnp.float32))
            return visit(result, number * self.chunk, rows, cpu.stored(scale)[:, None])

        return jax.lax.fori_loop(jnp.int32(0), -(-bags.used // self.chunk), turn, result)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0,))
def _sums(reading: _Reading, table: Array, bags: _Bags) -> Array:
    """Row 0 of the table stands for no gram. It starts as zeros, and gets no gradient."""

    def write(sums: Array, first: Array, rows: Array, scale: Array) -> Array:
        return jax.lax.dynamic_update_slice_in_dim(sums, cpu.stored(take(table, rows).sum(axis=0)) * scale, first, 0)

    return reading.over_chunks(bags, write, jnp.zeros((len(bags.ids), table.shape[1]), table.dtype))


def _gradient(reading: _Reading, bags: _Bags, by_sums: Array) -> tuple[Array, None]:
    def add(by_table: Array, first: Array, rows: Array, scale: Array) -> Array:
        terms = jax.lax.dynamic_slice_in_dim(by_sums, first, reading.chunk) * scale
        terms = jnp.broadcast_to(terms, (len(rows), *terms.shape)).reshape(rows.size, -1)
        places = jnp.where(rows > 0, rows, len(by_table)).ravel()
        return by_table.at[places].add(terms, mode="drop", wrap_negative_indices=False)

    return reading.over_chunks(bags, add, jnp.zeros((reading.buckets, by_sums.shape[1]), by_sums.dtype)), None


_sums.defvjp(lambda reading, table, bags: (_sums(reading, table, bags), bags), _gradient)


def vectors_of(grams_of: Callable[[Any, Array], Array], source: Any, ids: Sequence[Array], table: Array) -> list[Array]:
    """[..., width] for each array of ids into `source`. Id 0 gives zeros."""
    distinct, places, count = used_rows(len(source[0].grams), *ids)
    chunk = max(len(distinct) // _CHUNKS if len(ids[0]) > 1024 else 0, _LEAST_CHUNK)
    bags = _Bags(source, jnp.pad(distinct, (0, -len(distinct) % chunk)), count)
    sums = _sums(_Reading(grams_of, chunk, len(table)), table, bags)
    return [take(sums, each) for each in places]


def first_table(key: Array, buckets: int, width: int) -> Array:
    """Nearly nothing, so that a gram which training never showed adds little noise."""
    return (0.015 * jax.random.normal(key, (buckets, width), jnp.float32)).at[0].set(0)
