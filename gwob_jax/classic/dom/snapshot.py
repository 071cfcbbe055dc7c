"""A state, read back into strings on the host."""

import functools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.family import DomFamily
from gwob_jax.classic.dom.layout import element_boxes
from gwob_jax.classic.dom.library import NO_CLASS, Library, Source
from gwob_jax.classic.dom.nodes import TRUE_TEXT, Anchor, Content
from gwob_jax.classic.dom.tables import Flag
from gwob_jax.core.arrays import on_host
from gwob_jax.core.rows import RowKind, Verdict
from gwob_jax.core.state import Params, State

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
    origin: Source = field(repr=False)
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
    config: Config
    tables: Any
    state: State  # on the host, with Python numbers for scalars
    elements: list[Element]  # those shown, in action order
    rows: list[Row]  # without the dummy


@functools.partial(jax.jit, static_argnums=0)
def _arrays(family: DomFamily, state: State, params: Params) -> tuple[Any, ...]:
    scene, seen = state.scene, family.view(state.scene, params)
    boxes, _ = element_boxes(seen["look"], params.tables.looks)
    return state, seen, family.page(scene, params).node, boxes, family.verdicts(scene, params).verdict


def read_back(family: DomFamily, library: Library, state: State, params: Params) -> Snapshot:
    state, seen, nodes, boxes, verdicts = on_host(_arrays(family, state, params))
    labels, texts, looks = library.labels.strings, library.texts.strings, list(library.looks)
    elements: list[Element] = []
    open_at_depth: dict[int, Element] = {}
    menu_parent = None
    for i in np.flatnonzero(seen["element_mask"]).tolist():
        look, origin, flags = looks[seen["look"][i]], library.origins[nodes[i]], Flag(int(seen["flags"][i]))
        assert origin is not None
        node, content = origin.node, texts[seen["content"][i]]
        tag, text, placeholder, *styles = (labels[label] for label in look.labels)
        has_value = node.content_kind not in (Content.FIXED, Content.TEXT) and not (
            family.config.quirks and tag == "select"
        )
        is_wrapper = (node.children or tag == "select" or node.anchor >= Anchor.WINDOW) and not text
        left, top, width, height = boxes[i].tolist()
        fixed_text = None if is_wrapper else text
        value = content == TRUE_TEXT if tag in CHECKABLE else content
        element = Element(
            i + 1, tag, node.id.replace("{p}", str(getattr(state, "page", 0))),
            content if node.content_kind == Content.TEXT else fixed_text, value if has_value else None,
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
    return Snapshot(family.config, params.tables, state, elements, rows)
