"""The tables that a compiled website is, and the codes that they hold.

Axes: N nodes, L looks, E elements on a page, R requirement rows, G the dummy and product rows,
P products, O option buttons, K tokens in a row.
"""

from enum import IntEnum, IntFlag
from typing import Any

import numpy as np
from flax import struct

Array = Any  # NumPy while compiling, JAX afterwards

# Texts with fixed ids. The cart's totals follow them.
ABSENT, EMPTY, FALSE, TRUE, FIRST_CART_TOTAL = -1, 0, 1, 2, 3

# A site's signals are the bits of one uint32. An element is shown once the bit of its gate is set.
ALWAYS, MENU_OPEN, FIRST_TRIGGER = 0, 1, 2
LOCKS_PER_PAGE = 5  # no lock, then one for each of the four buttons


class RowKind(IntEnum):
    """What a requirement row asks for."""

    NONE = 0
    FIELD = 1
    KIND = 2
    ATTRIBUTE = 3
    OPTION = 4
    PRICE = 5


class Trait(IntFlag):
    """What controls make of a text."""

    NUMBER = 1
    TRUTHY = 2


class Place(IntFlag):
    """Where a product has a phrase. A fact is `term << PLACE_BITS | places`."""

    DESCRIPTION = 1
    FEATURES = 2
    REVIEWS = 4
    TITLE = 8
    LABEL = 16


PLACE_BITS = 5


class Words(struct.PyTreeNode):
    """Labels are the few strings of the site itself. Texts are values and what products say."""

    labels: Array  # [labels, K] int32 word ids
    texts: Array  # [texts, K] int32 word ids
    traits: Array  # [texts] uint8 Trait
    hashes: Array  # [vocabulary] uint32


class Looks(struct.PyTreeNode):
    """All that can be seen of a node. Nodes that look the same share a look; 0 is padding."""

    labels: Array  # [L, 4] uint16: tag, text, placeholder, classes
    tokens: Array  # [L, 3, 5, K] int32: the five attributes when plain, visited and restyled
    content_attribute: Array  # [L] uint8: which attribute the content goes in
    is_div: Array  # [L] bool
    depth: Array  # [L] uint8 in the tree
    anchor: Array  # [L] uint8 Anchor
    box: Array  # [L, 2, 4] float32, without and with a scrollbar
    growth: Array  # [L] float32
    starts_block: Array  # [L] bool; the next four are its block's
    block_height: Array  # [L, 2] float32
    block_growth: Array  # [L] float32
    margins: Array  # [L, 2] float32
    in_form: Array  # [L] bool


class Nodes(struct.PyTreeNode):
    """What each node does. Node 0 is padding."""

    look: Array  # [N] uint16
    shows: Array  # [N] uint8 Shows
    option: Array  # [N] uint16 text: a radio's option, or else what the node holds at first
    effect: Array  # [N] uint8 Effect
    wired: Array  # [N] bool: takes its block's cell
    reach: Array  # [N, 3] int16: offset to the first element that it touches, their spacing, their count
    choice_list: Array  # [N] int32 row of `choices`
    choices: Array  # [lists, most options] int32 texts, ABSENT where unused


CODES = 5


class Page(struct.PyTreeNode):
    """One element or one page, or with a leading axis all the pages of a bank.

    A step is bound by the bytes that it moves, so each part of an observation reads a narrow column of its own.
    """

    look: Array  # [E] uint16
    heading: Array  # [E] uint16 label
    node: Array  # [E] uint16
    codes: Array  # [CODES, E] uint8: cell, display, signal, and the two bytes of option
    redirect: Array | None = None  # [E] int16 offset to the element that gets the action; quirks only

    @classmethod
    def of(cls, nodes: Nodes, node: Array, heading: Array, cell: Array, gate: Array, signal: Array) -> "Page":
        """From NumPy or JAX integers. `cell` is the block's, which only its wired nodes take."""
        option, display = nodes.option[node], (gate << 3 | nodes.shows[node]) + (node > 0)
        codes = cell * nodes.wired[node], display, signal, option >> 8, option & 0xFF
        stacked = node.__array_namespace__().stack([code.astype(np.uint8) for code in codes])
        return cls(nodes.look[node], heading.astype(np.uint16), node.astype(np.uint16), stacked)

    def _code(self, which: int) -> Array:
        return self.codes[..., which, :] if self.node.ndim else self.codes[which]

    @property
    def cell(self) -> Array:
        """Where the control's content is kept; for a button, its place among the page's locks."""
        return self._code(0)

    @property
    def display(self) -> Array:
        """The gate and the Shows, plus one; 0 for padding."""
        return self._code(1)

    @property
    def signal(self) -> Array:
        """The bit that visiting the control sets."""
        return self._code(2)

    @property
    def option(self) -> Array:
        """A text, as in Nodes."""
        return self._code(3).astype(np.int32) << 8 | self._code(4)

    @property
    def gate(self) -> Array:
        """The signal that must be set for the element to be shown."""
        return self.display >> 3

    @property
    def shows(self) -> Array:
        """Its Shows. For padding it is none of them."""
        return (self.display - 1) & 0x7


POOL_SIZE_BITS = 10


class Fields(struct.PyTreeNode):
    """Profile fields: all that a library knows, where 0 is none and 1 the dummy, or those of a site's rows."""

    key: Array  # [fields] uint16 label
    initial: Array  # [fields] uint16 text that its control holds at first
    pool: Array  # [fields] uint32: where its values start in Tables.pool, and below that their number


class Site(struct.PyTreeNode):
    """One site, or with a leading axis those of a bank."""

    first_page: Array  # [] int32
    num_pages: Array  # [] int32
    num_fields: Array  # [] int32
    rows: Fields  # [R]


class Recipes(struct.PyTreeNode):
    """What compiling on the device needs to know of the 41 numbered primitives and the frames after them."""

    first_node: Array  # [blocks] int32
    size: Array  # [blocks] int32
    in_form: Array  # [blocks] bool
    exit: Array  # [blocks] int32 Effect
    field: Array  # [blocks] int32 row of Fields; they are in the order of their keys
    is_decoy: Array  # [blocks] bool
    heading: Array  # [blocks] int32 label


class Requirements(struct.PyTreeNode):
    """What a shopper asks for, as the verifier reads it."""

    kind: Array  # [G] uint8 RowKind
    term: Array  # [G] int32 phrase, 0 for the price and for padding
    group: Array  # [G] int32 phrase that names an option's group, or 0
    budget: Array  # [] int32 cents


class Offer(struct.PyTreeNode):
    """A product as the verifier reads it, or with a leading axis all of them."""

    cents: Array  # [] int32
    facts: Array  # [most facts] int32, see Place
    option_term: Array  # [O] int32 phrase, 0 for padding
    option_group: Array  # [O] int32 phrase


class Listings(struct.PyTreeNode):
    """What the products' pages print."""

    printed: Array  # [P, TITLE_ROWS + 1 + O] int32 texts: title, price and options; ABSENT where unused
    title_terms: Array  # [P, most] int32 phrases
    option_heading: Array  # [P, O] uint16 label
    tab_start: Array  # [P, 3] int32 into `lines`
    tab_rows: Array  # [P, 3] int32
    lines: Array  # [rows] int32 texts


class Task(struct.PyTreeNode):
    """One goal, or with a leading axis all of them."""

    wanted: Requirements
    key: Array  # [G] uint16 label
    value: Array  # [G] int32 text
    query: Array  # [G] int32 row of Shop.results that searching with the row gives; 0 for none
    target: Array  # [] int32 a product that meets the goal, for the expert alone
    goal: Array  # [] int32 by which the host finds the instruction


class Shop(struct.PyTreeNode):
    offers: Offer
    listings: Listings
    tasks: Task
    num_tasks: Array  # [] int32
    results: Array  # [queries, max_results] int32 products, ABSENT where unused


class Tables(struct.PyTreeNode):
    words: Words
    looks: Looks
    nodes: Nodes
    fields: Fields
    pool: Array  # [values] int32 texts that profiles are drawn from
    recipes: Recipes
    pages: Page
    locks: Array  # [pages, LOCKS_PER_PAGE] uint32 signals that each button waits for
    sites: Site
    num_sites: Array  # [] int32
    fingerprint: Array  # [] uint32 checksum of the bank as first compiled
    shop: Shop | None = None
