"""What a shop's pages show. Nothing here reads a label, or a tab that was not opened."""

import functools
from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import flag, is_set, take, union
from gwob_jax.core.cpu import equal_rows
from gwob_jax.core.state import Observation
from gwob_jax.dom.config import Config
from gwob_jax.dom.tables import ABSENT, Flag, RowFlag
from gwob_jax.shop.design import TABS, Screen
from gwob_jax.shop.places import TITLE_ROWS, ShopPlaces, places_of
from gwob_jax.shop.rules import results_on_page
from gwob_jax.shop.tables import Place, ShopScene, ShopTables
from gwob_jax.shop.verifier import rows_stated, tabs_read

_SCALARS = ("screen", "results_page", "product", "tab")
Parts = dict[str, Array]  # of the observation, each [E]; one that a page lacks is 0


def _placed(places: ShopPlaces, values: Array, start: int) -> Array:
    """[E]: `values` from the element `start` on, and 0 elsewhere."""
    flat = cpu.stored(cpu.stored(values).ravel()) if values.ndim > 1 else cpu.stored(values)
    return jnp.pad(flat, (start, places.elements - start - values.size))


def _span(places: ShopPlaces, start: int, count: int) -> np.ndarray:
    return np.isin(np.arange(places.elements), range(start, start + count))


def _results_page(places: ShopPlaces, shop: ShopScene, catalog: ShopTables) -> Parts:
    results, listings = results_on_page(places, shop), catalog.listings
    products, part = jnp.maximum(results, 0), np.arange(places.card_size)
    is_link, is_price = part == 0, part == places.card_rows
    columns = np.where(is_price, TITLE_ROWS, part).astype(np.int32)[None]
    printed = take(listings.printed.ravel(), products[:, None] * listings.printed.shape[1] + columns)
    content = _placed(places, jnp.where(results[:, None] == ABSENT, ABSENT, printed), places.first_card)
    in_title = union(True, equal_rows(shop.task.wanted.term, take(listings.title_terms, products)))
    was_opened = (results[:, None] == shop.opened[None, :]).any(axis=1)
    has_no_way_back = _span(places, places.back, 1) & (shop.results_page == 0)
    on_cards = functools.partial(cpu.in_runs, start=places.first_card, size=places.elements)
    return {
        "content": jnp.where(has_no_way_back, ABSENT, content),
        "price": on_cards(take(catalog.offers.cents, products), is_link | is_price),
        "overlap": on_cards(in_title, ~is_price),
        "flags": on_cards(flag(was_opened, Flag.VISITED), is_link),
    }


def _product_page(
    places: ShopPlaces, shop: ShopScene, catalog: ShopTables, in_title: Array, on_buttons: Array
) -> Parts:
    listings, options = catalog.listings, min(len(shop.selected), places.options)

    def buttons(values: Array) -> Array:
        return _placed(places, values[:options], places.first_option)

    printed = _placed(places, take(listings.printed, shop.product)[: TITLE_ROWS + 1 + options], places.title)
    tab_bits = sum(_span(places, places.first_tab + tab, 1).astype(np.uint8) << tab for tab in range(len(TABS)))
    was_read = tabs_read(shop).astype(jnp.uint8) & tab_bits > 0
    return {
        "content": jnp.where(_span(places, places.first_option + options, places.options - options), ABSENT, printed),
        "price": jnp.where(_span(places, places.price, 1), take(catalog.offers.cents, shop.product), 0),
        "overlap": jnp.where(_span(places, places.title, TITLE_ROWS), in_title, buttons(on_buttons)),
        "flags": flag(was_read, Flag.VISITED) | flag(cpu.stored(buttons(shop.selected)), Flag.RESTYLED),
        "heading": buttons(take(listings.option_heading, shop.product)),
    }


def _tab_page(places: ShopPlaces, shop: ShopScene, catalog: ShopTables, in_text: Array) -> Parts:
    """The overlap is that of the whole text, even where that is longer than the page."""
    listings, tab = catalog.listings, shop.product * len(TABS) + shop.tab
    start, length = take(listings.tab_start.ravel(), tab), take(listings.tab_rows.ravel(), tab)
    lines = cpu.window(listings.lines, start, places.text_rows)
    lines = jnp.where(jnp.arange(places.text_rows, dtype=jnp.int32) < length, lines, ABSENT)
    is_text = _span(places, places.text, places.text_rows)
    return {"content": _placed(places, lines, places.text), "overlap": jnp.where(is_text, in_text, jnp.uint32(0))}


def view_shop(config: Config, shop: ShopScene, catalog: ShopTables) -> dict[str, Array]:
    """The shop's parts of the compact observation, with [G] rows. A `content` of ABSENT hides the element."""
    places, terms = places_of(config), shop.task.wanted.term
    shop = shop.replace(**cpu.stored({name: getattr(shop, name) for name in _SCALARS}))
    facts = take(catalog.offers.facts, shop.product)
    in_text = rows_stated(terms, facts, jnp.where(shop.screen == Screen.TAB, 1 << shop.tab, int(Place.TITLE)))
    on_buttons = equal_rows(terms, take(catalog.offers.option_term, shop.product))
    pages = {
        Screen.RESULTS: _results_page(places, shop, catalog),
        Screen.PRODUCT: _product_page(places, shop, catalog, in_text, on_buttons),
        Screen.TAB: _tab_page(places, shop, catalog, in_text),
    }
    elements: Parts = {}
    for screen, parts in pages.items():
        for name, part in parts.items():
            elements[name] = jnp.where(shop.screen == screen, part, elements.get(name, 0))

    seen = rows_stated(terms, facts, int(Place.TITLE) | tabs_read(shop)) | union(True, on_buttons)
    row = jnp.arange(len(terms))
    row_flags = flag(is_set(seen, row) & (shop.screen >= Screen.PRODUCT), RowFlag.SEEN)
    row_flags |= flag(is_set(shop.searched, row), RowFlag.SEARCHED)
    task: Any = shop.task
    rows = {
        "row_kind": task.wanted.kind,
        "row_key": task.key,
        "row_value": task.value,
        "row_flags": cpu.stored(row_flags),
    }
    return {**elements, **rows, "budget": task.wanted.budget[None]}


def dense_parts(config: Config, compact: Observation) -> Observation:
    """What a shop adds to the original's observation."""
    rows = jnp.arange(config.rows)[:, None]
    overlap = is_set(cpu.stored(compact["overlap"])[None, :], rows) & (rows < config.first_field_row)
    return {
        "dom_price": compact["price"],
        "dom_profile_overlap": overlap.astype(jnp.float32),
        "profile_kind": compact["row_kind"],
        "profile_flags": compact["row_flags"],
        "budget": compact["budget"],
    }
