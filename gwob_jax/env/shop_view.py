"""What a shop's pages show. Nothing here reads a label, or a tab that was not opened."""

from typing import NamedTuple

import jax
import jax.numpy as jnp

from gwob_jax.compiler import tables
from gwob_jax.compiler.config import TITLE_ROWS, Config
from gwob_jax.compiler.tables import Array, Place, Shop
from gwob_jax.design.shop import TABS, Screen
from gwob_jax.env.shop_effects import result_at
from gwob_jax.env.state import Flag, RowFlag, ShopState, flag, is_set, take
from gwob_jax.env.verifier import places_of, same_words


class ShopView(NamedTuple):
    content: Array  # [E] int32 texts; ABSENT hides the element
    heading: Array  # [E] uint16
    flags: Array  # [E] uint8
    price: Array  # [E] int32
    overlap: Array  # [E] uint32
    row_flags: Array  # [G] uint8


def _bits(rows: Array) -> Array:
    """[G, ...] bool to [...] uint32 with a bit for each row."""
    weights = (jnp.uint32(1) << jnp.arange(len(rows), dtype=jnp.uint32)).reshape(-1, *[1] * (rows.ndim - 1))
    return jnp.where(rows, weights, jnp.uint32(0)).sum(axis=0, dtype=jnp.uint32)


def view_shop(config: Config, shop: ShopState, catalog: Shop) -> ShopView:
    places, listings, terms = config.shop_places, catalog.listings, shop.task.wanted.term
    index = jnp.arange(config.elements)

    def put(screen: Screen, start: int, values: Array, under: Array) -> Array:
        """`under`, with `values` written from `start` if `screen` is the one shown."""
        spread = jnp.pad(values, (start, config.elements - start - len(values)))
        return jnp.where(
            (shop.screen == screen) & (index >= start) & (index < start + len(values)), spread, under
        )

    def across(screen: Screen, start: int, count: int, value: Array, under: Array) -> Array:
        return jnp.where((shop.screen == screen) & (index >= start) & (index < start + count), value, under)

    content, price = jnp.zeros(config.elements, jnp.int32), jnp.zeros(config.elements, jnp.int32)
    flags, overlap = jnp.zeros(config.elements, jnp.uint8), jnp.zeros(config.elements, jnp.uint32)

    # Results: each card is a link, the rest of its title, and a price.
    results = result_at(shop, shop.results_page * places.cards + jnp.arange(places.cards))
    listed = jnp.maximum(results, 0)
    rows, part = places.card_rows, jnp.arange(places.card_rows + 1)[None, :]
    card = jnp.concatenate(
        [take(listings.title, listed)[:, :rows], take(listings.price, listed)[:, None]], axis=1
    )
    title_terms = take(listings.title_terms, listed)
    in_title = _bits(same_words(terms, title_terms.ravel()).reshape(-1, *title_terms.shape).any(axis=2))
    opened = (results[:, None] == shop.opened[None, :]).any(axis=1)

    def cards(values: Array, under: Array) -> Array:
        return put(Screen.RESULTS, places.first_card, values.ravel(), under)

    content = cards(jnp.where(results[:, None] >= 0, card, tables.ABSENT), content)
    content = across(
        Screen.RESULTS, places.back, 1, jnp.where(shop.results_page > 0, 0, tables.ABSENT), content
    )
    price = cards(
        jnp.where((part == 0) | (part == rows), take(catalog.offers.cents, listed)[:, None], 0), price
    )
    overlap = cards(jnp.where(part < rows, in_title[:, None], jnp.uint32(0)), overlap)
    flags = cards(flag((part == 0) & opened[:, None], Flag.VISITED), flags)

    # The product's page.
    product = shop.product
    where = places_of(terms, take(catalog.offers.facts, product))
    on_button = same_words(terms, take(catalog.offers.option_term, product))
    tabs_read = jnp.where(shop.opened == product, shop.tabs_read, jnp.uint8(0)).max().astype(jnp.int32)
    content = put(Screen.PRODUCT, places.title, take(listings.title, product), content)
    content = across(Screen.PRODUCT, places.price, 1, take(listings.price, product), content)
    content = across(Screen.PRODUCT, places.first_option, places.options, jnp.int32(tables.ABSENT), content)
    price = across(Screen.PRODUCT, places.price, 1, take(catalog.offers.cents, product), price)
    overlap = across(Screen.PRODUCT, places.title, TITLE_ROWS, _bits(where & int(Place.TITLE) > 0), overlap)
    flags = put(
        Screen.PRODUCT, places.first_tab, flag(tabs_read >> jnp.arange(len(TABS)) & 1, Flag.VISITED), flags
    )

    def buttons(values: Array, under: Array) -> Array:
        return put(Screen.PRODUCT, places.first_option, values[: places.options], under)

    content, overlap = (
        buttons(take(listings.option_text, product), content),
        buttons(_bits(on_button), overlap),
    )
    flags = buttons(flag(shop.selected, Flag.RESTYLED), flags)
    heading = buttons(take(listings.option_heading, product), jnp.zeros(config.elements, jnp.uint16))

    # A tab. Its overlap is that of its whole text, even where that is longer than the page.
    start, length = (
        take(take(table, product), shop.tab) for table in (listings.tab_start, listings.tab_rows)
    )
    lines = jax.lax.dynamic_slice(listings.lines, (start,), (places.text_rows,), allow_negative_indices=False)
    content = put(
        Screen.TAB,
        places.text,
        jnp.where(jnp.arange(places.text_rows) < length, lines, tables.ABSENT),
        content,
    )
    overlap = across(Screen.TAB, places.text, places.text_rows, _bits(where >> shop.tab & 1 > 0), overlap)

    seen = ((where & (int(Place.TITLE) | tabs_read) > 0) | on_button.any(axis=1)) & (
        shop.screen >= Screen.PRODUCT
    )
    row_flags = flag(seen, RowFlag.SEEN) | flag(
        is_set(shop.searched, jnp.arange(len(terms))), RowFlag.SEARCHED
    )
    return ShopView(content, heading, flags, price, overlap, row_flags)
