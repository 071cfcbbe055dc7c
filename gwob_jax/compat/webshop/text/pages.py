"""What the text env needs of a page of forms or of sites: its lines, its names, and the action that a command means."""

import re
from collections.abc import Iterable
from typing import Any

from gwob_jax.classic.dom.nodes import TRUE_TEXT, Effect
from gwob_jax.classic.dom.snapshot import Snapshot
from gwob_jax.classic.dom.world import DomWorld
from gwob_jax.compat.webshop.text.actions import Command
from gwob_jax.compat.webshop.text.forms import form_lines, named_controls, numbered, profile_rows
from gwob_jax.core.rows import RowKind
from gwob_jax.core.state import State
from gwob_jax.core.world import World
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.page.tables import Role
from gwob_jax.page.world import PageWorld

_UNNAMED_ROLES = (Role.GROUP, Role.DIALOG, Role.HEADING, Role.ALERT)


def _named(what: str, name: str, known: dict[str, Any]) -> Any:
    by_lower_name = {key.lower(): value for key, value in known.items()}
    if name.strip().lower() not in by_lower_name:
        raise unknown(what, name, by_lower_name)
    return by_lower_name[name.strip().lower()]


def _typed(command: Command, controls: Iterable[str]) -> tuple[str, str]:
    """Names and values may have brackets of their own, so the element is the longest that the page has."""
    if "][" not in command.argument:
        raise InputError("type needs an element and a profile field or its value: type[element][field]")
    cuts = [match.start() for match in re.finditer(r"\]\[", command.argument)]
    names = {name.lower() for name in controls}
    cut = max((i for i in cuts if command.argument[:i].strip().lower() in names), default=cuts[-1])
    return command.argument[:cut], command.argument[cut + 2 :]


def _row_named(text: str, shot: Snapshot) -> int:
    """By a field's key, or else by its exact value."""
    rows = profile_rows(shot)
    by_value = [row.index for row in shot.rows if row.kind == RowKind.FIELD and row.value == text.strip()]
    is_key = text.strip().lower() in map(str.lower, rows)
    return by_value[0] if by_value and not is_key else _named("field or value", text, rows)


def form_action(command: Command, shot: Snapshot) -> int:
    """The scalar action that a command names."""
    controls, size = named_controls(shot), shot.config.elements
    if command.verb == "type":
        name, field = _typed(command, controls)
        return _named("element", name, controls).index + size * _row_named(field, shot)
    if command.verb != "click":
        raise InputError(f"a form has no use for {command.verb}[...]")
    element = _named("element", command.argument, controls)
    node = element.origin.node
    if node.effect not in (Effect.CHOOSE, Effect.TOGGLE) or shot.config.conceptual:
        return element.index
    # The step sets a radio or a checkbox from a profile value, so the click borrows a row that has it.
    value = node.option or TRUE_TEXT
    for row in shot.rows:
        if row.kind == RowKind.FIELD and row.value == value:
            return element.index + size * row.index
    raise InputError(f"no profile field has the value {brief(value)}, so there is no call to click this")


def form_choices(shot: Snapshot) -> dict[str, Any]:
    clickables = [name.lower() for name in named_controls(shot)]
    return {"has_search_bar": False, "clickables": clickables, "fields": list(profile_rows(shot))}


class FormPage:
    def __init__(self, world: DomWorld, state: State) -> None:
        self._shot = world.snapshot(state)
        self.verdicts = {row.key: row.verdict for row in self._shot.rows}

    def lines(self) -> list[str]:
        return form_lines(self._shot)

    def choices(self) -> dict[str, Any]:
        return form_choices(self._shot)

    def action(self, command: Command) -> int:
        return form_action(command, self._shot)


class SitePage:
    """An element is named by its caption, with a number from the second on where captions repeat."""

    def __init__(self, world: PageWorld, state: State) -> None:
        (self._seen, self.verdicts), self._copies = world.see(state), world.family.config.copying
        named = [each for each in self._seen.elements if each.look.role not in _UNNAMED_ROLES]
        named = [each for each in named if each.caption or each.look.role != Role.OTHER]
        names = numbered(" ".join((each.caption or each.kind).split()) for each in named)
        self._slots = {name: element.slot for name, element in zip(names, named, strict=True)}
        self._fields = {} if self._seen.in_words else self._seen.rows
        self._options = world.options_of(state)

    def lines(self) -> list[str]:
        seen, names = self._seen, {slot: name for name, slot in self._slots.items()}
        lines = [f"Instruction: {seen.instruction}"] if seen.words else []
        if self._fields:
            lines += ["Profile:", *(f"[{key}] {value}" for key, value in self._fields.values())]
        lines.append("Page:")
        for element in seen.elements:
            options = self._options.get(element.look, ())
            kind = element.kind + (f" of {' | '.join(options)}" if options else "")
            if element.slot in names:
                lines.append(f"[{names[element.slot]}] {', '.join([kind, *element.notes])}")
            elif element.look.label or element.content:
                lines.append(element.look.label or element.content)
        return lines

    def choices(self) -> dict[str, Any]:
        fields = [key for key, _ in self._fields.values()]
        return {"has_search_bar": False, "clickables": [name.lower() for name in self._slots], "fields": fields}

    def _source(self, text: str) -> int:
        """By a field's key, by a field's exact value, or by the exact content of an element that can be copied."""
        seen = self._seen
        keys = {key: row for row, (key, _) in self._fields.items()}
        values = {e.content.strip(): seen.first_copy + e.slot for e in seen.elements if self._copies}
        values |= {value: source for source, value in seen.typable.items()} | {"": 0}
        is_key = text.strip().lower() in map(str.lower, keys)
        return values[text.strip()] if text.strip() in values and not is_key else _named("field or value", text, keys)

    def action(self, command: Command) -> int:
        if command.verb == "click":
            return _named("element", command.argument, self._slots)
        if command.verb != "type":
            raise InputError(f"this page has no use for {command.verb}[...]; click an element, or type a row into it")
        name, field = _typed(command, self._slots)
        slot = _named("element", name, self._slots)
        if (element := self._seen.element(slot)) and element.look.role not in BOX_ROLES:
            raise InputError(f"{brief(name)} takes no text; click it")
        return slot + self._seen.size * self._source(field)


def text_page(world: World, state: State) -> FormPage | SitePage:
    if isinstance(world, PageWorld):
        return SitePage(world, state)
    if isinstance(world, DomWorld):
        return FormPage(world, state)
    raise InputError(f"{type(world.family).__name__} has no pages to give as text")
