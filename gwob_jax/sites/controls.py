"""What a control makes of a value, by HTML's rules. The compiler works this out for each row, so no step does."""

import datetime
import functools
from dataclasses import dataclass

import regex

from gwob_jax.errors import brief
from gwob_jax.sites.patterns import fits_pattern

_LABEL = r"[a-zA-Z0-9](?:[a-zA-Z0-9-]{0,61}[a-zA-Z0-9])?"
_FORMATS = {
    "email": regex.compile(rf"[a-zA-Z0-9.!#$%&'*+/=?^_`{{|}}~-]+@{_LABEL}(?:\.{_LABEL})*"),
    "url": regex.compile(r"[a-zA-Z][a-zA-Z0-9+.-]*:\S+"),
}
_NUMBER = regex.compile(r"-?(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,2})?")
_DATE = regex.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")


def _is_date(text: str) -> bool:
    try:
        return bool(_DATE.fullmatch(text) and datetime.date.fromisoformat(text))
    except ValueError:
        return False


def _as_option(text: str) -> str:
    return text.lstrip("0") or "0" if text.isdecimal() else text.casefold()


@dataclass(frozen=True)
class Control:
    type: str = "text"  # as in HTML, or textarea or select
    options: tuple[str, ...] = ()
    pattern: str | None = None
    min_length: int | None = None
    max_length: int | None = None
    min: str | None = None  # a number or a date
    max: str | None = None

    @property
    def takes_any_text(self) -> bool:
        """Only such a control takes text that is copied from the page, which is not known at compile time."""
        return self.type in ("text", "password", "tel", "textarea") and self == Control(self.type)

    @functools.cached_property
    def _by_spelling(self) -> dict[str, str]:
        return {_as_option(option): option for option in reversed(self.options)} | {o: o for o in self.options}

    def entered(self, value: str) -> str | None:
        """What it then holds, or None if it stays as it was. The empty value, which a plain click has, clears it."""
        if not value:
            return ""
        if self.type == "select":
            return self._by_spelling.get(value) or self._by_spelling.get(_as_option(value))
        if self.type == "number":
            return value if _NUMBER.fullmatch(value) else None
        if self.type == "date":
            return value if _is_date(value) else None
        return value[: self.max_length]

    def fault(self, held: str) -> str | None:
        """Why a form would refuse what it holds. An empty control is at fault only for being required."""
        if not held:
            return None
        if self.type in _FORMATS and not _FORMATS[self.type].fullmatch(held):
            return f"is no {self.type}"
        if self.type in ("number", "date"):
            order = float if self.type == "number" else str
            if (self.min and order(held) < order(self.min)) or (self.max and order(held) > order(self.max)):  # type: ignore[operator]
                return f"is outside the range from {self.min or 'any'} to {self.max or 'any'}"
        elif len(held) < (self.min_length or 0):
            return f"is shorter than {self.min_length} characters"
        elif self.pattern and not fits_pattern(self.pattern, held):
            return f"does not fit the pattern {brief(self.pattern)}"
        return None

    def objection(self, value: str) -> str | None:
        """Why this value could not be submitted as it is."""
        held = self.entered(value)
        if held is None:
            return "is not one of its options" if self.type == "select" else f"is no {self.type}"
        if len(held) < len(value) and self.type != "select":
            return f"is longer than {self.max_length} characters"
        return self.fault(held)
