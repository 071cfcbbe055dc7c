"""Cells and JSON values to numbers, names and prices."""

import functools
import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal
from numbers import Integral, Real
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, unknown, warn


@functools.lru_cache(maxsize=4096)
def as_name(text: str) -> str:
    """A key or a primitive's name, whatever its case and spacing: ' Action-Page' gives 'action_page'."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", text).strip().lower())


def fields_of(
    record: Any, aliases: Mapping[str, str] | None = None, allowed: Collection[str] | None = None
) -> dict[str, Any]:
    """An object's non-null values by normalised key. With `allowed`, any other key is an error."""
    if not isinstance(record, Mapping):
        raise InputError(f"expected an object with named fields, got {brief(record)}")
    fields: dict[str, Any] = {}
    for key, value in record.items():
        name = as_name(str(key))
        name = (aliases or {}).get(name, name)
        if allowed is not None and name not in allowed:
            raise unknown("key", key, allowed)
        if name in fields:
            raise InputError(f"{name!r} is given twice, the second time as {brief(key)}")
        if value is not None:
            fields[name] = value
    return fields


def warn_of_unread(keys: Iterable[str], read: Collection[str]) -> None:
    if unread := sorted(set(keys) - set(read)):
        warn(f"not read: {', '.join(brief(key) for key in unread[:20])}" + (" and more" if len(unread) > 20 else ""))


def check_version(fields: Mapping[str, Any], newest: int) -> None:
    version = as_int(fields.get("version", 1), "version")
    if not 1 <= version <= newest:
        raise InputError(f"format version {version} is not one that this release reads (1 to {newest})")


def as_list(value: Any, what: str) -> list[Any]:
    """A list, a tuple or a NumPy or JAX array, as a list."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple):
        raise InputError(f"{what} must be a list, got {brief(value)}")
    return list(value)


def as_float(value: Any, what: str) -> float:
    if hasattr(value, "item") and getattr(value, "ndim", 0) == 0:
        value = value.item()
    if isinstance(value, Real | str) and not isinstance(value, bool):
        try:
            number = float(value)
        except (ValueError, OverflowError):
            pass
        else:
            if abs(number) < float("inf"):
                return number
    raise InputError(f"{what} must be a number, got {brief(value)}")


def as_int(value: Any, what: str) -> int:
    """3, 3.0, '3' and '3e0' all give 3."""
    if isinstance(value, Integral) and not isinstance(value, bool):
        return int(value)
    number = as_float(value, what)
    if not number.is_integer():
        raise InputError(f"{what} must be a whole number, got {brief(value)}")
    return int(number)


def as_bool(value: Any, what: str) -> bool:
    word = str(value).strip().lower()
    if word not in ("true", "false", "yes", "no", "1", "0"):
        raise InputError(f"{what} must be true or false, got {brief(value)}")
    return word in ("true", "yes", "1")


def as_text(value: Any, what: str) -> str:
    """Text, or a number written as text, with its ends trimmed and its accents composed."""
    if isinstance(value, bool) or not isinstance(value, str | Real):
        raise InputError(f"{what} must be text, got {brief(value)}")
    # JSON can spell half a surrogate pair, which no encoder will write again.
    return unicodedata.normalize("NFC", str(value).encode(errors="replace").decode()).strip()


_CURRENCY = r"(?:[A-Z]{0,2}\$|[€£¥₹]|(?-i:[A-Z]{3})|USD|EUR|GBP|CHF|CAD|AUD)?"
_PRICE = re.compile(rf"{_CURRENCY}\s*([0-9.,'’\s]{{1,30}}?)(?:[.,]-)?\s*{_CURRENCY}", re.IGNORECASE)
_GROUPED = re.compile(r"(\d+|\d{1,3}(?P<sep>[.,' ])\d{3}(?:(?P=sep)\d{3})*)?(?:(?P<mark>[.,])(?P<part>\d+))?")


def decimal_mark(prices: Iterable[Any]) -> str | None:
    """The mark that a column of prices uses before its cents, if they show one and agree."""
    endings = (re.search(r"([.,])\d{1,2}\D*$", price) for price in prices if isinstance(price, str))
    marks = {ending[1] for ending in endings if ending}
    return marks.pop() if len(marks) == 1 else None


def as_cents(value: Any, mark: str | None = None) -> int:
    """A price in whole cents, from 19.99, '$1,299.00', '1.299,00' or '19,99 €'.

    '1.299' can be read two ways. It is thousands where `mark`, the decimal mark of the prices around it, is a comma.
    """
    if isinstance(value, str):
        amount = _written_amount(unicodedata.normalize("NFKC", value).strip(), mark)
    else:
        amount = Decimal(f"{as_float(value, 'a price'):.6f}")
    cents = amount * 100
    if cents < 0 or cents != cents.to_integral_value():
        raise InputError(f"the price {brief(value)} is not a whole number of cents from 0 up")
    limits.check("a price in cents", int(cents), limits.PRICE_CENTS)
    return int(cents)


def _written_amount(text: str, mark: str | None) -> Decimal:
    if re.fullmatch(r"[0-9]([.,][0-9]{1,20})?[eE][-+]?[0-9]{1,2}", text):  # as a spreadsheet writes 3.599E+01
        return Decimal(text.replace(",", "."))
    bare = _PRICE.fullmatch(text) if len(text) < 50 else None
    digits = re.sub(r"\s", " ", bare[1].strip()).replace("’", "'") if bare else ""
    if re.fullmatch(r"[1-9]\d{0,2}[.,]\d{3}", digits):
        mark = "." if "," in digits and re.match(r"[A-Z]{0,2}[$£¥₹]", text) and not text.startswith("R$") else mark
        mark = mark or ("." if "$" in text and "," in digits else None)
        whole = re.sub(r"[.,]", "", digits)
        if mark is None or mark in digits:
            raise InputError(
                f"the price {brief(text)} is ambiguous; write it with its cents, as in {whole}{mark or '.'}00"
            )
        return Decimal(whole)
    if re.fullmatch(r"0[.,]\d+", digits):
        return Decimal(digits.replace(",", "."))
    number = _GROUPED.fullmatch(digits) if digits else None
    if not number or (number["sep"] and number["sep"] == number["mark"]):
        raise InputError(f"the price {brief(text)} cannot be read")
    whole = re.sub(r"\D", "", number[1] or "0")
    return Decimal(f"{whole}.{number['part'] or 0}")


def dollars(cents: int) -> str:
    return f"{cents // 100}.{cents % 100:02d}"
