"""The one reward formula: base + weight x (gamma x new potential - old potential)."""

import operator
from typing import NamedTuple

import jax.numpy as jnp

from gwob_jax.compiler.arrays import flag
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, RowKind
from gwob_jax.env.state import Outcome, Params, State, current_site, is_visited
from gwob_jax.env.verifier import Verdict, row_kinds


class Events(NamedTuple):
    """What an action did; each is [] bool."""

    on_page: Array  # it named an element that is shown
    changed: Array
    submitted: Array
    left: Array  # it followed a link away


class Tally(NamedTuple):
    """How many rows of each class, each [] int32."""

    fields: Array
    attributes: Array  # the kind of product among them
    options: Array
    prices: Array


def _tallies(config: Config, kinds: Array, *counted: Array) -> list[Tally]:
    """A Tally for each [R] mask. Counts share an integer sum, a byte each: a form's, or the four of one tally."""
    asked = kinds != RowKind.NONE
    if not config.shop:
        ones = sum(jnp.where(mask & asked, jnp.int32(1 << 8 * i), 0) for i, mask in enumerate(counted))
        total = jnp.sum(ones, dtype=jnp.int32)
        return [Tally(total >> 8 * i & 0xFF, 0, 0, 0) for i in range(len(counted))]
    one = jnp.where(kinds == RowKind.PRICE, 1 << 24, jnp.where(kinds == RowKind.OPTION, 1 << 16, 1 << 8))
    one = jnp.where(kinds == RowKind.FIELD, 1, one)
    totals = (jnp.where(mask & asked, one, 0).sum(dtype=jnp.int32) for mask in counted)
    return [Tally(*(total >> shift & 0xFF for shift in (0, 8, 16, 24))) for total in totals]


def judge(config: Config, state: State, verdicts: Array, events: Events, params: Params) -> tuple[Array, Array]:
    """The potential and the Outcome.

    The potential is the weighted share of the rows that are met. A field must also have been visited,
    and a product at or over budget earns none.
    """
    site = current_site(config, state, params)
    kinds, met = row_kinds(config, state, site), verdicts == Verdict.MET
    is_credited = met & (is_visited(state.cells[: config.rows]) | (kinds != RowKind.FIELD))
    unmet, credited = _tallies(config, kinds, ~met, is_credited)
    mistakes = [(unmet.fields, Outcome.WRONG_FIELD)]
    if config.shop:
        weights = (1.0, params.attribute_weight, params.option_weight, params.price_weight)
        earned, most = (sum(map(operator.mul, weights, tally)) for tally in (credited, *_tallies(config, kinds, True)))
        earned = jnp.where(unmet.prices > 0, 0, earned)
        mistakes += [
            (unmet.options, Outcome.OPTION_MISSED),
            (unmet.attributes, Outcome.WRONG_ATTRIBUTE),
            (unmet.prices, Outcome.OVER_BUDGET),
        ]
    else:
        earned, most = credited.fields, site.num_fields

    judged = jnp.uint8(Outcome.SUCCESS)
    for count, mistake in mistakes:
        judged = jnp.where(count > 0, jnp.uint8(mistake), judged)
    outcome = jnp.where(events.submitted, judged, flag(events.left, Outcome.LEFT_SITE))
    return earned.astype(jnp.float32) / jnp.maximum(jnp.asarray(most, jnp.float32), 1e-9), outcome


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
