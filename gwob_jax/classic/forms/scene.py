"""A form being filled in."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.tables import Flag, Page
from gwob_jax.classic.forms.levels import Level, level_site
from gwob_jax.classic.forms.tables import LOCKS_PER_PAGE, FormTables, Site
from gwob_jax.core.arrays import flag, row_of, take


class FormScene(struct.PyTreeNode):
    site: Array  # [] int32 in the bank
    level: Level | None  # the design itself, when it is not in the bank
    level_page: Page | None  # its current page, compiled
    page: Array  # [] int32 within the site
    wanted: Array  # [R] int32 texts: the profile's values
    cells: Array  # [cells] int32: what the controls hold, and whether they were visited; see `cell_of`
    marks: Array  # [E] uint8 Flag
    signals: Array  # [] uint32
    fresh_signals: Array  # [] uint32: those that the last step set; all after a change of page


def cell_of(text: Any, visited: Any) -> Array:
    """One word, so that an observation needs one gather. 0 is an untouched control, so a reset needs none."""
    return (text + 1) << 1 | visited


def text_in(cell: Array, initial: ArrayLike) -> Array:
    return jnp.where(cell > 1, (cell >> 1) - 1, jnp.asarray(initial, jnp.int32))


def is_visited(cell: Array) -> Array:
    return cell & 1 > 0


def first_marks(config: Config) -> Array:
    """[E] uint8. A new page has the focus on its body, which the actionable view leaves out."""
    return flag((np.arange(config.elements) == 0) & (not config.actionable), Flag.FOCUSED)


def current_site(config: Config, form: FormScene, tables: FormTables) -> Site:
    return row_of(tables.sites, form.site) if form.level is None else level_site(form.level, config, tables)


def page_index(form: FormScene, tables: FormTables) -> Array:
    """Its row of the bank's pages."""
    return take(tables.sites.first_page, form.site) + form.page


def lock_of(form: FormScene, tables: FormTables, cell: Array) -> Array:
    """The signals that the button with this cell waits for."""
    if form.level is not None:
        return jnp.uint32(0)
    has_lock = (cell > 0) & (cell < LOCKS_PER_PAGE)  # the rest read the first entry, which is 0 and in the cache
    return take(tables.locks.ravel(), jnp.where(has_lock, page_index(form, tables) * LOCKS_PER_PAGE + cell, 0))


def current_page(form: FormScene, tables: FormTables) -> Page:
    return form.level_page or row_of(tables.pages, page_index(form, tables))
