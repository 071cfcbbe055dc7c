"""The text of every env with the one page format."""

import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

from gwob_jax.core.state import Params, State
from gwob_jax.errors import InputError, brief
from gwob_jax.page.seen import BOX_ROLES, TICK_ROLES, Element, read_back
from gwob_jax.page.tables import GARBLED, GARBLED_ID, Role, SiteFlag
from gwob_jax.shop.compiler import goal_queries
from gwob_jax.shop.world import ReadingWorld
from gwob_jax.sites import blueprint
from gwob_jax.sites.controls import Control
from gwob_jax.sites.layout import Placed, lay_out
from gwob_jax.sites.tables import NOTHING, Does, Held
from gwob_jax.text.calls import Call
from gwob_jax.text.tree import BOXES, UNPRINTED, Move, Node, Page, with_fields

_ROLES = {
    **dict.fromkeys((Role.TEXT_BOX, Role.PASSWORD_BOX), "textbox"),
    **dict.fromkeys((Role.BUTTON, Role.DISCLOSURE, Role.MENU), "button"),
    **{role: role.name.lower() for role in (Role.HEADING, Role.LINK, Role.IMAGE, Role.RADIO, Role.CHECKBOX)},
    **{role: role.name.lower() for role in (Role.GROUP, Role.TAB, Role.DIALOG, Role.ALERT)},
    Role.NUMBER_BOX: "spinbutton",
    Role.SELECT: "combobox",
}
_ROLES_OF_TAGS = {"label": "LabelText", "p": "paragraph", "table": "table", "tr": "row", "td": "cell", "ul": "list"}
_ROLES_OF_TAGS |= {"li": "listitem", "row": "row", "group": "group", "dialog": "dialog", "h3": "heading"}
_PLAIN_COLOURS = (0, 0xFFFFFFFF, 0xEFEFEFFF)
_SITES_KEPT = 4096


class _Site(NamedTuple):
    blueprint: blueprint.Blueprint
    places: dict[tuple[int, int], Placed]  # by page and slot


def _cell_of(control: Node) -> str:
    """The one that it writes, or else the one that it shows."""
    own = control.origin.node
    return own.operations[0].cell if own.operations else own.cell


class SiteReader:
    """It makes a Page of what `sight` gives. Where a shop has a checkout, the form is a site."""

    def __init__(self, world: Any, has_original: bool) -> None:
        self.world, self.has_original, self.is_shop = world, has_original, isinstance(world, ReadingWorld)
        self.types = bool(world.sites)
        self.site = functools.lru_cache(_SITES_KEPT)(self._site)

    def _site(self, index: int) -> _Site:
        site = self.world.sites[index]
        return _Site(site, {(page, each.slot): each for each in lay_out(site.body).placed for page in each.pages})

    @staticmethod
    def sight(family: Any, state: State, params: Params) -> dict[str, Any]:
        """Traced. It has the observation, and what says which site and page that is."""
        scene, seen = state.scene, family.observe(state.scene, params)
        sight: dict[str, Any] = {
            "seen": {name: part for name, part in seen.items() if name not in ("copy_mask", "row_mask")}
        }
        if hasattr(scene, "task") or hasattr(scene, "shop"):
            sight |= {"goal": getattr(scene, "shop", scene).task.goal, "in_form": getattr(scene, "in_form", False)}
        if hasattr(form := getattr(scene, "form", scene), "cells"):
            sight |= {"site": form.site, "page": Held(form.cells[0]).value, "draw": form.draw}
        return sight

    def page(self, sight: Mapping[str, Any], unknown: Mapping[Any, str]) -> Page:
        return _SitePage(self, sight, unknown)


class _SitePage(Page):
    def __init__(self, reader: SiteReader, sight: Mapping[str, Any], unknown: Mapping[Any, str]) -> None:
        self._reader, self._sight, self.unknown = reader, sight, unknown
        self._library, self._seen = reader.world.library, read_back(reader.world.library, sight["seen"])
        self._site = reader.site(sight["site"]) if sight.get("in_form", True) else None
        self.size, self.enter_submits, self.title = self._seen.size, not reader.has_original, "Page"
        self.goal = self._goal()
        self.nodes = [node for index in range(len(self._seen.elements)) for node in self._nodes_of(index)]

    def _goal(self) -> str:
        seen, world = self._seen, self._reader.world
        if self._site is None:
            return world.goals[self._sight["goal"]].instruction
        if self._reader.has_original:  # its fields only repeat the instruction
            return seen.instruction
        if seen.in_words:
            return self._site.blueprint.text
        return with_fields(seen.instruction, list(seen.rows.values()))

    def _swapped(self, text: str) -> str:
        """A word of the compiled site for this episode's, or the other way round."""
        id = self._library.id_of(text) if self._reader.world.family.config.pools else None
        return (
            text if id is None else self._library.strings[self._reader.world.family.stand_in(id, self._sight["draw"])]
        )

    def _label_around(self, index: int) -> str:
        """The text that follows a tick within its label."""
        elements = self._seen.elements
        following = elements[index + 1 : index + 2]
        is_labelled = elements[index - 1].look.tag == "label" and following and following[0].look.tag == "t"
        return following[0].content if is_labelled else ""

    def _nodes_of(self, index: int) -> list[Node]:
        element = self._seen.elements[index]
        look, slot = element.look, element.slot
        placed = self._site.places[self._sight["page"], slot] if self._site else None
        role = _ROLES.get(look.role) or _ROLES_OF_TAGS.get(look.tag, "generic")
        node = Node(slot, look.depth, role, origin=placed, is_disabled=bool(element.flags & SiteFlag.DISABLED))
        if look.role in BOX_ROLES + TICK_ROLES:
            self._describe_control(node, element, index)
            is_beside = look.near and not look.label
            return [Node(slot, look.depth, "StaticText", look.near), node] if is_beside else [node]

        node.name, is_selected = look.label or element.content, bool(element.flags & SiteFlag.SELECTED)
        if look.role == Role.TAB or (is_selected and self._site is None):
            node.notes.append(f"selected={is_selected}")
        elif look.role in (Role.DISCLOSURE, Role.MENU) or is_selected:
            node.notes.append(f"expanded={is_selected}")
        if self._reader.has_original:
            self._describe_looks(node, element, index)
        acts = placed is not None and (placed.node.ending or any(each.does for each in placed.node.operations))
        if look.role in _ROLES or (look.tag != "t" and (acts or node.notes)):
            return [node]
        text = [Node(slot, look.depth + 1, "StaticText", node.name)] if node.name else []
        node.name = ""
        return [Node(slot, look.depth, UNPRINTED) if role == "generic" else node, *text]

    def _describe_looks(self, node: Node, element: Element, index: int) -> None:
        """MiniWoB++ asks for some things by their colour or their place, and its icons have only a class."""
        look, following = element.look, self._seen.elements[index + 1 : index + 2]
        is_leaf = not following or following[0].look.depth <= look.depth
        if look.background not in _PLAIN_COLOURS and look.depth:
            node.notes.append(f"color='#{look.background >> 8:06x}'")
        if is_leaf and not node.name and node.origin.actor.acts:
            left, top, width, height = element.box
            node.name = look.classes or look.id or look.tag
            node.notes.append(f'box="({left},{top},{left + width},{top + height})"')

    def _describe_control(self, node: Node, element: Element, index: int) -> None:
        look = element.look
        node.name = look.label or look.placeholder
        if look.role in TICK_ROLES:
            node.name = node.name or self._label_around(index)
            node.notes.append("checked='true'" if element.content else "checked='false'")
            return
        node.value, node.is_secret = element.content, look.role == Role.PASSWORD_BOX
        if self._site is None:
            node.role = "searchbox"
            return
        if node.value == GARBLED:
            node.value = self.unknown.get(_cell_of(node), GARBLED)
        if look.role == Role.SELECT:
            node.name, node.options = look.label, tuple(map(self._swapped, self._control(node).options))
            node.notes += ["hasPopup='menu'", "expanded=False"]
        elif look.required:
            node.notes.append("required")

    def _control(self, node: Node) -> Control:
        assert self._site is not None
        return self._site.blueprint.cell(_cell_of(node)).control or Control()

    def click(self, node: Node) -> Move:
        return Move() if node.role == "searchbox" else Move(node.slot, NOTHING)

    def focus(self, node: Node) -> Move:
        return self.click(node) if node.role in BOXES and not self._reader.has_original else Move()

    def enter(self, node: Node, text: str) -> Move:
        if node.role == "searchbox":
            return Move(query=text)
        operations, control = node.origin.node.operations, self._control(node)
        if not any(operation.does in (Does.ENTER, Does.APPEND) for operation in operations):
            raise InputError("that element is read-only")
        if node.origin.node.look.tag in ("input_time", "input_date"):  # neither takes a space
            text = text.replace(" ", "")
        held = self._swapped(text) if node.role == "combobox" else control.entered(self._swapped(text))
        if held is None:
            raise InputError(f"that element takes only a {control.type}, got {brief(text)}")
        id = self._library.id_of(held)
        word = Held.of(GARBLED_ID if id is None else id, bool(control.fault(held))).word
        return Move(node.slot, word, unknown=(_cell_of(node), held) if id is None else None)

    def call_for(self, action: int) -> Call:
        seen = self._seen
        source, slot = divmod(action, self.size)
        node = self.node_at(slot)
        if node is None and self._site:  # a click on it would rise to what holds it
            actor = self._site.places[self._sight["page"], slot].actor
            node = next((each for each in self.nodes if each.origin and each.origin.node is actor), None)
        if node is None:
            return Call("noop")
        bid = str(node.slot)
        if node.role == "searchbox":
            return Call(
                "fill", bid, goal_queries(self._reader.world.goals[self._sight["goal"]], to_be_read=True)[source]
            )
        does = [operation.does for operation in node.origin.node.operations] if node.origin else []
        if Does.ENTER not in does and (Does.APPEND not in does or not source):
            return Call("click", bid)
        copied = seen.element(source - seen.first_copy)
        text = seen.typable.get(source, copied.content if copied else "")
        if node.role != "combobox":
            return Call("fill", bid, text)
        return Call("select_option", bid, self._swapped(self._control(node).entered(self._swapped(text)) or ""))
