"""The bounds of an array, from which gymnax's and Gymnasium's spaces are both built."""

from typing import Any, NamedTuple

import jax.numpy as jnp


class Bounds(NamedTuple):
    """From `low` to `high`, both included."""

    high: float
    shape: tuple[int, ...]
    dtype: Any
    low: float = 0

    @classmethod
    def of(cls, array: Any) -> "Bounds":
        """All that its type can hold."""
        if array.dtype == bool:
            return cls(1, array.shape, array.dtype)
        info: Any = jnp.finfo(array.dtype) if jnp.issubdtype(array.dtype, jnp.floating) else jnp.iinfo(array.dtype)
        return cls(info.max, array.shape, array.dtype, info.min)
