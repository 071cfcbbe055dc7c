"""An observation's bounds as gymnax's spaces. Import it late, as it imports gymnax."""

from collections.abc import Mapping

import jax
import jax.numpy as jnp
import numpy as np
from gymnax.environments import spaces

from gwob_jax.compiler.tables import Array
from gwob_jax.env.spaces import Bounds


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


def dict_space(bounds: Mapping[str, Bounds]) -> spaces.Dict:
    return spaces.Dict({name: Box(part) for name, part in bounds.items()})
