"""The default network, and the same with a memory."""

import functools
import operator
from typing import ClassVar

import flax.linen as nn
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Observation
from gwob_jax.networks.classic.encoder import Encoding, ObservationEncoder
from gwob_jax.networks.classic.features import ELEMENT_FEATURES, ROW_FEATURES
from gwob_jax.networks.interface import Memory, Pointer, at
from gwob_jax.networks.layers import Linear, look_up, scores_against

_STATE_FEATURES = 3  # visited, filled and checked: each look has a bias for every combination


def _weighted(features: list[Array], gains: Array) -> Array:
    return functools.reduce(operator.add, (x.astype(gains.dtype) * gains[..., i, None] for i, x in enumerate(features)))


class PointerNetwork(nn.Module):
    """It scores each element against a summary of the page, and then each row against the chosen element.

    It takes a batch of [B, ...] observations, and gives a Pointer and [B] values. `width` is that of its layers,
    and `dtype` that of its matrix products. `conceptual` is for `use_conceptual=True`, and `read_text` and
    `blank_words` are as in ObservationEncoder.

    Example:
        network = gwob_jax.PointerNetwork(width=64)  # for train_policy(network=network)
    """

    uses_encoder_only: ClassVar[bool] = True
    width: int = 32
    conceptual: bool = False
    read_text: bool = False
    dtype: DTypeLike = jnp.float32
    blank_words: bool = False

    def setup(self) -> None:
        def dense(width: int, scale: float = 1.0) -> Linear:
            return Linear(width, self.dtype, scale)

        self.encoder = ObservationEncoder(self.width, self.read_text, self.dtype, self.blank_words)
        self.critic = dense(1, 0.1)
        self.element_query, self.element_gains = dense(self.width, 1e-3), dense(ELEMENT_FEATURES, 1e-3)
        self.element_bias = dense(2**_STATE_FEATURES, 1e-3)
        self.row_hidden, self.row_query = dense(2 * self.width), dense(self.width, 1e-3)
        self.row_gains = dense(ROW_FEATURES + 1, 1e-3)
        self.word_match = self.param("word_match", nn.initializers.constant(0.5), ())

    def __call__(self, observation: Observation, tables: PyTree) -> tuple[Pointer, Array]:
        return self._heads(self.encoder(observation, tables), observation)

    def _heads(self, encoding: Encoding, observation: Observation) -> tuple[Pointer, Array]:
        encoding = encoding._replace(summary=encoding.summary.astype(jnp.float32))
        rows = None if self.conceptual else functools.partial(self._row_logits, encoding, observation)
        return Pointer(self._element_logits(encoding), rows), self.critic(encoding.summary)[:, 0]

    def _element_logits(self, encoding: Encoding) -> Array:
        """Each logit is a sum of scalars, so that no [B, E, width] array is ever made."""
        looks, look, features = (
            encoding.looks,
            encoding.ids["look"].astype(jnp.int32),
            encoding.features.elements,
        )
        state = sum(feature.astype(jnp.int32) << i for i, feature in enumerate(features[:_STATE_FEATURES]))
        query = self.element_query(encoding.summary)
        logits = look_up(self.element_bias(looks).ravel(), (look << _STATE_FEATURES) + state)
        logits += scores_against(query, looks, look) + _weighted(features, self.element_gains(encoding.summary))
        return logits if encoding.text is None else logits + jnp.einsum("bw,bew->be", query, encoding.text[0])

    def _row_logits(self, encoding: Encoding, observation: Observation, element: Array) -> Array:
        look, heading, content = (
            at(ids, element) for ids in (encoding.ids["look"], encoding.ids["heading"], observation["content"])
        )
        caption, heading = look_up(encoding.captions, look), look_up(encoding.labels, heading)
        inputs = jnp.concatenate([look_up(encoding.looks, look), caption, heading, encoding.summary], axis=-1)
        hidden = nn.relu(self.row_hidden(inputs))
        # Words that a control shares with a key count for it, even words never seen in training.
        if self.blank_words:
            query = (caption + heading) * self.word_match
        else:
            query = self.row_query(hidden) + (caption + heading) * (self.word_match / self.width)
        features = [observation["row_value"] == content[:, None], *encoding.features.rows]
        logits = scores_against(query, encoding.labels, encoding.ids["row_key"]) + _weighted(
            features, self.row_gains(hidden)
        )
        return logits if encoding.text is None else logits + jnp.einsum("bw,brw->br", query, encoding.text[1])


class RecurrentNetwork(PointerNetwork):
    """A GRU adds what it remembers of earlier pages to the summary.

    Its arguments and shapes are those of PointerNetwork.

    Example:
        network = gwob_jax.RecurrentNetwork(width=64)  # for train_policy(network=network)
    """

    def setup(self) -> None:
        super().setup()
        self.cell = nn.GRUCell(self.width)

    def __call__(self, observation: Observation, tables: PyTree, memory: Memory) -> tuple[Pointer, Array]:  # type: ignore[override]
        encoding = self.encoder(observation, tables)
        summary = encoding.summary.astype(jnp.float32)
        return self._heads(encoding._replace(summary=summary + memory(self.cell, summary)), observation)


class MatchingNetwork(PointerNetwork):
    """It pairs a control with a row only by how alike their words are, which carries over to new wordings.

    Its arguments and shapes are those of PointerNetwork.

    Example:
        network = gwob_jax.MatchingNetwork(width=64)  # for train_policy(network=network)
    """

    blank_words: bool = True
