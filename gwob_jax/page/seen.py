"""A page on the host, in strings. Simulated and real pages both become this."""

import re
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gwob_jax.core.state import Observation
from gwob_jax.page.library import Library, Look
from gwob_jax.page.secrets import secrets_in_words, secrets_of
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.spans import spans_of
from gwob_jax.page.tables import Role, SiteFlag

BOX_ROLES = (Role.TEXT_BOX, Role.PASSWORD_BOX, Role.NUMBER_BOX, Role.SELECT)
TICK_ROLES = (Role.CHECKBOX, Role.RADIO)


class Element(NamedTuple):
    slot: int
    look: Look
    content: str
    flags: SiteFlag
    box: tuple[float, ...] = (0, 0, 0, 0)  # left, top, width and height in pixels

    @property
    def caption(self) -> str:
        look = self.look
        said = "" if look.role in BOX_ROLES + TICK_ROLES else self.content
        return look.label or said or look.placeholder or look.near or look.name or look.id or look.classes

    @property
    def kind(self) -> str:
        return self.look.tag if self.look.role == Role.OTHER else self.look.role.name.lower().replace("_", " ")

    @property
    def name(self) -> str:
        return f'{self.kind} "{self.caption}"' if self.caption else self.kind

    @property
    def notes(self) -> list[str]:
        look, flags = self.look, self.flags & ~SiteFlag.SELECTED if self.look.role in TICK_ROLES else self.flags
        applies = {
            f'holds "{self.content}"' if self.content else "empty": look.role in BOX_ROLES,
            "checked" if self.content else "not checked": look.role in TICK_ROLES,
            f'beside "{look.near}"': look.near not in ("", self.caption),
            "required": look.required,
            "read-only": look.read_only,
        }
        notes = [note for note, is_so in applies.items() if is_so]
        return notes + [str(flag.name).lower() for flag in flags]


class Seen(NamedTuple):
    words: list[str]  # of the instruction
    rows: dict[int, tuple[str, str]]  # key and value by row, from 1
    elements: list[Element]
    size: int  # E
    first_copy: int  # R
    in_words: bool = False  # whether the rows are the instruction's words

    @property
    def instruction(self) -> str:
        return re.sub(r"""" (.*?) "| ([.,:?!]|'s)(?= |$)""", lambda m: m[2] or f'"{m[1]}"', " ".join(self.words))

    @property
    def secrets(self) -> list[str]:
        rows = list(self.rows.values())
        return sorted(secrets_in_words(rows), key=len, reverse=True) if self.in_words else secrets_of(rows)

    @property
    def typable(self) -> dict[int, str]:
        """The values of the rows and of their spans, by their sources."""
        spans = spans_of(self.rows, self.first_copy) if self.in_words else {}
        values = {row: value for row, (_, value) in self.rows.items()}
        return values | {self.first_copy + self.size + span: text for span, text in spans.items()}

    def element(self, slot: int) -> Element | None:
        return next((element for element in self.elements if element.slot == slot), None)

    def lines(self) -> Iterator[str]:
        if self.words:
            yield f"instruction: {self.instruction}"
        if self.in_words:
            yield "rows: " + ", ".join(f'{row} "{value}"' for row, (_, value) in self.rows.items())
        else:
            yield from (f'row {row}: {key} = "{value}"' for row, (key, value) in self.rows.items())
        for element in self.elements:
            yield f"{'  ' * element.look.depth}element {element.slot}: {', '.join([element.name, *element.notes])}"

    def describe_action(self, action: int) -> str:
        source, slot = divmod(action, self.size)
        if action < 0 or not (element := self.element(slot)):
            return "do nothing"
        if self.in_words and source in self.typable and element.look.role in BOX_ROLES:
            return f'enter "{self.typable[source]}" into {element.name}'
        if source in self.rows and element.look.role in BOX_ROLES:
            return 'enter {} = "{}" into {}'.format(*self.rows[source], element.name)
        if (origin := self.element(source - self.first_copy)) and element.look.role in BOX_ROLES:
            return f'copy "{origin.content}" into {element.name}'
        return f"click {element.name}"


def read_back(library: Library, observation: Observation) -> Seen:
    seen = {name: part if isinstance(part, list) else np.asarray(part).tolist() for name, part in observation.items()}
    strings, boxes = library.strings, seen.get("box", [0] * len(seen["look"]))
    columns = zip(seen["element_mask"], seen["look"], seen["content"], seen["flags"], boxes, strict=True)
    elements = [
        Element(slot, library.looks[look], strings[content], SiteFlag(flags), tuple(2 * x for x in box.to_bytes(4)))
        for slot, (is_shown, look, content, flags, box) in enumerate(columns)
        if is_shown
    ]
    pairs = enumerate(zip(seen["row_key"], seen["row_value"], strict=True))
    rows = {row: (strings[key], strings[value]) for row, (key, value) in pairs if key}
    words = [strings[word] for word in seen["instruction"] if word]
    return Seen(words, rows, elements, len(seen["look"]), len(seen["row_key"]), "span_mask" in seen)


def packed_box(pixels: Iterable[float]) -> int:
    """Left, top, width and height as four bytes, in units of 2 pixels."""
    return int.from_bytes(bytes([min(max(round(side / 2), 0), 255) for side in pixels]))


def observation_of_page(seen: Seen, sizes: Sizes, library: Library) -> Observation:
    """The reverse of `read_back`, without `time_step`. The library gains the strings and looks that it lacks."""
    look, content = np.zeros((2, sizes.elements), np.int32)
    flags, box = np.zeros(sizes.elements, np.uint8), np.zeros(sizes.elements, np.uint32)
    for element in seen.elements:
        slot = element.slot
        look[slot], content[slot] = library.look(element.look), library.string(element.content)
        flags[slot], box[slot] = element.flags, packed_box(element.box)
    keys, values = np.zeros((2, sizes.rows), np.int32)
    for row, (key, value) in seen.rows.items():
        keys[row], values[row] = library.string(key), library.string(value)
    instruction = np.zeros(sizes.words, np.int32)
    instruction[: len(seen.words)] = [library.string(word) for word in seen.words]
    observation: dict[str, Any] = {"look": look, "content": content, "flags": flags, "element_mask": look > 0}
    observation |= {"row_key": keys, "row_value": values, "row_mask": (keys > 0) | (np.arange(sizes.rows) == 0)}
    observation["instruction"] = instruction
    if sizes.copying:
        observation["copy_mask"] = content > 0
    if sizes.in_words:
        observation["span_mask"] = np.isin(np.arange(sizes.spans), list(spans_of(seen.rows, sizes.rows)))
    if sizes.boxes:
        observation["box"] = box
    return observation
