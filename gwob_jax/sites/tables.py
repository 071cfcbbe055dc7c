"""The tables that sites compile to, and the codes that they hold.

Axes: E elements on a page, C cells, R rows, U words of an instruction, F facts, S signals.
A fact is one test on a cell, and a signal is a set of facts that must all be true. Each is a bit in a row of uint32
words. Most banks need one word, and then their tables and scenes have no axis for the words.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntFlag
from typing import Any, Self

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.core.arrays import Code, Table, take
from gwob_jax.core.state import Observation
from gwob_jax.dom.reading import Reading

# Strings with fixed ids. TICKED is what a ticked box holds, and GARBLED what is left of typing twice into one box.
TICKED, GARBLED = "True", "…"
TICKED_ID, GARBLED_ID = 1, 2
POOL = 1024  # strings in a pool of words that are drawn again at each reset; pool i starts at id (i + 1) x POOL

ALWAYS, NOTHING = 0, -1  # the signal of no facts, and no id or slot


class SiteFlag(IntFlag):
    """The bits of an element's `flags` in Sites-v0. MiniWoB-v0 has the first two.

    Example:
        assert gwob_jax.SiteFlag(5) == gwob_jax.SiteFlag.TOUCHED | gwob_jax.SiteFlag.SELECTED
    """

    TOUCHED = 1
    FOCUSED = 2
    SELECTED = 4  # the open tab or section, a ticked box
    DISABLED = 8
    INVALID = 16


class Shows(Code):
    """What an element's `content` is."""

    PADDING = 0
    TEXT = 1
    VALUE = 2  # its cell's
    TICK = 3  # TICKED while it is selected
    ERROR = 4  # its text; the element is there only while its cell is marked


class Does(Code):
    NOTHING = 0
    SET = 1
    TOGGLE = 2  # between the value and empty
    ADD = 3
    COPY = 4
    ENTER = 5  # the action's value
    APPEND = 6  # the same, but it garbles what the cell already holds


class Ending(Code):
    NONE = 0
    SUBMIT = 1
    LEAVE = 2


@dataclass(frozen=True)
class Sizes:
    """The static half of an env of sites. Equal sizes share one trace."""

    elements: int = 64
    cells: int = 32
    rows: int = 24  # row 0 is empty, and stands for a plain click
    words: int = 16
    copying: bool = False  # whether an action can enter another element's content
    boxes: bool = False
    flags: int = sum(SiteFlag)  # those that are observed
    pools: int = 0

    @property
    def sources(self) -> int:
        return self.rows + self.elements * self.copying


def _bits(word: Any, start: int, count: int) -> Any:
    return (word >> start & (1 << count) - 1).astype("int32")


def _packed_signal(signal: int, start: int, word_start: int) -> int:
    """Its place within its word takes five bits, and the number of that word three."""
    return (signal & 31) << start | signal >> 5 << word_start


def _signal(codes: Any, start: int, word_start: int) -> Any:
    return _bits(codes, start, 5) | _bits(codes, word_start, 3) << 5


class Held(struct.PyTreeNode):
    """What a cell holds, with two marks, in one int32 so that one look-up gives all three."""

    word: Any

    @classmethod
    def of(cls, value: Any, is_malformed: Any = False) -> "Held":
        return cls(value * 4 + is_malformed)

    @property
    def value(self) -> Array:
        """A string's id, or a number."""
        return self.word >> 2

    @property
    def is_malformed(self) -> Array:
        return self.word & 1 > 0

    @property
    def is_marked(self) -> Array:
        """Whether its error shows."""
        return self.word & 2 > 0

    def marked(self, on: Array) -> "Held":
        return Held(self.word & ~2 | on.astype("int32") << 1)


class Page(struct.PyTreeNode):
    """One element, or [E] for a page, or [pages, E] for a bank."""

    look: Table  # int32
    text: Table  # int32 string
    option: Table  # int32: it is selected while its cell holds this
    codes: Table  # uint32, as `pack` gives them
    behaviour: Table  # int32 row of Behaviours
    box: Table | None  # uint32 of four bytes: left, top, width and height, in units of 2 pixels

    @staticmethod
    def pack(cell: int, show: int, enable: int, shows: int, restyles: bool, stays: bool, takes_focus: bool) -> int:
        signals = _packed_signal(show, 8, 24) | _packed_signal(enable, 13, 27)
        return cell | signals | shows << 18 | restyles << 21 | stays << 22 | takes_focus << 23

    @staticmethod
    def pack_box(pixels: Iterable[float]) -> int:
        return int.from_bytes(bytes([min(max(round(side / 2), 0), 255) for side in pixels]))

    cell = property(lambda self: _bits(self.codes, 0, 8))
    show = property(lambda self: _signal(self.codes, 8, 24))
    enable = property(lambda self: _signal(self.codes, 13, 27))
    shows = property(lambda self: _bits(self.codes, 18, 3))
    restyles = property(lambda self: _bits(self.codes, 21, 1))  # while it is selected, it has the next look
    stays = property(lambda self: _bits(self.codes, 22, 1) > 0)  # other pages have it too
    takes_focus = property(lambda self: _bits(self.codes, 23, 1) > 0)


class Behaviours(struct.PyTreeNode):
    """What a click does. Row 0 does nothing."""

    operations: Table  # [behaviours, OPERATIONS, 4] int32: Does, cell, value, signal
    checks: Table  # [behaviours] uint32, a bit for each form
    ending: Table  # [behaviours] uint8 Ending


class Cells(struct.PyTreeNode):
    """Each is [sites, C]."""

    initial: Table  # int32 Held
    wanted: Table  # int32, or NOTHING
    entries: Table  # int32 row of `Tables.entries`
    codes: Table  # uint32, as `pack` gives them

    @staticmethod
    def pack(twin: int, live: int, form: int, is_checked: bool, required: bool, stays: bool) -> int:
        return twin | _packed_signal(live, 8, 21) | form << 13 | is_checked << 18 | required << 19 | stays << 20

    twin = property(lambda self: _bits(self.codes, 0, 8))  # the cell that it must equal, or itself
    live = property(lambda self: _signal(self.codes, 8, 21))
    form = property(lambda self: _bits(self.codes, 13, 5))
    is_checked = property(lambda self: _bits(self.codes, 18, 1) > 0)
    required = property(lambda self: _bits(self.codes, 19, 1) > 0)
    stays = property(lambda self: _bits(self.codes, 20, 1) > 0)  # what is wanted is what it starts with


class Conditions(struct.PyTreeNode):
    cell: Table  # [sites, F] uint8 of each fact
    value: Table  # [sites, F] int32
    negated: Table  # [sites, words] uint32
    needs: Table  # [sites, S, words] uint32: the facts of each signal
    first_alike: Any = None  # [sites] int32: the first site with the same ones, whose rows are likelier to be cached


class Tasks(struct.PyTreeNode):
    first_page: Table  # [sites] int32
    row_key: Table  # [sites, R] int32 string
    row_value: Table  # [sites, R] int32 string
    instruction: Table  # [sites, U] int32 string
    plan: Table  # [sites, 2] int32: its first step, and their number


class Plans(struct.PyTreeNode):
    steps: Table  # [steps, 10] int32: page or NOTHING, slot, source, once, and twice (cell, value, holds)
    places: Table  # [P] int32, from 0; P is the most that a plan has


class Strings(struct.PyTreeNode):
    """What can be read off each distinct string. `words.py` defines these."""

    words: Table  # [strings, K] uint32 hashes
    grams: Table  # [strings, G] uint16
    signature: Table  # [strings, 8] uint32
    numbers: Table  # [strings, 3] float32, NaN where there are fewer
    ends: Table  # [strings, 3] uint32


class Looks(struct.PyTreeNode):
    """Elements that look the same share a look; 0 is padding."""

    role: Table  # [looks] uint8 Role
    depth: Table  # [looks] uint8
    traits: Table  # [looks, 2] bool: required, read-only
    colours: Table  # [looks, 2, 4] uint8: background and text, as RGBA
    texts: Table  # [looks, len(TEXTS)] int32 string
    grams: Table  # [looks, G] uint16 of all its texts
    signatures: Table  # [looks, 2, 8] uint32: of its own words, and of its heading


TEXTS = ("tag", "label", "placeholder", "near", "heading", "name", "id", "classes", "options")


class Tables(struct.PyTreeNode):
    """`strings` and `looks` are all that a policy may read. The rest holds the answers."""

    strings: Strings
    looks: Looks
    pages: Page
    behaviours: Behaviours
    entries: Table  # [lists, R + 1] int32 Held or NOTHING, for each row; the last is 1 if it takes copied text
    cells: Cells
    conditions: Conditions
    tasks: Tasks
    plans: Plans
    num_sites: Table  # [] int32
    fingerprint: Table  # [] uint32

    @classmethod
    def of_words(cls, strings: Strings, looks: Looks) -> "Tables":
        """With None for all the rest."""
        return Tables(strings, looks, *[None] * 9)  # type: ignore[arg-type,call-arg]

    def visible(self) -> "Tables":
        return Tables.of_words(self.strings, self.looks)

    def without_words(self) -> Self:
        """For an ablation. Numbers stay, and so does whether two strings are the same."""
        strings, looks = (jax.tree.map(jnp.zeros_like, part) for part in (self.strings, self.looks))
        looks = self.looks.replace(grams=looks.grams, signatures=looks.signatures)
        return self.replace(strings=strings.replace(numbers=self.strings.numbers), looks=looks)

    def read(self, observation: Observation) -> Reading:
        texts = take(self.looks.texts, observation["look"])
        ids = {name: texts[..., i] for i, name in enumerate(TEXTS)}
        ids |= {name: observation[name] for name in ("content", "row_key", "row_value", "instruction")}
        words = {name: take(self.strings.words, strings) for name, strings in ids.items()}
        return Reading(take(self.looks.role, observation["look"]), {}, words)


class TrainingTables(Tables):
    """What a network is handed in training."""

    salt: Table  # [] uint32, another in each update, for noise that acting and learning must share
