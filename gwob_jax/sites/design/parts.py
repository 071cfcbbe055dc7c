"""The format of a site design. Its JSON Schema is made from these classes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Annotated, Any, Literal, Self, get_args

import pydantic

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.files.values import as_name, fields_of

FORMAT, FORMAT_VERSION = "sites", 1

Box = Literal["text", "email", "password", "phone", "number", "date", "url", "textarea"]
Choice = Literal["select", "radio", "checkbox"]
Plain = Literal["heading", "paragraph", "button", "link"]
Container = Literal["group", "details", "tabs", "accordion", "menu", "dialog", "banner", "wizard", "list"]
BOXES, CHOICES, CONTAINERS = get_args(Box), get_args(Choice), get_args(Container)
CONTROLS = BOXES + CHOICES
TYPES = CONTROLS + get_args(Plain) + CONTAINERS

_ANY = {"type", "label", "id", "name", "classes", "show", "enable", "disabled"}
_CONTROL = _ANY | {"near", "answer", "value", "free", "required", "enforced", "error", "source"}
_BOX = _CONTROL | {"placeholder", "read_only", "same_as"}
_ALLOWED = {
    **dict.fromkeys(BOXES, _BOX | {"pattern", "min_length", "max_length"}),
    "textarea": _BOX | {"min_length", "max_length"},
    **dict.fromkeys(("number", "date"), _BOX | {"min", "max"}),
    "select": _CONTROL | {"options", "placeholder"},
    "radio": _CONTROL | {"options"},
    "checkbox": _CONTROL,
    **dict.fromkeys(("heading", "paragraph"), _ANY),
    **dict.fromkeys(("button", "link"), _ANY | {"does", "sets"}),
    **dict.fromkeys(CONTAINERS, _ANY | {"content"}),
    "details": _ANY | {"content", "open"},
    "dialog": _ANY | {"content", "opener"},
    "list": _ANY | {"content", "page_size"},
}


def _spelt(value: Any) -> Any:
    """JSON's true and false, and dates, as the text that YAML would give. Null is no text."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return value.isoformat() if hasattr(value, "isoformat") else value


Text = Annotated[str, pydantic.BeforeValidator(_spelt, json_schema_input_type=str | float | bool)]
Condition = dict[str, Text | list[Text]]


class _Model(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(
        extra="forbid",
        frozen=True,
        coerce_numbers_to_str=True,
        str_strip_whitespace=True,
        str_max_length=limits.INSTRUCTION_CHARACTERS,
    )

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except pydantic.ValidationError as invalid:
            raise _explained(invalid.errors()[0], type(self)) from None

    __init__.__pydantic_base_init__ = True  # type: ignore[attr-defined]  # so that only the outermost model explains

    @pydantic.model_validator(mode="before")
    @classmethod
    def _in_any_spelling(cls, record: Any) -> Any:
        if not isinstance(record, Mapping):
            return record
        fields = fields_of(record)
        return fields | {key: as_name(str(fields[key])) for key in ("type", "does") if key in fields}

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    def __repr_args__(self) -> Any:
        return [(name, value) for name, value in self if name in self.model_fields_set]


def _about(default: Any, description: str, **checks: Any) -> Any:
    return pydantic.Field(default, description=description, **checks)


class Part(_Model):
    """A control, a piece of text, a button, or a container of other parts.

    Example:
        box = gwob_jax.Part(type="email", label="Your e-mail", answer="email", required=True)
    """

    type: Literal[Box, Choice, Plain, Container]
    label: str = _about("", "what a screen reader calls it")
    id: str = _about("", "its id in HTML, by which conditions name it")
    name: str = _about("", "its name in HTML")
    classes: str = _about("", "its classes in HTML")
    placeholder: str = ""
    near: str = _about("", "text beside it that is not its label")
    options: list[Text] = _about([], "of a select or a group of radio buttons", max_length=limits.SITE_OPTIONS)

    answer: str = _about("", "the key of the profile whose value belongs here; without one it must be left alone")
    free: bool = _about(False, "whatever it holds is right")
    value: Text = _about("", "what it holds at first")
    required: bool = False
    pattern: str | None = None
    min_length: int | None = _about(None, "", ge=0)
    max_length: int | None = _about(None, "", ge=0)
    min: Text | None = _about(None, "the least number or date")
    max: Text | None = _about(None, "the greatest number or date")
    same_as: str = _about("", "the id of the control that it confirms")
    enforced: bool = _about(True, "false shows its rules, but lets the form through without them")
    error: str = _about("", "the message that shows when it is wrong")
    disabled: bool = False
    read_only: bool = False

    show: Condition = _about({}, "it shows while each of these ids or variables holds the value, or one of the list")
    enable: Condition = _about({}, "like show; otherwise it is disabled")
    does: Literal["submit", "next", "back", "close", "leave", "nothing"] | None = _about(
        None, "by default a link leaves, and a button submits unless it sets something"
    )
    sets: dict[str, Text] = _about({}, "variables that a click sets")

    content: list["Part"] = _about(
        [], "what a container holds; each part of tabs, an accordion or a wizard is a section"
    )
    open: bool = _about(False, "details that start open")
    opener: str = _about("", "the label of the button that opens a dialog; without one it is open at first")
    page_size: int = _about(5, "parts on each page of a list", ge=1)
    source: list[int] = _about([], "the control's indices in the HTML that it was read from")

    @pydantic.model_validator(mode="after")
    def _has_only_its_own_keys(self) -> Self:
        if extra := self.model_fields_set - _ALLOWED[self.type]:
            raise InputError(f"a part of the type {self.type} has no use for {min(extra)!r}")
        if self.type == "radio" and len(set(self.options) - {""}) < max(len(self.options), 1):
            raise InputError("radio buttons need options, and each must have a text of its own")
        return self


class Site(_Model):
    """One site and its task: to give each control its answer from the profile, and to submit.

    Example:
        parts = [gwob_jax.Part(type="text", label="Town", answer="city"), gwob_jax.Part(type="button", label="Save")]
        site = gwob_jax.Site(profile={"city": "London"}, content=parts)
    """

    name: str = ""
    instruction: str = _about("", "what the agent is told")
    profile: dict[str, Text] = _about({}, "the values that the agent has, by key")
    content: list[Part]
    expect: dict[str, Text] = _about({}, "what variables must hold at the end")


class SiteFile(_Model):
    """A file may also be one site alone, or a list of them."""

    format: Literal["sites"] = "sites"
    version: Literal[1] = 1
    sites: list[Site]


def json_schema() -> dict[str, Any]:
    return pydantic.TypeAdapter(SiteFile | Site | list[Site]).json_schema()


def all_parts(parts: Sequence[Part]) -> Iterator[Part]:
    for part in parts:
        yield part
        if part.content:
            yield from all_parts(part.content)


def _explained(error: Mapping[str, Any], model: type[pydantic.BaseModel]) -> InputError:
    path = [step for step in error["loc"] if "[" not in str(step)]  # the others name a branch of a union
    cause: Any = error.get("ctx", {}).get("error") or f"{error['msg'].lower()}, got {brief(error['input'])}"
    if error["type"] == "extra_forbidden":
        cause = unknown("key", path.pop(), (Part if "content" in path else model).model_fields)
    elif error["type"] == "missing":
        cause = f"needs {path.pop()!r}"
    elif error["type"] == "literal_error" and path[-1] == "type":
        cause = unknown(path.pop(), error["input"], TYPES)
    place = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")
    return InputError(f"{place}: {cause}" if place else str(cause))
