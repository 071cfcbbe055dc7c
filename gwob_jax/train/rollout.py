"""Playing a batch of envs for a few steps. It knows an env by `reset`, `step` and `expert_action` alone."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.core.arrays import PyTree, row_of, select, select_each
from gwob_jax.core.protocol import Environment, Step
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.wrapper import six_values
from gwob_jax.networks.interface import Carries, Decision, Weights, forget
from gwob_jax.train.curriculum import LevelBuffer
from gwob_jax.train.parts import Parts


class Actors(struct.PyTreeNode):
    """The half of a run's state that is sharded; every leaf's first axis is envs, or the buffer's levels."""

    keys: Array  # [envs, 2] uint32
    states: State
    observations: Observation
    memory: Carries
    returns: Array  # [envs] float32, of the episodes under way
    lengths: Array  # [envs] int32
    levels: PyTree  # that they are played on, or None
    buffer: LevelBuffer | None


class Rollout(NamedTuple):
    """Each is [steps, envs, ...]."""

    observation: Observation
    decision: Decision  # when imitating, its action is the expert's, whichever was taken
    reward: Array
    terminated: Array
    truncated: Array
    success: Array
    episode_return: Array
    episode_length: Array
    level: PyTree


class _Move(NamedTuple):
    """Enough to play one step of each env again."""

    time: Array  # [envs] int32 within the rollout
    key: Array
    state: State
    action: Array
    level: PyTree
    memory: Carries  # after the step


def on_level(params: Params, level: PyTree) -> Any:
    return params if level is None else params.replace(level=level)


def reset_all(env: Environment, keys: Array, levels: PyTree, params: Params) -> tuple[Any, Any]:
    return jax.vmap(lambda key, level: env.reset(key, on_level(params, level)))(keys, levels)


def step_all(env: Environment, keys: Array, states: State, actions: Array, levels: PyTree, params: Params) -> Step:
    """An env whose episode ends goes on with its entry of `levels`."""

    def step(key: Array, state: State, action: Array, level: PyTree) -> Step:
        return six_values(env.step(key, state, action, on_level(params, level)))

    return jax.vmap(step)(keys, states, actions, levels)


class Draws(NamedTuple):
    """What is drawn beforehand for a rollout. Each is [steps, envs, ...]."""

    keys: Array
    uniforms: Array  # that the actions are sampled with
    levels: PyTree  # that an env goes on with if its episode ends, or None
    by_expert: Array | None  # when imitating, the expert labels every step, and takes those that are marked


def _act(
    parts: Parts, weights: Weights, params: Params, tables: PyTree, now: Actors, drawn: Draws
) -> tuple[Actors, Rollout, Array, Any]:
    """One step of every env. Also the actions that were taken, and the memory before any reset."""
    env, agent = parts.played, parts.agent
    decision, memory = agent.decide(weights, now.observations, tables, now.memory, uniform=drawn.uniforms)
    action = decision.action
    if drawn.by_expert is not None:
        decision = decision._replace(action=jax.vmap(lambda state: env.expert_action(state, params))(now.states))
        action = jnp.where(drawn.by_expert, decision.action, action)
        memory = agent.overruled(action, decision, now.memory, memory)
    observations, states, reward, terminated, truncated, info = step_all(
        env, drawn.keys, now.states, action, drawn.levels, params
    )
    reward, done = reward.astype(jnp.float32), terminated | truncated
    returns, lengths, success = now.returns + reward, now.lengths + 1, done & info.get("success", False)
    record = Rollout(now.observations, decision, reward, terminated, truncated, success, returns, lengths, now.levels)
    after = now.replace(
        states=states,
        observations=observations,
        memory=forget(memory, done),
        returns=jnp.where(done, 0, returns),
        lengths=jnp.where(done, 0, lengths),
        levels=None if drawn.levels is None else select_each(done, drawn.levels, now.levels),
    )
    return after, record, action, memory


def collect(
    parts: Parts, weights: Weights, actors: Actors, params: Params, tables: PyTree, draws: Draws
) -> tuple[Actors, Rollout, Array]:
    """Also the value of the state that each step led to. A time-out ends its episode, and leads to nothing.

    The loop takes one more turn, whose step is dropped. That values the last states without compiling the network
    a second time.
    """
    steps = len(draws.keys)

    def turn(now: Actors, time: Array) -> tuple[Actors, Rollout]:
        after, record, *_ = _act(parts, weights, params, tables, now, row_of(draws, jnp.minimum(time, steps - 1)))
        return select(time < steps, after, now), record

    actors, turns = jax.lax.scan(turn, actors, jnp.arange(steps + 1, dtype=jnp.int32))
    rollout = jax.tree.map(lambda column: column[:-1], turns)
    # The large parts keep their extra step, which no minibatch picks, since cutting it off would copy them.
    decision = rollout.decision._replace(percept=turns.decision.percept)
    rollout = rollout._replace(observation=turns.observation, decision=decision)
    return actors, rollout, jnp.where(rollout.truncated, 0, turns.decision.value[1:])


def collect_with_final_values(
    parts: Parts, weights: Weights, actors: Actors, params: Params, tables: PyTree, draws: Draws
) -> tuple[Actors, Rollout, Array]:
    """Like `collect`, but a time-out leads to the state that the episode was cut at, before any reset."""
    steps, envs = draws.keys.shape
    # An env times out at most once in `limit` steps, so a move kept for each such window finds every final state.
    limit = int(getattr(parts.params, "max_steps_in_episode", steps))
    times, nowhere = jnp.arange(steps, dtype=jnp.int32), jnp.full(envs, -1, jnp.int32)
    no_move = _Move(nowhere, draws.keys[0], actors.states, 0 * nowhere, actors.levels, actors.memory)

    def turn(carry: tuple[Actors, list[_Move]], inputs: tuple[Array, Draws]) -> tuple[Any, Rollout]:
        (now, kept), (time, drawn) = carry, inputs
        after, record, action, memory = _act(parts, weights, params, tables, now, drawn)
        move = _Move(jnp.full(envs, time), drawn.keys, now.states, action, drawn.levels, memory)
        kept = [select_each(record.truncated & (time // limit == i), move, old) for i, old in enumerate(kept)]
        return (after, kept), record

    (actors, kept), rollout = jax.lax.scan(turn, (actors, [no_move] * -(-steps // limit)), (times, draws))
    shown: list[bool] = []

    def final_observation(move: _Move) -> Any:
        observation, *_, info = step_all(parts.played, move.key, move.state, move.action, move.level, params)
        shown.append("final_observation" in info)
        return info.get("final_observation", observation)

    moves = jax.tree.map(lambda *windows: jnp.stack(windows), *kept)
    finals = jax.lax.map(final_observation, moves), moves.memory
    seen = jax.tree.map(
        lambda last, now: jnp.concatenate([last, now[None]]), finals, (actors.observations, actors.memory)
    )
    values = jax.lax.map(lambda each: parts.agent.decide(weights, each[0], tables, each[1])[0].value, seen)
    # Where a wrapper hides the final observation or cuts episodes more often, the value before the step stands in.
    is_kept = (moves.time[times // limit] == times[:, None]) & all(shown)
    at_time_out = jnp.where(is_kept, values[times // limit], rollout.decision.value)
    following = jnp.concatenate([rollout.decision.value[1:], values[-1:]])
    return actors, rollout, jnp.where(rollout.truncated, at_time_out, following)
