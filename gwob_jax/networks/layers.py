"""Layers and look-ups that the shipped networks share.

Only matrix products take `dtype`. Sums, and so the gradients of look-ups, stay in float32: bfloat16 would lose
their small terms.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.core import cpu
from gwob_jax.core.arrays import running_sum, take

_SMALL_TABLE = 2048  # up to here, a product with the whole table beats gathering its rows
_SPREAD_OVER, _MOST_COPIES = 2**24, 1024  # numbers of a gradient's copies together


def with_copies(function: Callable[..., Array], table_shape: tuple[int, ...], terms: int, *arguments: Any) -> Array:
    """`function(copies, *arguments)`, which adds `terms` rows into that many copies of a table's gradient, in turn.

    A batch's ids are mostly the same few, and an accelerator's threads would queue for those rows.
    """
    copies = max(min(_SPREAD_OVER // math.prod(table_shape), terms // table_shape[0], _MOST_COPIES), 1)
    return cpu.only_on_a_cpu(functools.partial(function, 1), functools.partial(function, copies), *arguments)


def in_turn(rows: Array, copies: int, size: int) -> Array:
    """[n] rows of a table of `size`, as rows of its copies, which lie end to end."""
    return rows + jnp.arange(len(rows), dtype=jnp.int32) % copies * size


@jax.custom_jvp
def look_up(table: Array, ids: Array) -> Array:
    """table[ids], for weights."""
    return take(table, ids)


@look_up.defjvp
def _look_up_in_copies(primals: tuple[Array, Array], tangents: tuple[Array, Any]) -> tuple[Array, Array]:
    """JAX transposes this into the gradient: a scatter into the copies, and their sum."""
    table, ids = primals

    def read(copies: int, change: Array, ids: Array) -> Array:
        repeated = jnp.broadcast_to(change, (copies, *table.shape)).reshape(-1, *table.shape[1:])
        return take(repeated, in_turn(ids.ravel().astype(jnp.int32), copies, len(table)))

    change = with_copies(read, table.shape, ids.size, tangents[0], ids)
    return look_up(table, ids), change.reshape(*ids.shape, *table.shape[1:])


def _matmul(left: Array, right: Array) -> Array:
    return jnp.matmul(left, right, preferred_element_type=jnp.float32)


_batch_by_weights = jax.custom_jvp(_matmul)


def _by_change_of_weights(change: Array, _: Array, batch: Array, weights: Array) -> Array:
    """Its transpose, the gradient, sums over the batch. A CPU does that fastest with the narrower side turned."""

    def turned(batch: Array, change: Array) -> Array:
        rows, keep = batch.reshape(-1, len(change)), jax.lax.optimization_barrier
        if len(change) <= change.shape[1]:
            result = jax.lax.dot_general(keep(rows.T), keep(change), (((0,), (0,)), ((), ())), None, jnp.float32)
        else:
            result = keep(jax.lax.dot_general(keep(change.T), rows, (((1,), (1,)), ((), ())), None, jnp.float32)).T
        return result.reshape(*batch.shape[:-1], -1)

    return cpu.only_on_a_cpu(turned, _matmul, batch, change)


_batch_by_weights.defjvps(lambda change, _, batch, weights: _matmul(change, weights), _by_change_of_weights)


def product(left: Array, right: Array, dtype: DTypeLike = jnp.float32) -> Array:
    return (_batch_by_weights if right.ndim == 2 else _matmul)(left.astype(dtype), right.astype(dtype))


@jax.custom_vjp
def batched_product(left: Array, right: Array) -> Array:
    """[B, n, m] @ [B, m, w]. A CPU is twice as fast with the gradient if what it must turn is turned first."""
    return left @ right


batched_product.defvjp(
    lambda left, right: (left @ right, (left, right)),
    lambda kept, change: (change @ kept[1].mT, cpu.stored(kept[0].mT) @ change),
)


class Linear(nn.Module):
    """Like nn.Dense, with its weights' names. `scale` multiplies the variance of the first weights."""

    width: int
    dtype: DTypeLike = jnp.float32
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


def _places(ids: Array, size: int) -> Array:
    """Of [..., n] ids in a flattened [..., size]. XLA would store two indices for each."""
    starts = size * jnp.arange(math.prod(ids.shape[:-1]), dtype=jnp.int32)
    return starts.reshape(*ids.shape[:-1], 1) + ids.astype(jnp.int32)


def scores_against(query: Array, table: Array, ids: Array) -> Array:
    """[..., n]: the dot product of [..., width] with table[ids], without making [..., n, width]."""
    if len(table) > _SMALL_TABLE:
        return jnp.einsum("...w,...nw->...n", query, look_up(table, ids))
    return take(product(query, table.T).ravel(), _places(ids, len(table)))


def sum_of_rows(table: Array, ids: Array) -> Array:
    """[..., width]: table[ids], summed over the last axis of `ids`."""
    if len(table) > _SMALL_TABLE:
        return look_up(table, ids).sum(axis=-2)
    counts = jnp.zeros(math.prod(ids.shape[:-1]) * len(table), table.dtype)
    counts = counts.at[_places(ids, len(table))].add(1, mode="promise_in_bounds", wrap_negative_indices=False)
    return product(counts.reshape(*ids.shape[:-1], -1), table)


def used_rows(size: int, *ids: Array) -> tuple[Array, list[Array], Array]:
    """The rows in use, from row 0 and filled up with it; the ids as places among those; and their number."""
    flat = jnp.concatenate([jnp.zeros(1, jnp.int32), *(part.ravel().astype(jnp.int32) for part in ids)])
    order = jnp.arange(len(flat), dtype=jnp.int32)
    first = take(jnp.full(size, len(flat), jnp.int32).at[flat].min(order, mode="promise_in_bounds"), flat)
    counts = running_sum((first == order).astype(jnp.int32))
    places = take(counts, first) - 1
    rows = jnp.zeros(min(size, len(flat)), jnp.int32).at[places].max(flat, mode="promise_in_bounds")
    parts = jnp.split(places[1:], np.cumsum([part.size for part in ids[:-1]], dtype=int))
    return rows, [part.reshape(like.shape) for part, like in zip(parts, ids, strict=True)], counts[-1]
