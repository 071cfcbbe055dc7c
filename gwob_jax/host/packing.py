"""Many small arrays as one. A jitted call pays for each array that it takes or gives, more than for a step."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from gwob_jax.core.arrays import PyTree


class _Part(NamedTuple):
    start: int
    stop: int
    shape: tuple[int, ...]
    dtype: np.dtype


class Packed(struct.PyTreeNode):
    """A pytree of arrays of at most 32 bits. It passes through `jit` and `vmap`."""

    words: Any  # [..., n] uint32
    structure: Any = struct.field(pytree_node=False)
    parts: tuple[_Part, ...] = struct.field(pytree_node=False)

    @classmethod
    def of(cls, tree: PyTree) -> "Packed":
        leaves, structure = jax.tree.flatten(tree)
        xp: Any = np if all(isinstance(leaf, np.ndarray | np.generic) for leaf in leaves) else jnp
        parts, words, start = [], [], 0
        for leaf in map(xp.asarray, leaves):
            assert leaf.itemsize <= 4, leaf.dtype
            parts.append(_Part(start, start := start + math.prod(leaf.shape), leaf.shape, leaf.dtype))
            words.append(leaf.ravel().view(np.uint32) if leaf.itemsize == 4 else leaf.ravel().astype(np.uint32))
        return cls(xp.concatenate(words), structure, tuple(parts))

    @classmethod
    def stack(cls, rows: Sequence["Packed"]) -> "Packed":
        """On the host, for trees of one layout."""
        return cls(np.array([row.words for row in rows]), rows[0].structure, rows[0].parts)

    def unpack(self) -> Any:
        """Under `jit`. Batch axes stay in front."""
        return self.structure.unflatten(self._leaves(self.words))

    def on_host(self) -> Any:
        """As NumPy arrays that the caller owns."""
        return self.structure.unflatten(self._leaves(np.array(self.words)))

    def with_numbers(self) -> Any:
        """Like `on_host`, with Python numbers for scalars."""
        return self.structure.unflatten([x if x.ndim else x.item() for x in self._leaves(np.array(self.words))])

    def rows(self) -> Iterator[Any]:
        """Each tree of a batch, with Python's numbers and lists."""
        columns = [leaf.tolist() for leaf in self._leaves(np.asarray(self.words))]
        return map(self.structure.unflatten, zip(*columns, strict=True))

    def _leaves(self, words: Any) -> Iterator[Array]:
        for start, stop, shape, dtype in self.parts:
            part = words[..., start:stop].reshape(words.shape[:-1] + shape)
            yield part.view(dtype) if dtype.itemsize == 4 else part.astype(dtype)
