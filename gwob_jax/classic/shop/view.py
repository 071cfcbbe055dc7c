"""What Shop-v0 adds to a shop's pages: marks on what matches the goal, and on what was seen."""

import functools

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.tables import Flag, RowFlag
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.core import cpu
from gwob_jax.core.arrays import flag, is_set, take, union
from gwob_jax.core.cpu import equal_rows
from gwob_jax.core.state import Observation
from gwob_jax.shop.design import TABS, Screen
from gwob_jax.shop.places import TITLE_ROWS, ShopPlaces
from gwob_jax.shop.rules import results_on_page
from gwob_jax.shop.tables import Place, ShopScene, ShopTables
from gwob_jax.shop.verifier import rows_stated, tabs_read
from gwob_jax.shop.view import Parts, current_screen, on_options, printed_screens, span, with_stored_scalars


def _on_results(places: ShopPlaces, shop: ShopScene, catalog: ShopTables, results: Array) -> Parts:
    products, part = jnp.maximum(results, 0), np.arange(places.card_size)
    is_link, is_price = part == 0, part == places.card_rows
    in_title = union(True, equal_rows(shop.task.wanted.term, take(catalog.listings.title_terms, products)))
    was_opened = (results[:, None] == shop.opened[None, :]).any(axis=1)
    on_cards = functools.partial(cpu.in_runs, start=places.first_card, size=places.elements)
    return {
        "price": on_cards(take(catalog.offers.cents, products), is_link | is_price),
        "overlap": on_cards(in_title, ~is_price),
        "flags": on_cards(flag(was_opened, Flag.VISITED), is_link),
    }


def _on_product(places: ShopPlaces, shop: ShopScene, catalog: ShopTables, in_title: Array, in_options: Array) -> Parts:
    tab_bits = sum(span(places, places.first_tab + tab, 1).astype(np.uint8) << tab for tab in range(len(TABS)))
    was_read = tabs_read(shop).astype(jnp.uint8) & tab_bits > 0
    return {
        "price": jnp.where(span(places, places.price, 1), take(catalog.offers.cents, shop.product), 0),
        "overlap": jnp.where(span(places, places.title, TITLE_ROWS), in_title, on_options(places, in_options)),
        "flags": flag(was_read, Flag.VISITED) | flag(cpu.stored(on_options(places, shop.selected)), Flag.RESTYLED),
    }


def view_shop(config: Config, shop: ShopScene, catalog: ShopTables) -> Observation:
    """The shop's parts of the compact observation, with [G] rows. A `content` of ABSENT hides the element."""
    places, task, shop = places_of(config), shop.task, with_stored_scalars(shop)
    terms, facts, results = task.wanted.term, take(catalog.offers.facts, shop.product), results_on_page(places, shop)
    # A tab's overlap is that of its whole text, even where that is longer than the page.
    in_text = rows_stated(terms, facts, jnp.where(shop.screen == Screen.TAB, 1 << shop.tab, int(Place.TITLE)))
    in_options = equal_rows(terms, take(catalog.offers.option_term, shop.product))
    screens = printed_screens(places, shop, catalog, results)
    screens[Screen.RESULTS] |= _on_results(places, shop, catalog, results)
    screens[Screen.PRODUCT] |= _on_product(places, shop, catalog, in_text, in_options)
    screens[Screen.TAB]["overlap"] = jnp.where(span(places, places.text, places.text_rows), in_text, jnp.uint32(0))

    seen = rows_stated(terms, facts, int(Place.TITLE) | tabs_read(shop)) | union(True, in_options)
    row = jnp.arange(len(terms))
    row_flags = flag(is_set(seen, row) & (shop.screen >= Screen.PRODUCT), RowFlag.SEEN)
    row_flags |= flag(is_set(shop.searched, row), RowFlag.SEARCHED)
    of_task = {"row_kind": task.wanted.kind, "row_key": task.key, "row_value": task.value}
    of_task["budget"] = task.wanted.budget[None]
    return current_screen(shop, screens) | jax.tree.map(jnp.asarray, of_task) | {"row_flags": cpu.stored(row_flags)}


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
