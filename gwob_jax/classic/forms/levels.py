"""Designs as arrays, compiled on the device a page at a time."""

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from gwob_jax.classic.dom.config import ORIGINAL_ELEMENTS, Config
from gwob_jax.classic.dom.nodes import Effect
from gwob_jax.classic.dom.tables import ALWAYS, MENU_OPEN, Page
from gwob_jax.classic.forms.design.primitives import NUMBERED, NUMBERED_BLOCKS
from gwob_jax.classic.forms.design.reading import EVERY_PAGE, load_designs
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.classic.forms.library import DUMMY_FIELD, EXTRA_BLOCKS
from gwob_jax.classic.forms.tables import FormTables, Recipes, Site
from gwob_jax.core import cpu
from gwob_jax.core.arrays import Table, is_set, row_of, running_sum, take, union
from gwob_jax.errors import InputError

LEVEL_ENTRIES = 64

_BLOCKS = len(NUMBERED) + len(EXTRA_BLOCKS)
_PAGE, _LAST_PAGE, _FORM, _PLAIN_NEXT, _PLAIN_SUBMIT, _MENU = range(len(NUMBERED), _BLOCKS)
_NAVBAR = NUMBERED.index("navbar")
_KEYS = sum(bool(block.field and block.field.key) for block in NUMBERED_BLOCKS.values())
_HEADINGS = [NUMBERED.index(name) for name, b in NUMBERED_BLOCKS.items() if any(n.is_heading for n, _ in b.root.walk())]
_FIELD_IDS = np.arange(DUMMY_FIELD, DUMMY_FIELD + 1 + _KEYS, dtype=np.int32)


class Level(struct.PyTreeNode):
    """A design from the 40 primitives, as CoDE writes one. Any values give a site that can be won.

    `primitive` and `page` are [entries] integers: each entry puts that primitive on that page.

    Example:
        level = gwob_jax.Level.from_design(gwob_jax.load_designs("login:1")[0])
    """

    primitive: Table  # [entries] int8: 1 to 40 in sorted order; anything else adds nothing
    page: Table  # [entries] int8; below 0 means every page

    @classmethod
    def from_design(cls, design: object, entries: int = LEVEL_ENTRIES) -> "Level":
        (site, *others) = load_designs(design)
        record = site.to_json()
        if others or "dependencies" in record or not set(record["action"]) <= set(NUMBERED):
            raise InputError("a level is one design of the 40 numbered primitives, without dependencies")
        if (missing := entries - len(record["action"])) < 0:
            raise InputError(f"the design has {len(record['action'])} entries but the level holds {entries}")
        columns = [NUMBERED.index(name) for name in record["action"]], record["action_page"]
        return cls(*(np.pad(np.array(column, np.int8), (0, missing)) for column in columns))

    def to_design(self) -> Design:
        primitive = np.where(_is_used(self), self.primitive, 0)
        return load_designs({"action": primitive, "action_page": np.maximum(self.page, EVERY_PAGE)})[0]

    def _repr_png_(self) -> bytes | None:
        return self.to_design()._repr_png_() if np.ndim(self.primitive) == 1 else None


def _is_used(level: Level) -> Table:
    return (level.primitive > 0) & (level.primitive < len(NUMBERED))


def check_levels_fit(config: Config) -> None:
    """A level cannot be refused on the device, so the env must hold the largest one."""
    largest = Config() if config.actionable else Config(elements=ORIGINAL_ELEMENTS)
    if config.quirks or config.shop:
        raise InputError("levels need Forms-v0 with the corrected rules")
    if config.elements < largest.elements or config.fields < largest.fields or config.decoys < 2:
        raise InputError("levels need at least the default max_elements, max_fields and max_decoys")


def _asked_fields(level: Level, recipes: Recipes) -> Array:
    """A uint32 with a bit for the dummy and for each row of Fields that the level uses. They are in key order."""
    field = take(recipes.field, jnp.where(_is_used(level), level.primitive, 0))
    return union(field > 0, jnp.uint32(1) << field.astype(jnp.uint32)) | 1 << DUMMY_FIELD


def _place_among(field: Table, asked: Array) -> Array:
    """Each field's place among those asked."""
    return jnp.bitwise_count(asked & (jnp.uint32(1) << field.astype(jnp.uint32)) - 1).astype(jnp.int32)


def _num_pages(level: Level) -> Array:
    return 1 + jnp.where(_is_used(level), level.page, 0).max(initial=0).astype(jnp.int32)


def level_site(level: Level, config: Config, site_tables: FormTables) -> Site:
    asked = _asked_fields(level, site_tables.recipes)
    row = jnp.where(is_set(asked, _FIELD_IDS), _place_among(_FIELD_IDS, asked), config.rows)
    field = jnp.zeros(config.rows, jnp.int32).at[row].set(_FIELD_IDS, mode="drop")
    num_fields = jnp.bitwise_count(asked).astype(jnp.int32) - 1
    return Site(jnp.int32(0), _num_pages(level), num_fields, row_of(site_tables.fields, field))


def _document_order(level: Level, page: Array, recipes: Recipes) -> Array:
    """[blocks] int32 keys, below 2 x entries + 4, that sort the page's blocks; -1 for those that are not on it."""
    entries, block, is_last = len(level.primitive), jnp.arange(_BLOCKS, dtype=jnp.int32), page == _num_pages(level) - 1
    on_page = _is_used(level) & ((level.page == page) | (level.page < 0))
    entry = jnp.where(on_page, jnp.arange(entries, dtype=jnp.int32), entries)
    position = jnp.full(_BLOCKS, entries, jnp.int32).at[level.primitive].min(entry, mode="drop")
    present = position < entries
    leads_on = present & (recipes.exit == jnp.where(is_last, Effect.FINISH, Effect.NEXT))
    latest_exit = leads_on & (position == jnp.where(leads_on, position, -1).max())

    form, exit, menu = entries + 1, 2 * entries + 2, 2 * entries + 3
    order = jnp.where(latest_exit, exit, 1 + position + recipes.in_form * form)
    order = jnp.where(present, order, -1)
    order = jnp.where(block == jnp.where(is_last, _LAST_PAGE, _PAGE), 0, order)
    order = jnp.where(block == _FORM, form, order)
    order = jnp.where((block == jnp.where(is_last, _PLAIN_SUBMIT, _PLAIN_NEXT)) & ~leads_on.any(), exit, order)
    return cpu.stored(jnp.where((block == _MENU) & present[_NAVBAR], menu, order))


def _sum_of_earlier(amount: Array, order: Array, keys: int) -> Array:
    """[blocks]: a counting sort, where comparing every pair of blocks would cost more than a policy."""
    key = jnp.maximum(order, 0)
    return take(running_sum(jnp.zeros(keys, jnp.int32).at[key].add(amount, mode="promise_in_bounds")), key) - amount


def _nearest_headings(order: Array, recipes: Recipes) -> Array:
    """[blocks] labels"""
    heading, nearest = jnp.zeros(_BLOCKS, jnp.int32), jnp.full(_BLOCKS, -1, jnp.int32)
    for block in _HEADINGS:
        nearer = (order[block] <= order) & (order[block] > nearest)
        heading, nearest = jnp.where(nearer, recipes.heading[block], heading), jnp.where(nearer, order[block], nearest)
    return heading


def _owners(start: Array, size: Array, elements: int) -> Array:
    """[E]: each element's block, or 0. A block marks its first element, and the mark runs on down the page."""
    mark = start << 8 | jnp.arange(_BLOCKS, dtype=jnp.int32)
    marks = jnp.zeros(elements, jnp.int32).at[jnp.where(size > 0, start, elements)].set(mark, mode="drop")
    return cpu.stored(jnp.where(cpu.leading(size.sum(), elements), jax.lax.cummax(marks) & 0xFF, 0))


def level_page(level: Level, page: Array, config: Config, site_tables: FormTables) -> Page:
    """The same row that the host compiler writes for this page."""
    recipes = site_tables.recipes
    order = _document_order(level, page, recipes)
    size, is_decoy = jnp.where(order >= 0, recipes.size, 0), (order >= 0) & recipes.is_decoy
    earlier = _sum_of_earlier(is_decoy.astype(jnp.int32) << 16 | size, order, 2 * len(level.primitive) + 4)
    start, decoys_before = earlier & 0xFFFF, earlier >> 16
    row = jnp.where(recipes.field > 0, _place_among(recipes.field, _asked_fields(level, recipes)), 0)
    cell = jnp.where(is_decoy, config.rows + decoys_before, row)

    owner, element = _owners(start, size, config.elements), jnp.arange(config.elements, dtype=jnp.int32)
    node = jnp.where(owner > 0, take(recipes.first_node - start, owner) + element, 0)
    heading = jnp.where((owner > 0) & (owner != _MENU), take(_nearest_headings(order, recipes), owner), 0)
    gate = jnp.where(owner == _MENU, MENU_OPEN, ALWAYS)
    return Page.of(site_tables.nodes, node, heading, take(cell, owner), gate, signal=jnp.zeros_like(gate))
