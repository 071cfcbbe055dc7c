"""The tables that pages compile to, and the codes that they hold.

Axes: N nodes, L looks, E elements on a page, R requirement rows, K tokens in a row.
"""

from collections.abc import Mapping
from enum import IntFlag
from typing import Any, Self

import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from gwob_jax.core.arrays import PyTree, Table, take
from gwob_jax.core.state import Observation
from gwob_jax.errors import InputError
from gwob_jax.page.tables import Reading

# Texts with fixed ids.
ABSENT, EMPTY, FALSE, TRUE = -1, 0, 1, 2

# A site's signals are the bits of one uint32. An element is shown once the bit of its gate is set.
ALWAYS, MENU_OPEN, FIRST_TRIGGER = 0, 1, 2


class Flag(IntFlag):
    """The bits of an element's `flags`.

    They are those of Forms-v0, Shop-v0 and Checkout-v0.

    Example:
        visited = observation["flags"] & gwob_jax.Flag.VISITED > 0  # [E] bool
    """

    VISITED = 1  # also an opened result and a tab that was read
    TAMPERED = 2
    FOCUSED = 4
    NEW = 8
    RESTYLED = 16  # a selected option, or the navbar's menu once closed again


class RowFlag(IntFlag):
    """The bits of a row's `row_flags`."""

    SEEN = 1  # its words are on a page of this product that was shown
    SEARCHED = 2


class Trait(IntFlag):
    """What controls make of a text."""

    NUMBER = 1
    TRUTHY = 2


class Words(struct.PyTreeNode):
    """Labels are the few strings of the site itself. Texts are values and what products say."""

    labels: Table  # [labels, K] int32 word ids
    texts: Table  # [texts, K] int32 word ids
    traits: Table  # [texts] uint8 Trait
    hashes: Table  # [vocabulary] uint32


class Looks(struct.PyTreeNode):
    """All that can be seen of a node. Nodes that look the same share a look; 0 is padding."""

    labels: Table  # [L, 4] uint16: tag, text, placeholder, classes
    tokens: Table  # [L, 3, 5, K] int32: the five attributes when plain, visited and restyled
    content_attribute: Table  # [L] uint8: which attribute the content goes in
    is_div: Table  # [L] bool
    depth: Table  # [L] uint8 in the tree
    anchor: Table  # [L] uint8 Anchor
    box: Table  # [L, 2, 4] float32, without and with a scrollbar
    growth: Table  # [L] float32
    starts_block: Table  # [L] bool; the next four are its block's
    block_height: Table  # [L, 2] float32
    block_growth: Table  # [L] float32
    margins: Table  # [L, 2] float32
    in_form: Table  # [L] bool


class Nodes(struct.PyTreeNode):
    """What each node does. Node 0 is padding."""

    look: Table  # [N] uint16
    content_kind: Table  # [N] uint8 Content
    option: Table  # [N] uint16 text: a radio's option, or else what the node holds at first
    effect: Table  # [N] uint8 Effect
    wired: Table  # [N] bool: takes its block's cell
    reach: Table  # [N, 3] int16: offset to the first element that it touches, their spacing, their count
    choice_list: Table  # [N] int32 row of `choices`
    choices: Table  # [lists, most options] int32 texts, ABSENT where unused


CODES = 5


class Page(struct.PyTreeNode):
    """One element or one page, or with a leading axis all the pages of a bank.

    A step is bound by the bytes that it moves, so each part of an observation reads a narrow column of its own.
    """

    look: Array  # [E] uint16
    heading: Array  # [E] uint16 label
    node: Array  # [E] uint16
    codes: Array  # [CODES x E] uint8, flat for a TPU: cell, display, signal, and the two bytes of option
    redirect: Array | None = None  # [E] int16 offset to the element that gets the action; quirks only

    @classmethod
    def of(cls, nodes: Any, node: Any, heading: Any, cell: Any, gate: Any, signal: Any) -> "Page":
        """From NumPy or JAX integers. `cell` is the block's, which only its wired nodes take."""
        option, display = nodes.option[node], (gate << 3 | nodes.content_kind[node]) + (node > 0)
        codes = cell * nodes.wired[node], display, signal, option >> 8, option & 0xFF
        stacked = node.__array_namespace__().stack([code.astype(np.uint8) for code in codes]).reshape(-1)
        return cls(nodes.look[node], heading.astype(np.uint16), node.astype(np.uint16), stacked)

    def _code(self, which: int) -> Array:
        if not self.node.ndim:
            return self.codes[which]
        size = self.node.shape[-1]
        return self.codes[..., which * size : (which + 1) * size]

    @property
    def cell(self) -> Array:
        """Where the control's content is kept; for a button, its place among the page's locks."""
        return self._code(0)

    @property
    def display(self) -> Array:
        """The gate and the Content, plus one; 0 for padding."""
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
    def content_kind(self) -> Array:
        """Its Content. For padding it is none of them."""
        return (self.display - 1) & 0x7


class Tables(struct.PyTreeNode):
    """What every family of pages has. Each adds tables of its own."""

    words: Words
    looks: Looks
    roles: Table  # [L] uint8 Role
    nodes: Nodes
    pages: Page
    known: Table  # [4] int32: how many texts, labels, queries and phrases these tables hold
    fingerprint: Table  # [] uint32 checksum of the bank and of whatever was added to it

    def without_words(self) -> Self:
        """For an ablation: every word reads as the same one."""
        return self.replace(words=self.words.replace(hashes=0 * self.words.hashes))

    def without_labels(self) -> Self:
        """For an ablation: no element has a label or a placeholder."""
        return self.replace(looks=self.looks.replace(labels=jnp.asarray(self.looks.labels).at[:, 1:3].set(0)))

    def recorded(self) -> dict[str, PyTree]:
        return {"words": self.words, "looks": self.looks, "roles": self.roles}

    def read(self, observation: Observation) -> Reading:
        check_compact(observation, "read_observation")
        named = take(self.looks.labels, observation["look"])
        labels = {"label": named[..., 1], "placeholder": named[..., 2]}
        labels |= {name: observation[name] for name in ("heading", "row_key")}
        tokens = {name: take(self.words.labels, ids) for name, ids in labels.items()}
        tokens |= {name: take(self.words.texts, observation[name]) for name in ("content", "row_value")}
        hashes = {name: take(self.words.hashes, ids) for name, ids in tokens.items()}
        return Reading(take(self.roles, observation["look"]), tokens, hashes)


class VisibleTables(Tables):
    """What a network is handed. `nodes`, `pages` and `fingerprint` are None."""

    has_shop: bool = struct.field(pytree_node=False)

    def visible(self) -> Self:
        return self


def check_compact(observation: Any, reader: str) -> None:
    if not isinstance(observation, Mapping) or "heading" not in observation:
        raise InputError(f"{reader} reads the compact observation of a form or a shop, not a dense, flat or other one")
