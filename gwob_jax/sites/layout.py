"""A tree of nodes, flattened: each gets a slot, and all that it inherits."""

from collections.abc import Sequence
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.sites.blueprint import Node, Test


class Placed(NamedTuple):
    node: Node
    slot: int  # the same on each of its pages
    depth: int
    pages: Sequence[int]
    show: tuple[Test, ...]
    enable: tuple[Test, ...]
    actor: Node  # itself, or the ancestor that a click on it rises to


class Layout(NamedTuple):
    placed: list[Placed]  # in document order
    pages: int
    elements: int


def _last_page(nodes: Sequence[Node], depth: int = 0) -> int:
    limits.check("levels of nesting", depth, limits.NESTING)
    return max((max(node.pages) if node.pages else _last_page(node.children, depth + 1) for node in nodes), default=0)


def lay_out(body: Sequence[Node]) -> Layout:
    pages = _last_page(body) + 1
    limits.check("pages", pages, limits.PAGES)
    placed: list[Placed] = []
    free = [0] * pages

    def place(nodes: Sequence[Node], parent: Placed) -> None:
        for node in nodes:
            on = node.pages or parent.pages
            slot = free[on[0]] if len(on) == 1 else max(free[page] for page in on)
            for page in on:
                free[page] = slot + 1
            actor = node if node.acts or parent.depth < 0 or not parent.actor.acts else parent.actor
            conditions = parent.show + node.show, parent.enable + node.enable
            placed.append(here := Placed(node, slot, parent.depth + 1, on, *conditions, actor))
            if node.children:
                place(node.children, here)

    if body:
        place(body, Placed(body[0], -1, -1, range(pages), (), (), body[0]))
    return Layout(placed, pages, max(free))
