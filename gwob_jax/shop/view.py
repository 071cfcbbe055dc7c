"""What a shop's pages show. Nothing here reads a label, or a tab that was not opened."""

import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import take
from gwob_jax.shop.design import TABS, Screen
from gwob_jax.shop.places import TITLE_ROWS, ShopPlaces
from gwob_jax.shop.tables import ABSENT, Listings, ShopScene, ShopTables

_SCALARS = ("screen", "results_page", "product", "tab")
Parts = dict[str, Array]  # of the observation, each [E]; one that a screen lacks is 0


def _placed(places: ShopPlaces, values: Array, start: int) -> Array:
    """[E]: `values` from the element `start` on, and 0 elsewhere."""
    flat = cpu.stored(cpu.stored(values).ravel()) if values.ndim > 1 else cpu.stored(values)
    return jnp.pad(flat, (start, places.elements - start - values.size))


def span(places: ShopPlaces, start: int, count: int) -> np.ndarray:
    return np.isin(np.arange(places.elements), range(start, start + count))


def on_options(places: ShopPlaces, values: Array) -> Array:
    """[O] to [E]."""
    return _placed(places, values[: places.options], places.first_option)


def _results_screen(places: ShopPlaces, shop: ShopScene, listings: Listings, results: Array) -> Parts:
    part = np.arange(places.card_size)
    columns = np.where(part == places.card_rows, TITLE_ROWS, part).astype(np.int32)[None]  # the price ends a card
    printed = take(listings.printed.ravel(), jnp.maximum(results, 0)[:, None] * listings.printed.shape[1] + columns)
    content = _placed(places, jnp.where(results[:, None] == ABSENT, ABSENT, printed), places.first_card)
    has_no_way_back = span(places, places.back, 1) & (shop.results_page == 0)
    return {"content": jnp.where(has_no_way_back, ABSENT, content)}


def _product_screen(places: ShopPlaces, shop: ShopScene, listings: Listings) -> Parts:
    options = min(len(shop.selected), places.options)
    printed = _placed(places, take(listings.printed, shop.product)[: TITLE_ROWS + 1 + options], places.title)
    return {
        "content": jnp.where(span(places, places.first_option + options, places.options - options), ABSENT, printed),
        "heading": on_options(places, take(listings.option_heading, shop.product)),
    }


def _tab_screen(places: ShopPlaces, shop: ShopScene, listings: Listings) -> Parts:
    tab = shop.product * len(TABS) + shop.tab
    start, length = take(listings.tab_start.ravel(), tab), take(listings.tab_rows.ravel(), tab)
    lines = cpu.window(listings.lines, start, places.text_rows)
    lines = jnp.where(jnp.arange(places.text_rows, dtype=jnp.int32) < length, lines, ABSENT)
    return {"content": _placed(places, lines, places.text)}


def with_stored_scalars(shop: ShopScene) -> ShopScene:
    return shop.replace(**cpu.stored({name: getattr(shop, name) for name in _SCALARS}))


def printed_screens(places: ShopPlaces, shop: ShopScene, catalog: ShopTables, results: Array) -> dict[Screen, Parts]:
    """What each screen would print. `results` are the [cards] products of this page of results."""
    return {
        Screen.RESULTS: _results_screen(places, shop, catalog.listings, results),
        Screen.PRODUCT: _product_screen(places, shop, catalog.listings),
        Screen.TAB: _tab_screen(places, shop, catalog.listings),
    }


def current_screen(shop: ShopScene, screens: dict[Screen, Parts]) -> Parts:
    current: Parts = {}
    for screen, parts in screens.items():
        for name, part in parts.items():
            current[name] = jnp.where(shop.screen == screen, part, current.get(name, 0))
    return current
