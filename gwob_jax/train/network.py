"""The actor and critic. It picks an element and then, given that element, a row: E + R logits, not E x R."""

from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

from gwob_jax.compiler.tables import Array, Tables
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import take
from gwob_jax.env.verifier import first_true
from gwob_jax.train.encoder import Encoding, ObservationEncoder

_MASKED = -1e9


class Decision(NamedTuple):
    """Each has the observation's batch shape."""

    action: Array
    log_probability: Array
    entropy: Array
    value: Array


def _masked_log_softmax(logits: Array, mask: Array) -> Array:
    return jax.nn.log_softmax(jnp.where(mask, logits.astype(jnp.float32), _MASKED))


def _at(values: Array, index: Array) -> Array:
    """values[..., index] for each batch entry, as a one-hot sum, whose gradient needs no scatter."""
    is_index = jax.nn.one_hot(index, values.shape[-1], dtype=bool)
    return jnp.where(is_index, values, 0).sum(axis=-1, dtype=values.dtype)


def _choose(log_probabilities: Array, uniform: Array | None) -> Array:
    """Sample with one uniform number for the whole axis, or without one take the most likely."""
    if uniform is None:
        return first_true(log_probabilities == log_probabilities.max(axis=-1, keepdims=True))
    probabilities = jnp.exp(log_probabilities)
    total = jnp.cumsum(probabilities, axis=-1)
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
        self.element_query, self.critic = dense(self.width, 1e-3), dense(1, 0.1)
        self.row_hidden, self.row_query = dense(2 * self.width), dense(self.width, 1e-3)
        self.word_match = self.param("word_match", nn.initializers.constant(0.5), ())

    def _element_log_probabilities(self, encoding: Encoding, observation: Observation) -> Array:
        logits = (encoding.elements * self.element_query(encoding.summary)[..., None, :]).sum(axis=-1)
        return _masked_log_softmax(logits, observation["element_mask"])

    def _row_log_probabilities(self, encoding: Encoding, observation: Observation, element: Array) -> Array:
        chosen = jnp.take_along_axis(encoding.elements, element[..., None, None], axis=-2, mode="clip")[..., 0, :]
        caption = take(encoding.captions, _at(observation["look"], element))
        heading = take(encoding.labels, _at(observation["heading"], element))
        inputs = jnp.concatenate([chosen, caption, heading, encoding.summary], axis=-1)
        query = self.row_query(nn.relu(self.row_hidden(inputs)))
        # Words that a control shares with a key count for it, even words never seen in training.
        shared = (caption + heading) @ encoding.labels.T * (self.word_match / self.width).astype(self.dtype)
        shared = jnp.take_along_axis(shared, observation["row_key"].astype(jnp.int32), axis=-1, mode="clip")
        logits = (encoding.rows * query[..., None, :]).sum(axis=-1) + shared
        return _masked_log_softmax(logits, observation["row_mask"])

    def __call__(
        self, observation: Observation, tables: Tables, action: Array | None = None, uniform: Array | None = None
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
        return Decision(
            action=choices[0] + (0 if self.conceptual else choices[1] * size),
            log_probability=sum(map(_at, parts, choices)),
            entropy=-sum((jnp.exp(part) * part).sum(axis=-1) for part in parts),
            value=self.critic(encoding.summary)[..., 0].astype(jnp.float32),
        )

    def element_probabilities(self, observation: Observation, tables: Tables) -> Array:
        """[..., E]"""
        return jnp.exp(self._element_log_probabilities(self.encoder(observation, tables), observation))
