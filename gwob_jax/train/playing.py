"""Playing a batch of episodes to their ends, with any actor."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import PyTree, flag
from gwob_jax.core.env import is_plain
from gwob_jax.core.protocol import Environment, Step
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError
from gwob_jax.networks.interface import Agent
from gwob_jax.train.parts import tables_of
from gwob_jax.train.rollout import on_level, step_all

ABLATIONS = ("labels", "rows", "words")


@dataclass(frozen=True)
class Player:
    """An actor for a batch. What it `holds` is traced: a network's weights, or a function's first memory."""

    actor: Agent | str | Callable[..., Any]
    sample: bool = False
    ablate: str | None = None

    def first_memory(self, holds: PyTree, observations: Observation, params: Params, count: int) -> Any:
        if isinstance(self.actor, Agent):
            return self.actor.first_memory(holds, observations, tables_of(params))
        return jax.tree.map(lambda part: jnp.broadcast_to(part, (count, *jnp.shape(part))), holds)

    def choose(self, env: Environment, holds: PyTree, game: "Game", params: Params, key: Array) -> tuple[Array, Any]:
        """The actions, and the next memory."""
        actor, seen, keys = self.actor, game.observations, jax.random.split(key, len(game.done))
        if actor == "expert":
            return jax.vmap(lambda state: env.expert_action(state, params))(game.states), game.memory
        if self.ablate == "rows":
            assert is_plain(env)
            seen = seen | jax.vmap(env.family.observe_with_rows_of, (0, 0, None))(
                game.states.scene, game.others, params
            )
        if self.ablate == "labels":
            params = params.replace(tables=params.tables.without_labels())
        if self.ablate == "words":
            params = params.replace(tables=params.tables.without_words())
        if isinstance(actor, str):
            return jax.vmap(env.random_action)(keys, seen), game.memory
        if isinstance(actor, Agent):
            uniform = jax.random.uniform(key, (len(keys), 2)) if self.sample else None
            decision, memory = actor.decide(holds, seen, tables_of(params), game.memory, uniform=uniform)
            return decision.action, memory
        if holds is None:
            return jax.vmap(actor, (0, None, 0))(seen, params, keys), None
        return jax.vmap(actor, (0, None, 0, 0))(seen, params, keys, game.memory)


class Game(NamedTuple):
    """Each has a first axis of episodes, but for the first two."""

    key: Array
    time: Array
    observations: Observation
    states: State
    memory: PyTree
    levels: PyTree
    others: PyTree  # for the ablation of rows: each env's neighbour's first scene
    done: Array
    outcomes: Array
    returns: Array
    lengths: Array


def start_game(
    env: Environment,
    player: Player,
    holds: PyTree,
    params: Params,
    keys: Array,
    tasks: PyTree = None,
    levels: PyTree = None,
) -> Game:
    def reset(key: Array, task: Any, level: PyTree) -> Any:
        return env.reset(key, on_level(params if task is None else params.replace(task=task), level))

    observations, states = jax.vmap(reset)(keys, tasks, levels)
    memory = player.first_memory(holds, observations, params, len(keys))
    others = jax.tree.map(lambda x: jnp.roll(x, 1, axis=0), states.scene) if player.ablate == "rows" else None
    blanks = (jnp.zeros(len(keys), dtype) for dtype in (bool, jnp.uint8, jnp.float32, jnp.int32))
    return Game(keys[0], jnp.int32(0), observations, states, memory, levels, others, *blanks)


def play_step(env: Environment, player: Player, holds: PyTree, params: Params, game: Game) -> tuple[Game, Array, Step]:
    """Also the actions, and what the env gave. An env whose episode is done plays on, and is not counted."""
    key = jax.random.fold_in(game.key, game.time)
    actions, memory = player.choose(env, holds, game, params, key)
    if jnp.size(actions) != len(game.done) or not jnp.issubdtype(jnp.result_type(actions), jnp.integer):
        raise InputError(
            f"act must give one integer for one env, got {jax.tree.map(lambda x: (x.dtype.name, x.shape[1:]), actions)}"
        )
    actions = actions.reshape(-1).astype(jnp.int32)
    step = step_all(
        env,
        jax.random.split(jax.random.fold_in(key, 2**31 - 1), len(actions)),
        game.states,
        actions,
        game.levels,
        params,
    )
    observations, states, reward, terminated, truncated, info = step
    lost = flag(terminated, Outcome.WRONG_FIELD)  # for an env that tells only of success
    outcomes = info.get("outcome", jnp.where(info.get("success", False), jnp.uint8(Outcome.SUCCESS), lost))
    game = game._replace(
        time=game.time + 1,
        observations=observations,
        states=states,
        memory=memory,
        done=game.done | terminated | truncated,
        outcomes=jnp.where(game.done, game.outcomes, outcomes.astype(jnp.uint8)),
        returns=game.returns + jnp.where(game.done, 0, reward).astype(jnp.float32),
        lengths=game.lengths + ~game.done,
    )
    return game, actions, step


def play_out(
    env: Environment,
    player: Player,
    holds: PyTree,
    params: Params,
    keys: Array,
    tasks: PyTree = None,
    levels: PyTree = None,
) -> tuple[Array, Array, Array]:
    """The outcome, return and length of an episode for each key."""
    start = start_game(env, player, holds, params, keys, tasks, levels)
    game = jax.lax.while_loop(
        lambda game: ~game.done.all(), lambda game: play_step(env, player, holds, params, game)[0], start
    )
    return game.outcomes, game.returns, game.lengths
