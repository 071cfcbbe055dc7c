"""An observation read back into strings, on the host."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gwob_jax.core.state import Observation
from gwob_jax.dom.tables import Role
from gwob_jax.sites.blueprint import Look
from gwob_jax.sites.library import Library
from gwob_jax.sites.tables import SiteFlag

BOX_ROLES = (Role.TEXT_BOX, Role.PASSWORD_BOX, Role.NUMBER_BOX, Role.SELECT)
TICK_ROLES = (Role.CHECKBOX, Role.RADIO)


class Element(NamedTuple):
    slot: int
    look: Look
    content: str
    flags: SiteFlag
    box: tuple[int, ...] = (0, 0, 0, 0)  # left, top, width and height in pixels

    @property
    def caption(self) -> str:
        look = self.look
        said = "" if look.role in BOX_ROLES + TICK_ROLES else self.content
        return look.label or said or look.placeholder or look.near or look.name or look.id or look.classes

    @property
    def kind(self) -> str:
        return self.look.tag if self.look.role == Role.OTHER else self.look.role.name.lower().replace("_", " ")

    @property
    def notes(self) -> list[str]:
        look, flags = self.look, self.flags & ~SiteFlag.SELECTED if self.look.role in TICK_ROLES else self.flags
        notes = [f'holds "{self.content}"' if self.content else "empty"] * (look.role in BOX_ROLES)
        notes += ["checked" if self.content else "not checked"] * (look.role in TICK_ROLES)
        notes += [f'beside "{look.near}"'] * (look.near not in ("", self.caption))
        notes += ["required"] * look.required + ["read-only"] * look.read_only
        return notes + [str(flag.name).lower() for flag in flags]


class Seen(NamedTuple):
    instruction: str
    rows: dict[int, tuple[str, str]]  # key and value by row, from 1
    elements: list[Element]
    size: int  # E
    first_copy: int  # R

    def element(self, slot: int) -> Element | None:
        return next((element for element in self.elements if element.slot == slot), None)

    def lines(self) -> Iterator[str]:
        yield from [f"instruction: {self.instruction}"] * bool(self.instruction)
        yield from (f'row {row}: {key} = "{value}"' for row, (key, value) in self.rows.items())
        for element in self.elements:
            yield f"{'  ' * element.look.depth}element {element.slot}: {', '.join([_named(element), *element.notes])}"

    def describe_action(self, action: int) -> str:
        source, slot = divmod(action, self.size)
        if action < 0 or not (element := self.element(slot)):
            return "do nothing"
        if source in self.rows and element.look.role in BOX_ROLES:
            return 'enter {} = "{}" into {}'.format(*self.rows[source], _named(element))
        if (origin := self.element(source - self.first_copy)) and element.look.role in BOX_ROLES:
            return f'copy "{origin.content}" into {_named(element)}'
        return f"click {_named(element)}"


def _named(element: Element) -> str:
    return f'{element.kind} "{element.caption}"' if element.caption else element.kind


def read_back(library: Library, observation: Observation) -> Seen:
    seen = {name: np.asarray(part).tolist() for name, part in observation.items()}
    strings, boxes = library.strings, seen.get("box", [0] * len(seen["look"]))
    columns = zip(seen["element_mask"], seen["look"], seen["content"], seen["flags"], boxes, strict=True)
    elements = [
        Element(slot, library.looks[look], strings[content], SiteFlag(flags), tuple(2 * x for x in box.to_bytes(4)))
        for slot, (is_shown, look, content, flags, box) in enumerate(columns)
        if is_shown
    ]
    pairs = enumerate(zip(seen["row_key"], seen["row_value"], strict=True))
    rows = {row: (strings[key], strings[value]) for row, (key, value) in pairs if key}
    instruction = " ".join(strings[word] for word in seen["instruction"] if word)
    instruction = re.sub(r"""" (.*?) "| ([.,:?!]|'s)(?= |$)""", lambda m: m[2] or f'"{m[1]}"', instruction)
    return Seen(instruction, rows, elements, len(seen["look"]), len(seen["row_key"]))
