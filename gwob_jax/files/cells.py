"""What spreadsheets and data frames put in a cell: marks for nothing, and lists."""

import ast
import math
import re
from typing import Any

from gwob_jax.errors import InputError, brief
from gwob_jax.files.values import as_list, as_text

_NOTHING = frozenset(("NaN", "nan", "NAN", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaT", "null", "NULL", "None", "\\N"))
_QUOTED = r"""'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*\""""
_ITEM = re.compile(rf"{_QUOTED}|[^\s,][^,]*")
# A comma or semicolon that is not escaped, and not inside brackets.
_SEPARATOR = re.compile(r"(?<!\\)[,;](?![^(\[]*[)\]])")
# One number with a comma in it: 0,75 or 10,5, or any with a unit after it, as in 1,000 ml.
_NUMBER = re.compile(r"(?<![\d,])(?:0,\d+|\d+,5|\d+,\d{3}(?= ?[^\W\d])|\d,\d\d(?= [^\W\d]))(?!\d|,\d)")


def is_nothing(value: Any) -> bool:
    """NaN, or one of the words that programs write for an empty cell."""
    return value.strip() in _NOTHING if isinstance(value, str) else isinstance(value, float) and math.isnan(value)


def literal(text: str) -> Any:
    """The value that Python or JSON wrote as `text`. Nothing in it is run."""
    try:
        return ast.literal_eval(text)
    except (ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
        raise InputError(f"{brief(text)} cannot be read") from None


def items_of(value: Any, what: str, at_commas: bool) -> list[str]:
    """From a list, from a list as Python prints it, or from text with | between the items.

    With `at_commas`, text without a | is split at commas and semicolons.
    """
    if not isinstance(value, str | int | float):
        return [as_text(item, what) for item in as_list(value, what) if item is not None and item == item]
    text = as_text(value, what)
    if re.fullmatch(r"""\[\s*\]|[\[({]\s*['"].*[\])}]""", text, re.DOTALL) or (
        at_commas and re.fullmatch(r"\[[^\]]*\]", text)
    ):
        items = (item.strip() for item in _ITEM.findall(text[1:-1]))
        return [as_text(_unquoted(item), what) for item in items if not is_nothing(item)]
    if "|" in text or not at_commas:
        return [item.strip() for item in text.split("|")]
    protected = _NUMBER.sub(lambda number: number[0].replace(",", "\\,"), text)
    return [item.strip().replace("\\,", ",") for item in _SEPARATOR.split(protected)]


def _unquoted(item: str) -> Any:
    return literal(item) if re.fullmatch(_QUOTED, item) else item
