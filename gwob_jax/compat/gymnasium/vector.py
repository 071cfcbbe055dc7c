"""Gymnasium's vector interface."""

import functools
import operator
from typing import Any

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from jax import Array

from gwob_jax import limits
from gwob_jax.compat.gymnasium.single import GymnasiumEnv, checked_render_mode, gymnasium_space
from gwob_jax.core.arrays import select, select_each
from gwob_jax.core.env import Env
from gwob_jax.core.family import Family
from gwob_jax.core.state import Params, State
from gwob_jax.core.transition import begin, begin_again_if, observation_of, transition
from gwob_jax.envs import make_env
from gwob_jax.errors import InputError, unknown
from gwob_jax.files.values import fields_of
from gwob_jax.host.calls import key_from, refuse_after_fork, to_host, traced_params
from gwob_jax.render.episodes import draw


@functools.partial(jax.jit, static_argnums=0)
def _reset(family: Family, keys: Array, states: State | None, chosen: Array, params: Params) -> tuple[Any, State]:
    fresh = jax.vmap(lambda key: begin(family, key, params))(keys)
    states = fresh if states is None else select_each(chosen, fresh, states)
    return jax.vmap(lambda state: observation_of(family, state, params))(states), states


@functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
def _step(family: Family, keys: Array, states: State, resets: Array, actions: Array, params: Params) -> Any:
    """An env that `resets` does so in place of a step."""

    def step(key: Array, state: State, resets: Array, action: Array) -> Any:
        state, *results = transition(family, key, state, action, params)
        state = begin_again_if(family, resets, key, state, params)
        nothing = jax.tree.map(jnp.zeros_like, results)
        return state, observation_of(family, state, params), *select(resets, nothing, results)

    return jax.vmap(step)(keys, states, resets, actions)


@functools.partial(jax.jit, static_argnums=1)
def _split(key: Array, count: int) -> Array:
    return jax.random.split(key, count)


class GymnasiumVectorEnv(VectorEnv):
    """The whole batch in one jitted call. By default an env that has ended resets on its next step."""

    metadata: dict[str, Any] = {**GymnasiumEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # noqa: RUF012

    def __init__(
        self,
        env_id: str | Env,
        num_envs: int = 1,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        page_only: bool = False,
        **options: Any,
    ) -> None:
        if num_envs < 1:
            raise InputError(f"num_envs must be at least 1, got {num_envs}")
        limits.check("envs", num_envs, limits.ENVS)
        self.num_envs, self.render_mode = num_envs, checked_render_mode(render_mode)
        self._page_only = page_only
        names = [mode.value for mode in AutoresetMode]
        if autoreset_mode not in (*AutoresetMode, *names):
            raise unknown("autoreset mode", autoreset_mode, names)
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = self.metadata | {"autoreset_mode": self.autoreset_mode}
        self.env = env_id if isinstance(env_id, Env) else make_env(env_id, **options)
        self.params = traced_params(self.env)
        self.single_observation_space = gymnasium_space(self.env.observation_bounds())
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.set_action_count(self.env.num_actions)
        self.states: State | None = None
        self._ended = np.zeros(num_envs, bool)
        self._own_keys: np.ndarray | None = None  # [envs, words], for envs that each have a seed

    def set_action_count(self, count: int) -> None:
        self.single_action_space = gymnasium.spaces.Discrete(count)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def _keys(self) -> Any:
        if self._own_keys is None:
            return _split(key_from(self.np_random), self.num_envs)
        keys, self._own_keys = self._own_keys, self._own_keys + np.uint32(1)
        return keys

    def _seed(self, seed: Any, chosen: np.ndarray) -> None:
        """A list seeds each chosen env as a single env would be seeded. None in it leaves that env's draws alone."""
        if np.ndim(seed) == 0 and (seed is None or chosen.all()):
            super().reset(seed=None if seed is None else operator.index(seed))
            self._own_keys = self._own_keys if seed is None else None
            return
        seeds = list(seed) if np.ndim(seed) else range(seed, seed + self.num_envs)
        if len(seeds) != self.num_envs:
            raise InputError(f"expected one seed or {self.num_envs}, got {len(seeds)}")
        keys = np.array(self._keys())
        for i in np.flatnonzero(chosen):
            keys[i] = keys[i] if seeds[i] is None else key_from(np.random.default_rng(seeds[i]))
        self._own_keys = keys

    def reset(self, *, seed: Any = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        """`options={"reset_mask": ...}` resets only some envs."""
        refuse_after_fork()
        chosen = np.asarray(fields_of(options or {}, allowed=["reset_mask"]).get("reset_mask", [True] * self.num_envs))
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise InputError(f"reset_mask must be {self.num_envs} bools, got {chosen.dtype} of shape {chosen.shape}")
        if self.states is None and not chosen.all():
            raise gymnasium.error.ResetNeeded("the first reset must start every env")
        self._seed(seed, chosen)
        return self._restart(chosen), {}

    def _restart(self, chosen: np.ndarray) -> dict[str, np.ndarray]:
        observations, self.states = _reset(self.env.family, self._keys(), self.states, chosen, self.params)
        self._ended = self._ended & ~chosen
        return to_host(observations)

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if self.states is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"expected {self.num_envs} integer actions, got {actions.dtype} of shape {actions.shape}")
        actions = np.where(actions.astype(np.int32) == actions, actions, -1).astype(np.int32)
        resets = self._ended & (self.autoreset_mode == AutoresetMode.NEXT_STEP)
        self.states, *results = _step(self.env.family, self._keys(), self.states, resets, actions, self.params)
        observations, rewards, terminated, truncated, info = jax.tree.map(np.array, results)
        self._ended = ended = terminated | truncated
        info = _masked(info, ~resets)
        if self.autoreset_mode == AutoresetMode.SAME_STEP and ended.any():
            finals = np.full(self.num_envs, None)
            finals[ended] = [{name: part[i] for name, part in observations.items()} for i in np.flatnonzero(ended)]
            last = {name: part for name, part in info.items() if not name.startswith("_")}
            info = _masked(last, ~ended) | _masked({"final_obs": finals, "final_info": _masked(last, ended)}, ended)
            observations = self._restart(ended)
        return observations, rewards, terminated, truncated, info

    def render(self) -> Any:
        if not self.render_mode or self.states is None:
            return None
        states = (jax.tree.map(lambda x, i=i: x[i], self.states) for i in range(self.num_envs))
        return tuple(np.array(draw(state, self.env, self.params, page_only=self._page_only)) for state in states)


def _masked(info: dict[str, Any], mask: np.ndarray) -> dict[str, Any]:
    """Gymnasium says beside each entry which envs have it."""
    return info | {f"_{name}": mask for name in info}
