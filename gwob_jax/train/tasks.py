"""Curricula over an env's own bank. A level is then the index of a task, and tasks that share a name are a group.

Axes: T tasks, G groups.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import running_sum, take
from gwob_jax.core.chance import draws, pick
from gwob_jax.core.state import Params, State
from gwob_jax.core.wrapper import Wrapper

_RECENT_EPISODES = 100  # of a group, which its tally mostly rests on
_LEAST_NEED = 0.03  # a group that is always won counts as lost this often, so that it is not forgotten
_OPENING_RATE = 0.6  # of success in one stage, at which the next is fully open
_DRAWING = 7  # a salt that no env uses, since the same key also starts the episode


class Tally(struct.PyTreeNode):
    """Each is [G] float32: a sum over the group's episodes, in which the older ones have faded."""

    episodes: Array
    wins: Array
    steps: Array

    def followed_by(self, new: "Tally") -> "Tally":
        kept = jnp.exp(-new.episodes / _RECENT_EPISODES)
        return jax.tree.map(lambda old, added: kept * old + added, self, new)


class Tasks:
    def __init__(self, names: Sequence[str], weights: np.ndarray, stages: Sequence[int] = ()) -> None:
        """Each is [T]. The weights are in proportion to how often the env itself draws a task."""
        numbers: dict[str, int] = {}
        self.group_of = np.array([numbers.setdefault(name, len(numbers)) for name in names], np.int32)  # [T]
        self.groups, self.weights = list(numbers), weights
        self.stage_of = np.zeros(len(self.groups), np.int32)  # [G]
        if len(stages) == len(names):
            self.stage_of[self.group_of] = stages

    def any(self, key: Array) -> Array:
        return _drawn(jnp.asarray(np.cumsum(self.weights)), key)

    def another_like(self, key: Array, task: Array) -> Array:
        """The mutation of a task: any of its group."""
        members, sizes = np.argsort(self.group_of, kind="stable"), np.bincount(self.group_of)
        group = take(self.group_of, task)
        place = take(np.cumsum(sizes) - sizes, group) + pick(key, (_DRAWING << 16) + 1, take(sizes, group))
        return take(members.astype(np.int32), place)

    def empty_tally(self) -> Tally:
        return Tally(*(jnp.zeros(len(self.groups), jnp.float32) for _ in range(3)))

    def tally_of(self, tasks: Array, done: Array, won: Array, lengths: Array) -> Tally:
        """Of the episodes that end in a rollout. Each argument is [steps, envs]."""
        columns = jnp.stack([done, won, done * lengths], axis=-1).reshape(-1, 3).astype(jnp.float32)
        return Tally(*jax.ops.segment_sum(columns, take(self.group_of, tasks.ravel()), len(self.groups)).T)

    def chances(self, tally: Tally) -> Array:
        """[T], in proportion to how often the task's group is lost. Long episodes are drawn less, as they cost more."""
        lost = 1 - tally.wins / (tally.episodes + 1)
        length = (tally.steps + 1) / (tally.episodes + 1)
        need = (lost + _LEAST_NEED) / jnp.sqrt(length)
        return self.weights * take(need * self._readiness(1 - lost) if self.stage_of.any() else need, self.group_of)

    def _readiness(self, won: Array) -> Array:
        """[G] from 0 to 1, for [G] rates of success. A stage opens as all those before it are won."""
        is_of_stage = self.stage_of[None] == np.arange(self.stage_of.max())[:, None]
        means = (is_of_stage * won[None]).sum(axis=1) / np.maximum(is_of_stage.sum(axis=1), 1)
        opened = jnp.cumprod(jnp.minimum(means / _OPENING_RATE, 1) ** 4)
        return take(jnp.concatenate([jnp.ones(1), opened]), self.stage_of)

    def unlearned(self, tally: Tally) -> Callable[[Array], Array]:
        """A generator that mostly draws the tasks that are not yet won."""
        chances = jax.lax.optimization_barrier(self.chances(tally))  # XLA would sum a first tally's slowly, by itself
        return functools.partial(_drawn, running_sum(chances))

    def success_rates(self, tally: Tally) -> dict[str, float]:
        """On the host, of each group that has been played."""
        counts = zip(self.groups, tally.wins.tolist(), tally.episodes.tolist(), strict=True)
        return {name: round(wins / episodes, 3) for name, wins, episodes in counts if episodes}


def _drawn(totals: Array, key: Array) -> Array:
    uniform = draws(key, 0, _DRAWING).astype(jnp.float32) / 2.0**32
    task = jnp.searchsorted(totals, uniform * totals[-1], method="scan_unrolled")
    return jnp.minimum(task, len(totals) - 1).astype(jnp.int32)


class LevelsAsTasks(Wrapper):
    """It starts each episode on the task whose index is `params.level`."""

    def reset(self, key: Array, params: Params | None = None) -> Any:
        return self.env.reset(key, _on_task(params))

    def step(self, key: Array, state: State, action: ArrayLike, params: Params | None = None) -> Any:
        return self.env.step(key, state, action, _on_task(params))


def _on_task(params: Params | None) -> Params:
    assert params is not None
    return params.replace(task=params.level, level=None)
