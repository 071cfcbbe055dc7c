"""The gymnax interface. Only `make` imports it, since importing gymnax takes seconds and starts JAX's backend."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from gymnax.environments import environment, spaces

from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.observation import Observation
from gwob_jax.env.spaces import Bounds
from gwob_jax.env.state import Outcome, Params, State


class Box(spaces.Box):
    """gymnax's own Box cannot hold a uint32 bound, and never samples an integer's `high`."""

    def __init__(self, bounds: Bounds) -> None:
        low, high = np.array([0, bounds.high]).astype(bounds.dtype)
        super().__init__(low, high, bounds.shape, bounds.dtype)

    def sample(self, key: Array) -> Array:
        if jnp.issubdtype(self.dtype, jnp.floating):
            return super().sample(key)
        bits = jax.random.bits(key, self.shape, jnp.uint32)
        return (bits if self.high == 2**32 - 1 else bits % jnp.uint32(int(self.high) + 1)).astype(self.dtype)


class GymnaxEnv(WebEnv, environment.Environment):  # type: ignore[misc]
    __doc__ = WebEnv.__doc__

    def reset_env(self, key: Array, params: Params) -> tuple[Observation, State]:
        return self.reset(key, params)

    def step_env(self, key: Array, state: State, action: Array, params: Params) -> tuple[Any, ...]:
        observation, state, reward, terminated, _, info = self.step_without_reset(key, state, action, params)
        return observation, state, reward, terminated, info

    def is_terminated(self, state: State, params: Params) -> Array:
        return state.outcome != Outcome.RUNNING

    def action_space(self, params: Params | None = None) -> spaces.Discrete:
        return spaces.Discrete(self.num_actions)

    def observation_space(self, params: Params | None = None) -> spaces.Dict:
        return spaces.Dict({name: Box(bounds) for name, bounds in self.observation_bounds(params).items()})
