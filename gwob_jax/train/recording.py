"""Any actor's episodes as one array file, for offline RL. docs/training.md describes the format."""

import functools
import operator
import os
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.protocol import Environment
from gwob_jax.core.state import Outcome, Params
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import replacing
from gwob_jax.train.evaluation import episode_starts, player_for
from gwob_jax.train.parts import name_of, tables_of
from gwob_jax.train.playing import play_step, start_game

FORMAT_VERSION = 1
_BATCH = 256


def _named(prefix: str, tree: PyTree) -> dict[str, np.ndarray]:
    leaves = jax.tree.leaves_with_path(tree)
    return {f"{prefix}/{jax.tree_util.keystr(path, simple=True, separator='/')}".rstrip("/"): x for path, x in leaves}


def _joined(trees: Sequence[Any]) -> Any:
    return jax.tree.map(lambda *parts: np.concatenate(parts), *trees)


def record_trajectories(
    actor: Any, env: Environment, params: Params | None = None, *, out: str | os.PathLike[str] | None = None,
    episodes: int = 1000, seed: int = 0, sample: bool = False, memory: PyTree = None,
) -> dict[str, np.ndarray]:  # fmt: skip
    """Play as `evaluate` does, and give every step, by episode. With `out`, also save them as an .npz file.

    Each array's first axis is the steps, or the episodes. docs/training.md lists them.

    Example:
        actions = gwob_jax.record_trajectories("expert", env, params, episodes=10)["action"]
    """
    path, name = local_path(out) if out else None, name_of(env)
    params = env.default_params if params is None else params
    tasks, keys = episode_starts(env, params, episodes, seed)
    player, holds, env = player_for(actor, env, sample, None, memory)
    start, play = (jax.jit(functools.partial(function, env, player)) for function in (start_game, play_step))
    size, steps, endings = min(episodes, _BATCH), [], []
    for numbers in np.arange(-(-episodes // size) * size).reshape(-1, size):
        game = start(
            holds, params, keys[numbers % episodes], tasks[numbers % episodes] if hasattr(params, "task") else None
        )
        while (live := ~np.asarray(game.done) & (numbers < episodes)).any():
            seen = game.observations
            game, action, (*_, reward, terminated, truncated, info) = play(holds, params, game)
            step = {"episode": numbers, "observation": seen, "action": action, "reward": reward}
            step |= {"terminated": terminated, "truncated": truncated}
            ending = {"episode": numbers, "outcome": game.outcomes, "final_observation": info.get("final_observation")}
            steps.append(jax.tree.map(operator.itemgetter(live), jax.device_get(step)))
            endings.append(jax.tree.map(operator.itemgetter(live & np.asarray(game.done)), jax.device_get(ending)))

    arrays = {"version": np.array(FORMAT_VERSION), "env": np.array(name), "task": tasks}
    for table in map(_joined, (endings, steps)):  # the steps' episode numbers are those that stay
        order = np.argsort(table["episode"], kind="stable")
        for key, tree in table.items():
            arrays |= {name: column[order] for name, column in _named(key, tree).items()}
    arrays["success"] = arrays["outcome"] == Outcome.SUCCESS
    if hasattr(tables := tables_of(params), "recorded"):
        arrays |= _named("tables", jax.device_get(tables.recorded()))
    if path:
        with replacing(path) as file:
            np.savez_compressed(file, allow_pickle=False, **arrays)
    return arrays
