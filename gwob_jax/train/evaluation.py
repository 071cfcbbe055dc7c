"""Success rates of a policy, the random policy and the expert."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax import limits
from gwob_jax.compiler.arrays import select
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.expert import expert_action, random_action
from gwob_jax.env.observation import Observation, observe
from gwob_jax.env.reset import initial_state
from gwob_jax.env.state import Outcome, Params, State
from gwob_jax.env.transition import transition
from gwob_jax.env.world import ShopWorld
from gwob_jax.errors import InputError, unknown
from gwob_jax.train.network import ActorCritic
from gwob_jax.train.policy import Policy, act

ABLATIONS = ("labels", "rows")
_BATCH = 1024
_Z = 1.959964  # of a 95% interval


@dataclass(frozen=True)
class Evaluation:
    """Each is [episodes]."""

    tasks: np.ndarray  # the index of the site, or in a shop of the goal
    outcomes: np.ndarray
    returns: np.ndarray
    lengths: np.ndarray

    @property
    def success_rate(self) -> float:
        return float((self.outcomes == Outcome.SUCCESS).mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the success rate."""
        n, p = len(self.outcomes), self.success_rate
        centre, half = p + _Z**2 / (2 * n), _Z * math.sqrt(p * (1 - p) / n + _Z**2 / (4 * n**2))
        return max((centre - half) / (1 + _Z**2 / n), 0.0), min((centre + half) / (1 + _Z**2 / n), 1.0)

    def grouped(self, names: Sequence[str]) -> dict[str, "Evaluation"]:
        """Split by the name that `names` gives each task."""
        episodes: dict[str, list[int]] = {}
        for i in np.argsort(self.tasks, kind="stable"):
            episodes.setdefault(names[self.tasks[i]], []).append(i)
        return {name: Evaluation(*(column[rows] for column in vars(self).values())) for name, rows in episodes.items()}

    def summary(self) -> dict[str, Any]:
        names = ["timed_out", *(outcome.name.lower() for outcome in list(Outcome)[1:])]
        return {
            "success_rate": self.success_rate,
            "interval": self.interval,
            "mean_return": float(self.returns.mean()),
            "mean_length": float(self.lengths.mean()),
            "episodes": len(self.outcomes),
            "outcomes": {names[code]: int(n) for code, n in enumerate(np.bincount(self.outcomes)) if n},
        }


def episode_starts(env: WebEnv, episodes: int, seed: int) -> tuple[np.ndarray, Array]:
    """The task and the key of each episode. Every task comes up once before any comes up twice."""
    if episodes < 1:
        raise InputError(f"episodes must be at least 1, got {episodes}")
    limits.check("episodes", episodes, limits.ENVS)
    count = len(env.world.goals if isinstance(env.world, ShopWorld) else env.world.designs)
    tasks = np.resize(np.random.default_rng(seed).permutation(count).astype(np.int32), episodes)
    return tasks, jax.random.split(jax.random.key(seed), episodes)


def start_of(config: Config, key: Array, task: Array, params: Params) -> State:
    return initial_state(config, key, params, *((None, task) if config.shop else (task,)))


def _observe_all(config: Config, states: State, params: Params, shuffled: bool) -> Observation:
    """With `shuffled`, each env is shown its neighbour's requirements."""
    roll = functools.partial(jax.tree.map, lambda x: jnp.roll(x, 1, axis=0))
    if shuffled and states.shop is not None:
        states = states.replace(shop=states.shop.replace(task=roll(states.shop.task)))
    seen = jax.vmap(lambda state: observe(config, state, params))(states)
    if shuffled and states.shop is None:
        seen |= roll({name: part for name, part in seen.items() if name.startswith("row_")})
    return seen


@functools.partial(jax.jit, static_argnums=(0, 1, 2, 3))
def _play(
    config: Config, actor: ActorCritic | str, sample: bool, ablate: str | None,
    weights: Any, params: Params, keys: Array, tasks: Array,
) -> tuple[Array, Array, Array]:  # fmt: skip
    tables = params.tables
    if ablate == "labels":
        tables = tables.replace(looks=tables.looks.replace(labels=tables.looks.labels.at[:, 1:3].set(0)))

    def choose(states: State, key: Array) -> Array:
        if actor == "expert":
            return jax.vmap(lambda state: expert_action(config, state, params))(states)
        seen = _observe_all(config, states, params, shuffled=ablate == "rows")
        if isinstance(actor, str):
            return jax.vmap(functools.partial(random_action, config))(jax.random.split(key, len(keys)), seen)
        return act(actor, weights, seen, tables, key if sample else None)

    def step(carry: tuple[State, Array, Array, Array]) -> tuple[State, Array, Array, Array]:
        states, done, returns, time = carry
        actions = choose(states, jax.random.fold_in(keys[0], time))
        after, reward, terminated, truncated, _ = jax.vmap(lambda s, a: transition(config, s, a, params))(
            states, actions
        )
        return (
            jax.vmap(select)(done, states, after),
            done | terminated | truncated,
            returns + reward * ~done,
            time + 1,
        )

    states = jax.vmap(lambda key, task: start_of(config, key, task, params))(keys, tasks)
    start = (states, jnp.zeros(len(keys), bool), jnp.zeros(len(keys), jnp.float32), jnp.int32(0))
    states, _, returns, _ = jax.lax.while_loop(lambda carry: ~carry[1].all(), step, start)
    return states.outcome, returns, states.time


def evaluate(
    actor: Policy | str,
    env: WebEnv,
    params: Params | None = None,
    episodes: int = 1000,
    seed: int = 0,
    sample: bool = False,
    ablate: str | None = None,
) -> Evaluation:
    """Play `episodes` with a Policy, "random" or "expert". A policy is greedy unless `sample` is set.

    `ablate="labels"` blanks the words of labels and placeholders; "rows" shows each env another's requirements.
    """
    if isinstance(actor, str) and actor not in ("random", "expert"):
        raise unknown("actor", actor, ("random", "expert"))
    if ablate is not None and ablate not in ABLATIONS:
        raise unknown("ablation", ablate, ABLATIONS)
    params = env.default_params if params is None else params
    which, weights = (actor, None) if isinstance(actor, str) else (actor.network, actor.weights)
    tasks, keys = episode_starts(env, episodes, seed)
    size = min(episodes, _BATCH)
    batches = np.resize(np.arange(episodes), (-(-episodes // size), size))
    played = [_play(env.config, which, sample, ablate, weights, params, keys[i], tasks[i]) for i in batches]
    return Evaluation(tasks, *(np.concatenate(column)[:episodes] for column in zip(*played, strict=True)))
