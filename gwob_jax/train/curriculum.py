"""Prioritized level replay with mutation. Each device keeps a buffer of its own."""

from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from gwob_jax.core.arrays import PyTree, as_bits, row_of, running_sum, select
from gwob_jax.train.settings import Settings

_UNSCORED = -1.0
_RANK_TEMPERATURE = 1.0
_STALENESS_SHARE = 0.3


class LevelBuffer(struct.PyTreeNode):
    levels: PyTree  # [size]
    scores: Array  # [size] float32, _UNSCORED until played
    ages: Array  # [size] int32 updates since last played


def _generated(keys: Array, generator: Callable[[Array], PyTree]) -> Any:
    return jax.vmap(lambda key: generator(key))(keys)  # vmap would hash a generator that holds arrays


def first_buffer(keys: Array, generator: Callable[[Array], PyTree]) -> LevelBuffer:
    size = len(keys)
    return LevelBuffer(_generated(keys, generator), jnp.full(size, _UNSCORED, jnp.float32), jnp.zeros(size, jnp.int32))


def replay_probabilities(buffer: LevelBuffer) -> Array:
    """[size]: by the rank of the score, mixed with how long each level has waited."""
    rank = 1 + jnp.argsort(jnp.argsort(-buffer.scores))
    by_rank, by_age = rank ** (-1 / _RANK_TEMPERATURE), buffer.ages + 1.0
    return (1 - _STALENESS_SHARE) * by_rank / by_rank.sum() + _STALENESS_SHARE * by_age / by_age.sum()


def next_levels(keys: Array, buffer: LevelBuffer | None, settings: Settings, generator: PyTree, mutator: Any) -> Any:
    """A level for each of [count] keys: a new one, or from a buffer also a replay or a mutation."""
    fresh = _generated(keys, generator)
    if buffer is None:
        return fresh
    total = running_sum(replay_probabilities(buffer))

    def draw(key: Array, fresh: Any) -> Any:
        which, source = jax.random.uniform(key, (2,), jnp.float32)
        kept = row_of(
            buffer.levels, jnp.minimum(jnp.searchsorted(total, which, method="scan_unrolled"), len(total) - 1)
        )
        from_buffer = select(source < settings.replay_share, kept, mutator(key, kept))
        return select(source < settings.replay_share + settings.mutation_share, from_buffer, fresh)

    return jax.vmap(draw)(keys, fresh)


def _fingerprints(levels: PyTree) -> Array:
    entries = jnp.concatenate([as_bits(leaf).reshape(len(leaf), -1) for leaf in jax.tree.leaves(levels)], axis=1)
    powers = np.cumprod(np.full(entries.shape[-1], 0x01000193, np.uint32), dtype=np.uint32)
    return (entries * powers[None, :]).sum(axis=-1, dtype=jnp.uint32)


def updated_buffer(buffer: LevelBuffer, levels: PyTree, done: Array, advantages: Array) -> LevelBuffer:
    """Score each env's last finished episode by its mean positive advantage, and keep the best levels.

    `levels`, `done` and `advantages` are [steps, envs].
    """
    ends_after = running_sum(done[::-1].T.astype(jnp.int32)).T[::-1]
    in_episode = ends_after == 1
    last = jnp.where(done, jnp.arange(len(done))[:, None], 0).max(axis=0)
    played = jax.tree.map(lambda column: column[last, jnp.arange(len(last))], levels)
    scores = jnp.where(in_episode, jnp.maximum(advantages, 0), 0).sum(axis=0) / jnp.maximum(in_episode.sum(axis=0), 1)

    pool = jax.tree.map(lambda new, old: jnp.concatenate([new, old]), played, buffer.levels)
    scores = jnp.concatenate([jnp.where(done.any(axis=0), scores, -jnp.inf), buffer.scores])
    ages = jnp.concatenate([jnp.zeros_like(last), buffer.ages + 1]).astype(jnp.int32)
    # Of equal levels the stable sort leaves the newest first, so its score replaces the old one.
    prints = _fingerprints(pool)
    order = jnp.lexsort((jnp.isinf(scores), prints))
    is_repeat = jnp.concatenate([jnp.zeros(1, bool), prints[order][1:] == prints[order][:-1]])
    scores, best = jax.lax.top_k(jnp.where(is_repeat, _UNSCORED - 1, scores[order]), len(buffer.scores))
    return LevelBuffer(row_of(pool, order[best]), jnp.maximum(scores, _UNSCORED), ages[order[best]])
