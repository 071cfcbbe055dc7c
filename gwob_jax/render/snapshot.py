"""A state, read back into strings on the host."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np

from gwob_jax.compiler.config import Config
from gwob_jax.compiler.library import NO_CLASS, Origin
from gwob_jax.compiler.tables import RowKind
from gwob_jax.design.controls import TRUE
from gwob_jax.design.nodes import Anchor, Shows
from gwob_jax.env.layout import element_boxes
from gwob_jax.env.observation import observe
from gwob_jax.env.state import Flag, Params, State, current_page, current_site
from gwob_jax.env.verifier import Verdict, verdicts_of
from gwob_jax.env.world import World

CHECKABLE = ("input_checkbox", "input_radio")


@dataclass(eq=False)
class Element:
    """One element, with the attributes of the original's DOMElement. Sorting by `ref` gives action order."""

    ref: int
    tag: str
    id: str
    text: str | None
    value: str | bool | None
    classes: str
    placeholder: str
    left: float
    top: float
    width: float
    height: float
    focused: bool
    tampered: bool
    visited: bool
    selected: bool
    heading: str
    origin: Origin = field(repr=False)
    parent: "Element | None" = field(default=None, repr=False)
    children: list["Element"] = field(default_factory=list, repr=False)

    @property
    def index(self) -> int:
        """Its place in the observation, and so in an action."""
        return self.ref - 1

    @property
    def is_leaf(self) -> bool:
        return not self.children

    def children_first(self) -> Iterator["Element"]:
        for child in self.children:
            yield from child.children_first()
        yield self


class Row(NamedTuple):
    index: int  # type: ignore[assignment]
    kind: RowKind
    key: str
    value: str
    verdict: Verdict


@dataclass(frozen=True)
class Snapshot:
    world: World
    state: State  # on the host
    elements: list[Element]  # those shown, in action order
    rows: list[Row]  # without the dummy
    num_pages: int


@functools.partial(jax.jit, static_argnums=0)
def _arrays(config: Config, state: State, params: Params) -> tuple[Any, ...]:
    observation = observe(config, state, params)
    boxes, _ = element_boxes(observation["look"], params.tables.looks)
    nodes, num_pages = current_page(config, state, params).node, current_site(config, state, params).num_pages
    return state, observation, nodes, boxes, verdicts_of(config, state, params), num_pages


def snapshot(world: World, state: State, params: Params | None = None) -> Snapshot:
    params = Params(tables=world.tables) if params is None else params
    state, seen, nodes, boxes, verdicts, num_pages = jax.device_get(_arrays(world.config, state, params))
    labels, texts = world.library.labels.strings, world.library.texts.strings
    looks = list(world.library.looks)
    elements: list[Element] = []
    open_at_depth: dict[int, Element] = {}
    menu_parent = None
    for i in np.flatnonzero(seen["element_mask"]).tolist():
        look, origin, flags = looks[seen["look"][i]], world.library.origins[nodes[i]], Flag(int(seen["flags"][i]))
        assert origin is not None
        node, content = origin.node, texts[seen["content"][i]]
        tag, text, placeholder, *styles = (labels[label] for label in look.labels)
        has_value = node.shows not in (Shows.FIXED, Shows.TEXT) and not (world.config.quirks and tag == "select")
        is_wrapper = (node.children or tag == "select" or node.anchor >= Anchor.WINDOW) and not text
        left, top, width, height = boxes[i].tolist()
        element = Element(
            i + 1, tag, node.id.replace("{p}", str(state.page)),
            content if node.shows == Shows.TEXT else None if is_wrapper else text,
            (content == TRUE if tag in CHECKABLE else content) if has_value else None,
            styles[2 if Flag.RESTYLED in flags else Flag.VISITED in flags] or NO_CLASS, placeholder,
            left, top, width, height,
            focused=Flag.FOCUSED in flags, tampered=Flag.TAMPERED in flags, visited=Flag.VISITED in flags,
            selected=Flag.RESTYLED in flags, heading=labels[seen["heading"][i]], origin=origin,
        )  # fmt: skip
        element.parent = menu_parent if node.anchor == Anchor.MENU else open_at_depth.get(look.depth - 1)
        if element.parent:
            element.parent.children.append(element)
        open_at_depth[look.depth] = element
        menu_parent = element if node.growth else menu_parent
        elements.append(element)
    rows = [
        Row(
            i,
            RowKind(seen["row_kind"][i]),
            labels[seen["row_key"][i]],
            texts[seen["row_value"][i]],
            Verdict(verdicts[i]),
        )
        for i in np.flatnonzero(seen["row_kind"]).tolist()
    ]
    return Snapshot(world, state, elements, rows, int(num_pages))
