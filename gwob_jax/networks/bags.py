"""Sums of embeddings over bags of grams, at a cost that follows the grams that are there and not the padding."""

import functools
import itertools
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core.arrays import running_sum, take
from gwob_jax.core.chance import scramble
from gwob_jax.networks.layers import in_turn, with_copies

_LEAST_CHUNK, _GARBLED_ONE_IN = 4096, 2


class _Bags(NamedTuple):
    grams: Array  # [all] int32, flat
    shift: Array  # [bags] int32: from a gram's number among those that are there to its place in `grams`
    ends: Array  # [bags] int32: how many are there up to each bag's end
    salt: Array  # [bags] uint32


def _added(dropout: float, rows: int, to_bags: bool, copies: int, bags: _Bags, source: Array) -> Array:
    """For each gram of each bag, a row of `source` is added to a row of the result."""
    chunk, buckets = max(_LEAST_CHUNK, len(bags.ends) // 4), len(source) if to_bags else rows

    def add(number: Array, total: Array) -> Array:
        places = number * chunk + jnp.arange(chunk, dtype=jnp.int32)
        is_there, places = places < bags.ends[-1], jnp.minimum(places, bags.ends[-1] - 1)
        bag = jnp.searchsorted(bags.ends, places, side="right").astype(jnp.int32)
        gram = take(bags.grams, places + take(bags.shift, bag))
        if dropout:
            # Each bag has its own rate, up to twice the mean: a word's grams repeat it, and so hide it only in bulk.
            salt = scramble(take(bags.salt, bag))
            draw = scramble(salt + gram.astype(jnp.uint32))
            is_kept = draw.astype(jnp.float32) >= 2 * dropout * salt
            # Some turn into others, as the grams of a new word land on buckets that mean something else.
            gram = jnp.where(is_kept, gram, (scramble(draw) % buckets).astype(jnp.int32))
            is_there &= is_kept | (draw % _GARBLED_ONE_IN == 0)
        to, origin = (bag, gram) if to_bags else (gram, bag)
        to = jnp.where(is_there, in_turn(to, copies, rows), len(total))
        return total.at[to].add(take(source, origin), mode="drop", wrap_negative_indices=False)

    zeros = jnp.zeros((copies * rows, source.shape[1]), source.dtype)
    return jax.lax.fori_loop(0, -(-bags.ends[-1] // chunk), add, zeros).reshape(copies, rows, -1).sum(axis=0)


@functools.partial(jax.custom_vjp, nondiff_argnums=(0, 1))
def _sums(dropout: float, buckets: int, table: Array, bags: _Bags) -> Array:
    return _added(dropout, len(bags.ends), True, 1, bags, table)


def _forwards(dropout: float, buckets: int, table: Array, bags: _Bags) -> tuple[Array, _Bags]:
    return _sums(dropout, buckets, table, bags), bags


def _backwards(dropout: float, buckets: int, bags: _Bags, cotangent: Array) -> tuple[Array, Any]:
    to_grams = functools.partial(_added, dropout, buckets, False)
    return with_copies(to_grams, (buckets, cotangent.shape[1]), len(bags.grams), bags, cotangent), None


_sums.defvjp(_forwards, _backwards)


def read_bags(table: Array, parts: Sequence[Array], salt: Array, dropout: float = 0.0) -> list[Array]:
    """Each of `parts` is [B, m, G], with its zeros last, and gives [B, m, width]: the sum over the root of the count.

    `salt` ([B] uint32) decides which grams `dropout` hides.
    """
    counts = jnp.concatenate([(part > 0).sum(axis=-1, dtype=jnp.int32).ravel() for part in parts])
    firsts = itertools.accumulate((part.size for part in parts), initial=0)
    starts = [
        first + part.shape[-1] * jnp.arange(math.prod(part.shape[:2]), dtype=jnp.int32)
        for part, first in zip(parts, firsts, strict=False)
    ]
    places = [jnp.arange(part.shape[1], dtype=jnp.uint32)[None] + (i << 12) << 16 for i, part in enumerate(parts)]
    salts = jnp.concatenate([(salt[:, None] ^ place).ravel() for place in places])
    ends, grams = running_sum(counts), jnp.concatenate([part.ravel().astype(jnp.int32) for part in parts])
    sums = _sums(dropout, len(table), table, _Bags(grams, counts - ends + jnp.concatenate(starts), ends, salts))
    sums *= jax.lax.rsqrt(1.0 + counts)[:, None] / (1 - dropout)
    pieces = jnp.split(sums, np.cumsum([len(each) for each in starts[:-1]]))
    return [piece.reshape(*part.shape[:2], -1) for piece, part in zip(pieces, parts, strict=True)]
