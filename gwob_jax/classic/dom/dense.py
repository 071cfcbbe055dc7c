"""The original's observation, as a pure function of the compact one."""

import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.layout import element_boxes
from gwob_jax.classic.dom.library import ATTRIBUTES
from gwob_jax.classic.dom.tables import Flag, Tables
from gwob_jax.core import cpu
from gwob_jax.core.arrays import take
from gwob_jax.core.state import Observation
from gwob_jax.render import BODY_WIDTH, WINDOW_HEIGHT


def _as_float(mask: Array) -> Array:
    return mask.astype(jnp.float32)


def densify(config: Config, compact: Observation, site_tables: Tables) -> Observation:
    words, looks = site_tables.words, site_tables.looks
    look, flags, shown = (cpu.stored(compact[name]) for name in ("look", "flags", "element_mask"))
    style = jnp.where(flags & Flag.RESTYLED > 0, 2, (flags & Flag.VISITED).astype(jnp.int32))
    fixed = take(looks.tokens.reshape(3 * len(looks.tokens), -1), 3 * look.astype(jnp.int32) + style)
    content = take(words.texts, compact["content"])[:, None, : config.element_tokens]
    takes_content = jnp.arange(len(ATTRIBUTES))[None, :] == take(looks.content_attribute, look)[:, None]
    elements = jnp.where(takes_content[:, :, None], content, fixed.reshape(len(look), len(ATTRIBUTES), -1))

    boxes, page_height = element_boxes(look, looks)
    extent = jnp.stack([jnp.float32(BODY_WIDTH), jnp.maximum(page_height, WINDOW_HEIGHT)] * 2)
    marks = [flags & bit > 0 for bit in (Flag.FOCUSED, Flag.TAMPERED, Flag.NEW)] + [take(looks.is_div, look)]
    keys = take(words.labels, compact["row_key"])[:, : config.profile_tokens]
    values = take(words.texts, compact["row_value"])[:, : config.profile_tokens]
    return {
        "profile_key": keys,
        "profile_value": values,
        "profile_key_mask": _as_float(keys > 0),
        "profile_value_mask": _as_float(values > 0),
        "dom_elements": elements,
        "dom_attribute_mask": _as_float(elements > 0),
        "dom_elements_mask": _as_float(shown),
        "dom_profile_joint_mask": _as_float(compact["row_mask"][:, None] & shown[None, :]),
        "dom_features": jnp.concatenate([_as_float(jnp.stack(marks, axis=1)), boxes / extent[None, :]], axis=1),
    }
