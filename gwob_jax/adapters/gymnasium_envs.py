"""Gymnasium's single and vector interfaces."""

import functools
from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from gwob_jax import limits
from gwob_jax.adapters.episode import HostEpisode
from gwob_jax.adapters.host import key_from, refuse_after_fork, to_host, traced_params
from gwob_jax.compiler.arrays import select
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv, observation_of
from gwob_jax.env.factory import make_env
from gwob_jax.env.reset import initial_state, reset_if
from gwob_jax.env.spaces import Bounds
from gwob_jax.env.state import Params, State
from gwob_jax.env.transition import transition
from gwob_jax.errors import InputError, unknown
from gwob_jax.render.picture import draw


def gymnasium_space(bounds: Mapping[str, Bounds]) -> gymnasium.spaces.Dict:
    return gymnasium.spaces.Dict(
        {name: gymnasium.spaces.Box(0, high, shape, dtype) for name, (high, shape, dtype) in bounds.items()}
    )


def _checked_render_mode(mode: str | None) -> str | None:
    if mode not in (None, "rgb_array"):
        raise unknown("render mode", mode, ["rgb_array"])
    return mode


class GymnasiumEnv(gymnasium.Env):
    """One env. `reset(options={"site": i, "goal": j})` chooses the task."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": ["rgb_array"], "render_fps": 2}  # type: ignore[misc]

    def __init__(self, env_id: str, render_mode: str | None = None, **options: Any) -> None:
        self.render_mode = _checked_render_mode(render_mode)
        self.env = make_env(env_id, **options)
        self.observation_space = gymnasium_space(self.env.observation_bounds())
        self.action_space = gymnasium.spaces.Discrete(self.env.num_actions)
        self._episode: HostEpisode | None = None

    @property
    def state(self) -> State | None:
        return self._episode.state if self._episode else None

    @state.setter
    def state(self, state: State | None) -> None:
        self._episode = None if state is None else HostEpisode(self.env.config, state)

    @functools.cached_property
    def params(self) -> Params:
        return traced_params(self.env)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        refuse_after_fork()
        super().reset(seed=seed)
        observation, self.state = self.env.reset_to(key_from(self.np_random), self.params, **options or {})
        return to_host(observation), {}

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        observation, reward, terminated, truncated, info = self._episode.step(action, self.params)
        return to_host(observation), reward, terminated, truncated, info

    def render(self) -> Any:
        state = self.state
        return np.array(draw(state, self.env, self.params)) if self.render_mode and state else None


@functools.partial(jax.jit, static_argnums=(0, 1))
def _reset_all(config: Config, count: int, key: Array, params: Params) -> tuple[Any, State]:
    states = jax.vmap(lambda key: initial_state(config, key, params))(jax.random.split(key, count))
    return jax.vmap(lambda state: observation_of(config, state, params))(states), states


@functools.partial(jax.jit, static_argnums=0, donate_argnums=2)
def _step_all(config: Config, key: Array, states: State, ended: Array, actions: Array, params: Params) -> Any:
    def step(key: Array, state: State, ended: Array, action: Array) -> Any:
        state, *results = transition(config, state, action, params)
        state = reset_if(config, params, ended, key, state, None)
        return (
            state,
            observation_of(config, state, params),
            *select(ended, jax.tree.map(jnp.zeros_like, results), results),
        )

    return jax.vmap(step)(jax.random.split(key, len(actions)), states, ended, actions)


class GymnasiumVectorEnv(VectorEnv):
    """The whole batch in one jitted call. An env that has ended resets on its next step."""

    metadata: ClassVar[dict[str, Any]] = {**GymnasiumEnv.metadata, "autoreset_mode": AutoresetMode.NEXT_STEP}  # type: ignore[misc]

    def __init__(self, env_id: str | WebEnv, num_envs: int = 1, render_mode: str | None = None, **options: Any) -> None:
        if num_envs < 1:
            raise InputError(f"num_envs must be at least 1, got {num_envs}")
        limits.check("envs", num_envs, limits.ENVS)
        self.num_envs, self.render_mode = num_envs, _checked_render_mode(render_mode)
        self.env = env_id if isinstance(env_id, WebEnv) else make_env(env_id, **options)
        self.params = traced_params(self.env)
        self.single_observation_space = gymnasium_space(self.env.observation_bounds())
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.set_action_count(self.env.num_actions)
        self.states: State | None = None
        self._ended = np.zeros(num_envs, bool)

    def set_action_count(self, count: int) -> None:
        self.single_action_space = gymnasium.spaces.Discrete(count)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        if options:
            raise InputError(f"the vector env's reset takes no options, got {sorted(options)}")
        refuse_after_fork()
        super().reset(seed=seed)
        observations, self.states = _reset_all(self.env.config, self.num_envs, key_from(self.np_random), self.params)
        self._ended = np.zeros(self.num_envs, bool)
        return to_host(observations), {}

    def step(self, actions: Any) -> tuple[Any, Any, Any, Any, dict[str, Any]]:
        if self.states is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions = np.asarray(actions)
        if actions.shape != (self.num_envs,) or actions.dtype.kind not in "iu":
            raise InputError(f"expected {self.num_envs} integer actions, got {actions.dtype} of shape {actions.shape}")
        actions = np.where(actions.astype(np.int32) == actions, actions, -1).astype(np.int32)
        key, stepped = key_from(self.np_random), ~self._ended
        self.states, *results = _step_all(self.env.config, key, self.states, self._ended, actions, self.params)
        observations, rewards, terminated, truncated, info = jax.tree.map(np.array, results)
        self._ended = terminated | truncated
        return observations, rewards, terminated, truncated, info | {f"_{name}": stepped for name in info}

    def render(self) -> Any:
        if not self.render_mode or self.states is None:
            return None
        states = (jax.tree.map(lambda x, i=i: x[i], self.states) for i in range(self.num_envs))
        return tuple(np.array(draw(state, self.env, self.params)) for state in states)
