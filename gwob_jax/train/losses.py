"""What PPO and imitation descend."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Observation
from gwob_jax.networks.interface import Decision
from gwob_jax.train.settings import Settings

Metrics = dict[str, Array]


class Batch(NamedTuple):
    """Each is [B, ...]."""

    observation: Observation
    action: Array  # when imitating, the expert's
    log_probability: Array
    advantage: Array
    target: Array  # for the value
    done: Array
    percept: PyTree = None  # of a network that perceives


def advantages_of(
    reward: Array,
    value: Array,
    next_value: Array,
    terminated: Array,
    truncated: Array,
    gamma: float,
    gae_lambda: float,
) -> Array:
    """GAE over [steps, envs]. `next_value` is of the state that each step led to, before any reset."""
    errors = reward + gamma * jnp.where(terminated, 0, next_value) - value

    def backwards(later: Array, step: tuple[Array, Array]) -> tuple[Array, Array]:
        error, done = step
        advantage = error + gamma * gae_lambda * jnp.where(done, 0, later)
        return advantage, advantage

    return jax.lax.scan(backwards, jnp.zeros_like(errors[0]), (errors, terminated | truncated), reverse=True)[1]


def ppo_loss(settings: Settings, batch: Batch, decision: Decision, progress: Array) -> tuple[Array, Metrics]:
    log_ratio = decision.log_probability - batch.log_probability
    ratio = jnp.exp(log_ratio)
    clipped = jnp.clip(ratio, 1 - settings.clip, 1 + settings.clip)
    losses = {
        "policy_loss": -jnp.minimum(ratio * batch.advantage, clipped * batch.advantage).mean(),
        "value_loss": _value_loss(batch, decision),
        "entropy": decision.entropy.mean(),
        "approx_kl": (ratio - 1 - log_ratio).mean(),
    }
    bonus = settings.entropy_weight * losses["entropy"] + settings.row_entropy_weight * decision.row_entropy.mean()
    bonus *= settings.share_for_ppo
    return losses["policy_loss"] + settings.value_weight * losses["value_loss"] - (1 - progress) * bonus, losses


def imitation_loss(settings: Settings, batch: Batch, decision: Decision, progress: Array) -> tuple[Array, Metrics]:
    """The critic learns too, so that PPO can go on from here."""
    losses = {
        "policy_loss": -decision.log_probability.mean(),
        "value_loss": _value_loss(batch, decision),
        "entropy": decision.entropy.mean(),
        "approx_kl": jnp.float32(0),
    }
    return losses["policy_loss"] + settings.value_weight * losses["value_loss"], losses


def expert_share(settings: Settings, progress: Array) -> ArrayLike:
    """Of the steps taken. DAgger hands them over to the policy during the first half, and the expert labels on."""
    return 1.0 if settings.imitation == "bc" else 1 - 2 * progress


def _value_loss(batch: Batch, decision: Decision) -> Array:
    return 0.5 * ((decision.value - batch.target) ** 2).mean()
