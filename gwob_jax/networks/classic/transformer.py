"""A small transformer over a page's elements and the requirement rows."""

import functools
from typing import ClassVar

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Observation
from gwob_jax.networks.classic.encoder import ObservationEncoder
from gwob_jax.networks.interface import Pointer, at
from gwob_jax.networks.layers import Linear, product
from gwob_jax.page.family import masks_of


@functools.partial(jax.checkpoint, static_argnums=5)  # or a gradient keeps each layer's [length, length] weights
def _attention(query: Array, key: Array, value: Array, present: Array, slopes: Array, dtype: DTypeLike) -> Array:
    """The first three and the result are [B, heads, length, size]."""
    places = jnp.arange(query.shape[2], dtype=jnp.float32)
    distances = jnp.abs(places[:, None] - places[None, :])[None, None] / 8
    scores = product(query, key.mT, dtype) * query.shape[3] ** -0.5 - slopes[None, :, None, None] * distances
    return product(nn.softmax(jnp.where(present[:, None, None, :], scores, -1e9)), value, dtype)


class TransformerNetwork(nn.Module):
    """Its tokens are the page's summary, the elements and the rows. Attention falls with distance, as learned.

    It has `layers` layers of `heads` heads. Its other arguments and its shapes are those of PointerNetwork.

    Example:
        network = gwob_jax.TransformerNetwork(layers=3)  # for train_policy(network=network)
    """

    uses_encoder_only: ClassVar[bool] = True
    width: int = 32
    conceptual: bool = False
    read_text: bool = False
    dtype: DTypeLike = jnp.float32
    layers: int = 2
    heads: int = 2

    def _attend(self, tokens: Array, present: Array, slopes: Array) -> Array:
        batch, length, _ = tokens.shape
        size = max(self.width // self.heads, 1)
        parts = Linear(3 * self.heads * size, self.dtype)(tokens).reshape(batch, length, 3, self.heads, size)
        mixed = _attention(*parts.transpose(2, 0, 3, 1, 4), present, slopes, self.dtype)
        return Linear(self.width, self.dtype, 0.1)(mixed.transpose(0, 2, 1, 3).reshape(batch, length, -1))

    @nn.compact
    def __call__(self, observation: Observation, tables: PyTree) -> tuple[Pointer, Array]:
        encoding = ObservationEncoder(self.width, self.read_text, self.dtype)(observation, tables)
        shown, asked = masks_of(observation)
        tokens = jnp.concatenate([encoding.summary[:, None], encoding.elements, encoding.rows], axis=1).astype(
            jnp.float32
        )
        present = jnp.concatenate([jnp.ones_like(shown[:, :1]), shown, asked], axis=1)
        for slopes in self.param("slopes", nn.initializers.zeros, (self.layers, self.heads)):
            tokens += self._attend(nn.LayerNorm()(tokens), present, slopes)
            hidden = nn.relu(Linear(2 * self.width, self.dtype)(nn.LayerNorm()(tokens)))
            tokens += Linear(self.width, self.dtype, 0.1)(hidden)
        tokens = nn.LayerNorm()(tokens)
        summary, elements, rows = tokens[:, 0], tokens[:, 1 : 1 + shown.shape[1]], tokens[:, 1 + shown.shape[1] :]
        row_query = Linear(self.width, self.dtype, 1e-3).function(self.width)

        def row_logits(element: Array) -> Array:
            return jnp.einsum("bw,brw->br", row_query(at(elements, element)), rows)

        element_logits = Linear(1, self.dtype, 1e-3)(elements)[..., 0]
        return Pointer(element_logits, None if self.conceptual else row_logits), Linear(1, self.dtype, 0.1)(summary)[
            :, 0
        ]
