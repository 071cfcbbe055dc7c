"""Tricks for XLA's CPU backend. None changes a result, and every other backend gets the plain form."""

import functools
import itertools
import math
import operator
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.experimental.xla_metadata import set_xla_metadata
from jax.typing import ArrayLike
from numpy.typing import DTypeLike

from gwob_jax.core.arrays import PyTree, Table, bits_at, running_sum, take, union, words_of_bits

_LONGEST_BY_PRODUCT, _LONGEST_IN_ONE_PASS = 128, 32


def only_on_a_cpu(trick: Callable[..., Any], plain: Callable[..., Any], *arguments: Any) -> Any:
    return jax.lax.platform_dependent(*arguments, cpu=trick, default=plain)


def stored(values: PyTree) -> PyTree:
    """The same array or tree of arrays, worked out once, in loops of its own.

    The backend copies a value's whole derivation into every loop that uses it, and drops optimization barriers
    before it does. It fuses nothing through a call that it may not inline.
    """

    def through_a_call(array: Array) -> Array:
        with set_xla_metadata(inlineable="false"):
            return jax.jit(jax.lax.optimization_barrier)(array)

    # A call for each array, so that one that nothing reads is still dropped.
    return only_on_a_cpu(lambda tree: jax.tree.map(through_a_call, tree), lambda tree: tree, values)


def computed_together(*scalars: tuple[Array, int]) -> list[Array]:
    """`stored` in one loop, for (value from 0 up, its bits) that together take at most 32 bits."""
    values, widths = zip(*scalars, strict=True)
    *starts, _ = itertools.accumulate(widths, initial=0)

    def through_one_word(*values: Array) -> list[Array]:
        parts = list(zip(values, starts, widths, strict=True))
        word = stored(functools.reduce(operator.add, (x.astype(jnp.uint32) << start for x, start, _ in parts)))
        return [(word >> start & (1 << bits) - 1).astype(x.dtype) for x, start, bits in parts]

    return only_on_a_cpu(through_one_word, lambda *values: list(values), *values)


def take_fused(row: Array, index: Array) -> Array:
    """`take` from an env's own [n] row, by [m] indices.

    Under vmap the backend runs that as a flat loop of its own, with a division for each entry. The slice makes
    it fuse the gather into the loop that uses the result.
    """
    return only_on_a_cpu(lambda row, index: take(row, jnp.pad(index, (0, 1)))[:-1], take, row, index)


def take_bits(mask: Array, index: Array) -> Array:
    """`take` from an env's own [n] bools. A CPU does best with shifts, but a GPU needs a kernel to pack them."""
    return only_on_a_cpu(lambda mask, index: bits_at(words_of_bits(mask), index), take, mask, index)


def window(table: Table, start: Array, size: int) -> Array:
    """table[start : start + size], which must lie inside the [n] table. A CPU copies a slice as a whole."""
    return only_on_a_cpu(
        lambda table, start: jax.lax.dynamic_slice_in_dim(table, start, size, allow_negative_indices=False),
        lambda table, start: take(table, start + jnp.arange(size, dtype=jnp.int32)),
        table,
        start,
    )


def tabulated(function: Callable[[Any], Any], number: Table, limit: int) -> Array:
    """`function(number)`, for a number below `limit`. A CPU copies a short row faster than it works one out."""
    return only_on_a_cpu(lambda n: take(np.stack([function(i) for i in range(limit)]), n), function, number)


def any_of(mask: Array) -> Array:
    """Of [n] bools. The backend takes a long reduction through memory, in two passes."""

    def by_runs(mask: Array) -> Array:
        starts = range(0, len(mask), _LONGEST_IN_ONE_PASS)
        return functools.reduce(operator.or_, (mask[start : start + _LONGEST_IN_ONE_PASS].any() for start in starts))

    return only_on_a_cpu(by_runs, jnp.any, mask)


def equal_rows(terms: Table, values: Table) -> Array:
    """For each of `values`, a uint32 with bit r set where it equals terms[r]. 0 equals nothing.

    A CPU does best with a comparison for each row, which an accelerator would run as a kernel each.
    """

    def row_by_row(terms: Array, values: Array) -> Array:
        bits = (jnp.where(values == terms[row], jnp.uint32(1 << row), jnp.uint32(0)) for row in range(len(terms)))
        return functools.reduce(operator.or_, bits)

    def at_once(terms: Array, values: Array) -> Array:
        shape = (*values.shape, len(terms))
        bits = jnp.broadcast_to(jnp.uint32(1) << jnp.arange(len(terms), dtype=jnp.uint32), shape)
        return union(values[..., None] == jnp.broadcast_to(terms, shape), bits)

    return jnp.where(values > 0, only_on_a_cpu(row_by_row, at_once, terms, values), jnp.uint32(0))


def running_total(values: Array) -> Array:
    """`running_sum` of [B, n] floats. Over a short axis a CPU is faster with a product by a triangle of ones."""
    if (size := values.shape[-1]) > _LONGEST_BY_PRODUCT:
        return running_sum(values)
    return only_on_a_cpu(lambda x: x @ np.triu(np.ones((size, size), x.dtype)), running_sum, values)


def joined(first: Array, second: Array) -> Array:
    """Two [n] arrays as one. A GPU gives a concatenation a kernel of its own, and fuses a pad."""

    def by_pads(first: Array, second: Array) -> Array:
        is_first = jnp.arange(len(first) + len(second), dtype=jnp.int32) < len(first)
        return jnp.where(is_first, jnp.pad(first, (0, len(second))), jnp.pad(second, (len(first), 0)))

    return only_on_a_cpu(lambda *parts: jnp.concatenate(parts), by_pads, first, second)


def in_runs(values: Array, pattern: np.ndarray, start: int, size: int) -> Array:
    """[size]: from `start`, a run for each of the [n] values, with that value where the [m] `pattern` holds, else 0.

    A CPU writes short runs an entry at a time, so it does best with a `where` over the whole for each value.
    """

    def value_by_value(values: Array) -> Array:
        values, whole = stored(values), jnp.zeros(size, values.dtype)
        for i in range(len(values)):
            places = start + i * len(pattern) + np.flatnonzero(pattern)
            whole = jnp.where(np.isin(np.arange(size), places), values[i], whole)
        return whole

    def at_once(values: Array) -> Array:
        runs = jnp.where(pattern[None], values[:, None], 0).ravel()
        return jnp.pad(runs, (start, size - start - len(runs)))

    return only_on_a_cpu(value_by_value, at_once, values)


def _counting(size: int) -> np.ndarray:
    """1 to `size`, in the narrowest type. A count from 0 would turn into an iota, which is compared in 64 bits."""
    return np.arange(1, size + 1, dtype=np.min_scalar_type(size))


def one_hot(index: Array, size: int) -> Array:
    """[size] bool, for an index from -1, which sets none, to size - 1."""
    places = _counting(size)
    return only_on_a_cpu(
        lambda i: i.astype(places.dtype) + 1 == places, lambda i: i == jnp.arange(size, dtype=jnp.int32), index
    )


def leading(count: ArrayLike, size: int) -> Array:
    """[size] bool: the first `count`, which is at most `size`."""
    places = _counting(size)
    return only_on_a_cpu(
        lambda n: n.astype(places.dtype) >= places, lambda n: n > jnp.arange(size, dtype=jnp.int32), count
    )


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> Any:
    """JAX uses an aligned array on the CPU as it is, where it would copy another out of NumPy's huge pages."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)
