"""The few words in which an application's pages are written."""

from typing import Any

from gwob_jax.apps.cells import REQUEST, Request
from gwob_jax.page.library import Look
from gwob_jax.page.plain import GROUP, plain
from gwob_jax.page.tables import TICKED, Role
from gwob_jax.sites.blueprint import PAGE, Node, Operation, Value
from gwob_jax.sites.tables import Content, Does

Parts = list[Node]


def sets(cell: str, value: Value = "") -> Operation:
    return Operation(Does.SET, cell, value)


def copies(source: str, cell: str) -> Operation:
    return Operation(Does.COPY, cell, source)


def loads(page: int | None = None, request: Request = Request.LOAD) -> tuple[Operation, ...]:
    """That page, or else the same one again."""
    asks = sets(REQUEST, int(request))
    return (asks,) if page is None else (asks, sets(PAGE, page))


def node(role: Role, name: str, *operations: Operation, in_a_row: bool = False, **more: Any) -> Node:
    look, text = plain(role, name, in_a_row)
    return Node(look, text, operations=operations, **more)


def text(words: str, role: Role = Role.TEXT, **more: Any) -> Node:
    return node(role, words, **more)


def value_of(cell: str, role: Role = Role.TEXT, *operations: Operation, **more: Any) -> Node:
    return node(role, "", *operations, cell=cell, content=Content.VALUE, **more)


def box(role: Role, name: str, cell: str, required: bool = False) -> Node:
    look = plain(role, name)[0]._replace(required=required)
    return Node(look, cell=cell, content=Content.VALUE, operations=(Operation(Does.ENTER, cell),))


def switch(role: Role, name: str, cell: str, value: Value = TICKED, in_a_row: bool = False) -> Node:
    """A checkbox, or a button that opens a menu."""
    content = Content.TICK if role == Role.CHECKBOX else Content.TEXT
    toggles = Operation(Does.TOGGLE, cell, value)
    return node(role, name, toggles, in_a_row=in_a_row, cell=cell, option=value, content=content)


def group(parts: Parts, look: Look = GROUP, **more: Any) -> Parts:
    """Nothing for no parts."""
    return [Node(look, children=parts, **more)] if parts else []
