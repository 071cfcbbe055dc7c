"""The compact observation: ids into the tables of words and looks, and flags."""

import functools

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax.compiler import tables
from gwob_jax.compiler.arrays import bits_at, flag, is_set, take_fused, words_of_bits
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
    is_shown,
    is_visited,
    text_in,
)
from gwob_jax.env.transition import row_values
from gwob_jax.env.verifier import row_kinds, with_product_rows

Observation = dict[str, Array]

_ELEMENT_DTYPES = {
    "look": "uint16",
    "heading": "uint16",
    "content": "int32",
    "flags": "uint8",
    "price": "int32",
    "overlap": "uint32",
}


def _form_content(config: Config, state: State, page: Page) -> tuple[Array, Array]:
    """[E] texts and [E] flags."""
    shows, option, cell = page.shows, page.option, take_fused(state.cells, page.cell)
    checked, flags = cell >> 1 == cell_of(option, False) >> 1, state.marks
    if config.quirks:
        checked &= (shows == Shows.CHECKED) | (flags & Flag.TAMPERED > 0)
    else:
        flags |= flag((shows != Shows.FIXED) & bits_at(words_of_bits(is_visited(state.cells)), page.cell), Flag.VISITED)
    is_new = is_set(state.fresh_signals, page.gate) & (np.arange(config.elements) >= config.persistent_elements)
    content = jnp.where(shows >= Shows.CHECKED, jnp.where(checked, tables.TRUE, tables.FALSE), text_in(cell, option))
    return jnp.where(shows == Shows.FIXED, option, content), flags | flag(is_new, Flag.NEW)


def observe(config: Config, state: State, params: Params, page: Page | None = None) -> Observation:
    """`page` is the current page, if the caller has it."""
    site, page = current_site(config, state, params), page or current_page(config, state, params)
    shown, blank = is_shown(page, state), functools.partial(jnp.zeros, config.elements)
    elements = {"look": page.look} | ({"heading": page.heading} if config.actionable else {})
    if config.has_form:
        elements["content"], elements["flags"] = _form_content(config, state, page)
    rows = {"row_key": site.rows.key, "row_flags": jnp.zeros(config.rows, jnp.uint8)}
    budget = jnp.int32(0)

    if state.shop is not None and params.tables.shop is not None:
        view = view_shop(config, state.shop, params.tables.shop)
        content = jnp.where(state.shop.screen == Screen.FORM, elements.get("content", 0), view.content)
        shown &= content != tables.ABSENT
        elements |= {"content": content, "price": view.price, "overlap": view.overlap}
        elements |= {name: elements.get(name, 0) | getattr(view, name) for name in ("heading", "flags")}
        product_rows = {"row_key": state.shop.task.key, "row_flags": view.row_flags}
        rows = jax.tree.map(with_product_rows, rows, product_rows)
        budget = state.shop.task.wanted.budget

    # XLA turns a division into this product under vmap only, which would round batched runs differently.
    limit = params.max_steps_in_episode
    time_step = jnp.where(state.time >= limit, 1, state.time * (1 / jnp.asarray(limit, jnp.float32)))
    return {
        **{name: blank(dtype) for name, dtype in _ELEMENT_DTYPES.items()},
        **{name: jnp.where(shown, part, 0).astype(_ELEMENT_DTYPES[name]) for name, part in elements.items()},
        "element_mask": shown,
        **rows,
        "row_kind": row_kinds(config, state, site),
        "row_value": row_values(state),
        "row_mask": rows["row_key"] > 0,
        "budget": budget[None],
        "time_step": time_step.astype(jnp.float32)[None],
    }


def masks_of(observation: Observation) -> tuple[Array, Array]:
    """[..., E] elements shown and [..., R] rows present, from a compact or a dense observation."""
    if "element_mask" in observation:
        return observation["element_mask"], observation["row_mask"]
    return observation["dom_elements_mask"] > 0, observation["profile_key_mask"][..., 0] > 0


def action_mask(observation: Observation, conceptual: bool = False) -> Array:
    """[..., actions] bool. It hides padding and nothing else."""
    elements, rows = masks_of(observation)
    return elements if conceptual else (rows[..., :, None] & elements[..., None, :]).reshape(*rows.shape[:-1], -1)
