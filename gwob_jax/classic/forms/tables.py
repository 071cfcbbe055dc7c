"""The tables of a bank of forms, and a form's scene. Axes are named in dom/tables.py."""

from typing import Any

from flax import struct

from gwob_jax.classic.dom.tables import Tables, VisibleTables
from gwob_jax.core.arrays import Table

FIRST_CART_TOTAL = 3  # the texts of the cart's totals follow those with fixed ids
LOCKS_PER_PAGE = 5  # no lock, then one for each of the four buttons
POOL_SIZE_BITS = 10


class Fields(struct.PyTreeNode):
    """Profile fields: all that a library knows, where 0 is none and 1 the dummy, or those of a site's rows."""

    key: Table  # [fields] uint16 label
    initial: Table  # [fields] uint16 text that its control holds at first
    pool: Table  # [fields] uint32: where its values start in Tables.pool, and below that their number


class Site(struct.PyTreeNode):
    """One site, or with a leading axis those of a bank."""

    first_page: Table  # [] int32
    num_pages: Table  # [] int32
    num_fields: Table  # [] int32
    rows: Fields  # [R]


class Recipes(struct.PyTreeNode):
    """What compiling on the device needs to know of the 41 numbered primitives and the frames after them."""

    first_node: Table  # [blocks] int32
    size: Table  # [blocks] int32
    in_form: Table  # [blocks] bool
    exit: Table  # [blocks] int32 Effect
    field: Table  # [blocks] int32 row of Fields; they are in the order of their keys
    is_decoy: Table  # [blocks] bool
    heading: Table  # [blocks] int32 label


class FormTables(Tables):
    fields: Fields
    pool: Table  # [values] int32 texts that profiles are drawn from
    recipes: Recipes
    locks: Table  # [pages, LOCKS_PER_PAGE] uint32 signals that each button waits for
    sites: Site
    num_sites: Table  # [] int32
    shop: Any = None  # the catalogue's tables, where the bank also has a shop's pages

    def visible(self) -> "VisibleTables":
        return VisibleTables(self.words, self.looks, self.roles, None, None, self.known, None, self.shop is not None)  # type: ignore[arg-type]
