"""Small array operations, and sets of bits."""

import zlib
from collections.abc import Sequence
from enum import IntEnum
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

PyTree = Any  # of arrays, in any structure
Table = np.ndarray | Array  # NumPy's while compiling, JAX's afterwards


def take(table: ArrayLike, index: ArrayLike) -> Array:
    """table[index], for indices known to be in range. It spares XLA the wrap-around of negative ones."""
    table, index = jnp.asarray(table), jnp.asarray(index)
    rows = table.reshape(len(table), -1) if table.ndim > 2 else table  # one long copy, not several short ones
    axes = jax.lax.GatherDimensionNumbers(tuple(range(index.ndim, index.ndim + rows.ndim - 1)), (0,), (0,))
    starts = index[..., None].astype(jnp.int32)
    taken = jax.lax.gather(rows, starts, axes, (1, *rows.shape[1:]), mode="promise_in_bounds")
    return taken.reshape(*index.shape, *table.shape[1:])


def row_of(tree: PyTree, index: ArrayLike) -> PyTree:
    def row(table: Array) -> Array:
        return table[index] if jnp.issubdtype(table.dtype, jax.dtypes.prng_key) else take(table, index)

    return jax.tree.map(row, tree)


def select(condition: Table, if_true: PyTree, if_false: PyTree) -> PyTree:
    return jax.tree.map(lambda a, b: jnp.where(condition, a, b), if_true, if_false)


def select_each(conditions: Table, if_true: PyTree, if_false: PyTree) -> PyTree:
    """`select` along the first axis, by [n] conditions."""
    return jax.vmap(select)(conditions, if_true, if_false)


def running_sum(values: Array) -> Array:
    """Along the last axis. For CUDA, jax 0.11 lowers `cumsum` with a 64-bit loop to fall back on."""
    *batch, size = values.shape
    window, padding = (*[1] * len(batch), size), [*[(0, 0)] * len(batch), (size - 1, 0)]
    return jax.lax.reduce_window(values, np.zeros((), values.dtype), jax.lax.add, window, None, padding)


def first_true(mask: Array) -> Array:
    """The first set position along the last axis, or its length if there is none."""
    size = mask.shape[-1]
    return jnp.where(mask, jnp.arange(size, dtype=jnp.int32), size).min(axis=-1)


def flag(on: ArrayLike, bits: int) -> Array:
    return jnp.where(on, jnp.uint8(bits), jnp.uint8(0))


def is_set(bits: Array, position: ArrayLike) -> Array:
    return (bits >> jnp.asarray(position).astype(jnp.uint32)) & 1 > 0


def bits_at(words: Sequence[Array], positions: Table) -> Array:
    """`is_set` for a run of uint32 words."""
    chosen = words[0]
    for i in range(1, len(words)):
        chosen = jnp.where(positions >> 5 == i, words[i], chosen)
    return is_set(chosen, positions & 31)


def is_one_of(value: Any, *codes: int) -> Array:
    """For codes below 32."""
    return is_set(jnp.uint32(sum(1 << code for code in codes)), value)


def bits_of(mask: Table) -> Array:
    """[n] bool to one uint32, for n up to 32."""
    return union(mask, jnp.uint32(1) << jnp.arange(len(mask), dtype=jnp.uint32))


def words_of_bits(mask: Array) -> list[Array]:
    """[n] bool to a uint32 for each 32."""
    return [bits_of(mask[start : start + 32]) for start in range(0, len(mask), 32)]


def union(mask: ArrayLike, bits: Array) -> Array:
    """The uint32 `bits` where `mask` holds, or-ed together along the last axis."""
    return jax.lax.reduce_or(jnp.where(mask, bits, jnp.uint32(0)), (bits.ndim - 1,))


def on_host(tree: PyTree) -> PyTree:
    """NumPy arrays, and Python numbers in place of scalars, which then index, hash and print as numbers do."""
    return jax.tree.map(lambda x: x if np.ndim(x) else np.asarray(x).item(), jax.device_get(tree))


class Code(IntEnum):
    """An enum whose values live in arrays. `Code(array)` takes a scalar array, which Python 3.13 alone would not."""

    @classmethod
    def _missing_(cls, value: Any) -> Any:
        return cls(value.item()) if getattr(value, "shape", None) == () else None


def as_bits(array: Array) -> Array:
    """uint32, for a checksum."""
    if jnp.issubdtype(array.dtype, jnp.floating):
        return jax.lax.bitcast_convert_type(array.astype(jnp.float32), jnp.uint32)
    return array.astype(jnp.uint32)


def checksum_of(tables: PyTree) -> int:
    """On the host."""
    total = 0
    for leaf in jax.tree.leaves(tables):
        total = zlib.crc32(np.ascontiguousarray(leaf).reshape(-1).view(np.uint8).data, total)
    return total
