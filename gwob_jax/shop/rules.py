"""The rules of a shop: how it starts, and what an action does. verifier.py has what is right to buy."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core import cpu
from gwob_jax.core.arrays import Table, row_of, take
from gwob_jax.core.chance import chosen_or_picked
from gwob_jax.core.family import Events
from gwob_jax.shop.design import Screen
from gwob_jax.shop.places import ShopPlaces
from gwob_jax.shop.tables import ABSENT, Move, ShopScene, ShopTables, Task


class Search(NamedTuple):
    """A search that the host ran. If it `happens`, it is the step, and the row's query is not used."""

    happens: Table  # [] bool
    found: Table  # [max_results] int32 products


class Click(NamedTuple):
    element: Array  # [] int32
    row: Array  # [] int32, maybe past the last
    move: Array  # [] uint8 Move


def start_shop(places: ShopPlaces, key: Array, catalog: ShopTables, task: Task | ArrayLike | None) -> ShopScene:
    """`task` is a Task, a goal's index, or None to draw one."""
    sizes = places.sizes
    stream = sizes.requirements + places.fields + 2  # those before it draw a form's site and profile
    if not isinstance(task, Task):
        task = row_of(catalog.tasks, chosen_or_picked(task, key, stream, catalog.num_tasks))
    return ShopScene(
        task=task,
        screen=jnp.int32(Screen.SEARCH),
        results=jnp.full(sizes.max_results, ABSENT, jnp.int32),
        results_page=jnp.int32(0),
        searched=jnp.uint32(0),
        product=jnp.int32(0),
        tab=jnp.int32(0),
        selected=jnp.zeros(catalog.offers.option_term.shape[1], bool),
        opened=jnp.full(sizes.history, ABSENT, jnp.int32),
        tabs_read=jnp.zeros(sizes.history, jnp.uint8),
        num_opened=jnp.int32(0),
    )


def results_on_page(places: ShopPlaces, shop: ShopScene) -> Array:
    """[cards] products, or ABSENT."""
    pages = jnp.pad(shop.results, (0, -len(shop.results) % places.cards), constant_values=ABSENT)
    pages = pages.reshape(-1, places.cards)
    products = take(pages, jnp.minimum(shop.results_page, len(pages) - 1))
    return cpu.stored(jnp.where(shop.results_page < len(pages), products, ABSENT))


def act_on_shop(
    places: ShopPlaces, shop: ShopScene, click: Click, catalog: ShopTables, search: Search | None, after_buying: Screen
) -> tuple[ShopScene, Events]:
    """Buying submits, and leads to the screen `after_buying`."""
    move = click.move
    if search is not None:
        move = jnp.where(search.happens & (shop.screen != Screen.FORM), jnp.uint8(Move.SEARCH), move)
    searches, searched = move == Move.SEARCH, shop.searched
    if search is None:
        row = jnp.minimum(click.row, len(shop.task.query) - 1)
        query = take(shop.task.query, row)
        searches &= (row == click.row) & (query > 0)
        found = take(catalog.results, query)
        searched |= searches.astype(jnp.uint32) << row.astype(jnp.uint32)
    else:
        found = jnp.asarray(search.found)

    card = (click.element - places.first_card) // places.card_size
    result = take(results_on_page(places, shop), jnp.clip(card, 0, places.cards - 1))
    opens = (move == Move.OPEN) & (result != ABSENT)
    product = jnp.where(opens, result, shop.product)
    is_unseen = opens & (shop.opened != product).all()
    entry = is_unseen & (jnp.arange(len(shop.opened)) == shop.num_opened % len(shop.opened))

    reads = move == Move.READ
    tab = jnp.where(reads, click.element - places.first_tab, shop.tab)
    read_now = jnp.where(reads & (shop.opened == product), 1 << tab, 0).astype(jnp.uint8)

    groups = take(catalog.offers.option_group, shop.product)
    is_button = jnp.arange(len(groups)) == click.element - places.first_option
    group = jnp.where(is_button & (move == Move.SELECT), groups, 0).max()
    selects = group > 0
    selected = jnp.where(selects & (groups == group), is_button, shop.selected)

    on_results = shop.screen == Screen.RESULTS
    turn = (move == Move.MORE).astype(jnp.int32) - ((move == Move.BACK) & on_results & (shop.results_page > 0))
    buys = move == Move.BUY
    screen = shop.screen
    for happens, next_screen in (
        (searches, Screen.RESULTS),
        (opens, Screen.PRODUCT),
        (reads, Screen.TAB),
        (move == Move.HOME, Screen.SEARCH),
        ((move == Move.BACK) & ~on_results, shop.screen - 1),
        (buys, after_buying),
    ):
        screen = jnp.where(happens, jnp.int32(next_screen), screen)

    after = shop.replace(
        screen=screen,
        results=cpu.stored(jnp.where(searches, found, shop.results)),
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
    return after, Events(submitted=buys, changed=changed)
