"""An input, select or textarea as a part of a design, and the values that a browser lets it take."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from gwob_jax import limits
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import control_of
from gwob_jax.sites.design.parts import Part
from gwob_jax.sites.html.document import Document, Tag, shortened
from gwob_jax.sites.html.naming import accessible_name, text_beside
from gwob_jax.sites.patterns import is_heeded_by_a_browser

Record = dict[str, Any]  # a Part, as JSON

_TYPES = {
    "tel": "phone",
    **{name: name for name in ("email", "password", "number", "date", "url", "checkbox", "radio")},
}
BUTTON_TYPES, UNSUPPORTED_TYPES = ("submit", "image", "button", "reset"), ("file", "range", "color")

_YEAR, _TIME = "[12][0-9]{3}", "(?:[01][0-9]|2[0-3]):[0-5][0-9](?::[0-5][0-9])?"
_MONTH = f"{_YEAR}-(?:0[1-9]|1[0-2])"
# A design has no such types, so they are text of this pattern. Each comes with a value that fits.
TIME_FORMATS = {
    "time": (_TIME, "09:30"),
    "month": (_MONTH, "2031-05"),
    "week": (f"{_YEAR}-W(?:0[1-9]|[1-4][0-9]|5[0-3])", "2031-W20"),
    "datetime-local": (f"{_MONTH}-(?:0[1-9]|[12][0-9]|3[01])T{_TIME}", "2031-05-17T09:30"),
}


class Option(NamedTuple):
    text: str
    value: str
    is_selected: bool
    can_be_chosen: bool


def identity(tag: Tag) -> Record:
    return {"id": tag.get("id"), "name": tag.get("name"), "classes": tag.get("class"), "disabled": tag.is_disabled}


def options_of(select: Tag) -> Iterator[Option]:
    nodes = select.node.css("option")
    limits.check("options of a select", len(nodes), limits.SITE_OPTIONS)
    for node in nodes:
        attributes, group = node.attributes, node.parent.attributes if node.parent.tag == "optgroup" else {}
        text = shortened(attributes.get("label") or node.text())
        value = attributes.get("value", text) or ""
        is_barred = bool({"disabled", "hidden"} & {*attributes, *group})
        yield Option(text, value, "selected" in attributes, bool(text and value) and not is_barred)


def _options(tag: Tag) -> Record:
    """A first option that cannot be chosen is a placeholder. A select starts empty unless the page selects one."""
    options = list(options_of(tag))
    record: Record = {"options": [option.text for option in options if option.can_be_chosen]}
    if options and not options[0].can_be_chosen:
        record["placeholder"] = options[0].text
    selected = [option.text for option in options if option.is_selected and option.can_be_chosen]
    return record | {"value": selected[-1] if selected else ""}


def _rules(document: Document, tag: Tag, kind: str) -> Record:
    """Those that a browser would ignore are left out."""
    if tag.type in TIME_FORMATS:
        return {"pattern": TIME_FORMATS[tag.type][0]}
    if kind in ("number", "date"):
        return {name: tag.get(name) for name in ("min", "max") if Control(kind).entered(tag.get(name))}
    lengths = {"min_length": tag.get("minlength"), "max_length": tag.get("maxlength")}
    rules: Record = {name: int(text[:9]) for name, text in lengths.items() if text.isdecimal() and int(text[:9])}
    if kind != "textarea" and (pattern := tag.attributes.get("pattern")):
        if len(pattern) <= limits.LABEL_CHARACTERS and is_heeded_by_a_browser(pattern):
            rules["pattern"] = pattern
        else:
            document.left_out["patterns that cannot be read"] += 1
    return rules


def control_record(document: Document, tag: Tag, caption_before: str) -> Record:
    """A control with no text of its own, as the second of a date's three, shares the caption before it."""
    kind = _TYPES.get(tag.type, "text") if tag.name == "input" else tag.name
    label, near = accessible_name(document, tag), text_beside(document, tag, follows=kind in ("checkbox", "radio"))
    record = {"type": kind, "label": label, "source": [tag.index]} | identity(tag)
    record["required"] = "required" in tag.attributes or tag.get("aria-required") == "true"
    if kind in ("checkbox", "radio"):
        text = {"label": label or near or tag.get("value"), "near": near or "" if label else ""}
        return record | text | {"value": "true" if "checked" in tag.attributes else ""}
    shares = near is None and not label and not tag.get("placeholder")
    record["near"] = caption_before if shares else near or ""
    if kind == "select":
        return record | _options(tag)
    value = shortened(tag.node.text()) if kind == "textarea" else tag.get("value")
    record |= {"placeholder": tag.get("placeholder"), "read_only": "readonly" in tag.attributes}
    return record | _rules(document, tag, kind) | {"value": Control(kind).entered(value) or ""}


def add_radio(group: Record, button: Record) -> None:
    option = button["label"] or "option"
    if option in group["options"]:
        option += f" ({len(group['options']) + 1})"
    group["options"].append(option)
    group["source"] += button["source"]
    group["required"] |= button["required"]
    group["value"] = option if button["value"] else group["value"]


def _misses_a_step(tag: Tag, value: str) -> bool:
    def number(*attributes: str) -> Decimal | None:
        return next((Decimal(tag.get(name)) for name in attributes if Control("number").entered(tag.get(name))), None)

    steps = (Decimal(value) - (number("min", "value") or 0)) / max(number("step") or 1, Decimal("1e-99"))
    return tag.get("step").lower() != "any" and steps != steps.to_integral_value()


def objection(record: Record, tag: Tag, value: str) -> str | None:
    """Why a browser would refuse or cut this value, in a box or a list. It knows more rules than a design has."""
    strict: Record = record | {"enforced": True}
    if fault := control_of(Part(**strict)).objection(value):
        return f"is no {tag.type}" if tag.type in TIME_FORMATS else fault
    if tag.name == "input" and "\n" in value:
        return "has more than one line"
    if tag.type == "number" and _misses_a_step(tag, value):
        return f"is not in steps of {tag.get('step') or 1}"
    if tag.type == "datetime-local" and Control("date").objection(value[:10]):
        return f"is no {tag.type}"
    least, most = tag.get("min") or value, tag.get("max") or value
    if tag.type in TIME_FORMATS and not least <= value <= most:
        return f"is outside the range from {tag.get('min') or 'any'} to {tag.get('max') or 'any'}"
    return None
