"""What a form's page shows."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.nodes import Content
from gwob_jax.classic.dom.tables import FALSE, TRUE, Flag, Page
from gwob_jax.classic.forms.rules import field_kinds
from gwob_jax.classic.forms.scene import FormScene, cell_of, current_site, is_visited, text_in
from gwob_jax.classic.forms.tables import FormTables
from gwob_jax.core import cpu
from gwob_jax.core.arrays import flag, is_set


def view_form(config: Config, form: FormScene, page: Page, tables: FormTables) -> dict[str, Array]:
    """The form's parts of the compact observation."""
    content_kind, option, cell = page.content_kind, page.option, cpu.take_fused(form.cells, page.cell)
    checked, flags = cell >> 1 == cell_of(option, False) >> 1, form.marks
    if config.quirks:
        checked &= (content_kind == Content.CHECKED) | (flags & Flag.TAMPERED > 0)
    else:
        flags |= flag((content_kind != Content.FIXED) & cpu.take_bits(is_visited(form.cells), page.cell), Flag.VISITED)
    is_new = is_set(form.fresh_signals, page.gate) & (np.arange(config.elements) >= config.persistent_elements)
    content = jnp.where(content_kind >= Content.CHECKED, jnp.where(checked, TRUE, FALSE), text_in(cell, option))
    site = current_site(config, form, tables)
    return {
        "content": jnp.where(content_kind == Content.FIXED, option, content),
        "flags": flags | flag(is_new, Flag.NEW),
        "row_kind": field_kinds(config, site),
        "row_key": jnp.asarray(site.rows.key),
        "row_value": form.wanted,
    }
