"""Numbers that follow from a compact observation alone, for the encoder to read beside the words."""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom import tables
from gwob_jax.classic.dom.tables import Flag, RowFlag
from gwob_jax.core.rows import RowKind
from gwob_jax.core.state import Observation

# A form has only the first few of each; the rest are always zero there, and are left out of the arithmetic.
ELEMENT_FEATURES, ROW_FEATURES, PAGE_FEATURES = 10, 7, 17
_PHRASE_KINDS = (RowKind.KIND, RowKind.ATTRIBUTE, RowKind.OPTION)


class Features(NamedTuple):
    elements: list[Array]  # each [..., E]
    rows: list[Array]  # each [..., R]
    page: list[Array]  # each [...]


def features_of(observation: Observation, with_shop: bool) -> Features:
    flags, content, kind = observation["flags"], observation["content"], observation["row_kind"]
    is_field = kind == RowKind.FIELD
    selected = flags & Flag.RESTYLED > 0
    elements = [flags & Flag.VISITED > 0, content != tables.EMPTY, content == tables.TRUE, selected]
    rows = [is_field]
    page = [observation["time_step"][..., 0], is_field.sum(axis=-1) / 10]
    if not with_shop:
        return Features(elements, rows, page)

    overlap, price, budget = observation["overlap"], observation["price"], observation["budget"]
    bit = jnp.uint32(1) << jnp.minimum(jnp.arange(kind.shape[-1], dtype=jnp.uint32), 31)
    bit = jnp.broadcast_to(bit, kind.shape)
    masks = [jnp.where(kind == which, bit, 0).sum(axis=-1, dtype=jnp.uint32, keepdims=True) for which in _PHRASE_KINDS]
    chosen = jax.lax.reduce_or(jnp.where(selected, overlap, jnp.uint32(0)), (overlap.ndim - 1,))[..., None]
    too_dear = (price >= budget) & (budget > 0)
    elements += [too_dear, (price > 0) & ~too_dear, overlap & masks[-1] & ~chosen > 0]
    elements += [jnp.bitwise_count(overlap & mask) / jnp.maximum(jnp.bitwise_count(mask), 1) for mask in masks]

    seen, searched = (observation["row_flags"] & which > 0 for which in (RowFlag.SEEN, RowFlag.SEARCHED))
    rows += [seen, searched, *(kind == which for which in (*_PHRASE_KINDS, RowKind.PRICE))]
    for which in _PHRASE_KINDS:
        unseen = ((kind == which) & ~seen).sum(axis=-1)
        page += [unseen > 0, unseen / 4, (kind == which).sum(axis=-1) / 4]
    page += [
        (masks[-1] & ~chosen > 0)[..., 0],
        searched.sum(axis=-1) / 4,
        *(e.any(axis=-1) for e in elements[3:7]),
    ]
    return Features(elements, rows, page)
