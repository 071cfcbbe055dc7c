"""The compact observation: ids into the tables of words and looks, and flags."""

import jax.numpy as jnp

from gwob_jax.compiler import tables
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, Page
from gwob_jax.design.nodes import Shows
from gwob_jax.design.shop import Screen
from gwob_jax.env.shop_view import view_shop
from gwob_jax.env.state import (
    Flag,
    Params,
    State,
    cell_of,
    current_page,
    current_site,
    flag,
    is_set,
    is_shown,
    is_visited,
    take,
    text_in,
)
from gwob_jax.env.transition import row_values
from gwob_jax.env.verifier import row_kinds, with_product_rows

Observation = dict[str, Array]


def _form_content(config: Config, state: State, page: Page) -> tuple[Array, Array]:
    """[E] texts and [E] flags."""
    shows, option, cell, flags = page.shows, page.option, take(state.cells, page.cell), state.marks
    checked = cell >> 1 == cell_of(option, False) >> 1
    if config.quirks:
        checked &= (shows == Shows.CHECKED) | (flags & Flag.TAMPERED > 0)
    else:
        flags |= flag(is_visited(cell) & (shows != Shows.FIXED), Flag.VISITED)
    is_new = is_set(state.fresh_signals, page.gate) & (
        jnp.arange(config.elements) >= config.persistent_elements
    )
    content = jnp.where(
        shows >= Shows.CHECKED, jnp.where(checked, tables.TRUE, tables.FALSE), text_in(cell, option)
    )
    return jnp.where(shows == Shows.FIXED, option, content), flags | flag(is_new, Flag.NEW)


def observe(config: Config, state: State, params: Params) -> Observation:
    site, page = current_site(config, state, params), current_page(config, state, params)
    shown, heading = is_shown(page, state), page.heading
    content, flags = jnp.zeros(config.elements, jnp.int32), state.marks
    if config.has_form:
        content, flags = _form_content(config, state, page)
    price, overlap = jnp.zeros(config.elements, jnp.int32), jnp.zeros(config.elements, jnp.uint32)
    row_key, row_flags = site.rows.key, jnp.zeros(config.rows, jnp.uint8)
    budget = jnp.int32(0)

    if state.shop is not None and params.tables.shop is not None:
        view = view_shop(config, state.shop, params.tables.shop)
        content = jnp.where(state.shop.screen == Screen.FORM, content, view.content)
        shown &= content != tables.ABSENT
        heading, flags, price, overlap = heading | view.heading, flags | view.flags, view.price, view.overlap
        row_key, row_flags = (
            with_product_rows(row_key, state.shop.task.key),
            with_product_rows(row_flags, view.row_flags),
        )
        budget = state.shop.task.wanted.budget

    per_element = {
        "look": page.look,
        "heading": heading,
        "content": content.astype(jnp.int32),
        "flags": flags,
        "price": price,
        "overlap": overlap,
    }
    limit = jnp.maximum(params.max_steps_in_episode, 1)
    return {
        **{name: jnp.where(shown, values, jnp.zeros_like(values)) for name, values in per_element.items()},
        "element_mask": shown,
        "row_kind": row_kinds(config, state, site),
        "row_key": row_key,
        "row_value": row_values(state),
        "row_flags": row_flags,
        "row_mask": row_key > 0,
        "budget": budget[None],
        "time_step": jnp.minimum(state.time / limit, 1).astype(jnp.float32)[None],
    }


def masks_of(observation: Observation) -> tuple[Array, Array]:
    """[..., E] elements shown and [..., R] rows present, from a compact or a dense observation."""
    if "element_mask" in observation:
        return observation["element_mask"], observation["row_mask"]
    return observation["dom_elements_mask"] > 0, observation["profile_key_mask"][..., 0] > 0


def action_mask(observation: Observation, conceptual: bool = False) -> Array:
    """[..., actions] bool. It hides padding and nothing else."""
    elements, rows = masks_of(observation)
    return (
        elements
        if conceptual
        else (rows[..., :, None] & elements[..., None, :]).reshape(*rows.shape[:-1], -1)
    )
