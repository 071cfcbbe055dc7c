"""Layers and look-ups that the shipped networks share.

Only matrix products take `dtype`. Sums, and so the gradients of look-ups, stay in float32: bfloat16 would lose
their small terms.
"""

import functools
from collections.abc import Callable
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import take

_SMALL_TABLE = 2048  # up to here, a product with the whole table beats gathering its rows
_SPREAD_OVER, _MOST_COPIES = 2**22, 1024  # numbers of a gradient's copies together


@jax.custom_vjp
def look_up(table: Array, ids: Array) -> Array:
    """table[ids], for weights. Its gradient is a scatter, and a batch's ids are mostly the same few.

    An accelerator's threads would queue for those rows, so there they add into copies of the table, in turn.
    """
    return take(table, ids)


def _summed_by_id(copies: int, table: Array, ids: Array, cotangent: Array) -> Array:
    ids = ids.ravel().astype(jnp.int32)
    rows = ids + jnp.arange(len(ids), dtype=jnp.int32) % copies * len(table)
    zeros = jnp.zeros((copies * len(table), *table.shape[1:]), table.dtype)
    sums = zeros.at[rows].add(
        cotangent.reshape(-1, *table.shape[1:]), mode="promise_in_bounds", wrap_negative_indices=False
    )
    return sums.reshape(copies, *table.shape).sum(axis=0)


def _gradient_of_look_up(kept: tuple[Array, Array], cotangent: Array) -> tuple[Array, None]:
    table, ids = kept
    copies = max(min(_SPREAD_OVER // table.size, ids.size // len(table), _MOST_COPIES), 1)
    plain, spread = (functools.partial(_summed_by_id, count) for count in (1, copies))
    return cpu.only_on_a_cpu(plain, spread, table, ids, cotangent), None


look_up.defvjp(lambda table, ids: (take(table, ids), (table, ids)), _gradient_of_look_up)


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
        return jnp.einsum("...w,...nw->...n", query, look_up(table, ids))
    return jnp.take_along_axis(query @ table.T, ids.astype(jnp.int32), axis=-1, mode="promise_in_bounds")


def sum_of_rows(table: Array, ids: Array) -> Array:
    """[..., width]: table[ids], summed over the last axis of `ids`."""
    if len(table) > _SMALL_TABLE:
        return look_up(table, ids).sum(axis=-2)

    def count(row: Array) -> Array:
        return jnp.zeros(len(table), table.dtype).at[row].add(1, mode="promise_in_bounds", wrap_negative_indices=False)

    return jax.vmap(count)(ids.reshape(-1, ids.shape[-1])).reshape(*ids.shape[:-1], -1) @ table
