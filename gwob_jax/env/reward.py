"""The one reward formula: base + weight x (gamma x new potential - old potential)."""

from typing import NamedTuple

import jax.numpy as jnp

from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, RowKind
from gwob_jax.env.state import Outcome, Params, State, is_one_of
from gwob_jax.env.verifier import Verdict, row_kinds


class Events(NamedTuple):
    """What an action did; each is [] bool."""

    on_page: Array  # it named an element that is shown
    changed: Array
    submitted: Array
    left: Array  # it followed a link away


def potential_of(config: Config, state: State, verdicts: Array, params: Params) -> Array:
    """The weighted share of the rows that are met. A field must also have been visited."""
    kinds = row_kinds(state)
    counts = (verdicts == Verdict.MET) & (state.visited[: config.rows] | (kinds != RowKind.FIELD))
    weights = (kinds != RowKind.NONE).astype(jnp.float32)
    if config.shop:
        weights = jnp.where(is_one_of(kinds, RowKind.KIND, RowKind.ATTRIBUTE), params.attribute_weight, weights)
        weights = jnp.where(kinds == RowKind.OPTION, params.option_weight, weights)
        weights = jnp.where(kinds == RowKind.PRICE, params.price_weight, weights)
        counts &= ~((kinds == RowKind.PRICE) & (verdicts == Verdict.FAILED)).any()
    return (jnp.where(counts, weights, 0).sum() / jnp.maximum(weights.sum(), 1e-9)).astype(jnp.float32)


def outcome_of(config: Config, state: State, verdicts: Array, events: Events) -> Array:
    unmet = is_one_of(verdicts, Verdict.FAILED, Verdict.PENDING)
    mistakes = jnp.full(config.rows, Outcome.WRONG_FIELD, jnp.uint8)
    if config.shop:
        kinds = row_kinds(state)
        for wrong, mistake in (
            (is_one_of(kinds, RowKind.KIND, RowKind.ATTRIBUTE), Outcome.WRONG_ATTRIBUTE),
            (kinds == RowKind.OPTION, Outcome.OPTION_MISSED),
            (kinds == RowKind.PRICE, Outcome.OVER_BUDGET),
        ):
            mistakes = jnp.where(wrong, jnp.uint8(mistake), mistakes)
    worst = jnp.where(unmet, mistakes, jnp.uint8(len(Outcome))).min()
    judged = jnp.where(worst == len(Outcome), jnp.uint8(Outcome.SUCCESS), worst)
    unjudged = jnp.where(events.left, jnp.uint8(Outcome.LEFT_SITE), jnp.uint8(Outcome.RUNNING))
    return jnp.where(events.submitted, judged, unjudged)


def rewards(config: Config, before: State, after: State, events: Events, params: Params) -> tuple[Array, Array]:
    """The reward, and the reward without its shaping."""
    ended = after.outcome != Outcome.RUNNING
    final = jnp.where(after.outcome == Outcome.SUCCESS, params.success_reward, params.failure_reward)
    running = -params.timestep_penalty - jnp.where(events.changed, 0.0, params.cyclic_action_penalty)
    if config.quirks:  # the original's reward is stale when the action misses the page
        running += jnp.where(events.on_page, 0.0, before.last_reward)
    else:
        running += jnp.where(after.time >= params.max_steps_in_episode, params.step_limit_reward, 0.0)
    base = jnp.where(ended, final + params.final_reward_bias, running).astype(jnp.float32)
    kept = jnp.where(ended, params.terminal_potential, 1.0) * after.potential
    shaping = params.shaping_weight * (params.shaping_gamma * kept - before.potential)
    return base + shaping.astype(jnp.float32), base
