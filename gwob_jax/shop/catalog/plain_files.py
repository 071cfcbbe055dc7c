"""The project's own catalogue format, as JSON or as a table."""

import contextlib
import itertools
import json
import math
import re
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from gwob_jax.errors import InputError, brief, located, unknown, warn
from gwob_jax.files.cells import is_nothing, items_of, literal
from gwob_jax.files.tables import SUM, Header, Record, Sheet, is_only_a_sum, with_words
from gwob_jax.files.values import as_cents, as_float, as_text, decimal_mark, dollars, fields_of, warn_of_unread
from gwob_jax.shop.catalog.exports import export_of, exported_records, first_filled
from gwob_jax.shop.catalog.goals import requirements_record
from gwob_jax.shop.catalog.products import Catalog, Goal, Product, option_values

FORMAT_VERSION = 2  # it adds floors, negations, alternatives and wordings to goals

_ALIASES = {"name": "title", "product_name": "title", "sku": "id", "asin": "id", "labels": "attributes"}
_OPTION_COLUMN = re.compile(r"options?[:._]+(.+)")
_OPTION_NAMES = ("color", "colour", "size")  # these columns need no 'option:' before them
_KEYS = ("id", "title", "price", "kind", "description", "features", "reviews", "attributes", "options", "rating",
         "category", "split")  # fmt: skip


HEADER = Header(
    lambda names: bool(export_of(names)) or {"title", "price"} <= {_ALIASES.get(name, name) for name in names},
    "the columns 'title' and 'price', or with those of Shopify, WooCommerce or Google Merchant",
)


def table_records(sheet: Sheet) -> list[tuple[str, Any]]:
    export = export_of(sheet.columns)
    prices = [first_filled(cells, export.columns["price"] if export else ["price"]) for _, cells in sheet.records]
    mark, kept, above = decimal_mark(prices), list[Record](), list[str]()
    for (place, cells), price in zip(sheet.records, prices, strict=True):
        if kept and _is_a_sum(cells, price, above, mark):
            warn(f"{place}: was left out, as a row that sums up others")
        else:
            kept.append((place, cells))
            if price:
                above.append(price)
    return exported_records(export, kept, lambda key: _is_read(key) or key == "labels") if export else kept


def _is_a_sum(cells: Mapping[str, str], price: str, above: Sequence[str], mark: str | None) -> bool:
    """A product may be called Total too, but its row tells more, and its price is no sum of the prices above it."""
    others = [cell for cell in cells.values() if cell != price]
    if is_only_a_sum(others):
        return True
    if not any(map(SUM.fullmatch, with_words(others)[:2])):
        return False
    with contextlib.suppress(InputError), warnings.catch_warnings(action="ignore"):
        sums = itertools.accumulate(as_cents(earlier, mark) for earlier in reversed(above))
        return as_cents(price, mark) in itertools.islice(sums, 1, None)
    return False


def _is_read(key: str) -> bool:
    return key in _KEYS or bool(_option_group(key))


def plain_products(records: Iterable[tuple[str, Any]]) -> list[Product]:
    """From (place in the file, record) pairs."""
    rows, unpriced = [], []
    for place, record in records:
        with located(place):
            fields = fields_of(record, _ALIASES)
        if is_nothing(fields.get("price", math.nan)) and "asin" in fields_of(record):  # as scraped listings often are
            unpriced.append(fields["id"])
            continue
        # A product may well be called Null, but pandas writes NaN where it has no name.
        rows.append(
            (
                place,
                {
                    k: v
                    for k, v in fields.items()
                    if not is_nothing(v) or (k in ("id", "title") and str(v).lower() != "nan")
                },
            )
        )
    if unpriced:
        warn(f"{len(unpriced)} products have no price, and were left out: {brief(unpriced)}")
    mark = decimal_mark(fields.get("price") for _, fields in rows)
    products: dict[str, Product] = {}
    for number, (place, fields) in enumerate(rows):
        with located(f"{place} ({brief(fields.get('id', fields.get('title', 'no id')))})"):
            product = _product(fields, f"P{number + 1:06d}", mark)
            if products.setdefault(product.id.lower(), product) is not product:
                raise InputError("has the id of an earlier product")
    keys = {key for _, fields in rows for key in fields}
    warn_of_unread(keys, list(filter(_is_read, keys)))
    return list(products.values())


def _option_group(key: str) -> str | None:
    column = _OPTION_COLUMN.fullmatch(key)
    if column:
        return column[1].replace("_", " ")
    return key if key in _OPTION_NAMES else None


def _items(value: Any, what: str, at_commas: bool = False) -> tuple[str, ...]:
    return () if is_nothing(value) else option_values(items_of(value, what, at_commas))


def _product(fields: Mapping[str, Any], default_id: str, mark: str | None) -> Product:
    def text(key: str) -> str:
        return as_text(fields.get(key, ""), key)

    if not text("title"):
        raise InputError("has no title")
    if "price" not in fields:
        raise InputError("has no price")
    if text("split").lower() not in ("", "train", "test"):
        raise unknown("split", fields["split"], ("train", "test"))
    listed = fields.get("options") or {}
    listed = literal(listed) if isinstance(listed, str) and listed.startswith("{") else listed
    groups = {name.replace("_", " "): values for name, values in fields_of(listed).items()}
    groups |= {group: values for key, values in fields.items() if (group := _option_group(key))}
    options = {
        group: tuple(dict.fromkeys(_items(values, group, at_commas=True))) for group, values in sorted(groups.items())
    }
    return Product(
        id=text("id") or default_id,
        title=" ".join(text("title").split()),
        cents=as_cents(fields["price"], mark),
        kind=text("kind"),
        description=text("description"),
        features=_items(fields.get("features", []), "features"),
        reviews=_items(fields.get("reviews", []), "reviews"),
        labels=_items(fields.get("attributes", []), "attributes", at_commas=True),
        options={group: values for group, values in options.items() if values},
        rating=_stars(text("rating")),
        category=text("category"),
        split=text("split").lower(),
    )


def _stars(rating: str) -> str:
    if not rating.strip("★☆"):
        return rating
    score = as_float(rating.replace(",", "."), "rating")
    if not 0 <= score <= 5:
        raise InputError(f"rating must be from 0 to 5, got {rating}")
    return ("★" * int(score + 0.5)).ljust(5, "☆")


def catalog_file_text(catalog: Catalog) -> str:
    """The catalogue as plain JSON, with one product or goal a line."""

    def lines(records: Iterable[dict[str, Any]]) -> str:
        filled = ({key: value for key, value in record.items() if value} for record in records)
        return ",\n".join(json.dumps(record, ensure_ascii=False, separators=(",", ":")) for record in filled)

    products, goals = lines(map(_product_record, catalog.products)), lines(map(_goal_record, catalog.goals))
    version = 1 if all(goal.is_plain for goal in catalog.goals) else FORMAT_VERSION
    return f'{{"version":{version},\n"products":[\n{products}\n],\n"goals":[\n{goals}\n]}}\n'


def _product_record(product: Product) -> dict[str, Any]:
    renamed = {"price": dollars(product.cents), "attributes": product.labels}
    return {key: renamed[key] if key in renamed else getattr(product, key) for key in _KEYS}


def _goal_record(goal: Goal) -> dict[str, Any]:
    return {
        "product": goal.product,
        "instruction": goal.instruction,
        **requirements_record(goal),
        "budget": None if goal.budget_cents is None else dollars(goal.budget_cents),
    }
