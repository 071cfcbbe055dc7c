"""Small array operations, each in the form that XLA runs fastest for a batch of small rows."""

import functools
import operator
from typing import Any

import jax
import jax.numpy as jnp

from gwob_jax.compiler.tables import Array


def take(table: Array, index: Array) -> Array:
    """table[index], for indices known to be in range. It spares XLA the wrap-around of negative ones."""
    table, index = jnp.asarray(table), jnp.asarray(index)
    axes = jax.lax.GatherDimensionNumbers(tuple(range(index.ndim, index.ndim + table.ndim - 1)), (0,), (0,))
    return jax.lax.gather(
        table, index[..., None].astype(jnp.int32), axes, (1, *table.shape[1:]), mode="promise_in_bounds"
    )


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


def first_true(mask: Array) -> Array:
    """The first set position along the last axis, or its length if there is none."""
    size = mask.shape[-1]
    return jnp.where(mask, jnp.arange(size, dtype=jnp.int32), size).min(axis=-1)


def flag(on: Array, bits: int) -> Array:
    return jnp.where(on, jnp.uint8(bits), jnp.uint8(0))


def is_set(bits: Array, position: Array) -> Array:
    return (bits >> position.astype(jnp.uint32)) & 1 > 0


def is_one_of(value: Array, *codes: int) -> Array:
    """For codes below 32."""
    return is_set(jnp.uint32(sum(1 << code for code in codes)), value)


def bits_of(mask: Array) -> Array:
    """[n] bool to one uint32, for n up to 32."""
    return union(mask, jnp.uint32(1) << jnp.arange(len(mask), dtype=jnp.uint32))


def union(mask: Array, bits: Array) -> Array:
    """The uint32 `bits` where `mask` holds, or-ed together along the last axis."""
    return jax.lax.reduce_or(jnp.where(mask, bits, jnp.uint32(0)), (bits.ndim - 1,))


def equal_rows(terms: Array, values: Array) -> Array:
    """For each of `values`, a uint32 with bit r set where it equals terms[r]. 0 equals nothing."""
    bits = (jnp.where(values == terms[row], jnp.uint32(1 << row), jnp.uint32(0)) for row in range(len(terms)))
    return jnp.where(values > 0, functools.reduce(operator.or_, bits), jnp.uint32(0))
