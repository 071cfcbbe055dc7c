"""The text of the replicas: Forms-v0, Shop-v0 and Checkout-v0."""

import functools
from collections.abc import Mapping
from typing import Any

from gwob_jax.classic.dom.nodes import TRUE_TEXT, Content, Effect
from gwob_jax.classic.dom.tables import EMPTY, TRUE, Flag, Trait
from gwob_jax.classic.shop.world import ShopWorld
from gwob_jax.core.rows import RowKind
from gwob_jax.core.state import Params, State
from gwob_jax.errors import InputError, brief
from gwob_jax.shop.compiler import goal_queries
from gwob_jax.sites.controls import Control
from gwob_jax.text.calls import Call
from gwob_jax.text.tree import BOXES, TICKS, Move, Node, Page, with_fields

_ROLES = {
    Effect.FILL: "textbox",
    Effect.FILL_NUMBER: "spinbutton",
    Effect.PICK: "combobox",
    Effect.CHOOSE: "radio",
    Effect.TOGGLE: "checkbox",
    Effect.SEARCH: "searchbox",
}
_ROLES_OF_TAGS = {"button": "button", "a": "link", "img": "image"}
_NUMBER = Control("number")


class ClassicReader:
    """As SiteReader."""

    def __init__(self, world: Any) -> None:
        if not world.config.actionable or world.config.conceptual:
            raise InputError("a page in text has the actionable elements, and its actions have values")
        self.world, self.is_shop = world, isinstance(world, ShopWorld)
        self.types = bool(world.config.fields)

    @functools.cached_property
    def looks(self) -> list[Any]:
        return list(self.world.library.looks)

    @functools.cached_property
    def goals(self) -> list[Any]:
        return list(self.world.compiler.goal_ids)

    @staticmethod
    def sight(family: Any, state: State, params: Params) -> dict[str, Any]:
        scene, seen = state.scene, family.view(state.scene, params)
        names = ("element_mask", "look", "content", "flags", "row_kind", "row_key", "row_value")
        sight = {name: seen[name] for name in names} | {"node": family.page(scene, params).node}
        return sight | {"goal": getattr(scene, "shop", scene).task.goal} if family.config.shop else sight

    def page(self, sight: Mapping[str, Any], unknown: Mapping[Any, str]) -> Page:
        return _ClassicPage(self, sight, unknown)


class _ClassicPage(Page):
    def __init__(self, reader: ClassicReader, sight: Mapping[str, Any], unknown: Mapping[Any, str]) -> None:
        self._reader, self._sight, self.unknown = reader, sight, unknown
        self._labels, self._texts = reader.world.library.labels.strings, reader.world.library.texts
        self.size, self.title = len(sight["look"]), "Page"
        rows = zip(sight["row_kind"], sight["row_key"], sight["row_value"], strict=True)
        fields = [(self._labels[key], self._texts.strings[value]) for kind, key, value in rows if kind == RowKind.FIELD]
        request = reader.goals[sight["goal"]].instruction if reader.is_shop else ""
        self.goal = with_fields(request, fields)
        nodes = (self._node(slot) for slot, is_shown in enumerate(sight["element_mask"]) if is_shown)
        self.nodes = [node for node in nodes if node.name or node.role != "StaticText"]

    def _node(self, slot: int) -> Node:
        sight = self._sight
        origin = self._reader.world.library.origins[sight["node"][slot]]
        tag, text, placeholder = (self._labels[label] for label in self._reader.looks[sight["look"][slot]].labels[:3])
        content, effect = self._texts.strings[sight["content"][slot]], origin.node.effect
        plain = "StaticText" if effect == Effect.NONE else "generic"
        node = Node(slot, 0, _ROLES.get(effect) or _ROLES_OF_TAGS.get(tag, plain), text or placeholder, origin=origin)
        if origin.node.content_kind == Content.TEXT:
            node.name = content
        if node.role in TICKS:
            node.notes.append("checked='true'" if content == TRUE_TEXT else "checked='false'")
        elif node.role in BOXES:
            node.value = self.unknown.get((origin, sight["content"][slot]), content)
            node.is_secret = tag == "input_password"
        elif node.role == "combobox":
            node.value, node.options = content, tuple(origin.block.field.options if origin.block.field else ())
            node.notes += ["hasPopup='menu'", "expanded=False"]
        elif effect == Effect.SELECT and sight["flags"][slot] & Flag.RESTYLED:
            node.notes.append("selected=True")
        return node

    def click(self, node: Node) -> Move:
        if node.role == "radio":
            return Move(node.slot, self._texts.ids.get(node.origin.node.option, EMPTY))
        return Move(node.slot, TRUE) if node.role not in (*BOXES, "combobox") else self.focus(node)

    def focus(self, node: Node) -> Move:
        """The original counts a visit, which may show or unlock something."""
        if node.role in TICKS:
            return Move(node.slot, EMPTY)
        is_a_field = node.role in ("textbox", "spinbutton", "combobox")
        return Move(node.slot, self._sight["content"][node.slot]) if is_a_field else Move()

    def _wrong_text(self, is_number: bool) -> int:
        """One that the env has, and that no field wants. It stands for a text that the env lacks."""
        traits, wanted = self._reader.world.host_tables.words.traits, self._sight["row_value"]
        ids = range(TRUE + 1, len(self._texts))
        return next(id for id in ids if id not in wanted and (not is_number or traits[id] & Trait.NUMBER))

    def enter(self, node: Node, text: str) -> Move:
        if node.role == "searchbox":
            return Move(query=text)
        if node.role == "spinbutton" and _NUMBER.entered(text) is None:
            raise InputError(f"that element takes only a number, got {brief(text)}")
        if text in self._texts.ids:
            return Move(node.slot, self._texts.ids[text])
        stand_in = self._wrong_text(node.role == "spinbutton")
        return Move(node.slot, stand_in, unknown=((node.origin, stand_in), text))

    def call_for(self, action: int) -> Call:
        row, slot = divmod(action, self.size)
        if (node := self.node_at(slot)) is None:
            return Call("noop")
        bid, value = str(slot), self._sight["row_value"][row]
        text = self._texts.strings[value]
        if node.role == "searchbox":
            return Call("fill", bid, goal_queries(self._reader.goals[self._sight["goal"]])[row])
        if node.role in BOXES:
            return Call("fill", bid, "" if node.role == "spinbutton" and not _NUMBER.entered(text) else text)
        if node.role == "combobox":
            return Call("select_option", bid, text if text in node.options else "")
        if node.role == "radio":  # the original chooses by the value, whichever of the group is acted on
            group = (each for each in self.nodes if each.role == "radio" and each.origin.block is node.origin.block)
            chosen = next((each for each in group if each.origin.node.option == text), None)
            return Call("click", str(chosen.slot)) if chosen else Call("press", bid, "Tab")
        is_true = self._reader.world.host_tables.words.traits[value] & Trait.TRUTHY
        return Call("press", bid, "Tab") if node.role == "checkbox" and not is_true else Call("click", bid)
