"""Prioritized level replay with mutation. Each device keeps a buffer of its own."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct

from gwob_jax.compiler.arrays import row_of, running_sum, select
from gwob_jax.compiler.levels import Level
from gwob_jax.compiler.tables import Array
from gwob_jax.env.level_generator import mutate_level, sample_level
from gwob_jax.train.settings import Settings

_UNSCORED = -1.0
_RANK_TEMPERATURE = 1.0
_STALENESS_SHARE = 0.3


class LevelBuffer(struct.PyTreeNode):
    levels: Level  # [size]
    scores: Array  # [size] float32, _UNSCORED until played
    ages: Array  # [size] int32 updates since last played


def first_buffer(keys: Array) -> LevelBuffer:
    size = len(keys)
    return LevelBuffer(jax.vmap(sample_level)(keys), jnp.full(size, _UNSCORED, jnp.float32), jnp.zeros(size, jnp.int32))


def replay_probabilities(buffer: LevelBuffer) -> Array:
    """[size]: by the rank of the score, mixed with how long each level has waited."""
    rank = 1 + jnp.argsort(jnp.argsort(-buffer.scores))
    by_rank, by_age = rank ** (-1 / _RANK_TEMPERATURE), buffer.ages + 1.0
    return (1 - _STALENESS_SHARE) * by_rank / by_rank.sum() + _STALENESS_SHARE * by_age / by_age.sum()


def next_levels(keys: Array, buffer: LevelBuffer | None, settings: Settings) -> Level:
    """A level for each of [count] keys: a new one, or from a buffer also a replay or a mutation."""
    fresh = jax.vmap(sample_level)(keys)
    if buffer is None:
        return fresh
    total = running_sum(replay_probabilities(buffer))

    def draw(key: Array, fresh: Level) -> Level:
        which, source = jax.random.uniform(key, (2,), jnp.float32)
        kept = row_of(
            buffer.levels, jnp.minimum(jnp.searchsorted(total, which, method="scan_unrolled"), len(total) - 1)
        )
        from_buffer = select(source < settings.replay_share, kept, mutate_level(key, kept))
        return select(source < settings.replay_share + settings.mutation_share, from_buffer, fresh)

    return jax.vmap(draw)(keys, fresh)


def _fingerprints(levels: Level) -> Array:
    entries = levels.primitive.astype(jnp.uint32) * 256 + levels.page.astype(jnp.uint8)
    powers = np.cumprod(np.full(entries.shape[-1], 0x01000193, np.uint32), dtype=np.uint32)
    return (entries * powers[None, :]).sum(axis=-1, dtype=jnp.uint32)


def updated_buffer(buffer: LevelBuffer, levels: Level, done: Array, advantages: Array) -> LevelBuffer:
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
