"""One control of a design as nodes, a cell and what is wanted of it."""

from collections.abc import Mapping

from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.files.values import as_name
from gwob_jax.page.library import Look
from gwob_jax.page.tables import TICKED, Role
from gwob_jax.sites.blueprint import Node, Operation, Wanted
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.parts import Part
from gwob_jax.sites.patterns import compiled_pattern
from gwob_jax.sites.tables import Content, Does

YES, NO = ("true", "yes", "on", "1"), ("false", "no", "off", "0", "")
_ROLES = {"password": Role.PASSWORD_BOX, "number": Role.NUMBER_BOX, "select": Role.SELECT, "checkbox": Role.CHECKBOX}


def one_line(text: str) -> str:
    return " ".join(text.split())


def control_of(part: Part) -> Control:
    """Radio buttons choose as a select does."""
    kind = {"phone": "tel", "radio": "select"}.get(part.type, part.type)
    options = tuple(map(one_line, part.options))
    if not part.enforced or part.read_only:
        return Control(kind, options)
    if part.pattern:
        compiled_pattern(part.pattern)
    for bound in (part.min, part.max):
        if bound and Control(kind).entered(bound) is None:
            raise InputError(f"the bound {brief(bound)} is no {kind}")
    return Control(kind, options, part.pattern, part.min_length, part.max_length, part.min, part.max)


def held_by(part: Part, control: Control, value: str) -> str:
    """What the control holds once it has been given `value`, which it must accept."""
    if part.type == "checkbox":
        if value.lower() not in (*YES, *NO, part.label.lower()):
            raise InputError(f"a checkbox takes yes, no or its own label, got {brief(value)}")
        return "" if value.lower() in NO else TICKED
    if (held := control.entered(one_line(value))) is None:
        raise InputError(f"{brief(value)} {control.objection(value)}")
    return held


def wanted_of(part: Part, control: Control, profile: Mapping[str, str]) -> Wanted:
    key = part.answer if part.answer in profile else {as_name(key): key for key in profile}.get(as_name(part.answer))
    if key is None:
        raise unknown("key of the profile", part.answer, profile)
    value = profile[key]
    if part.enforced and part.type != "checkbox" and (objection := control.objection(value)):
        raise InputError(f"cannot be won: the value of {brief(key)} {objection}")
    return Wanted(held_by(part, control, value), key)


def sample_of(options: list[str]) -> str:
    """What a glance at a list content: its first four options and its last two."""
    return one_line(" ".join(options if len(options) <= 6 else [*options[:4], *options[-2:]]))


def look_of(part: Part, role: Role, tag: str, heading: str, label: str | None = None) -> Look:
    return Look(
        role,
        tag,
        one_line(part.label if label is None else label),
        one_line(part.placeholder),
        one_line(part.near),
        heading,
        part.name,
        part.id,
        one_line(part.classes),
        sample_of(part.options) if role == Role.SELECT else "",
        part.required,
        part.read_only,
    )


def control_node(part: Part, control: Control, cell: str, heading: str) -> Node:
    sources = [*part.source, *[-1] * (1 + len(part.options))] if part.type == "radio" else [*part.source, -1]
    if part.type == "radio":
        title = one_line(part.label)
        buttons = [
            Node(
                look_of(part, Role.RADIO, "input_radio", title or heading, option)._replace(id=""),
                content=Content.TICK,
                cell=cell,
                option=option,
                operations=(Operation(Does.SET, cell, option),),
                takes_focus=True,
                source=source,
            )
            for option, source in zip(control.options, sources, strict=False)
        ]
        return Node(Look(Role.GROUP, "fieldset", title, heading=heading, id=part.id), children=buttons)
    tag = part.type if part.type in ("select", "textarea") else f"input_{control.type}"
    look = look_of(part, _ROLES.get(part.type, Role.TEXT_BOX), tag, heading)
    node = Node(look, content=Content.VALUE, cell=cell, takes_focus=True, source=sources[0])
    if part.type == "checkbox":
        node.content, node.option, node.operations = Content.TICK, TICKED, (Operation(Does.TOGGLE, cell, TICKED),)
    elif not part.read_only:
        node.operations = (Operation(Does.ENTER, cell),)
    return node


def error_node(part: Part, cell: str, heading: str) -> Node | None:
    """None for a control that cannot be wrong."""
    has_format = part.type in ("email", "url") or any((part.pattern, part.min_length, part.min, part.max))
    if not part.enforced or part.read_only or not (part.required or part.same_as or has_format):
        return None
    usual = "Enter a valid value." if has_format else "This is required."
    if part.same_as:
        usual = "These do not match."
    look = Look(Role.ALERT, "p", one_line(part.error) or usual, heading=heading)
    return Node(look, content=Content.ERROR, cell=cell)
