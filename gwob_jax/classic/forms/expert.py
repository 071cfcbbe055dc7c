"""The expert on a form. It is an oracle: it reads the scene, which no policy may."""

import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.nodes import CONTROLS, Effect
from gwob_jax.classic.dom.pages import action_of, is_shown
from gwob_jax.classic.dom.tables import Trait
from gwob_jax.classic.forms.rules import field_kinds, works
from gwob_jax.classic.forms.scene import FormScene, current_page, current_site, is_visited, text_in
from gwob_jax.classic.forms.tables import FormTables
from gwob_jax.core.arrays import first_true, is_one_of, is_set, take


def form_expert(config: Config, form: FormScene, tables: FormTables) -> Array:
    """Fill the first field that is wrong or unvisited, and leave the page when there is none."""
    page = current_page(form, tables)
    effect = jnp.where(is_shown(page, form.signals), take(tables.nodes.effect, page.node), jnp.uint8(Effect.NONE))
    site, cells = current_site(config, form, tables), form.cells[: config.rows]
    wrong = (text_in(cells, site.rows.initial) != form.wanted) & (not config.conceptual)
    to_fill = (field_kinds(config, site) > 0) & (wrong | ~is_visited(cells))
    to_fill = take(jnp.pad(to_fill, (0, config.decoys)), page.cell)
    to_do = first_true(is_one_of(effect, *CONTROLS) & (to_fill | ~is_set(form.signals, page.signal)))
    advances, submits = works(config, form, tables, effect, page.cell)
    element = jnp.where(to_do < config.elements, to_do, first_true(advances | submits) % config.elements)

    row = take(page.cell, element).astype(jnp.int32)
    row = jnp.where((to_do < config.elements) & (row < config.rows), row, 0)
    # A checkbox toggles on a true value, so a right one gets none, and a wrong one any that is true.
    truthy = take(tables.words.traits, form.wanted) & Trait.TRUTHY > 0
    toggling_row = jnp.where(take(wrong, row), first_true(truthy) % config.rows, 0)
    row = jnp.where((take(effect, element) == Effect.TOGGLE) & ~take(truthy & wrong, row), toggling_row, row)
    return action_of(config, element, row)
