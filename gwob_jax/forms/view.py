"""What a form's page shows."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import flag, is_set
from gwob_jax.dom.config import Config
from gwob_jax.dom.nodes import Shows
from gwob_jax.dom.tables import FALSE, TRUE, Flag, Page
from gwob_jax.forms.rules import field_kinds
from gwob_jax.forms.scene import FormScene, cell_of, current_site, is_visited, text_in
from gwob_jax.forms.tables import FormTables


def view_form(config: Config, form: FormScene, page: Page, tables: FormTables) -> dict[str, Array]:
    """The form's parts of the compact observation."""
    shows, option, cell = page.shows, page.option, cpu.take_fused(form.cells, page.cell)
    checked, flags = cell >> 1 == cell_of(option, False) >> 1, form.marks
    if config.quirks:
        checked &= (shows == Shows.CHECKED) | (flags & Flag.TAMPERED > 0)
    else:
        flags |= flag((shows != Shows.FIXED) & cpu.take_bits(is_visited(form.cells), page.cell), Flag.VISITED)
    is_new = is_set(form.fresh_signals, page.gate) & (np.arange(config.elements) >= config.persistent_elements)
    content = jnp.where(shows >= Shows.CHECKED, jnp.where(checked, TRUE, FALSE), text_in(cell, option))
    site = current_site(config, form, tables)
    return {
        "content": jnp.where(shows == Shows.FIXED, option, content),
        "flags": flags | flag(is_new, Flag.NEW),
        "row_kind": field_kinds(config, site),
        "row_key": jnp.asarray(site.rows.key),
        "row_value": form.wanted,
    }
