"""The rules that all families share: ending, reward, `info` and auto-reset."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree, flag, select
from gwob_jax.core.family import Events, Family
from gwob_jax.core.protocol import Info
from gwob_jax.core.rows import RowKind, joined_rows, judge
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError


class Transition(NamedTuple):
    state: State
    reward: Array
    terminated: Array
    truncated: Array
    info: Info


def _first_state(family: Family, scene: PyTree, params: Params, is_chosen: bool = False) -> State:
    needs = family.needs(scene)
    return State(
        scene=scene,
        time=jnp.int32(0),
        outcome=jnp.uint8(Outcome.RUNNING),
        potential=jnp.float32(0),
        last_reward=jnp.float32(0),
        last_action=jnp.int32(-1),
        fingerprint=getattr(params.tables, "fingerprint", None),
        needs=needs if is_chosen or needs is None else jnp.zeros_like(needs),
    )


def prepared(family: Family, state: State, params: Params) -> State:
    return state.replace(scene=family.prepare(state.scene, params))


def begin(family: Family, key: Array, params: Params, **chosen: Any) -> State:
    if params.level is not None and not family.has_levels:
        raise InputError("this env has no levels; choose one of its tasks with params.task")
    scene = family.start(key, params, **chosen)
    return prepared(family, _first_state(family, scene, params, bool(chosen)), params)


def replaying(state: State, params: Params) -> Params:
    """An episode on a level is followed by another on that level, unless `params` names the next."""
    level = getattr(state, "level", None)
    return params if level is None or params.level is not None else params.replace(level=level)


def begin_again_if(family: Family, done: Array, key: Array, state: State, params: Params) -> State:
    done = cpu.stored(done)
    fresh = _first_state(family, family.restart(key, done, replaying(state, params)), params)
    return prepared(family, cpu.stored(select(done, fresh, state)), params)


def time_step(time: Array, params: Params) -> Array:
    """[1] float32. XLA turns a division into this product under vmap only, which would round batches differently."""
    limit = params.max_steps_in_episode
    return jnp.where(time >= limit, 1, time * (1 / jnp.asarray(limit, jnp.float32))).astype(jnp.float32)[None]


def observation_of(family: Family, state: State, params: Params) -> Observation:
    return family.observe(state.scene, params) | {"time_step": time_step(state.time, params)}


def _rewards(family: Family, before: State, after: State, events: Events, params: Params) -> tuple[Array, Array]:
    """base + weight x (gamma x new potential - old potential), and the base alone."""
    ends = after.outcome != Outcome.RUNNING
    final = jnp.where(after.outcome == Outcome.SUCCESS, params.success_reward, params.failure_reward)
    running = family.step_reward(before, events, after.time >= params.max_steps_in_episode, params)
    base = jnp.where(ends, final + params.final_reward_bias, running).astype(jnp.float32)
    kept = jnp.where(ends, params.terminal_potential, 1.0) * after.potential
    shaping = params.shaping_weight * (params.shaping_gamma * kept - before.potential)
    return base + shaping.astype(jnp.float32), base


def transition(
    family: Family, key: PyTree, before: State, action: ArrayLike, params: Params, **more: Any
) -> Transition:
    """One step, to a state that is not yet `prepared`. An episode that has ended stays as it is, and pays nothing."""
    action = jnp.asarray(action).astype(jnp.int32).reshape(())
    was_over = (before.outcome != Outcome.RUNNING) | (before.time >= params.max_steps_in_episode)
    # Auto-reset uses the step's key too.
    key = key if key is None else jax.random.fold_in(key, 1)
    scene, events = family.act(key, before.scene, cpu.stored(jnp.where(was_over, -1, action)), params, **more)
    scene = family.undo_if(was_over, before.scene, scene)
    parts = family.verdicts_in_parts(scene, params)
    potential, judged = judge(parts, family.kinds, params)
    outcome = jnp.where(events.submitted, judged, flag(events.left, Outcome.LEFT_SITE))
    if RowKind.UNTOUCHED in family.kinds:  # running out of time hides no harm
        is_last_step = before.time + 1 >= params.max_steps_in_episode
        outcome = jnp.where(is_last_step & (judged == Outcome.HARM), judged, outcome)
    after = before.replace(time=before.time + 1, last_action=action, potential=potential, outcome=outcome)
    reward, unshaped = _rewards(family, before, after, events, params)
    if before.needs is not None:  # compiled code cannot raise, and these params lack words that the episode has
        reward = jnp.where((before.needs > params.tables.known).any(), jnp.nan, reward)

    after = select(was_over, before.replace(scene=None), after.replace(scene=None, last_reward=reward))
    reward, unshaped = (jnp.where(was_over, 0, paid) for paid in (reward, unshaped))
    truncated = after.time >= params.max_steps_in_episode
    info = {
        "success": after.outcome == Outcome.SUCCESS,
        "outcome": after.outcome,
        "verdicts": joined_rows(parts).verdict,
        "unshaped_reward": unshaped,
        "potential": after.potential,
    }
    return Transition(
        after.replace(scene=scene), reward, family.is_terminated(after.outcome, truncated), truncated, info
    )


def advance(family: Family, key: PyTree, before: State, action: ArrayLike, params: Params, **more: Any) -> Transition:
    """`transition`, to a state that can be observed and stepped."""
    step = transition(family, key, before, action, params, **more)
    return step._replace(state=prepared(family, step.state, params))
