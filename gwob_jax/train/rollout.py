"""Playing a batch of envs for a few steps. It knows an env by `reset`, `step` and `expert_action` alone."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.core.arrays import select_each
from gwob_jax.core.env import Step
from gwob_jax.core.wrapper import six_values
from gwob_jax.train.curriculum import LevelBuffer
from gwob_jax.train.networks.interface import Decision, forget
from gwob_jax.train.parts import Parts


class Actors(struct.PyTreeNode):
    """The half of a run's state that is sharded; every leaf's first axis is envs, or the buffer's levels."""

    keys: Array  # [envs, 2] uint32
    states: Any
    observations: Any
    memory: tuple[Any, ...]
    returns: Array  # [envs] float32, of the episodes under way
    lengths: Array  # [envs] int32
    levels: Any  # that they are played on, or None
    buffer: LevelBuffer | None


class Rollout(NamedTuple):
    """Each is [steps, envs, ...]."""

    observation: Any
    decision: Decision  # when imitating, its action is the expert's, whichever was taken
    reward: Array
    terminated: Array
    truncated: Array
    success: Array
    episode_return: Array
    episode_length: Array
    level: Any


class _Move(NamedTuple):
    """Enough to play one step of each env again."""

    time: Array  # [envs] int32 within the rollout
    key: Array
    state: Any
    action: Array
    level: Any
    memory: tuple[Any, ...]  # after the step


def on_level(params: Any, level: Any) -> Any:
    return params if level is None else params.replace(level=level)


def reset_all(env: Any, keys: Array, levels: Any, params: Any) -> tuple[Any, Any]:
    return jax.vmap(lambda key, level: env.reset(key, on_level(params, level)))(keys, levels)


def step_all(env: Any, keys: Array, states: Any, actions: Array, levels: Any, params: Any) -> Step:
    """An env whose episode ends goes on with its entry of `levels`."""

    def step(key: Array, state: Any, action: Array, level: Any) -> Step:
        return six_values(env.step(key, state, action, on_level(params, level)))

    return jax.vmap(step)(keys, states, actions, levels)


def collect(
    parts: Parts, weights: Any, actors: Actors, params: Any,
    keys: Array, uniforms: Array, levels: Any, by_expert: Array | None = None,
) -> tuple[Actors, Rollout, Array]:  # fmt: skip
    """The last four are [steps, envs, ...]. Also gives the value of the state that each step led to, before any reset.

    With `by_expert`, the expert labels every step, and takes those that are marked.
    """
    env, agent, tables, (steps, envs) = parts.env, parts.agent, parts.network_tables(params), keys.shape
    # An env times out at most once in `limit` steps, so a move kept for each such window finds every final state.
    limit = int(getattr(parts.params, "max_steps_in_episode", steps))
    times, nowhere = jnp.arange(steps, dtype=jnp.int32), jnp.full(envs, -1, jnp.int32)
    kept = [_Move(nowhere, keys[0], actors.states, 0 * nowhere, actors.levels, actors.memory)] * -(-steps // limit)

    def act(carry: tuple[Actors, list[_Move]], inputs: Any) -> tuple[Any, Rollout]:
        (now, kept), (time, keys, uniform, next_levels, by_expert) = carry, inputs
        decision, memory = agent.decide(weights, now.observations, tables, now.memory, uniform=uniform)
        action = decision.action
        if by_expert is not None:
            decision = decision._replace(action=jax.vmap(lambda state: env.expert_action(state, params))(now.states))
            action = jnp.where(by_expert, decision.action, action)
        observations, states, reward, terminated, truncated, info = step_all(
            env, keys, now.states, action, next_levels, params
        )
        reward, done = reward.astype(jnp.float32), terminated | truncated
        move = _Move(jnp.full(envs, time), keys, now.states, action, next_levels, memory)
        kept = [select_each(truncated & (time // limit == i), move, old) for i, old in enumerate(kept)]
        returns, lengths, success = now.returns + reward, now.lengths + 1, done & info.get("success", False)
        record = Rollout(
            now.observations, decision, reward, terminated, truncated, success, returns, lengths, now.levels
        )
        now = now.replace(
            states=states,
            observations=observations,
            memory=forget(memory, done),
            returns=jnp.where(done, 0, returns),
            lengths=jnp.where(done, 0, lengths),
            levels=None if next_levels is None else select_each(done, next_levels, now.levels),
        )
        return (now, kept), record

    (actors, kept), rollout = jax.lax.scan(act, (actors, kept), (times, keys, uniforms, levels, by_expert))

    if by_expert is not None:  # imitation needs no exact values at its ends, and the network is spared a compile
        return actors, rollout, jnp.concatenate([rollout.decision.value[1:], rollout.decision.value[-1:]])
    shown: list[bool] = []

    def final_observation(move: _Move) -> Any:
        observation, *_, info = step_all(env, move.key, move.state, move.action, move.level, params)
        shown.append("final_observation" in info)
        return info.get("final_observation", observation)

    def stacked(*trees: Any) -> Any:
        return jax.tree.map(lambda *parts: jnp.stack(parts), *trees)

    moves = stacked(*kept)
    finals = jax.lax.map(final_observation, moves), moves.memory
    seen = jax.tree.map(
        lambda last, now: jnp.concatenate([last, now[None]]), finals, (actors.observations, actors.memory)
    )
    values = jax.lax.map(lambda each: agent.decide(weights, each[0], tables, each[1])[0].value, seen)
    # Where a wrapper hides the final observation or cuts episodes more often, the value before the step stands in.
    is_kept = (moves.time[times // limit] == times[:, None]) & all(shown)
    at_time_out = jnp.where(is_kept, values[times // limit], rollout.decision.value)
    following = jnp.concatenate([rollout.decision.value[1:], values[-1:]])
    return actors, rollout, jnp.where(rollout.truncated, at_time_out, following)
