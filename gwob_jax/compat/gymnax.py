"""For learners in the style of PureJaxRL and rejax, which expect five values from `step` and one array."""

import math
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.protocol import Environment
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.wrapper import Wrapper

_EXACT_IN_FLOAT32 = 2**24


class FiveValueStep(Wrapper):
    """`step` gives (observation, state, reward, done, info). `info` still tells truncation from termination.

    `env` is any env with six values.

    Example:
        *_, done, info = gwob_jax.FiveValueStep(env).step(key, state, 0, params)
    """

    only_repackages = True  # so a shipped network plays the wrapped env in its place

    def step(self, key: Array, state: State, action: ArrayLike, params: Params | None = None) -> tuple[Any, ...]:
        observation, state, reward, terminated, truncated, info = self.env.step(key, state, action, params)
        del info["final_observation"]  # these learners keep every info, which would double their memory
        return observation, state, reward, terminated | truncated, info


class FlatObservation(Wrapper):
    """Each observation is one float32 array, from which `unflatten` gets the dict back exactly.

    `env` is any env whose observation is a dict.

    Example:
        array, _ = gwob_jax.FlatObservation(env).reset(key, params)  # [all entries] float32
    """

    only_repackages = True

    def __init__(self, env: Environment) -> None:
        super().__init__(env)
        self._bounds = dict(sorted(self.env.observation_bounds().items()))

    def _is_split(self, name: str) -> bool:
        """Whether the part takes two floats for each number, its high and its low 16 bits."""
        return self._bounds[name].high >= _EXACT_IN_FLOAT32 and jnp.issubdtype(self._bounds[name].dtype, jnp.integer)

    def flatten(self, observation: Observation) -> Array:
        pieces = []
        for name in self._bounds:
            part = observation[name].ravel()
            pieces += [part >> 16, part & 0xFFFF] if self._is_split(name) else [part]
        return jnp.concatenate([piece.astype(jnp.float32) for piece in pieces])

    def unflatten(self, flat: Array) -> Observation:
        """It takes any batch axes, so a network can call it first and then use ObservationEncoder."""
        observation, start = {}, 0
        for name, (_, shape, dtype, _) in self._bounds.items():
            size = math.prod(shape)
            part, start = flat[..., start : start + size].astype(dtype), start + size
            if self._is_split(name):
                part, start = part << 16 | flat[..., start : start + size].astype(dtype), start + size
            observation[name] = part.reshape(*flat.shape[:-1], *shape)
        return observation

    def observation_space(self, params: Params | None = None) -> Any:
        from gymnax.environments import spaces

        parts = {name: jax.ShapeDtypeStruct(part.shape, part.dtype) for name, part in self._bounds.items()}
        low, high = (-np.inf, np.inf) if any(part.low for part in self._bounds.values()) else (0, _EXACT_IN_FLOAT32)
        return spaces.Box(np.float32(low), np.float32(high), jax.eval_shape(self.flatten, parts).shape)

    def observation(self, observation: Observation) -> Array:
        return self.flatten(observation)

    def original_observation(self, observation: Observation) -> Observation:
        return observation if isinstance(observation, dict) else self.unflatten(observation)
