"""A page as an accessibility tree, printed as BrowserGym prints one, and what an action on it means."""

import abc
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from gwob_jax.errors import InputError, brief
from gwob_jax.text.calls import Call

BOXES, TICKS = ("textbox", "searchbox", "spinbutton"), ("checkbox", "radio")
UNPRINTED = "none"  # the role of what only lays out. It has no line, but ends the elements before it
_CLICKING_KEYS = {"Enter": ("button", "link", "tab", "generic"), "Space": ("button", "tab", *TICKS)}
_IDLE_KEYS = ("Tab", "Shift+Tab", "Escape", "Enter", "Space")


@dataclass(slots=True)
class Node:
    slot: int  # its element. Its bid is so much above the session's first
    depth: int
    role: str
    name: str = ""
    value: str = ""
    notes: list[str] = field(default_factory=list)  # such as `required`
    options: tuple[str, ...] = ()
    is_disabled: bool = False
    is_secret: bool = False
    origin: Any = None  # what its reader knows it by


class Move(NamedTuple):
    """One step of the env. The action -1 is an idle one."""

    action: int = -1
    typed: int = -1  # in the terms of the env's rules, where -1 leaves a box as it is
    query: str | None = None  # for a shop's search
    unknown: tuple[Any, str] | None = None  # a control's value and its text, where the env has no string for that


def printed(title: str, nodes: list[Node], first_bid: int, first_option: int) -> str:
    lines, above, option = [f"RootWebArea {title!r}"], list[int](), first_option
    for node in nodes:
        while above and above[-1] >= node.depth:
            above.pop()
        if node.role == UNPRINTED:
            continue
        above.append(node.depth)
        indent = "\t" * len(above)
        if node.role == "StaticText":
            lines.append(f"{indent}StaticText {node.name!r}")
            continue
        line = f"{indent}[{first_bid + node.slot}] {node.role} {node.name!r}"
        if node.value:
            line += f" value={'•' * len(node.value) if node.is_secret else node.value!r}"
        lines.append(", ".join([line, "disabled=True", *node.notes] if node.is_disabled else [line, *node.notes]))
        for text in node.options:
            lines.append(f"{indent}\t[{option}] option {text!r}, selected={text == node.value}")
            option += 1
    return "\n".join(lines)


class Page(abc.ABC):
    """One step's page. `unknown` has the texts that were typed and that the env has no string for."""

    goal: str
    title: str
    nodes: list[Node]
    size: int  # E
    unknown: Mapping[Any, str]
    enter_submits = True

    @abc.abstractmethod
    def click(self, node: Node) -> Move: ...

    @abc.abstractmethod
    def focus(self, node: Node) -> Move: ...

    @abc.abstractmethod
    def enter(self, node: Node, text: str) -> Move:
        """Into a box or a list."""

    @abc.abstractmethod
    def call_for(self, action: int) -> Call:
        """What an action of the JAX env is in words, where the first bid is 0."""

    def text(self, first_bid: int) -> str:
        return printed(self.title, self.nodes, first_bid, first_bid + self.size)

    def node_at(self, slot: int) -> Node | None:
        with_bids = (node for node in self.nodes if node.role not in ("StaticText", UNPRINTED))
        return next((node for node in with_bids if node.slot == slot), None)

    def _target(self, bid: str, first_bid: int) -> Node:
        slot = int(bid) - first_bid if bid.isascii() and bid.isdecimal() and len(bid) < 9 else -1
        if node := self.node_at(slot):
            if node.is_disabled:
                raise InputError(f"the element {bid} is disabled")
            return node
        if 0 <= slot - self.size < sum(len(node.options) for node in self.nodes):
            raise InputError(f"the element {bid} is an option; use select_option on its list")
        raise InputError(f"the page has no element with the bid {brief(bid)}")

    def _press(self, node: Node, key: str) -> Move:
        key = "Space" if key == " " else key
        if node.role in _CLICKING_KEYS.get(key, ()):
            return self.click(node)
        if key == "Enter" and node.role in BOXES and self.enter_submits:
            later = (each for each in self.nodes if each.slot > node.slot and each.role == "button")
            if (button := next(later, None)) and not button.is_disabled:
                return self.click(button)
        if key not in _IDLE_KEYS:
            raise InputError(f"the keys are {', '.join(_IDLE_KEYS)}, got {brief(key)}; use fill to enter text")
        return self.focus(node)

    def move(self, call: Call, first_bid: int) -> Move:
        if call.name == "noop":
            return Move()
        node = self._target(call.bid, first_bid)
        if call.name == "click":
            return self.click(node)
        if call.name == "press":
            return self._press(node, call.text)
        if call.name == "fill" and node.role not in BOXES:
            advice = "select_option" if node.role == "combobox" else "click"
            raise InputError(f"the element {call.bid} is a {node.role}, and takes no text; use {advice}")
        if call.name == "select_option" and node.role != "combobox":
            raise InputError(f"the element {call.bid} is a {node.role}, and has no options")
        if call.name == "select_option" and call.text and call.text not in node.options:
            raise InputError(f"the list {call.bid} has no option {brief(call.text)}")
        return self.enter(node, call.text)


def with_fields(instruction: str, fields: list[tuple[str, str]]) -> str:
    if not fields:
        return instruction
    return "\n".join([instruction or "Fill in the form, and submit it.", *(f"{key}: {value}" for key, value in fields)])
