"""What an action does on a shop's pages."""

import jax.numpy as jnp

from gwob_jax.compiler import tables
from gwob_jax.compiler.arrays import take
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, Shop
from gwob_jax.design.nodes import Effect
from gwob_jax.design.shop import Screen
from gwob_jax.env.form_effects import Aim
from gwob_jax.env.state import ShopState


def result_at(shop: ShopState, position: Array) -> Array:
    """The product at a position in the results, or ABSENT."""
    last = len(shop.results) - 1
    return jnp.where(position <= last, take(shop.results, jnp.clip(position, 0, last)), tables.ABSENT)


def act_on_shop(
    config: Config, shop: ShopState, aim: Aim, catalog: Shop, found: Array | None
) -> tuple[ShopState, Array, Array]:
    """The next state, whether anything changed, and whether the product was bought.

    `found` is [max_results] products that the host searched for; it stands in for the row's query.
    """
    places, effect = config.shop_places, aim.effect
    searches, searched = effect == Effect.SEARCH, shop.searched
    if found is None:
        row = jnp.minimum(aim.row, len(shop.task.query) - 1)
        query = take(shop.task.query, row)
        searches &= (row == aim.row) & (query > 0)
        found = take(catalog.results, query)
        searched |= searches.astype(jnp.uint32) << row.astype(jnp.uint32)

    card = (aim.element - places.first_card) // places.card_size
    result = result_at(shop, shop.results_page * places.cards + card)
    opens = (effect == Effect.OPEN) & (result != tables.ABSENT)
    product = jnp.where(opens, result, shop.product)
    is_unseen = opens & (shop.opened != product).all()
    entry = is_unseen & (jnp.arange(len(shop.opened)) == shop.num_opened % len(shop.opened))

    reads = effect == Effect.READ
    tab = jnp.where(reads, aim.element - places.first_tab, shop.tab)
    read_now = jnp.where(reads & (shop.opened == product), 1 << tab, 0).astype(jnp.uint8)

    groups = take(catalog.offers.option_group, shop.product)
    is_button = jnp.arange(len(groups)) == aim.element - places.first_option
    group = jnp.where(is_button & (effect == Effect.SELECT), groups, 0).max()
    selects = group > 0
    selected = jnp.where(selects & (groups == group), is_button, shop.selected)

    on_results = shop.screen == Screen.RESULTS
    turn = (effect == Effect.MORE).astype(jnp.int32) - ((effect == Effect.BACK) & on_results & (shop.results_page > 0))
    buys = effect == Effect.BUY
    screen = shop.screen
    for happens, next_screen in (
        (searches, Screen.RESULTS),
        (opens, Screen.PRODUCT),
        (reads, Screen.TAB),
        (effect == Effect.HOME, Screen.SEARCH),
        ((effect == Effect.BACK) & ~on_results, shop.screen - 1),
        (buys & config.has_form, Screen.FORM),
    ):
        screen = jnp.where(happens, jnp.int32(next_screen), screen)

    after = shop.replace(
        screen=screen,
        results=jnp.where(searches, found, shop.results),
        results_page=jnp.where(searches, 0, shop.results_page + turn),
        searched=searched,
        product=product,
        tab=tab,
        selected=selected & (screen >= Screen.PRODUCT),
        opened=jnp.where(entry, product, shop.opened),
        tabs_read=jnp.where(entry, jnp.uint8(0), shop.tabs_read | read_now),
        num_opened=shop.num_opened + is_unseen,
    )
    changed = searches | (screen != shop.screen) | (turn != 0) | (selected != shop.selected).any()
    return after, changed, buys
