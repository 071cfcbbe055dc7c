"""Product tables as shop systems export them. Each system is a description of its columns."""

import itertools
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from html.parser import HTMLParser
from typing import Any, NamedTuple

from gwob_jax.errors import InputError, brief, located, warn
from gwob_jax.files.cells import is_nothing
from gwob_jax.files.tables import Record
from gwob_jax.files.values import as_cents, decimal_mark, dollars


class Export(NamedTuple):
    """Column names are in lower case, with _ for spaces. Of several for one key, the first that is filled counts."""

    marks: tuple[set[str], ...]  # a table is this system's if it has a column of each set
    columns: Mapping[str, tuple[str, ...]]  # our key -> its columns
    product: tuple[str, ...]  # what the rows of one product share
    lacks: str = ""  # and not this one
    parent: str = ""  # the column in which a variant names its product's row
    option_name: str = ""  # the columns of an option's group and values, with {} for a number
    option_value: str = ""
    option_columns: tuple[str, ...] = ()  # columns that are named after their group
    varying_columns: tuple[str, ...] = ()  # the same, but only where a product's rows differ
    lists_values: bool = False  # a cell may have several values, between commas
    placeholders: tuple[str, ...] = ()  # values that stand for no option


SHOPIFY = Export(
    marks=(
        {"handle", "url_handle"},
        {"title"},
        {"variant_price", "price"},
        {"option1_value", "variant_price", "url_handle"},
    ),
    columns={
        "id": ("handle", "url_handle"),
        "price": ("variant_price", "price"),
        "kind": ("type",),
        "description": ("body_(html)", "description"),
        "category": ("product_category",),
    },
    product=("handle", "url_handle"),
    option_name="option{}_name",
    option_value="option{}_value",
    placeholders=("Default Title",),
)
WOOCOMMERCE = Export(
    marks=({"name"}, {"regular_price"}),
    columns={
        "id": ("sku", "id"),
        "title": ("name",),
        "price": ("sale_price", "regular_price"),
        "description": ("description", "short_description"),
        "category": ("categories",),
    },
    product=("id", "sku"),
    lacks="price",
    parent="parent",
    option_name="attribute_{}_name",
    option_value="attribute_{}_value(s)",
    lists_values=True,
)
GOOGLE_MERCHANT = Export(
    marks=({"id"}, {"title"}, {"price"}, {"item_group_id", "image_link", "sale_price", "google_product_category"}),
    columns={
        "id": ("item_group_id", "id"),
        "price": ("sale_price", "price"),
        "description": ("description", "summary"),
        "category": ("product_type", "google_product_category"),
    },
    product=("item_group_id", "id"),
    option_columns=("color", "colour", "size"),
    varying_columns=("material", "pattern", "gender", "age_group"),
)
EXPORTS = (SHOPIFY, WOOCOMMERCE, GOOGLE_MERCHANT)


def export_of(columns: Collection[str]) -> Export | None:
    marked = (export for export in EXPORTS if not any(mark.isdisjoint(columns) for mark in export.marks))
    return next((export for export in marked if not export.lacks or export.lacks not in columns), None)


def first_filled(cells: Mapping[str, str], columns: Iterable[str]) -> str:
    return next((cells[name] for name in columns if name in cells and not is_nothing(cells[name])), "")


def _rows_by_product(export: Export, records: Sequence[Record]) -> list[list[Record]]:
    """A product's own row comes before those of its variants, wherever it stood."""
    products: dict[str, list[Record]] = {}
    named: dict[str, list[Record]] = {}
    for place, cells in records:
        if not first_filled(cells, [export.parent]):
            rows = products.setdefault(first_filled(cells, export.product) or place, [])
            rows.append((place, cells))
            named |= {f"id:{cells.get('id')}": rows, cells.get("sku", ""): rows}
    for place, cells in records:
        if parent := first_filled(cells, [export.parent]):
            if not (rows := named.get(parent) or named.get(f"id:{parent}", [])):
                raise InputError(
                    f"{place}: no row is the parent {brief(parent)}; export products with their variations"
                )
            rows.append((place, cells))
    return list(products.values())


def _options(export: Export, rows: Sequence[Mapping[str, str]]) -> dict[str, list[str]]:
    options: dict[str, list[str]] = {}
    varying = [name for name in export.varying_columns if len({cells.get(name) for cells in rows}) > 1]
    groups = {column: column for column in (*export.option_columns, *varying)}
    for cells in rows:
        for column in cells if export.option_name else ():
            if number := re.fullmatch(export.option_name.format(r"(\d+)"), column):
                groups[export.option_value.format(number[1])] = cells[column].lower()  # later rows may leave it out
        for column, group in groups.items():
            if (cell := first_filled(cells, [column])) and cell not in export.placeholders:
                values = re.split(r"(?<!\\),|\|", cell) if export.lists_values else [cell]
                values = cell.split("|") if column in export.option_columns else values
                options.setdefault(group, []).extend(value.strip().replace("\\,", ",") for value in values)
    return options


def _shared_start(titles: Collection[str]) -> str:
    """Of variants' titles that each end in their own options; '' if they do not differ."""
    columns = itertools.takewhile(lambda words: len(set(words)) == 1, zip(*map(str.split, titles), strict=False))
    return " ".join(words[0] for words in columns).rstrip(" -–,(/|:") if len(titles) > 1 else ""


class _Text(HTMLParser):
    """What a browser would show of a description."""

    def __init__(self, markup: str) -> None:
        super().__init__()
        self.parts: list[str] = []
        self.feed(markup.replace("\\n", "\n"))  # WooCommerce spells line breaks
        self.close()

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        self.parts.append("" if tag in ("a", "b", "em", "i", "span", "strong", "sub", "sup", "u") else " ")

    def handle_data(self, data: str) -> None:
        self.parts.append("" if self.cdata_elem else data)


def exported_records(
    export: Export, records: Sequence[Record], is_read: Callable[[str], bool]
) -> list[tuple[str, Any]]:
    """One record of the plain format for each product. Columns that this format `is_read` by are kept."""
    mark = decimal_mark(first_filled(cells, export.columns["price"]) for _, cells in records)
    products, uneven, unpriced = [], [], []
    for rows in _rows_by_product(export, records):
        record: dict[str, Any] = {}
        prices = set()
        for place, cells in reversed(rows):
            record |= {
                name: cell for name, cell in cells.items() if is_read(name) and name not in export.option_columns
            }
            record |= {key: cell for key, columns in export.columns.items() if (cell := first_filled(cells, columns))}
            with located(place):
                prices |= {as_cents(price, mark)} if (price := first_filled(cells, export.columns["price"])) else set()
        if not export.parent and (shared := _shared_start({cells["title"] for _, cells in rows if "title" in cells})):
            record["title"] = shared
        name = record.get("title", rows[0][0])
        if not prices:
            unpriced.append(name)
            continue
        if len(prices) > 1:
            uneven.append(name)
        record["description"] = " ".join("".join(_Text(record.get("description", "")).parts).split())
        record["category"] = " › ".join(part.strip() for part in record.get("category", "").split(">"))
        options = _options(export, [cells for _, cells in rows])
        products.append((rows[0][0], record | {"price": dollars(min(prices)), "options": options}))
    for names, what in (
        (uneven, "have variants of different prices, and got the lowest"),
        (unpriced, "have no price, and were left out"),
    ):
        if names:
            warn(f"{len(names)} products {what}: {brief(names)}")
    return products
