"""The original's three optional keys, which compare each element's words with each profile row's."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.classic.dom.tables import Words
from gwob_jax.core.arrays import running_sum, take
from gwob_jax.core.state import Observation
from gwob_jax.core.vocabulary import word_hash

_IGNORED = np.array([word_hash(word) for word in (*",()[]{}", "none")], np.uint32)


def _as_set(tokens: Array, words: Words) -> Array:
    """[..., K] word ids, with 0 in place of repeats and of the ignored words."""
    earlier = np.tri(tokens.shape[-1], k=-1, dtype=bool).reshape(*[1] * (tokens.ndim - 1), tokens.shape[-1], -1)
    repeated = ((tokens[..., :, None] == tokens[..., None, :]) & earlier).any(axis=-1)
    return jnp.where(repeated | jnp.isin(take(words.hashes, tokens), _IGNORED), 0, tokens)


def profile_intersection(dense: Observation, words: Words) -> Observation:
    """Indexed (element, attribute, field, key or value, ...)."""
    element = _as_set(dense["dom_elements"], words)[:, :, None, None, :]
    profile = _as_set(jnp.stack([dense["profile_key"], dense["profile_value"]], axis=1), words)[None, None]
    is_shared = (element > 0) & (element[..., :, None] == profile[..., None, :]).any(axis=-1)
    place = jnp.where(is_shared, running_sum(is_shared.astype(jnp.int32)) - 1, -1)
    slots = jnp.arange(element.shape[-1]).reshape(1, 1, 1, 1, -1, 1)
    tokens = jnp.where(place[..., None, :] == slots, element[..., None, :], 0).max(axis=-1)

    shared, in_element, in_profile = (mask.sum(axis=-1) for mask in (is_shared, element > 0, profile > 0))
    wholes = (in_element + in_profile - shared, in_profile, in_element)
    return {
        "dom_profile_intersection": tokens,
        "dom_profile_intersection_mask": (tokens > 0).astype(jnp.float32),
        "dom_profile_jaccard_sim": jnp.stack([shared / jnp.maximum(n, 1) for n in wholes], axis=-1).astype(jnp.float32),
    }
