"""The tables that sites compile to, and the codes that they hold.

Axes: E elements on a page, C cells, R rows, U words of an instruction, F facts, S signals.
A fact is one test on a cell, and a signal is a set of facts that must all be true. Each is a bit in a row of uint32
words. Most banks need one word, and then their tables and scenes have no axis for the words.
"""

from typing import Any

from flax import struct
from jax import Array

from gwob_jax.core.arrays import Code, Table
from gwob_jax.page.tables import PageTables

ALWAYS, NOTHING = 0, -1  # the signal of no facts, and no id or slot


class Content(Code):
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
    REQUIRE = 7  # it writes nothing, and unless its tests pass the click loses


class Ending(Code):
    NONE = 0
    SUBMIT = 1
    LEAVE = 2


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
    box: Table | None  # uint32, as `packed_box` gives it

    @staticmethod
    def pack(
        cell: int, show: int, enable: int, content: int, restyles: bool, is_shared: bool, takes_focus: bool
    ) -> int:
        signals = _packed_signal(show, 8, 24) | _packed_signal(enable, 13, 27)
        return cell | signals | content << 18 | restyles << 21 | is_shared << 22 | takes_focus << 23

    cell = property(lambda self: _bits(self.codes, 0, 8))
    show = property(lambda self: _signal(self.codes, 8, 24))
    enable = property(lambda self: _signal(self.codes, 13, 27))
    content = property(lambda self: _bits(self.codes, 18, 3))
    restyles = property(lambda self: _bits(self.codes, 21, 1))  # while it is selected, it has the next look
    is_shared = property(lambda self: _bits(self.codes, 22, 1) > 0)  # with other pages
    takes_focus = property(lambda self: _bits(self.codes, 23, 1) > 0)


class Behaviours(struct.PyTreeNode):
    """What a click does. Row 0 does nothing."""

    operations: Table  # [behaviours, most operations, 4] int32: Does, cell, value, signal
    checks: Table  # [behaviours] uint32, a bit for each form
    ending: Table  # [behaviours] uint8 Ending


class Cells(struct.PyTreeNode):
    """Each is [sites, C]."""

    initial: Table  # int32 Held
    wanted: Table  # int32, or NOTHING
    entries: Table  # int32 row of `Tables.entries`
    codes: Table  # uint32, as `pack` gives them

    @staticmethod
    def pack(twin: int, live: int, form: int, is_checked: bool, required: bool, starts_right: bool) -> int:
        return twin | _packed_signal(live, 8, 21) | form << 13 | is_checked << 18 | required << 19 | starts_right << 20

    twin = property(lambda self: _bits(self.codes, 0, 8))  # the cell that it must equal, or itself
    live = property(lambda self: _signal(self.codes, 8, 21))
    form = property(lambda self: _bits(self.codes, 13, 5))
    is_checked = property(lambda self: _bits(self.codes, 18, 1) > 0)
    required = property(lambda self: _bits(self.codes, 19, 1) > 0)
    starts_right = property(lambda self: _bits(self.codes, 20, 1) > 0)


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
    steps: Table  # [steps, n] int32: page or NOTHING, slot, source, once, and each test's cell, value and holds
    places: Table  # [P] int32, from 0; P is the most that a plan has


class Tables(PageTables):
    pages: Page
    behaviours: Behaviours
    entries: (
        Table  # [lists, R + 1 + spans] int32 Held or NOTHING for each row and span; between them 1 if it takes copies
    )
    cells: Cells
    conditions: Conditions
    tasks: Tasks
    plans: Plans
    num_sites: Table  # [] int32
    fingerprint: Table  # [] uint32
