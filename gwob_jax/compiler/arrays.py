"""Small array operations, each in the form that XLA runs fastest for a batch of small rows."""

import functools
import itertools
import operator
from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax.compiler.tables import Array


def take(table: Array, index: Array) -> Array:
    """table[index], for indices known to be in range. It spares XLA the wrap-around of negative ones."""
    table, index = jnp.asarray(table), jnp.asarray(index)
    rows = table.reshape(len(table), -1) if table.ndim > 2 else table  # one long copy, not several short ones
    axes = jax.lax.GatherDimensionNumbers(tuple(range(index.ndim, index.ndim + rows.ndim - 1)), (0,), (0,))
    starts = index[..., None].astype(jnp.int32)
    taken = jax.lax.gather(rows, starts, axes, (1, *rows.shape[1:]), mode="promise_in_bounds")
    return taken.reshape(*index.shape, *table.shape[1:])


def take_fused(row: Array, index: Array) -> Array:
    """`take` from an env's own [n] row, by [m] indices.

    Under vmap XLA runs that as a flat loop of its own, with a division for each entry. The slice makes it
    fuse the gather into the loop that uses the result.
    """
    return take(row, jnp.pad(index, (0, 1)))[:-1]


def row_of(tree: Any, index: Array) -> Any:
    return jax.tree.map(lambda table: take(table, index), tree)


def select(condition: Array, if_true: Any, if_false: Any) -> Any:
    return jax.tree.map(lambda a, b: jnp.where(condition, a, b), if_true, if_false)


def computed_once(*scalars: Array) -> tuple[Array, ...]:
    """The same integers or bools, behind a reduction.

    XLA's CPU backend copies a scalar's whole derivation into every loop that uses it, and drops
    optimization barriers before it does. It never copies a reduction.
    """
    first = jnp.arange(2) == 0
    return tuple(jnp.where(first, x.astype(jnp.int32), 0).sum(dtype=jnp.int32).astype(x.dtype) for x in scalars)


def stored(values: Array) -> Array:
    """`computed_once` for an [n] array of integers or bools that several loops read."""
    return jax.lax.reduce_or(jnp.pad(values[None], ((0, 1), (0, 0))), (0,))


def computed_together(*scalars: tuple[Array, int]) -> list[Array]:
    """`computed_once` in one pass, for (value from 0 up, its bits) that together take at most 32 bits."""
    *starts, _ = itertools.accumulate((bits for _, bits in scalars), initial=0)
    (word,) = computed_once(sum(x.astype(jnp.uint32) << start for (x, _), start in zip(scalars, starts, strict=True)))
    return [(word >> start & (1 << bits) - 1).astype(x.dtype) for (x, bits), start in zip(scalars, starts, strict=True)]


def running_sum(values: Array) -> Array:
    """Along the last axis. For CUDA, jax 0.11 lowers `cumsum` with a 64-bit loop to fall back on."""
    *batch, size = values.shape
    window, padding = (*[1] * len(batch), size), [*[(0, 0)] * len(batch), (size - 1, 0)]
    return jax.lax.reduce_window(values, np.zeros((), values.dtype), jax.lax.add, window, None, padding)


def first_true(mask: Array) -> Array:
    """The first set position along the last axis, or its length if there is none."""
    size = mask.shape[-1]
    return jnp.where(mask, jnp.arange(size, dtype=jnp.int32), size).min(axis=-1)


def _counting(size: int) -> np.ndarray:
    """1 to `size`, in the narrowest type. XLA would turn a count from 0 into an iota, which it compares in 64 bits."""
    return np.arange(1, size + 1, dtype=np.min_scalar_type(size))


def one_hot(index: Array, size: int) -> Array:
    """[size] bool, for an index from -1, which sets none, to size - 1."""
    places = _counting(size)
    return index.astype(places.dtype) + 1 == places


def leading(count: Array, size: int) -> Array:
    """[size] bool: the first `count`, which is at most `size`."""
    places = _counting(size)
    return jnp.asarray(count).astype(places.dtype) >= places


def flag(on: Array, bits: int) -> Array:
    return jnp.where(on, jnp.uint8(bits), jnp.uint8(0))


def is_set(bits: Array, position: Array) -> Array:
    return (bits >> position.astype(jnp.uint32)) & 1 > 0


def bits_at(words: Sequence[Array], positions: Array) -> Array:
    """`is_set` for a run of uint32 words."""
    chosen = words[0]
    for i in range(1, len(words)):
        chosen = jnp.where(positions >> 5 == i, words[i], chosen)
    return is_set(chosen, positions & 31)


def is_one_of(value: Array, *codes: int) -> Array:
    """For codes below 32."""
    return is_set(jnp.uint32(sum(1 << code for code in codes)), value)


def bits_of(mask: Array) -> Array:
    """[n] bool to one uint32, for n up to 32."""
    return union(mask, jnp.uint32(1) << jnp.arange(len(mask), dtype=jnp.uint32))


def words_of_bits(mask: Array) -> list[Array]:
    """[n] bool to a uint32 for each 32."""
    return [bits_of(mask[start : start + 32]) for start in range(0, len(mask), 32)]


def union(mask: Array, bits: Array) -> Array:
    """The uint32 `bits` where `mask` holds, or-ed together along the last axis."""
    return jax.lax.reduce_or(jnp.where(mask, bits, jnp.uint32(0)), (bits.ndim - 1,))


def equal_rows(terms: Array, values: Array) -> Array:
    """For each of `values`, a uint32 with bit r set where it equals terms[r]. 0 equals nothing."""
    bits = (jnp.where(values == terms[row], jnp.uint32(1 << row), jnp.uint32(0)) for row in range(len(terms)))
    return jnp.where(values > 0, functools.reduce(operator.or_, bits), jnp.uint32(0))
