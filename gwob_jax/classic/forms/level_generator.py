"""Sampling and mutating form designs on the device."""

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.classic.forms.design.primitives import NUMBERED_BLOCKS
from gwob_jax.classic.forms.levels import LEVEL_ENTRIES, Level
from gwob_jax.core.chance import draws

MOST_PAGES = 5


def _below(bits: Array, bound: ArrayLike) -> Array:
    """Sixteen random bits to an integer from 0 to bound - 1."""
    return (((bits & 0xFFFF) * jnp.asarray(bound, jnp.uint32)) >> 16).astype(jnp.int32)


def sample_level(key: Array, entries: int = LEVEL_ENTRIES, pages: int = MOST_PAGES) -> Level:
    """A uniform number of entries and of pages, and then a uniform primitive and page for each entry.

    `entries` and `pages` are the most. It gives a Level with [entries] arrays, and works under `jit`.

    Example:
        level = gwob_jax.sample_level(key)
    """
    bits = draws(key, jnp.arange(entries + 1), salt=1)
    used, num_pages = 1 + _below(bits[0], entries), 1 + _below(bits[0] >> 16, pages)
    is_used = jnp.arange(entries) < used
    primitive, page = 1 + _below(bits[1:], len(NUMBERED_BLOCKS)), _below(bits[1:] >> 16, num_pages)
    return Level(*(jnp.where(is_used, column, 0).astype(jnp.int8) for column in (primitive, page)))


def mutate_level(key: Array, level: Level, edits: int = 3, pages: int = MOST_PAGES) -> Level:
    """Each edit picks an entry, and either removes it or redraws it on a page in use or on the next one.

    It makes `edits` edits, and keeps to `pages` pages. It gives a Level of the same shape.

    Example:
        level = gwob_jax.mutate_level(key, gwob_jax.sample_level(key))
    """
    entries = level.primitive.shape[0]
    for bits in draws(key, jnp.arange(2 * edits).reshape(edits, 2), salt=2):
        in_use = 1 + level.page.max(initial=0).astype(jnp.int32)
        primitive = jnp.where(bits[0] >> 30 == 0, 0, 1 + _below(bits[1], len(NUMBERED_BLOCKS)))
        page = jnp.where(primitive > 0, _below(bits[1] >> 16, jnp.minimum(in_use + 1, pages)), 0)
        here = jnp.arange(entries) == _below(bits[0], entries)
        level = jax.tree.map(
            lambda old, new, here=here: jnp.where(here, new, old).astype(jnp.int8),
            level,
            Level(primitive, page),
        )
    return level
