"""The actor and critic. It picks an element and then, given that element, a row: E + R logits, not E x R."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from gwob_jax.compiler.arrays import first_true, running_sum, take
from gwob_jax.compiler.tables import Array, Tables
from gwob_jax.env.observation import Observation
from gwob_jax.train.encoder import Encoding, ObservationEncoder, scores_against
from gwob_jax.train.features import ELEMENT_FEATURES, ROW_FEATURES

_MASKED = -1e9
_STATE_FEATURES = 3  # visited, filled and checked: each look has a bias for every combination


class Decision(NamedTuple):
    """Each has the observation's batch shape."""

    action: Array
    log_probability: Array
    entropy: Array  # of the choice of element
    row_entropy: Array  # of the choice of row, given the element
    value: Array


def _masked_log_softmax(logits: Array, mask: Array) -> Array:
    return jax.nn.log_softmax(jnp.where(mask, logits.astype(jnp.float32), _MASKED))


def _at(values: Array, index: Array) -> Array:
    """values[..., index] for each batch entry, as a one-hot sum, whose gradient needs no scatter."""
    is_index = jax.nn.one_hot(index, values.shape[-1], dtype=bool)
    return jnp.where(is_index, values, 0).sum(axis=-1, dtype=values.dtype)


def _weighted(features: list[Array], gains: Array) -> Array:
    return sum(feature.astype(gains.dtype) * gains[..., i, None] for i, feature in enumerate(features))


def _choose(log_probabilities: Array, uniform: Array | None) -> Array:
    """Sample with one uniform number for the whole axis, or without one take the most likely."""
    if uniform is None:
        return first_true(log_probabilities == log_probabilities.max(axis=-1, keepdims=True))
    probabilities = jnp.exp(log_probabilities)
    total = running_sum(probabilities)
    reached = (total >= (uniform * 0.999999)[..., None] * total[..., -1:]) & (probabilities > 0)
    return first_true(reached)


class ActorCritic(nn.Module):
    """Reads an observation and the tables of words and looks that its ids point into; never a state."""

    width: int = 32
    conceptual: bool = False
    read_text: bool = False
    dtype: Any = jnp.float32

    def setup(self) -> None:
        def dense(width: int, scale: float = 1.0) -> nn.Dense:
            init = nn.initializers.variance_scaling(scale, "fan_in", "normal")
            return nn.Dense(width, dtype=self.dtype, kernel_init=init)

        self.encoder = ObservationEncoder(self.width, self.read_text, self.dtype)
        self.critic = dense(1, 0.1)
        self.element_query, self.element_gains = dense(self.width, 1e-3), dense(ELEMENT_FEATURES, 1e-3)
        self.element_bias = dense(2**_STATE_FEATURES, 1e-3)
        self.row_hidden, self.row_query = dense(2 * self.width), dense(self.width, 1e-3)
        self.row_gains = dense(ROW_FEATURES + 1, 1e-3)
        self.word_match = self.param("word_match", nn.initializers.constant(0.5), ())

    def _element_log_probabilities(self, encoding: Encoding, observation: Observation) -> Array:
        """Each logit is a sum of scalars, so that no [batch, E, width] array is ever made."""
        look, features = observation["look"].astype(jnp.int32), encoding.features.elements
        state = sum(feature.astype(jnp.int32) << i for i, feature in enumerate(features[:_STATE_FEATURES]))
        query = self.element_query(encoding.summary)
        logits = take(self.element_bias(encoding.looks).ravel(), (look << _STATE_FEATURES) + state)
        logits += scores_against(query, encoding.looks, look) + _weighted(
            features, self.element_gains(encoding.summary)
        )
        if encoding.text is not None:
            logits += jnp.einsum("...w,...ew->...e", query, encoding.text[0])
        return _masked_log_softmax(logits, observation["element_mask"])

    def _row_log_probabilities(self, encoding: Encoding, observation: Observation, element: Array) -> Array:
        look, heading, content = (_at(observation[name], element) for name in ("look", "heading", "content"))
        caption, heading = take(encoding.captions, look), take(encoding.labels, heading)
        inputs = jnp.concatenate([take(encoding.looks, look), caption, heading, encoding.summary], axis=-1)
        hidden = nn.relu(self.row_hidden(inputs))
        # Words that a control shares with a key count for it, even words never seen in training.
        query = self.row_query(hidden) + (caption + heading) * (self.word_match / self.width).astype(self.dtype)
        features = [observation["row_value"] == content[..., None], *encoding.features.rows]
        logits = scores_against(query, encoding.labels, observation["row_key"])
        logits += _weighted(features, self.row_gains(hidden))
        if encoding.text is not None:
            logits += jnp.einsum("...w,...rw->...r", query, encoding.text[1])
        return _masked_log_softmax(logits, observation["row_mask"])

    def __call__(
        self,
        observation: Observation,
        tables: Tables,
        action: Array | None = None,
        uniform: Array | None = None,
    ) -> Decision:
        """Judge `action`; or sample one with `uniform` ([..., 2] in [0, 1)); or with neither be greedy."""
        encoding = self.encoder(observation, tables)
        size = observation["look"].shape[-1]
        draws = (None, None) if uniform is None else (uniform[..., 0], uniform[..., 1])
        parts = [self._element_log_probabilities(encoding, observation)]
        choices = [_choose(parts[0], draws[0]) if action is None else action % size]
        if not self.conceptual:
            parts.append(self._row_log_probabilities(encoding, observation, choices[0]))
            choices.append(_choose(parts[1], draws[1]) if action is None else action // size)
        entropies = [-(jnp.exp(part) * part).sum(axis=-1) for part in parts]
        return Decision(
            action=choices[0] + (0 if self.conceptual else choices[1] * size),
            log_probability=sum(map(_at, parts, choices)),
            entropy=entropies[0],
            row_entropy=entropies[-1] * (not self.conceptual),
            value=self.critic(encoding.summary)[..., 0].astype(jnp.float32),
        )

    def element_probabilities(self, observation: Observation, tables: Tables) -> Array:
        """[..., E]"""
        return jnp.exp(self._element_log_probabilities(self.encoder(observation, tables), observation))
