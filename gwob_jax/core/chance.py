"""Random draws by hashing a key. Auto-reset draws on every step, where Threefry would cost more than the step."""

from random import Random
from typing import TypeVar

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import first_true

T = TypeVar("T")

_GOLDEN_RATIO = 0x9E3779B9


def scramble(x: Array) -> Array:
    """MurmurHash3's 32-bit finaliser: every input bit flips each output bit half of the time."""
    x = (x ^ (x >> 16)) * jnp.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * jnp.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


def draws(key: Array, streams: ArrayLike, salt: int = 0) -> Array:
    """A uint32 for each stream."""
    bits = jnp.uint32(_GOLDEN_RATIO) * (jnp.asarray(streams, jnp.uint32) + 1 + (salt << 16))
    for word in jax.random.key_data(key):
        bits = scramble(bits + word)
    return bits


def pick(key: Array, stream: int, count: ArrayLike) -> Array:
    """From 0 to count - 1."""
    return (draws(key, stream) % jnp.maximum(count, 1).astype(jnp.uint32)).astype(jnp.int32)


def pick_from(key: Array, mask: Array, salt: int = 0) -> Array:
    """One of the set positions of an [n] mask."""
    noise = jnp.where(mask, draws(key, jnp.arange(len(mask)), salt) | 1, jnp.uint32(0))
    return first_true(noise == noise.max())


def chosen_or_picked(chosen: ArrayLike | None, key: Array, stream: int, count: ArrayLike) -> Array:
    """A traced index cannot be refused, so it is kept within `count`."""
    if chosen is None:
        return pick(key, stream, count)
    return jnp.maximum(jnp.minimum(chosen, jnp.asarray(count) - 1), 0).astype(jnp.int32)


def sometimes(rng: Random, chance: float, item: T) -> list[T]:
    """For the generators on the host: the item in a list, or else nothing."""
    return [item] if rng.random() < chance else []
