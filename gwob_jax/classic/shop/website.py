"""A shop as a real page, whose script searches and judges by itself."""

import functools
from html import escape
from typing import Any

from gwob_jax.page.website import Website, asset
from gwob_jax.shop.catalog.phrases import phrase_of, words_of
from gwob_jax.shop.catalog.products import Catalog, Goal, Product
from gwob_jax.shop.catalog.search import indexed_text, stems
from gwob_jax.shop.compiler import goal_queries, tab_texts
from gwob_jax.shop.design import TABS, ShopDesign


def _spelt(text: str) -> str:
    return " ".join(phrase_of(text))


def _product_data(product: Product) -> dict[str, Any]:
    return {
        **{name: getattr(product, name) for name in ("id", "title", "cents", "price", "rating")},
        "tabs": {tab: [text for text in texts if text] for tab, texts in zip(TABS, tab_texts(product), strict=True)},
        "options": [
            {"group": group, "value": value, "groupWords": _spelt(group), "words": _spelt(value)}
            for group, value in product.buttons()
        ],
        "said": [" ".join(words_of(text)) for text in (product.title, product.description, *product.features)],
        "labels": [_spelt(label) for label in (product.kind, *product.labels)],
        "stems": " ".join(stems(indexed_text(product))),
    }


def _stems_by_chunk(texts: list[str]) -> dict[str, list[str]]:
    """The page has no stemmer, so it gets the stems of the words that a search can usefully have."""
    chunks = {chunk for text in texts for chunk in text.lower().split()}
    return {chunk: stems(chunk) for chunk in sorted(chunks | {chunk.strip(".,:;!?()") for chunk in chunks})}


@functools.lru_cache(maxsize=1)
def _catalog_data(catalog: Catalog) -> tuple[list[dict[str, Any]], dict[str, list[str]]]:
    return list(map(_product_data, catalog.products)), _stems_by_chunk(list(map(indexed_text, catalog.products)))


def _shop_data(design: ShopDesign, catalog: Catalog, goal: Goal) -> dict[str, Any]:
    products, known_stems = _catalog_data(catalog)
    return {
        "design": design.to_json(),
        "products": products,
        "stems": known_stems | _stems_by_chunk([goal.instruction, *goal_queries(goal)]),
        "goal": {
            "budget": goal.budget_cents,
            "attributes": [_spelt(text) for text in (goal.kind, *goal.attributes) if text],
            "options": [{"group": _spelt(group), "words": _spelt(value)} for group, value in goal.options],
        },
    }


def shop_website(design: ShopDesign, catalog: Catalog, goal: Goal) -> Website:
    """The forms' script comes first, since it has the ending."""
    task, brief = (
        {"profile": {}, "shop": _shop_data(design, catalog, goal)},
        f'<p id="instruction">{escape(goal.instruction)}</p>',
    )
    script = asset("gwob_jax.classic.forms", "form.js") + asset(__package__, "shop.js")
    return Website(design.name, '<div id="shop"></div>', brief, task, script)
