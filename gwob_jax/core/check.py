"""A check that an env or a wrapper follows the protocol, as the trainer and `evaluate` rely on it."""

import contextlib
import functools
from collections.abc import Callable
from typing import Any

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core.arrays import PyTree, row_of, select_each
from gwob_jax.core.protocol import Environment, Step
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.wrapper import six_values
from gwob_jax.errors import InputError

_METHODS = ("reset", "step", "step_without_reset", "action_mask", "random_action")
_ENVS, _MOST_STEPS = 8, 1000


def _require(holds: PyTree, rule: str) -> None:
    if not np.all(holds):
        raise InputError(f"the env breaks the protocol: {rule}")


def _require_same(assertion: Callable[..., None], first: PyTree, second: PyTree, rule: str) -> None:
    def plain(leaf: PyTree) -> Any:
        return jax.random.key_data(leaf) if jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key) else leaf

    try:
        assertion(*jax.tree.map(plain, (first, second)))
    except (AssertionError, ValueError) as error:
        raise InputError(f"the env breaks the protocol: {rule}\n{str(error)[:500]}") from None


_require_alike = functools.partial(_require_same, chex.assert_trees_all_equal_shapes_and_dtypes)
_require_equal = functools.partial(_require_same, functools.partial(chex.assert_trees_all_close, rtol=1e-6, atol=1e-5))


def check_env(env: Environment, params: Params | None = None, seed: int = 0) -> None:
    """Play a few episodes under `jit` and `vmap`, and raise InputError, naming the rule, if the env breaks one.

    They mix random valid actions, arbitrary integers, and the expert's actions if it has an expert.

    `params` are by default the env's own, and `seed` fixes the episodes.

    Example:
        gwob_jax.check_env(env, params)
    """
    for name in (*_METHODS, "num_actions", "default_params"):
        _require(hasattr(env, name), f"it must have `{name}`")
    params = env.default_params if params is None else params
    _require(hasattr(params, "max_steps_in_episode"), "params must have `max_steps_in_episode`")
    keys = jax.random.split(jax.random.key(seed), _ENVS)
    reset = jax.jit(jax.vmap(env.reset, (0, None)))
    observation, state = start = reset(keys, params)
    _require_equal(
        env.reset(keys[0], params), row_of(start, 0), "`reset` must depend on its arguments alone, batched or not"
    )
    expert = _expert_of(env, row_of(state, 0), params)

    def play(key: Array, number: Array, observation: Observation, state: State, params: Params) -> Any:
        key, choosing = jax.random.split(key)
        valid, wild = env.random_action(choosing, observation), jax.random.bits(choosing).astype(jnp.int32)
        action = jnp.where((number == 0) & (wild % 2 == 0), wild, valid)
        action = jnp.where(number >= _ENVS // 2, expert(state, params), action) if expert else action
        mask = env.action_mask(observation)
        _require(mask.shape == (env.num_actions,) and mask.dtype == bool, "`action_mask` must be [num_actions] bool")
        steps = env.step_without_reset(key, state, action, params), six_values(env.step(key, state, action, params))
        return key, mask[valid], *steps

    step, done, won = jax.jit(jax.vmap(play, (0, 0, 0, 0, None))), np.zeros(_ENVS, bool), np.zeros(_ENVS, bool)
    limit = int(params.max_steps_in_episode)
    for _ in range(min(limit, _MOST_STEPS) + 2):
        keys, is_allowed, plain, resets = step(keys, jnp.arange(_ENVS), observation, state, params)
        _require(is_allowed, "`random_action` must respect `action_mask`")
        _require(len(plain) == 6, "`step_without_reset` must give six values")
        _check_step(start, (observation, state), plain, resets, done)
        observation, state, _, terminated, truncated, info = plain
        done, won = np.asarray(terminated | truncated), won | np.asarray(info["success"])
    _require(done | (limit > _MOST_STEPS), "an episode must end within `params.max_steps_in_episode` steps")
    _require(not expert or won[_ENVS // 2 :], "the expert must win")


def _expert_of(env: Environment, state: State, params: Params) -> Any:
    with contextlib.suppress(InputError, AttributeError):
        jax.eval_shape(env.expert_action, state, params)
        return env.expert_action
    return None


def _check_step(start: PyTree, before: PyTree, plain: Step, resets: Step, was_done: np.ndarray) -> None:
    observation, state, reward, terminated, truncated, info = plain
    for result in (plain, resets):
        _require_alike(
            start, tuple(result[:2]), "a step must keep the shapes and types of `reset`'s observation and state"
        )
    _require(reward.shape == (_ENVS,) and np.isfinite(reward).all(), "the reward must be one finite number")
    _require("success" in info, "`info` must have `success`")
    flags = (terminated, truncated, info["success"])
    _require(
        [x.shape == (_ENVS,) and x.dtype == bool for x in flags], "the endings and `success` must each be one bool"
    )
    done = np.asarray(terminated | truncated)
    _require(done | ~info["success"], "`success` must come with the end of the episode")

    def of(rows: np.ndarray, tree: PyTree) -> Any:
        return select_each(rows, tree, jax.tree.map(jnp.zeros_like, tree))

    _require(~was_done | (done & (reward == 0)), "an episode that has ended must stay ended, and pay 0")
    _require_equal(
        of(was_done, before), of(was_done, (observation, state)), "an episode that has ended must not change"
    )
    agree = "`step` must agree with `step_without_reset`"
    _require_equal(tuple(plain[2:5]), tuple(resets[2:5]), f"{agree} on the reward and the endings")
    _require_equal(of(~done, (observation, state)), of(~done, tuple(resets[:2])), f"{agree} while the episode goes on")
    _require_equal(observation, resets[5].get("final_observation", observation), f"{agree} on the final observation")
    if isinstance(resets[1], State):
        _require(~done | (resets[1].time == 0), "`step` must start a new episode when one ends")
