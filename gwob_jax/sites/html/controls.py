"""An input, select or textarea as a part of a design."""

from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError
from gwob_jax.sites.controls import Control, compiled_pattern
from gwob_jax.sites.html.document import Document, Tag, shortened
from gwob_jax.sites.html.naming import accessible_name, text_beside

Record = dict[str, Any]  # a Part, as JSON

_TYPES = {
    "tel": "phone",
    **{name: name for name in ("email", "password", "number", "date", "url", "checkbox", "radio")},
}
BUTTON_TYPES, UNSUPPORTED_TYPES = ("submit", "image", "button", "reset"), ("file", "range", "color")


def type_of(tag: Tag) -> str:
    return tag.get("type").lower() if tag.name in ("input", "button") else ""


def identity(tag: Tag) -> Record:
    record = {"id": tag.get("id"), "name": tag.get("name"), "classes": tag.get("class")}
    return record | {"disabled": "disabled" in tag.attributes}


def _options(tag: Tag) -> Record:
    """A first option with no value is a placeholder. A select starts empty unless the page selects an option."""
    nodes = tag.node.css("option")
    limits.check("options of a select", len(nodes), limits.SITE_OPTIONS)
    record: Record = {"options": []}
    for i, node in enumerate(nodes):
        attributes = node.attributes
        text = shortened(node.text() or attributes.get("label") or "")
        if not attributes.get("value", text) or "disabled" in attributes or not text:
            record |= {"placeholder": text} if i == 0 else {}
            continue
        record["options"].append(text)
        record |= {"value": text} if "selected" in attributes else {}
    return record


def _rules(document: Document, tag: Tag, kind: str) -> Record:
    """Those that a browser would ignore are left out."""
    if kind in ("number", "date"):
        return {name: tag.get(name) for name in ("min", "max") if Control(kind).entered(tag.get(name))}
    lengths = {"min_length": tag.get("minlength"), "max_length": tag.get("maxlength")}
    rules: Record = {name: int(text[:9]) for name, text in lengths.items() if text.isdecimal() and int(text[:9])}
    if kind != "textarea" and (pattern := tag.attributes.get("pattern")):
        try:
            limits.check("characters in a pattern", len(pattern), limits.LABEL_CHARACTERS)
            rules["pattern"] = compiled_pattern(pattern).pattern
        except InputError:
            document.left_out["patterns that cannot be read"] += 1
    return rules


def control_record(document: Document, tag: Tag, caption_before: str) -> Record:
    """A control with no text of its own, as the second of a date's three, shares the caption before it."""
    kind = _TYPES.get(type_of(tag), "text") if tag.name == "input" else tag.name
    label, near = accessible_name(document, tag), text_beside(document, tag, follows=kind in ("checkbox", "radio"))
    record = {"type": kind, "label": label, "source": [tag.index]} | identity(tag)
    record["required"] = "required" in tag.attributes or tag.get("aria-required") == "true"
    if kind in ("checkbox", "radio"):
        text = {"label": label or near or tag.get("value"), "near": near or "" if label else ""}
        return record | text | {"value": "true" * ("checked" in tag.attributes)}
    shares = near is None and not label and not tag.get("placeholder")
    record["near"] = caption_before if shares else near or ""
    if kind == "select":
        return record | _options(tag)
    value = shortened(tag.node.text()) if kind == "textarea" else tag.get("value")
    record |= {"placeholder": tag.get("placeholder"), "read_only": "readonly" in tag.attributes}
    return record | _rules(document, tag, kind) | {"value": Control(kind).entered(value) or ""}


def add_radio(group: Record, button: Record) -> None:
    option = button["label"] or "option"
    option += f" ({len(group['options']) + 1})" * (option in group["options"])
    group["options"].append(option)
    group["source"] += button["source"]
    group["required"] |= button["required"]
    group["disabled"] &= button["disabled"]
    group["value"] = option if button["value"] else group["value"]
