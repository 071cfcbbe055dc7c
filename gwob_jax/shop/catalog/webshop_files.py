"""WebShop's product, attribute and human-instruction files."""

import itertools
import math
import random
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, located, warn
from gwob_jax.files.documents import read_json
from gwob_jax.files.values import as_cents, as_list, as_name, as_text, fields_of
from gwob_jax.shop.catalog.goals import draw_budget, worded
from gwob_jax.shop.catalog.products import Goal, Product, option_values

_MISSING_PRICE_CENTS = 10_000
_ASIN_LENGTH = 10


def is_webshop(records: Iterable[Any]) -> bool:
    """Its products have an asin, and none has a `price`, not even an empty one."""
    keys = {as_name(str(key)) for key in {key for record in records if isinstance(record, Mapping) for key in record}}
    return "asin" in keys and "price" not in keys


def read_notes(path: Path | None, attr_path: Any = None) -> dict[str, dict[str, Any]]:
    """Labels and synthetic instructions by asin, from `attr_path` or else from the file beside the products."""
    found = [] if attr_path is None else [Path(attr_path).expanduser()]
    if path and not found:
        twin = path.with_name(path.name.replace("items_shuffle", "items_ins_v2"))
        found = [twin] if twin != path and twin.is_file() else sorted(path.parent.glob("items_ins_v2*.json"))
    return {asin: fields_of(note) for asin, note in _by_asin(found[0]).items()} if found else {}


def _by_asin(path: Path) -> Mapping[str, Any]:
    with located(path.name):
        document = read_json(path)
        if not isinstance(document, Mapping):
            raise InputError("expected an object with an entry for each asin")
        return document


def webshop_products(records: Sequence[Any], notes: Mapping[str, Any], seed: int) -> list[Product]:
    products: dict[str, Product] = {}
    skipped, unpriced = [], []
    for number, record in enumerate(records):
        with located(f"product {number}"):
            fields = fields_of(record)
            asin = str(fields.get("asin", "nan")).strip()
        if asin in ("nan", "") or len(asin) > _ASIN_LENGTH or asin.lower() in products:
            skipped.append(asin)
            continue
        if "pricing" not in fields:
            unpriced.append(asin)
        with located(f"product {number} ({asin})"):
            products[asin.lower()] = _product(asin, fields, notes.get(asin, {}), seed)
    untitled = [product.id for product in products.values() if not product.title]
    for asins, what in (
        (skipped, "skipped for a repeated or invalid asin"),
        (unpriced, "priced at 100.00, since they have no 'pricing'"),
        (untitled, "kept with an empty title"),
    ):
        if asins:
            warn(f"{len(asins)} products {what}: {brief(asins)}")
    return list(products.values())


def _texts(value: Any, what: str) -> tuple[str, ...]:
    """Untrimmed, since WebShop's rich text shows the spaces."""
    texts = [value] if isinstance(value, str) else as_list(value, what)
    return tuple(text if as_text(text, what) and isinstance(text, str) else "" for text in texts)


def _product(asin: str, fields: Mapping[str, Any], note: Mapping[str, Any], seed: int) -> Product:
    if "name" not in fields:
        raise InputError("has no title ('name')")
    low, *high = _price_range(fields.get("pricing", ""))
    options = {}
    groups = fields.get("customization_options") or {}
    if not isinstance(groups, Mapping):
        raise InputError(f"customization_options must be an object, got {brief(groups)}")
    for group, entries in groups.items():
        listed = (fields_of(entry).get("value", "") for entry in as_list(entries or [], "an option group"))
        if values := option_values(as_text(value, "an option").replace("/", " | ").lower() for value in listed):
            options[as_text(group, "a group").lower()] = values
    return Product(
        id=asin,
        title="".join(_texts(fields["name"], "name")),
        cents=random.Random(f"{seed} {asin}").randint(*sorted([low, *high])) if high else low,
        kind=as_text(fields.get("query", ""), "query").lower(),
        description="".join(_texts(fields.get("full_description", ""), "full_description")),
        features=_texts(fields.get("small_description", []), "small_description"),
        labels=_texts(note.get("attributes", []), "attributes"),
        options=options,
        category=as_text(fields.get("product_category", ""), "product_category"),
        department=as_text(fields.get("category", ""), "category"),
        listed_price=" to ".join(f"${cents / 100}" for cents in (low, *high)),
    )


def _price_range(pricing: Any) -> list[int]:
    """One price, or the two ends of a range."""
    if pricing == "":
        return [_MISSING_PRICE_CENTS]
    amounts = re.findall(r"\$\s?\d[\d,.]*", pricing) if isinstance(pricing, str) else []
    return [as_cents(amount) for amount in amounts[:2] or [pricing]]


def synthetic_goals(products: Sequence[Product], notes: Mapping[str, Any], seed: int) -> Iterator[Goal]:
    """One goal for each combination of a product's options."""
    count = 0
    for product in products:
        note = notes.get(product.id, {})
        if not note.get("instruction") or not note.get("instruction_attributes"):
            continue
        count += math.prod(map(len, product.options.values()))
        limits.check("goals", count, limits.GOALS)
        request = as_text(note["instruction"], "an instruction")
        attributes = _texts(note["instruction_attributes"], "instruction_attributes")
        budget = draw_budget(product.cents, random.Random(f"{seed} {product.id} budget"))
        groups = sorted(product.options)
        for values in itertools.product(*(product.options[group] for group in groups)):
            options = tuple(zip(groups, values, strict=True))
            yield Goal(worded(request, options, budget), product.kind, attributes, options, budget, product.id)


def human_goals(products: Sequence[Product], path: Path | None, seed: int) -> Iterator[Goal]:
    if path is None:
        raise InputError("human goals are read from items_human_ins.json, beside the products' file")
    written = _by_asin(path.with_name("items_human_ins.json"))
    for product in products:
        rng = random.Random(f"{seed} {product.id} budget")
        with located(f"items_human_ins.json: {product.id}"):
            for fields in map(fields_of, as_list(written.get(product.id, []), "the instructions")):
                attributes = _texts(fields.get("instruction_attributes", []), "instruction_attributes")
                values = option_values(_texts(fields.get("instruction_options", []), "instruction_options"))
                budget = draw_budget(product.cents, rng)
                text = worded(as_text(fields.get("instruction"), "an instruction").strip("."), (), budget)
                if attributes:  # WebShop drops the rest
                    yield Goal(text, product.kind, attributes, tuple(("", v) for v in values), budget, product.id)
