"""What a shop's pages show. Nothing here reads a label, or a tab that was not opened."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import bits_at, flag, is_set, take, union, words_of_bits
from gwob_jax.core.cpu import equal_rows
from gwob_jax.core.state import Observation
from gwob_jax.dom.config import Config
from gwob_jax.dom.tables import ABSENT, Flag, RowFlag
from gwob_jax.shop.design import TABS, Screen
from gwob_jax.shop.places import TITLE_ROWS, places_of
from gwob_jax.shop.rules import result_at
from gwob_jax.shop.tables import Place, ShopScene, ShopTables
from gwob_jax.shop.verifier import rows_stated, tabs_read

_SCALARS = ("screen", "results_page", "product", "tab")


def view_shop(config: Config, shop: ShopScene, catalog: ShopTables) -> dict[str, Array]:
    """The shop's parts of the compact observation, with [G] rows. A `content` of ABSENT hides the element."""
    places, listings, terms = places_of(config), catalog.listings, shop.task.wanted.term
    shop = shop.replace(
        **dict(zip(_SCALARS, cpu.computed_once(*(getattr(shop, name) for name in _SCALARS)), strict=True))
    )
    on_results, on_product, on_tab = (shop.screen == screen for screen in (Screen.RESULTS, Screen.PRODUCT, Screen.TAB))

    # Which part of which page each element is, is known while tracing.
    index = np.arange(config.elements, dtype=np.int32)

    def span(start: int, count: int) -> np.ndarray:
        return (index >= start) & (index < start + count)

    card, part = np.divmod(index - places.first_card, places.card_size)
    in_card, card = (card >= 0) & (card < places.cards), np.clip(card, 0, places.cards - 1)
    is_link, is_card_price = in_card & (part == 0), in_card & (part == places.card_rows)
    options = min(len(shop.selected), places.options)
    is_option, option = span(places.first_option, options), np.clip(index - places.first_option, 0, options - 1)
    is_title, is_text = span(places.title, TITLE_ROWS), span(places.text, places.text_rows)
    is_printed = span(places.title, TITLE_ROWS + 1 + options)
    is_spare = span(places.first_option, places.options) & ~is_option

    results = result_at(shop, shop.results_page * places.cards + jnp.arange(places.cards, dtype=jnp.int32))
    product = cpu.stored(jnp.where(on_results, cpu.spread(results, card), shop.product))  # [E]: whose each element is
    button = shop.product * len(shop.selected) + option
    is_listed, product = product != ABSENT, jnp.maximum(product, 0)
    width = listings.printed.shape[1]
    in_results = np.where(is_card_price, TITLE_ROWS, np.minimum(part, TITLE_ROWS))
    column = jnp.where(on_results, in_results, np.clip(index - places.title, 0, width - 1)).astype(jnp.int32)
    printed = take(listings.printed.ravel(), product * width + column)
    start, length = (
        take(table.ravel(), shop.product * len(TABS) + shop.tab) for table in (listings.tab_start, listings.tab_rows)
    )
    line = np.maximum(index - places.text, 0)
    lines = jnp.where(line < length, take(listings.lines, start + line), ABSENT)

    is_hidden = (on_product & is_spare) | (on_results & (index == places.back) & (shop.results_page == 0))
    content = jnp.where(
        (on_results & in_card) | (on_product & is_printed), printed, jnp.where(on_tab & is_text, lines, 0)
    )
    content = jnp.where(is_hidden | (in_card & ~is_listed), ABSENT, content)
    has_price = (on_results & (is_link | is_card_price)) | (on_product & (index == places.price))
    price = jnp.where(has_price, take(catalog.offers.cents, product), 0)
    heading = jnp.where(on_product & is_option, take(listings.option_heading.ravel(), button), 0)

    # A tab's overlap is that of its whole text, even where that is longer than the page.
    facts = take(catalog.offers.facts, shop.product)
    read = tabs_read(shop)
    in_text = rows_stated(terms, facts, jnp.where(on_tab, 1 << shop.tab, int(Place.TITLE)))
    on_button = equal_rows(terms, take(catalog.offers.option_term.ravel(), button))
    in_titles = union(True, equal_rows(terms, take(listings.title_terms, jnp.maximum(results, 0))))
    overlap = jnp.where((on_tab & is_text) | (on_product & is_title), in_text, jnp.uint32(0))
    overlap = jnp.where(on_product & is_option, on_button, overlap)
    overlap = jnp.where(on_results & in_card & ~is_card_price, cpu.spread(in_titles, card), overlap)

    opened = (results[:, None] == shop.opened[None, :]).any(axis=1)
    tab = np.clip(index - places.first_tab, 0, len(TABS))
    was_read = span(places.first_tab, len(TABS)) & (read >> tab & 1 > 0)
    flags = flag((on_results & is_link & bits_at(words_of_bits(opened), card)) | (on_product & was_read), Flag.VISITED)
    flags |= flag(on_product & is_option & bits_at(words_of_bits(shop.selected), option), Flag.RESTYLED)

    on_buttons = union(True, equal_rows(terms, take(catalog.offers.option_term, shop.product)))
    seen = rows_stated(terms, facts, int(Place.TITLE) | read) | on_buttons
    row = jnp.arange(len(terms))
    row_flags = flag(is_set(seen, row) & (shop.screen >= Screen.PRODUCT), RowFlag.SEEN)
    row_flags |= flag(is_set(shop.searched, row), RowFlag.SEARCHED)
    elements = {"content": content, "heading": heading.astype(jnp.uint16), "flags": flags, "price": price}
    task: Any = shop.task
    rows = {"row_kind": task.wanted.kind, "row_key": task.key, "row_value": task.value, "row_flags": row_flags}
    return {**elements, "overlap": overlap, **rows, "budget": task.wanted.budget[None]}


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
