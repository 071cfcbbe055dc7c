"""A site as the compiler takes it: a tree of nodes over a few named cells.

A cell holds a text or a whole number, and starts empty unless it says otherwise. Nodes show and are enabled by
tests on cells, and a click runs operations on them. Tabs, dialogs and the like are made of nothing more.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gwob_jax.page.library import Look
from gwob_jax.sites.controls import Control
from gwob_jax.sites.tables import Content, Does, Ending

Value = str | int

PAGE = "#page"  # the cell that holds the number of the page


class Test(NamedTuple):
    """The cell holds one of the values, or with `holds=False` none of them."""

    cell: str
    values: tuple[Value, ...]
    holds: bool = True

    def passes(self, value: Value) -> bool:
        return any(is_same(value, other) for other in self.values) == self.holds


def is_same(first: Value, second: Value) -> bool:
    """An empty cell is also 0."""
    return (first or "") == (second or "")


def equals(cell: str, value: Value) -> Test:
    return Test(cell, (value,))


def differs(cell: str, value: Value) -> Test:
    return Test(cell, (value,), False)


NEVER = equals(PAGE, -1)


class Operation(NamedTuple):
    does: Does
    cell: str
    value: Value = ""  # for COPY, the cell that is read
    when: tuple[Test, ...] = ()  # judged before the click


@dataclass(slots=True, eq=False)
class Node:
    """An element. Its conditions and pages hold for its children, and so does its behaviour if they have none."""

    look: Look
    text: str = ""
    children: Sequence["Node"] = ()
    show: tuple[Test, ...] = ()
    enable: tuple[Test, ...] = ()
    pages: Sequence[int] | None = None  # None for all of its parent's
    content: Content = Content.TEXT
    cell: str = PAGE
    option: Value | None = None  # it is selected while its cell holds this
    selected_look: Look | None = None
    operations: tuple[Operation, ...] = ()
    checks: tuple[int, ...] = ()  # the forms that must be valid, or else their errors show and nothing more happens
    ending: Ending = Ending.NONE
    takes_focus: bool = False
    box: tuple[float, float, float, float] = (0, 0, 0, 0)  # left, top, width, height
    source: int = -1  # its control's index in the HTML that it came from

    @property
    def acts(self) -> bool:
        return bool(self.operations or self.ending)


@dataclass(frozen=True, slots=True)
class Cell:
    initial: Value = ""
    control: Control | None = None  # what it makes of a value that is entered
    title: str = ""  # for people
    form: int | None = None  # None is never checked
    required: bool = False
    same_as: str | None = None
    live: tuple[Test, ...] = ()  # it is checked and judged only while these pass


class Wanted(NamedTuple):
    value: Value
    key: str | None = None  # of the row that gives it


class Step(NamedTuple):
    """The expert takes the first step whose node can be used and whose tests pass."""

    node: Node
    source: str | Node | None = None  # a row's key, or the node whose text is copied; None just clicks
    when: tuple[Test, ...] = ()  # of one value each
    once: bool = False  # only while the node is untouched


@dataclass(eq=False)
class Blueprint:
    """Submitting wins if each cell in `wanted` holds its value. The compiler works out a plan if none is given."""

    body: Sequence[Node]
    profile: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[str, Cell] = field(default_factory=dict)
    wanted: Mapping[str, Wanted] = field(default_factory=dict)
    instruction: Sequence[str] = ()  # word by word
    plan: Sequence[Step] | None = None
    name: str = ""
    source: str = ""  # where it came from, for messages
    text: str = ""  # the instruction as it is written
    first_cells: Sequence[str] = ()  # they follow the page's in this order, so that a back end can find them

    def cell(self, name: str) -> Cell:
        return self.cells.get(name, _PLAIN)

    def title(self, name: str) -> str:
        return self.cell(name).title or name


_PLAIN = Cell()
