"""The task of an episode as one HTML file."""

import functools
import json
from html import escape
from importlib import resources
from typing import Any

import jax

from gwob_jax.catalog.phrases import phrase_of, words_of
from gwob_jax.catalog.products import Catalog, Goal, Product
from gwob_jax.catalog.search import indexed_text, stems
from gwob_jax.compiler.shop import goal_queries, tab_texts
from gwob_jax.design.shop import TABS
from gwob_jax.env.state import State, text_in
from gwob_jax.env.world import ShopWorld, World
from gwob_jax.errors import InputError
from gwob_jax.render.website.markup import pages_markup, tag

_POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'"


@functools.cache
def _asset(name: str) -> str:
    return resources.files(__package__).joinpath(name).read_text(encoding="utf-8")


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


def _shop_data(world: ShopWorld, goal: Goal) -> dict[str, Any]:
    products, known_stems = _catalog_data(world.catalog)
    return {
        "design": world.shop_design.to_json(),
        "products": products,
        "stems": known_stems | _stems_by_chunk([goal.instruction, *goal_queries(goal)]),
        "goal": {
            "budget": goal.budget_cents,
            "attributes": [_spelt(text) for text in (goal.kind, *goal.attributes) if text],
            "options": [{"group": _spelt(group), "words": _spelt(value)} for group, value in goal.options],
        },
    }


def export_html(world: World, state: State) -> str:
    """The website of `state`'s task, from its beginning. Its own script decides the outcome."""
    if world.config.quirks or world.config.conceptual:
        raise InputError("a real page follows the corrected rules, with values: turn off quirks and conceptual mode")
    state = jax.device_get(state)
    task: dict[str, Any] = {"profile": {}}
    title, site, brief, scripts = "Form", "", "<h3>Your task</h3>", _asset("form.js")
    if isinstance(world, ShopWorld):
        goal = world.goal_of(state)
        title, task["shop"], site = world.shop_design.name, _shop_data(world, goal), '<div id="shop"></div>'
        brief += tag("p", {"id": "instruction"}, escape(goal.instruction))
        scripts += _asset("shop.js")
    if world.config.has_form:
        design = world.design_of(state)
        task["profile"] = world.profile(design, state.wanted)
        cart_total = world.library.texts.strings[int(text_in(state.cells[0], 0))]
        site += pages_markup(design, cart_total, first_is_shown=state.shop is None)
        values = {
            key: str(value).lower() if isinstance(value, bool) else value for key, value in task["profile"].items()
        }
        rows = "".join(f"<dt>{escape(key)}</dt><dd>{escape(value)}</dd>" for key, value in values.items())
        title, brief = design.name or title, f"{brief}<p>Enter these values and submit.</p><dl>{rows}</dl>"
    data = json.dumps(task, separators=(",", ":")).replace("<", "\\u003c")  # so that no text can end the script
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{_POLICY}">
<title>{escape(title)}</title>
<style>{_asset("site.css")}</style></head>
<body><div class="layout">
<main>{site}</main>
<aside>{brief}<p id="outcome" role="status"></p></aside>
</div>
<script id="task" type="application/json">{data}</script>
<script>{scripts}</script>
</body></html>
"""
