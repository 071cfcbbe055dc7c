"""Layers and look-ups that the shipped networks share.

Only matrix products take `dtype`. Sums, and so the gradients of look-ups, stay in float32: bfloat16 would lose
their small terms.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core.arrays import running_sum, take

_SMALL_TABLE = 2048  # up to here, a product with the whole table beats gathering its rows
_WHOLE_TABLE = 1024  # up to here, encoding every row beats finding those that are used
_CHUNK = 256


def product(left: Array, right: Array, dtype: Any) -> Array:
    return jnp.matmul(left.astype(dtype), right.astype(dtype), preferred_element_type=jnp.float32)


class Linear(nn.Module):
    """Like nn.Dense, with its weights' names. `scale` multiplies the variance of the first weights."""

    width: int
    dtype: Any = jnp.float32
    scale: float | None = None

    @nn.compact
    def function(self, inputs: int) -> Callable[[Array], Array]:
        """The layer as a pure function, which JAX's own loops can call."""
        init = nn.initializers.variance_scaling(
            self.scale or 1, "fan_in", "normal" if self.scale else "truncated_normal"
        )
        kernel = self.param("kernel", init, (inputs, self.width))
        bias = self.param("bias", nn.initializers.zeros, (self.width,))
        return lambda x: product(x, kernel, self.dtype) + bias.reshape(*[1] * (x.ndim - 1), -1)

    def __call__(self, inputs: Array) -> Array:
        return self.function(inputs.shape[-1])(inputs)


def scores_against(query: Array, table: Array, ids: Array) -> Array:
    """[..., n]: the dot product of [..., width] with table[ids], without making [..., n, width]."""
    if len(table) > _SMALL_TABLE:
        return jnp.einsum("...w,...nw->...n", query, take(table, ids))
    return jnp.take_along_axis(query @ table.T, ids.astype(jnp.int32), axis=-1, mode="promise_in_bounds")


def sum_of_rows(table: Array, ids: Array) -> Array:
    """[..., width]: table[ids], summed over the last axis of `ids`."""
    if len(table) > _SMALL_TABLE:
        return take(table, ids).sum(axis=-2)

    def count(row: Array) -> Array:
        return jnp.zeros(len(table), table.dtype).at[row].add(1, mode="promise_in_bounds", wrap_negative_indices=False)

    return jax.vmap(count)(ids.reshape(-1, ids.shape[-1])).reshape(*ids.shape[:-1], -1) @ table


class UsedRows(NamedTuple):
    """The rows of a table that a batch uses."""

    rows: Array  # [at most one for each id] int32, filled up with 0
    ids: list[Array]  # the batch's ids, as places in `rows`
    used: Array | None  # [] int32; None if `rows` is the whole table

    @classmethod
    def of(cls, size: int, *ids: Array) -> "UsedRows":
        if size <= _WHOLE_TABLE:
            return cls(jnp.arange(size, dtype=jnp.int32), list(ids), None)
        flat = jnp.concatenate([part.ravel().astype(jnp.int32) for part in ids])
        order = jnp.arange(len(flat), dtype=jnp.int32)
        first = take(jnp.full(size, len(flat), jnp.int32).at[flat].min(order, mode="promise_in_bounds"), flat)
        counts = running_sum((first == order).astype(jnp.int32))
        places = take(counts, first) - 1
        rows = jnp.zeros(min(size, len(flat)), jnp.int32).at[places].max(flat, mode="promise_in_bounds")
        parts = jnp.split(places, np.cumsum([part.size for part in ids[:-1]], dtype=int))
        return cls(rows, [part.reshape(like.shape) for part, like in zip(parts, ids, strict=True)], counts[-1])

    def encoded(self, encode: Callable[[Array], Any]) -> Any:
        """`encode(rows)`, a chunk at a time. A chunk past those `used` is skipped, and gives zeros."""
        if self.used is None or len(self.rows) <= _CHUNK:
            return encode(self.rows)
        chunks = jnp.pad(self.rows, (0, -len(self.rows) % _CHUNK)).reshape(-1, _CHUNK)

        def skip(chunk: Array) -> Any:
            return jax.tree.map(lambda part: jnp.zeros(part.shape, part.dtype), jax.eval_shape(encode, chunk))

        @jax.checkpoint  # or the backward pass would keep room for every chunk's inner values
        def one(item: tuple[Array, Array]) -> Any:
            return jax.lax.cond(item[0], encode, skip, item[1])

        parts = jax.lax.map(one, (jnp.arange(len(chunks), dtype=jnp.int32) * _CHUNK < self.used, chunks))
        return jax.tree.map(lambda part: part.reshape(-1, *part.shape[2:]), parts)
