"""The project's own catalogue format, as JSON or CSV."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from gwob_jax.catalog.products import Catalog, Goal, Product, option_values
from gwob_jax.errors import InputError, brief, located, unknown
from gwob_jax.files.tables import parse_csv
from gwob_jax.files.values import as_cents, as_float, as_list, as_text, decimal_mark, dollars, fields_of

FORMAT_VERSION = 1

_ALIASES = {"name": "title", "product_name": "title", "sku": "id", "asin": "id", "labels": "attributes"}
_OPTION_COLUMN = re.compile(r"options?[:._]+(.+)")
_OPTION_NAMES = ("color", "colour", "size")  # these columns need no 'option:' before them
_KEYS = ("id", "title", "price", "kind", "description", "features", "reviews", "attributes", "options", "rating",
         "category", "split")  # fmt: skip


def csv_records(text: str) -> list[tuple[str, dict[str, Any]]]:
    return [(f"line {line}", dict(cells)) for line, cells in parse_csv(text, ("title", "price"), _ALIASES)]


def plain_products(records: Iterable[tuple[str, Any]]) -> tuple[list[Product], set[str]]:
    """Products from (place in the file, record) pairs, and the keys that nothing reads."""
    rows = []
    for place, record in records:
        with located(place):
            rows.append((place, fields_of(record, _ALIASES)))
    mark = decimal_mark(fields.get("price") for _, fields in rows)
    products: dict[str, Product] = {}
    for number, (place, fields) in enumerate(rows):
        with located(f"{place} ({brief(fields.get('id', fields.get('title', 'no id')))})"):
            product = _product(fields, f"P{number + 1:06d}", mark)
            if products.setdefault(product.id.lower(), product) is not product:
                raise InputError("has the id of an earlier product")
    keys = {key for _, fields in rows for key in fields}
    return list(products.values()), {key for key in keys if key not in _KEYS and not _option_group(key)}


def _option_group(key: str) -> str | None:
    column = _OPTION_COLUMN.fullmatch(key)
    return column[1].replace("_", " ") if column else key if key in _OPTION_NAMES else None


def _items(value: Any, what: str) -> tuple[str, ...]:
    """A list, or one text with | between the items."""
    items = as_text(value, what).split("|") if isinstance(value, str | int | float) else as_list(value, what)
    return option_values(as_text(item, what) for item in items)


def _product(fields: Mapping[str, Any], default_id: str, mark: str | None) -> Product:
    def text(key: str) -> str:
        return as_text(fields.get(key, ""), key)

    if not text("title"):
        raise InputError("has no title")
    if "price" not in fields:
        raise InputError("has no price")
    if text("split").lower() not in ("", "train", "test"):
        raise unknown("split", fields["split"], ("train", "test"))
    groups = {name.replace("_", " "): values for name, values in fields_of(fields.get("options") or {}).items()}
    groups |= {group: values for key, values in fields.items() if (group := _option_group(key))}
    options = {group: tuple(dict.fromkeys(_items(values, group))) for group, values in sorted(groups.items())}
    return Product(
        id=text("id") or default_id,
        title=" ".join(text("title").split()),
        cents=as_cents(fields["price"], mark),
        kind=text("kind"),
        description=text("description"),
        features=_items(fields.get("features", []), "features"),
        reviews=_items(fields.get("reviews", []), "reviews"),
        labels=_items(fields.get("attributes", []), "attributes"),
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
    return f'{{"version":{FORMAT_VERSION},\n"products":[\n{products}\n],\n"goals":[\n{goals}\n]}}\n'


def _product_record(product: Product) -> dict[str, Any]:
    renamed = {"price": dollars(product.cents), "attributes": product.labels}
    return {key: renamed[key] if key in renamed else getattr(product, key) for key in _KEYS}


def _goal_record(goal: Goal) -> dict[str, Any]:
    named = all(group for group, _ in goal.options)
    return {
        "product": goal.product,
        "instruction": goal.instruction,
        "kind": goal.kind,
        "attributes": goal.attributes,
        "options": dict(goal.options) if named else [value for _, value in goal.options],
        "budget": None if goal.budget_cents is None else dollars(goal.budget_cents),
    }
