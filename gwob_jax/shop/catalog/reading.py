"""Any catalogue source to a checked catalogue."""

import functools
import os
import random
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief, located, warn
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.files.documents import parse_json
from gwob_jax.files.tables import parse_csv, parse_feed, parse_workbook
from gwob_jax.files.text import read_bytes, read_text, suffix_of
from gwob_jax.files.values import as_bool, as_cents, as_float, as_int, as_list, check_version, fields_of, warn_of_unread
from gwob_jax.shop.catalog import plain_files, webshop_files, worded
from gwob_jax.shop.catalog.goals import goal_for, goal_from
from gwob_jax.shop.catalog.instructions import InstructionParser
from gwob_jax.shop.catalog.products import Catalog, Goal, Product


def load_catalog(
    source: Any = None,
    *,
    seed: int = 0,
    human_goals: bool = False,
    prices: Mapping[str, float] | None = None,
    num_products: int | None = None,
    encoding: str | None = None,
    attr_path: str | os.PathLike[str] | None = None,
) -> Catalog:
    """A catalogue from a path, a list of products or a whole document; Shop-v0's by default, or Shop-v1's as "worded".

    `seed` fixes whatever is drawn: a price within a range, budgets, and the goals of a file that has none.
    `prices` pins prices, in dollars by id. `num_products` keeps only the first so many.
    `encoding` is that of a text file that is not Unicode. `attr_path` is WebShop's file of labels.

    `human_goals` takes WebShop's human instructions as the goals.

    Example:
        catalog = gwob_jax.load_catalog([{"title": "Red Mug", "price": 9.5}])
    """
    if isinstance(source, str) and source == worded.NAME and not os.path.exists(source):
        source = worded.worded_catalog(seed)
    if isinstance(source, Catalog) and not (prices or num_products):
        return source
    if source is None and not (prices or num_products or human_goals or attr_path):
        return _bundled()
    if isinstance(source, Catalog):
        source = parse_json(plain_files.catalog_file_text(source))
    source, encoding = (DATA_DIR / "catalog.json", None) if source is None else (source, encoding)
    path = Path(source).expanduser() if isinstance(source, str | os.PathLike) else None
    name = str(path or "catalog")
    with located(name):
        records, goal_records = _records(_document(path, encoding) if path else source)
        limits.check("products", len(records), limits.PRODUCTS)
        if not records:
            raise InputError("holds no product")
        if num_products is not None and num_products < 1:
            raise InputError(f"num_products must be at least 1, got {num_products}")

        goals: list[Goal] = []
        if webshop_files.is_webshop(record for _, record in records):
            notes = webshop_files.read_notes(path, attr_path)
            kept = [record for _, record in records[:num_products]]
            products = _checked(webshop_files.webshop_products(kept, notes, seed), prices)
            written = webshop_files.human_goals(products, path, seed)
            goals += written if human_goals else webshop_files.synthetic_goals(products, notes, seed)
        elif human_goals or attr_path:
            raise InputError("only WebShop's files have human goals or an attr_path")
        else:
            products = _checked(plain_files.plain_products(records), prices)
        goals += _written_goals(goal_records, Catalog(tuple(products), (), name))

    products = products[:num_products]
    ids = {"", *(product.id.lower() for product in products)}
    goals = [goal for goal in goals if goal.product.lower() in ids]
    if not goals and not human_goals:
        goals = [goal_for(product, random.Random(f"{seed} {product.id}")) for product in products]
    return Catalog(tuple(products), tuple(goals), name)


@functools.cache
def _bundled() -> Catalog:
    return load_catalog(DATA_DIR / "catalog.json")


class _Rows(list[tuple[str, Any]]):
    """Records that already know their place in a file."""


def _document(path: Path, encoding: str | None) -> Any:
    suffix = suffix_of(path)
    if suffix in (".xlsx", ".xlsm"):
        sheet = parse_workbook(read_bytes(path), plain_files.HEADER)
    elif suffix in (".xml", ".rss", ".atom"):
        sheet = parse_feed(read_bytes(path))
    else:
        text = read_text(path, encoding)
        if suffix not in (".csv", ".tsv") and (suffix.startswith(".json") or text.lstrip()[0] in "[{"):
            return parse_json(text)
        sheet = parse_csv(text, plain_files.HEADER)
    # The header, too, tells whose format this is, so an empty price is kept.
    return _Rows(
        (place, {"price": None} | cells if "price" in sheet.columns and "price" not in cells else cells)
        for place, cells in plain_files.table_records(sheet)
    )


def _records(document: Any) -> tuple[list[tuple[str, Any]], list[Any]]:
    """(place, product record) pairs, and the goal records."""
    if isinstance(document, _Rows):
        return document, []
    goals = []
    if isinstance(document, Mapping):
        fields = fields_of(document)
        check_version(fields, plain_files.FORMAT_VERSION)
        goals = as_list(fields.get("goals", []), "goals")
        if "products" in fields:
            warn_of_unread(fields, ("version", "products", "goals"))
        document = fields.get("products", [document])
    return [(f"product {i}", record) for i, record in enumerate(as_list(document, "the products"))], goals


def _checked(products: list[Product], prices: Mapping[str, float] | None) -> list[Product]:
    if not products:
        raise InputError("holds no product")
    for i, product in enumerate(products):
        with located(f"product {product.id}"):
            limits.check("options", sum(map(len, product.options.values())), limits.OPTIONS)
            if prices and product.id in prices:
                cents = as_cents(round(as_float(prices[product.id], "its pinned price"), 2))
                products[i] = replace(product, cents=cents)
    return products


def complete_goal(record: Any, catalog: Catalog, parser: Callable[[], InstructionParser]) -> Goal:
    """A goal with all its requirements. One that lists none is parsed from its instruction."""
    goal = (
        record
        if isinstance(record, Goal)
        else goal_from({"instruction": record} if isinstance(record, str) else record)
    )
    product = catalog.product(goal.product) if goal.product else None
    lists_requirements = not isinstance(record, str) and (
        goal.kind or goal.attributes or goal.options or goal.unwanted or (product and goal.budget_cents is not None)
    )
    if lists_requirements:
        return replace(goal, kind=goal.kind or product.kind, product=product.id) if product else goal
    parsed, unplaced = parser().parse(goal.instruction)
    if unplaced:
        warn(f"in {brief(goal.instruction)}, these words became no requirement: {', '.join(unplaced)}")
    budget = parsed.budget_cents if goal.budget_cents is None else goal.budget_cents
    floor = parsed.floor_cents if goal.floor_cents is None else goal.floor_cents
    return replace(parsed, budget_cents=budget, floor_cents=floor, product=product.id if product else "")


def _written_goals(records: Sequence[Any], catalog: Catalog) -> list[Goal]:
    limits.check("goals", len(records), limits.GOALS)
    parser = functools.cache(lambda: InstructionParser(catalog.products))
    goals = []
    for number, record in enumerate(records):
        with located(f"goal {number}"):
            goals.append(complete_goal(record, catalog, parser))
    return goals


def catalog_and_goals(options: Mapping[str, Any]) -> tuple[Catalog, list[Goal]]:
    """From the options of `make`."""
    catalog = load_catalog(
        options.get("catalog"),
        seed=as_int(options.get("seed", 0), "seed"),
        human_goals=as_bool(options.get("human_goals", False), "human_goals"),
        encoding=options.get("encoding"),
    )
    if not (goals := catalog.goals_of(split := options.get("split", "all"))):
        raise InputError(f"{catalog.source}: has no goal in the split {split!r}")
    return catalog, goals
