"""Our env as one of gymnax's, with its spaces."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from gymnax.environments import environment, spaces
from jax import Array

from gwob_jax.core.env import Env
from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Outcome, Params, State


class _Box(spaces.Box):
    """gymnax's own Box cannot hold a uint32 bound, and never samples an integer's `high`."""

    def __init__(self, bounds: Bounds) -> None:
        low, high = np.array([bounds.low, bounds.high]).astype(bounds.dtype)
        super().__init__(low, high, bounds.shape, bounds.dtype)

    def sample(self, key: Array) -> Array:
        if jnp.issubdtype(self.dtype, jnp.floating):
            return super().sample(key)
        bits, count = jax.random.bits(key, self.shape, jnp.uint32), int(self.high) - int(self.low) + 1
        return (bits if count >= 2**32 else bits % jnp.uint32(count)).astype(self.dtype) + self.low


class _TreeSpace(spaces.Space):
    """Every pytree with these shapes and types."""

    def __init__(self, shapes: Any) -> None:
        self._structure: Any = jax.tree.structure(shapes)
        self._boxes = [_Box(Bounds.of(leaf)) for leaf in jax.tree.leaves(shapes)]

    def sample(self, key: Array) -> Any:
        keys = jax.random.split(key, len(self._boxes))
        return self._structure.unflatten([box.sample(key) for box, key in zip(self._boxes, keys, strict=True)])

    def contains(self, x: Any) -> Any:
        if self._structure != jax.tree.structure(x):
            return jnp.bool_(False)
        pairs = zip(jax.tree.leaves(x), self._boxes, strict=True)
        return jnp.array([jnp.shape(leaf) == box.shape and box.contains(leaf) for leaf, box in pairs]).all()


class GymnaxEnv(Env, environment.Environment):
    __doc__ = Env.__doc__

    def is_terminated(self, state: State, params: Params) -> Array:
        return state.outcome != Outcome.RUNNING

    def action_space(self, params: Params | None = None) -> spaces.Discrete:
        return spaces.Discrete(self.num_actions)

    def observation_space(self, params: Params | None = None) -> spaces.Dict:
        return spaces.Dict({name: _Box(part) for name, part in self.observation_bounds(params).items()})

    def state_space(self, params: Params | None = None) -> spaces.Space:
        return _TreeSpace(self.shapes(params)[1])

    def render(self, state: State, params: Params | None = None) -> np.ndarray:
        """[height, width, 3] uint8"""
        return np.array(self.world.draw(state, params))
