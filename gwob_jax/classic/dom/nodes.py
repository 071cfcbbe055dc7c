"""The parts that pages are made of: nodes, and blocks of nodes that stack down a page."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum

from gwob_jax.render import Box
from gwob_jax.shop.tables import Move

TRUE_TEXT, FALSE_TEXT = "true", "false"  # what a checkbox or a radio holds

SCROLLBAR_WIDTH = 15  # a page taller than the window loses this much width


class Effect(IntEnum):
    """What acting on a node does. The step knows these, and nothing of primitives."""

    NONE = 0
    CLICK = 1  # marks the node and does no more
    VISIT = 2  # like CLICK, but leaves no tampered mark
    FILL = 3
    FILL_NUMBER = 4
    PICK = 5  # a select
    CHOOSE = 6  # a radio
    TOGGLE = 7
    FOCUS = 8  # a label: clicks its input
    FOCUS_TOGGLE = 9  # a checkbox's label
    REVEAL = 10
    NEXT = 11  # leads on, except on the last page
    FINISH = 12  # submits, only on the last page
    LOSE = 13
    SEARCH = Move.SEARCH
    OPEN = Move.OPEN
    MORE = Move.MORE
    BACK = Move.BACK
    HOME = Move.HOME
    READ = Move.READ
    SELECT = Move.SELECT
    BUY = Move.BUY


CONTROLS = (Effect.FILL, Effect.FILL_NUMBER, Effect.PICK, Effect.CHOOSE, Effect.TOGGLE)


class Content(IntEnum):
    """How a node's changing content follows from the cell that it is wired to."""

    FIXED = 0  # whatever `option` says, which is mostly nothing
    VALUE = 1  # the cell is the node's value
    TEXT = 2  # the cell is the node's text
    CHECKED = 3  # true when the cell equals the node's option
    CHECKED_HERE = 4  # the same, but only once this very node was clicked


class Anchor(IntEnum):
    """What a node's box is measured from."""

    BLOCK = 0
    MENU = 1  # the top of the block that opened it
    WINDOW = 2
    PAGE = 3  # this and the next two reach down to the page's bottom
    CONTAINER = 4
    FORM = 5


@dataclass(frozen=True)
class Node:
    """One element. `id` may hold '{p}' for the page number, and the top of `box` is from the block's top."""

    tag: str
    classes: str
    box: Box
    children: tuple["Node", ...] = ()
    id: str = ""
    text: str = ""
    placeholder: str = ""
    narrowing: Box = (0, 0, 0, 0)  # added to `box` when the page has a scrollbar
    effect: Effect = Effect.NONE
    content_kind: Content = Content.FIXED
    option: str = ""  # the value that a radio stands for
    name: str | None = None  # what a screen reader says; None leaves it out of the actionable view
    growth: float = 0  # extra height while the menu is open
    restyled: str = ""  # the classes in the node's other state: closed again, or selected
    anchor: Anchor = Anchor.BLOCK

    def walk(self, depth: int = 0) -> Iterator[tuple["Node", int]]:
        """This node and its descendants in document order, each with its depth."""
        yield self, depth
        for child in self.children:
            yield from child.walk(depth + 1)

    @property
    def is_heading(self) -> bool:
        return self.name is not None and self.tag == "h5"


@dataclass(frozen=True)
class Field:
    """What a control holds. Without a key it is a decoy, which no profile asks for."""

    key: str | None
    values: tuple[str, ...] = ()  # an episode draws one
    options: tuple[str, ...] = ()  # all that a select or a radio group accepts
    initial: str = ""
    constant: str | None = None  # the original's one value, where it has only one


@dataclass(frozen=True, eq=False)
class Block:
    """A tree of nodes that takes up a band of the page."""

    root: Node
    in_form: bool = True
    margins: tuple[float, float] = (0, 0)  # above and below, collapsing as in CSS
    field: Field | None = None
    menu: "Block | None" = None  # revealed by the block's toggle, and listed last on the page

    def __deepcopy__(self, memo: dict[int, object]) -> "Block":
        return self  # blocks are immutable, and are told apart by identity

    @functools.cached_property
    def exit(self) -> Effect | None:
        """NEXT or FINISH, if the block is a button."""
        effects = [child.effect for child in self.root.children]
        return effects[0] if effects in ([Effect.NEXT], [Effect.FINISH]) else None

    @property
    def traps(self) -> int:
        own = sum(node.effect == Effect.LOSE for node, _ in self.root.walk())
        return own + (self.menu.traps if self.menu else 0)


STRETCH: Box = (0, 0, -SCROLLBAR_WIDTH, 0)
RIGHT: Box = (-SCROLLBAR_WIDTH, 0, 0, 0)
CENTRE: Box = (-SCROLLBAR_WIDTH / 2, 0, 0, 0)


def group(id: str, classes: str, box: Box, *children: Node, tag: str = "div", narrowing: Box = STRETCH) -> Node:
    """A wrapper. One with an id can be clicked, to no purpose."""
    effect = Effect.CLICK if id else Effect.NONE
    return Node(tag, classes, box, children, id=id, narrowing=narrowing, effect=effect)


def trap(id: str, text: str, box: Box, classes: str = "", narrowing: Box = (0, 0, 0, 0)) -> Node:
    """A link that leads away from the site."""
    return Node("a", classes, box, id=id, text=text, name=text, narrowing=narrowing, effect=Effect.LOSE)
