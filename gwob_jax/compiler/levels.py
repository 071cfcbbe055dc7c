"""Designs as arrays, compiled on the device a page at a time."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct

from gwob_jax.compiler import tables
from gwob_jax.compiler.config import ORIGINAL_ELEMENTS, Config
from gwob_jax.compiler.library import DUMMY_FIELD, EXTRA_BLOCKS
from gwob_jax.compiler.tables import Array, Page, Site, Tables
from gwob_jax.design.nodes import Effect
from gwob_jax.design.primitives import NUMBERED, PRIMITIVES
from gwob_jax.design.reading import EVERY_PAGE, load_designs
from gwob_jax.design.site import Design
from gwob_jax.display import Pictured
from gwob_jax.errors import InputError

LEVEL_ENTRIES = 64

_BLOCKS = len(NUMBERED) + len(EXTRA_BLOCKS)
_PAGE, _LAST_PAGE, _FORM, _PLAIN_NEXT, _PLAIN_SUBMIT, _MENU = range(len(NUMBERED), _BLOCKS)
_NAVBAR = NUMBERED.index("navbar")
_KEYS = sum(bool(block.field and block.field.key) for block in PRIMITIVES.values())


class Level(Pictured, struct.PyTreeNode):
    """A design from the 40 primitives, as CoDE writes one. Any values give a site that can be won."""

    primitive: Array  # [entries] int8: 1 to 40 in sorted order; anything else adds nothing
    page: Array  # [entries] int8; below 0 means every page

    @classmethod
    def from_design(cls, design: object, entries: int = LEVEL_ENTRIES) -> "Level":
        (site, *others) = load_designs(design)
        record = site.to_json()
        if others or site.custom or "dependencies" in record:
            raise InputError("a level is one design of bundled primitives, without dependencies")
        if (missing := entries - len(record["action"])) < 0:
            raise InputError(f"the design has {len(record['action'])} entries but the level holds {entries}")
        columns = [NUMBERED.index(name) for name in record["action"]], record["action_page"]
        return cls(*(np.pad(np.array(column, np.int8), (0, missing)) for column in columns))

    def to_design(self) -> Design:
        primitive = np.where(_is_used(self), self.primitive, 0)
        return load_designs({"action": primitive, "action_page": np.maximum(self.page, EVERY_PAGE)})[0]


def _is_used(level: Level) -> Array:
    return (level.primitive > 0) & (level.primitive < len(NUMBERED))


def check_levels_fit(config: Config) -> None:
    """A level cannot be refused on the device, so the env must hold the largest one."""
    largest = Config() if config.actionable else Config(elements=ORIGINAL_ELEMENTS)
    if config.quirks or config.shop:
        raise InputError("levels need Forms-v0 with the corrected rules")
    if config.elements < largest.elements or config.fields < largest.fields or config.decoys < 2:
        raise InputError("levels need at least the default max_elements, max_fields and max_decoys")


def _field_rows(level: Level, config: Config, recipes: tables.Recipes) -> Array:
    """[R] rows of Fields: the dummy, and then those that the level uses, which are numbered in key order."""
    field_of_entry = recipes.field[jnp.where(_is_used(level), level.primitive, 0)]
    ids = jnp.arange(DUMMY_FIELD + 1, DUMMY_FIELD + 1 + _KEYS)
    asked = (field_of_entry[None, :] == ids[:, None]).any(axis=1)  # [keys]
    row = jnp.where(asked, jnp.cumsum(asked), -1)
    rows = jnp.arange(config.rows)
    return jnp.where(row[None, :] == rows[:, None], ids[None, :], 0).sum(axis=1) + (rows == 0) * DUMMY_FIELD


def _num_pages(level: Level) -> Array:
    return 1 + jnp.where(_is_used(level), level.page, 0).max(initial=0).astype(jnp.int32)


def level_site(level: Level, config: Config, site_tables: Tables) -> Site:
    field = _field_rows(level, config, site_tables.recipes)
    rows = jax.tree.map(lambda column: column[field], site_tables.fields)
    return Site(jnp.int32(0), _num_pages(level), (field > DUMMY_FIELD).sum(dtype=jnp.int32), rows)


def _document_order(level: Level, page: Array, is_last: Array, recipes: tables.Recipes) -> Array:
    """[blocks] int32 keys that sort the page's blocks; -1 for those that are not on it."""
    entries, block = level.primitive.shape[0], jnp.arange(_BLOCKS)
    on_page = _is_used(level) & ((level.page == page) | (level.page < 0))
    is_entry = jnp.where(on_page, level.primitive, -1)[None, :] == block[:, None]
    position = jnp.where(is_entry, jnp.arange(entries)[None, :], entries).min(axis=1)
    present = position < entries
    leads_on = present & (recipes.exit == jnp.where(is_last, Effect.FINISH, Effect.NEXT))
    latest_exit = leads_on & (position == jnp.where(leads_on, position, -1).max())

    form, exit, menu = entries + 1, 2 * entries + 2, 2 * entries + 3
    order = jnp.where(latest_exit, exit, 1 + position + recipes.in_form * form)
    order = jnp.where(present, order, -1)
    order = jnp.where(block == jnp.where(is_last, _LAST_PAGE, _PAGE), 0, order)
    order = jnp.where(block == _FORM, form, order)
    order = jnp.where((block == jnp.where(is_last, _PLAIN_SUBMIT, _PLAIN_NEXT)) & ~leads_on.any(), exit, order)
    return jnp.where((block == _MENU) & present[_NAVBAR], menu, order)


def level_page(level: Level, page: Array, config: Config, site_tables: Tables) -> Page:
    """The same row that the host compiler writes for this page."""
    recipes = site_tables.recipes
    order = _document_order(level, page, page == _num_pages(level) - 1, recipes)
    present = order >= 0
    before = present[None, :] & (order[None, :] < order[:, None])  # [block, earlier block]
    start = jnp.where(before, recipes.size[None, :], 0).sum(axis=1)

    headings = np.flatnonzero([False, *(any(n.is_heading for n, _ in b.root.walk()) for b in PRIMITIVES.values())])
    heading = jnp.zeros(_BLOCKS, jnp.int32)
    nearest = jnp.full(_BLOCKS, -1)
    for block in headings:
        nearer = (order[block] <= order) & (order[block] > nearest)
        heading, nearest = (
            jnp.where(nearer, recipes.heading[block], heading),
            jnp.where(nearer, order[block], nearest),
        )
    row = jnp.where(
        _field_rows(level, config, recipes)[None, :] == recipes.field[:, None],
        jnp.arange(config.rows)[None, :],
        0,
    ).sum(axis=1)
    decoy_cell = config.rows + (before & recipes.is_decoy[None, :]).sum(axis=1)
    cell = jnp.where(recipes.is_decoy, decoy_cell, jnp.where(recipes.field > 0, row, 0))

    element = jnp.arange(config.elements)
    offset = element[:, None] - start[None, :]
    inside = present[None, :] & (offset >= 0) & (offset < recipes.size[None, :])  # [E, blocks]
    owner = jnp.where(inside, jnp.arange(_BLOCKS)[None, :], 0).max(axis=1)
    node = jnp.where(owner > 0, (recipes.first_node - start)[owner] + element, 0)
    heading = jnp.where((owner > 0) & (owner != _MENU), heading[owner], 0)
    gate = jnp.where(owner == _MENU, tables.MENU_OPEN, tables.ALWAYS)
    return Page.of(site_tables.nodes, node, heading, cell[owner], gate, signal=jnp.zeros_like(gate))
