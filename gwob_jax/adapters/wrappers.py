"""For learners in the style of PureJaxRL and rejax, which expect five values from `step` and one array."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax.compiler.tables import Array
from gwob_jax.env.gymnax_env import import_gymnax
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Params, State

_EXACT_IN_FLOAT32 = 2**24


class _Wrapper:
    def __init__(self, env: Any) -> None:
        self._env = env

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # copy and pickle ask before __init__ has run
            raise AttributeError(name)
        return getattr(self._env, name)


class FiveValueStep(_Wrapper):
    """`step` gives (observation, state, reward, done, info). `info` still tells truncation from termination."""

    def step(self, key: Array, state: State, action: Array, params: Params | None = None) -> tuple[Any, ...]:
        observation, state, reward, terminated, truncated, info = self._env.step(key, state, action, params)
        del info["final_observation"]  # these learners keep every info, which would double their memory
        return observation, state, reward, terminated | truncated, info


class FlatObservation(_Wrapper):
    """Each observation is one float32 array, from which `unflatten` gets the dict back exactly."""

    def __init__(self, env: Any) -> None:
        super().__init__(env)
        self._bounds = dict(sorted(env.observation_bounds().items()))

    def _is_split(self, name: str) -> bool:
        """Whether the part takes two floats for each number, its high and its low 16 bits."""
        return self._bounds[name].high >= _EXACT_IN_FLOAT32

    def flatten(self, observation: Observation) -> Array:
        pieces = []
        for name in self._bounds:
            part = observation[name].ravel()
            pieces += [part >> 16, part & 0xFFFF] if self._is_split(name) else [part]
        return jnp.concatenate([piece.astype(jnp.float32) for piece in pieces])

    def unflatten(self, flat: Array) -> Observation:
        """It takes any batch axes, so a network can call it first and then use ObservationEncoder."""
        observation, start = {}, 0
        for name, (_, shape, dtype) in self._bounds.items():
            size = math.prod(shape)
            part, start = flat[..., start : start + size].astype(dtype), start + size
            if self._is_split(name):
                part, start = part << 16 | flat[..., start : start + size].astype(dtype), start + size
            observation[name] = part.reshape(*flat.shape[:-1], *shape)
        return observation

    def observation_space(self, params: Params | None = None) -> Any:
        spaces = import_gymnax().environments.spaces
        parts = {name: jax.ShapeDtypeStruct(part.shape, part.dtype) for name, part in self._bounds.items()}
        return spaces.Box(np.float32(0), np.float32(_EXACT_IN_FLOAT32), jax.eval_shape(self.flatten, parts).shape)

    def reset(self, key: Array, params: Params | None = None) -> tuple[Array, State]:
        observation, state = self._env.reset(key, params)
        return self.flatten(observation), state

    def step(self, key: Array, state: State, action: Array, params: Params | None = None) -> tuple[Any, ...]:
        observation, *rest, info = self._env.step(key, state, action, params)
        if "final_observation" in info:
            info["final_observation"] = self.flatten(info["final_observation"])
        return self.flatten(observation), *rest, info
