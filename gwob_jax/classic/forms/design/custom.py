"""Users' own primitives, from their definitions in a design file."""

import functools
import re
from collections.abc import Mapping
from typing import Any

from gwob_jax import limits
from gwob_jax.classic.dom.library import NUMBER
from gwob_jax.classic.dom.nodes import Block, Field
from gwob_jax.classic.forms.design import controls
from gwob_jax.classic.forms.design.primitives import NUMBERED, SPELLINGS
from gwob_jax.errors import InputError, brief, located, unknown
from gwob_jax.files.values import as_list, as_name, as_text, fields_of

_BOX_TAGS = {"text": "input_text", "password": "input_password", "number": "input_number", "select": "select"}
_KEYS_BY_TYPE = {
    **dict.fromkeys(("text", "password", "number"), ("key", "values", "placeholder")),
    **dict.fromkeys(("select", "radio"), ("key", "values")),
    "checkbox": ("key",),
    "link": (),
    "heading": (),
}


def parse_primitives(definitions: Any) -> dict[str, tuple[Block, dict[str, Any]]]:
    """Each definition's block and its cleaned-up form, by normalised name."""
    parsed = {}
    with located("primitives"):
        for name, definition in fields_of(definitions).items():
            with located(brief(name)):
                if name in NUMBERED or name in SPELLINGS or not re.fullmatch(r"[^\W\d][\w.]{0,99}", name):
                    raise InputError("needs a name of its own, of letters, digits and _, that starts with a letter")
                clean = _clean(definition)
                parsed[name] = _build(name, **clean | {"values": tuple(clean.get("values", ()))}), clean
    return parsed


def _short_text(value: Any, what: str) -> str:
    text = " ".join(as_text(value, what).split())
    limits.check(f"characters in {what}", len(text), limits.LABEL_CHARACTERS)
    return text


def _clean(definition: Mapping[str, Any]) -> dict[str, Any]:
    kind = as_name(as_text(fields_of(definition).get("type", ""), "type"))
    if kind not in _KEYS_BY_TYPE:
        raise unknown("type", kind, _KEYS_BY_TYPE)
    fields = fields_of(definition, {"options": "values"}, ("type", "label", *_KEYS_BY_TYPE[kind]))
    clean: dict[str, Any] = {key: _short_text(fields[key], key) for key in fields if key != "values"}
    clean["type"] = kind
    if not clean.get("label") and not clean.get("placeholder"):
        raise InputError("has no label")
    if clean.get("key") in ("", "_dummy"):
        raise InputError(f"{clean['key']!r} cannot be a profile key; leave the key out for a decoy")
    values = as_list(fields.get("values", []), "values")
    limits.check("values", len(values), limits.OPTIONS)
    if values:
        clean["values"] = list(dict.fromkeys(_short_text(value, "a value") for value in values))
    elif kind in ("select", "radio") or ("key" in clean and kind != "checkbox"):
        raise InputError("has no values")
    for value in clean.get("values", ()):
        if not value or (kind == "number" and not NUMBER.fullmatch(value)):
            raise InputError(f"a {kind} control cannot hold the value {brief(value)}")
    return clean


@functools.lru_cache(maxsize=65_536)  # equal definitions in many designs share one block
def _build(
    name: str,
    type: str,
    values: tuple[str, ...],
    label: str = "",
    key: str | None = None,
    placeholder: str = "",
) -> Block:
    id = f"own_{name}"
    if type == "checkbox":
        return controls.checkbox(id, key, label)
    if type == "radio":
        return controls.radio_group(id, key, label, dict.fromkeys(values))
    if type == "link":
        return controls.link(id, label)
    if type == "heading":
        return controls.heading(id, label, in_form=True)
    field = Field(key, values, values, values[0]) if type == "select" else Field(key, values)
    return controls.box_input(id, field, label, placeholder=placeholder, tag=_BOX_TAGS[type])
