"""Success rates of a policy, a function, the random policy and the expert."""

import functools
from collections.abc import Callable
from typing import Any

import jax
import numpy as np
from jax import Array

from gwob_jax import limits
from gwob_jax.core.arrays import PyTree
from gwob_jax.core.env import Env, is_plain
from gwob_jax.core.family import Family
from gwob_jax.core.protocol import Environment
from gwob_jax.core.state import Params
from gwob_jax.core.world import World
from gwob_jax.core.wrapper import Wrapper, refuse_unused_overrides
from gwob_jax.errors import InputError, unknown
from gwob_jax.train.playing import ABLATIONS, Player, play_out
from gwob_jax.train.policy import Policy
from gwob_jax.train.results import Evaluation

_BATCH = 1024

_play_shared = jax.jit(play_out, static_argnums=(0, 1))


@functools.lru_cache(maxsize=64)
def _rules_alone(family: Family) -> Env:
    """One env for all with these rules, so that they share a trace, which then keeps no bank alive."""
    return Env(type(family).__name__, World(family), {})


def episode_starts(env: Environment, params: Params, episodes: int, seed: int) -> tuple[np.ndarray, Array]:
    """The task and the key of each episode. Every task comes up once before any comes up twice."""
    if episodes < 1:
        raise InputError(f"episodes must be at least 1, got {episodes}")
    limits.check("episodes", episodes, limits.ENVS)
    tasks = np.random.default_rng(seed).permutation(env.num_tasks(params) if hasattr(env, "num_tasks") else 1)
    tasks = tasks if getattr(params, "task", None) is None else params.task
    return np.resize(tasks, episodes).astype(np.int32), jax.random.split(jax.random.key(seed), episodes)


def player_for(
    actor: Any, env: Environment, sample: bool, ablate: str | None, memory: PyTree
) -> tuple[Player, Any, Any]:
    """The player, what it holds, and the env that it plays."""
    refuse_unused_overrides(env)
    if ablate is not None and ablate not in ABLATIONS:
        raise unknown("ablation", ablate, ABLATIONS)
    if isinstance(actor, Policy):
        if "network" not in actor.settings.own:  # the shipped networks read the compact dict, however an env shows it
            while isinstance(env, Wrapper) and "only_repackages" in vars(type(env)):
                env = env.env
            if is_plain(env):
                env = _rules_alone(env.family.compact())
        actor, memory = actor.agent, actor.weights
    elif not callable(actor) and actor not in ("random", "expert"):
        raise unknown("actor", actor, ("random", "expert"))
    if ablate and not (is_plain(env) and ablate in env.family.ablations):
        raise InputError("ablations need a shipped env without a wrapper; that of words is the one for sites and v1")
    return Player(actor, sample, ablate), memory, _rules_alone(env.family) if is_plain(env) else env


def evaluate(
    actor: Policy | str | Callable[..., Any],
    env: Environment,
    params: Params | None = None,
    episodes: int = 1000,
    seed: int = 0,
    sample: bool = False,
    ablate: str | None = None,
    memory: PyTree = None,
) -> Evaluation:
    """Play `episodes` with a Policy, "random", "expert", or a function for one env, which is vmapped and jitted.

    The function is `act(observation, params, key) -> action`. With `memory`, which each episode starts from, it is
    `act(observation, params, key, memory) -> (action, memory)`. A Policy is greedy unless `sample` is set.
    `ablate="labels"` blanks the words of labels and placeholders, and "words" all words. "rows" shows each env
    another's requirements.

    The result has `success_rate` and `summary()`, and [episodes] arrays of `tasks`, `outcomes`, `returns` and
    `lengths`.

    Example:
        assert gwob_jax.evaluate("expert", env, params, episodes=10).success_rate == 1
    """
    params = env.default_params if params is None else params
    tasks, keys = episode_starts(env, params, episodes, seed)
    player, holds, env = player_for(actor, env, sample, ablate, memory)
    # A function, a wrapper or a network of the caller's may have changed since it was last traced.
    is_ours = is_plain(env) and (
        isinstance(actor, str) or (isinstance(actor, Policy) and "network" not in actor.settings.own)
    )
    play = (
        functools.partial(_play_shared, env, player) if is_ours else jax.jit(functools.partial(play_out, env, player))
    )
    size = min(episodes, _BATCH)
    batches = np.resize(np.arange(episodes), (-(-episodes // size), size))
    played = [play(holds, params, keys[i], tasks[i] if hasattr(params, "task") else None) for i in batches]
    return Evaluation(tasks, *(np.concatenate(column)[:episodes] for column in zip(*played, strict=True)))
