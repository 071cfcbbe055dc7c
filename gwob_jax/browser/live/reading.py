"""A live page as elements of the one page format, from Chromium's accessibility tree.

Markup is read only where that tree has no answer: for an icon's name, and for a select behind a widget.
"""

import itertools
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from gwob_jax.page.library import Look
from gwob_jax.page.plain import DIALOG, DONE, GROUP, ROW, plain
from gwob_jax.page.seen import BOX_ROLES, TICK_ROLES, Element
from gwob_jax.page.tables import TICKED, Role, SiteFlag

_ROLES = {
    **dict.fromkeys(("textbox", "searchbox", "Date", "DateTime", "InputTime"), Role.TEXT_BOX),
    **dict.fromkeys(("button", "menuitem", "tab", "option", "treeitem", "DisclosureTriangle"), Role.BUTTON),
    **dict.fromkeys(("checkbox", "switch", "menuitemcheckbox"), Role.CHECKBOX),
    "spinbutton": Role.NUMBER_BOX,
    "radio": Role.RADIO,
    "link": Role.LINK,
    "combobox": Role.BUTTON,  # unless it is a select, or a box to type into
}
_GROUPS = (
    "navigation",
    "form",
    "search",
    "table",
    "grid",
    "list",
    "main",
    "banner",
    "contentinfo",
    "complementary",
    "group",
    "region",
    "toolbar",
    "menu",
    "menubar",
    "tablist",
    "article",
    "listitem",
)
_CELLS, _DIALOGS = ("cell", "gridcell", "rowheader", "columnheader", "LayoutTableCell"), ("dialog", "alertdialog")
_GLYPHS = re.compile(r"[\ue000-\uf8ff\u200b\U000f0000-\U0010ffff]")  # of icon fonts
_MOST_LINKS_OF_A_MENU_ROW = 3


@dataclass
class Tag:
    """One node of the DOM."""

    name: str
    attributes: dict[str, str]
    value: str
    is_selected: bool
    parent: "Tag | None" = None
    children: list["Tag"] = field(default_factory=list)
    id: int = 0  # Chromium's, which lasts as long as the node

    def within(self) -> Iterator["Tag"]:
        yield self
        for child in self.children:
            yield from child.within()

    @property
    def text(self) -> str:
        return " ".join("".join(tag.value for tag in self.within() if tag.name == "#text").split())


def tags_of(snapshot: Mapping[str, Any]) -> dict[int, Tag]:
    """From DOMSnapshot.captureSnapshot, for the page's own document."""
    strings, nodes = [*snapshot["strings"], ""], snapshot["documents"][0]["nodes"]
    values = dict(enumerate(nodes["nodeValue"]))
    for rare in (nodes["inputValue"], nodes["textValue"]):
        values |= dict(zip(rare["index"], rare["value"], strict=True))
    selected, tags = set(nodes["optionSelected"]["index"]), list[Tag]()
    for index, (name, parent, pairs, id) in enumerate(
        zip(nodes["nodeName"], nodes["parentIndex"], nodes["attributes"], nodes["backendNodeId"], strict=True)
    ):
        attributes = {strings[key]: strings[value] for key, value in zip(pairs[::2], pairs[1::2], strict=True)}
        tags.append(tag := Tag(strings[name].lower(), attributes, strings[values[index]], index in selected, id=id))
        if parent >= 0:
            tag.parent = tags[parent]
            tag.parent.children.append(tag)
    return {tag.id: tag for tag in tags}


@dataclass
class _Part:
    """A token, or with a `container` what holds some."""

    role: Role
    name: str = ""
    tag: Tag | None = None
    value: str = ""
    flags: SiteFlag = SiteFlag(0)
    required: bool = False
    container: Look | None = None
    children: list["_Part"] = field(default_factory=list)


def _tidy(name: str) -> str:
    return " ".join(_GLYPHS.sub(" ", name).split())


def _name_of_an_icon(tag: Tag) -> str:
    """Its tooltip, or else the class of what draws it."""
    for inner in tag.within():
        for attribute, value in inner.attributes.items():
            if attribute.endswith(("title", "tooltip", "aria-label")) and value.strip():
                return value
    classes = [inner.attributes["class"] for inner in tag.within() if inner.attributes.get("class")]
    return classes[-1] if classes else ""


def _chosen(select: Tag) -> str:
    """An option with no value stands for no choice."""
    options = (tag for tag in select.within() if tag.is_selected)
    return ", ".join(tag.text for tag in options if tag.attributes.get("value", tag.text) != "")


class _Reader:
    def __init__(self, tree: list[dict[str, Any]], tags: dict[int, Tag]) -> None:
        self.nodes, self.tags = {node["nodeId"]: node for node in tree}, tags
        self.dialogs: list[_Part] = []
        shown = {node.get("backendDOMNodeId"): node for node in tree if not node["ignored"]}
        self._labels = {tag.attributes.get("for"): tag for tag in tags.values() if tag.name == "label"}
        self._selects: dict[int, _Part | None] = {}  # by the nodes of the widget that stands in for one
        for select in tags.values():
            if select.name == "select" and select.parent:
                self._find_its_widget(select, select.parent.children, shown)

    def _find_its_widget(self, select: Tag, siblings: list[Tag], shown: Mapping[Any, Any]) -> None:
        """Many pages hide a select, and draw a combobox beside it. The select still holds the value."""
        elements = [tag for tag in siblings if not tag.name.startswith("#")]
        place = next(place for place, tag in enumerate(elements) if tag is select)
        for neighbour in (*elements[place + 1 : place + 2], *elements[max(place - 1, 0) : place]):
            inside = [tag for tag in neighbour.within() if tag.id in shown]
            opens_a_list = any({"aria-haspopup", "aria-expanded"} & tag.attributes.keys() for tag in inside)
            if opens_a_list and (select.id not in shown or select.attributes.get("tabindex") == "-1"):
                label = self._labels.get(select.attributes.get("id", ""))
                named = (tag for tag in inside if "aria-haspopup" in tag.attributes or tag.name == "input")
                own = (self._labels.get(tag.attributes.get("id", "")) for tag in named)
                label = label or next(filter(None, own), None)
                name = label.text if label else select.attributes.get("aria-label", "")
                self._selects |= dict.fromkeys([select.id, *(tag.id for tag in inside)])
                self._selects[inside[0].id] = self._control(Role.SELECT, name, select, {})
                return

    def _control(self, role: Role, name: str, tag: Tag, states: Mapping[str, Any]) -> _Part:
        is_on = any(states.get(state) in (True, "true") for state in ("checked", "expanded", "selected"))
        flags = SiteFlag.SELECTED if is_on and role not in BOX_ROLES else SiteFlag(0)
        if states.get("disabled") or states.get("readonly"):
            flags |= SiteFlag.DISABLED
        part = _Part(role, _tidy(name), tag, flags=flags)
        if role in BOX_ROLES + TICK_ROLES:
            part.required = role in BOX_ROLES and ("required" in tag.attributes or "*" in name)
            part.name = part.name.strip("*: ")
            part.value = _chosen(tag) if role == Role.SELECT else tag.value
            if role in TICK_ROLES:
                part.value = TICKED if is_on else ""
        elif not part.name:
            part.name = _tidy(_name_of_an_icon(tag))
        return part

    def _role_of(self, kind: str, tag: Tag) -> Role | None:
        if tag.name == "select":
            return Role.SELECT
        if tag.name == "input" and tag.attributes.get("type", "").lower() == "password":
            return Role.PASSWORD_BOX
        if kind == "combobox" and tag.name in ("input", "textarea"):
            return Role.TEXT_BOX
        return _ROLES.get(kind)

    def parts(self, node: Mapping[str, Any]) -> list[_Part]:
        kind, name = node.get("role", {}).get("value", ""), node.get("name", {}).get("value", "")
        tag = self.tags.get(node.get("backendDOMNodeId", 0))
        states = {state["name"]: state["value"].get("value") for state in node.get("properties", ())}
        if tag and tag.id in self._selects and not node["ignored"]:
            return list(filter(None, [self._selects[tag.id]]))
        if tag and not node["ignored"] and (role := self._role_of(kind, tag)):
            return [self._control(role, name, tag, states)]
        if kind == "StaticText":
            says_something = tag and not node["ignored"] and re.search(r"\w", name)
            return [_Part(Role.TEXT, _tidy(name), tag)] if says_something else []
        inside = [part for id in node.get("childIds", ()) if id in self.nodes for part in self.parts(self.nodes[id])]
        if tag and tag.name == "label":  # its control has its words
            names_a_control = "for" in tag.attributes or any(part.role != Role.TEXT for part in inside)
            return [part for part in inside if part.role != Role.TEXT or not names_a_control]
        return inside if node["ignored"] else self._held_by(kind, inside, tag)

    def _held_by(self, kind: str, inside: list[_Part], tag: Tag | None) -> list[_Part]:
        texts = [part for part in inside if part.role == Role.TEXT]
        if kind in ("heading", "alert", *_CELLS) and texts:
            role = {"heading": Role.HEADING, "alert": Role.ALERT}.get(kind, Role.TEXT)
            texts[0].role, texts[0].name = role, " ".join(part.name for part in texts)
            return [part for part in inside if part.role != Role.TEXT or part is texts[0]]
        if kind in ("row", "LayoutTableRow") and tag and inside:
            is_header = not any(
                child.name == "td" or child.attributes.get("role", "").endswith("cell") for child in tag.children
            )
            is_menu = len(inside) <= _MOST_LINKS_OF_A_MENU_ROW and all(part.role == Role.LINK for part in inside)
            is_form = any(part.role in BOX_ROLES for part in _tokens_of(inside))
            if not (is_header or is_menu or is_form):
                return [_Part(Role.OTHER, container=ROW, children=list(_tokens_of(inside)))]
        elif kind in _DIALOGS and inside:
            self.dialogs.append(dialog := _Part(Role.OTHER, container=DIALOG, children=inside))
            return [dialog]
        elif kind not in _GROUPS:
            return inside
        return [_Part(Role.OTHER, container=GROUP, children=inside)] if len(inside) > 1 else inside


def _tokens_of(parts: list[_Part]) -> Iterator[_Part]:
    for part in parts:
        yield from _tokens_of(part.children) if part.container else [part]


def _name_the_boxes(tokens: list[_Part]) -> None:
    """A box with no name has that of the text before it."""
    for before, token in itertools.pairwise(tokens):
        if token.role in BOX_ROLES + TICK_ROLES and not token.name and before.role == Role.TEXT:
            token.name = before.name.strip("*: ")


def read_page(
    tree: list[dict[str, Any]], tags: dict[int, Tag], touched: set[int]
) -> tuple[list[Element], list[Tag | None]]:
    """From Accessibility.getFullAXTree: the elements, and the node of each. A dialog hides the rest of its page."""
    reader = _Reader(tree, tags)
    parts = reader.parts(tree[0])
    parts = reader.dialogs[-1:] or parts
    _name_the_boxes(list(_tokens_of(parts)))
    elements, nodes = [Element(0, DONE, "", SiteFlag(0))], list[Tag | None]([None])

    def add(part: _Part, depth: int, in_a_row: bool) -> None:
        look, text = (part.container, "") if part.container else plain(part.role, part.name, in_a_row)
        flags = part.flags | SiteFlag.TOUCHED if part.tag and part.tag.id in touched else part.flags
        look = look._replace(depth=depth, required=part.required)
        elements.append(Element(len(elements), look, part.value or text, flags))
        nodes.append(part.tag)
        for child in part.children:
            add(child, depth + 1, part.container == ROW)

    for part in parts:
        add(part, 0, False)
    return elements, nodes
