"""An expert that reads. It opens results in order, skips those that their card rules out, and leaves a product only
once its pages have shown a fault. Where that would take too long, it goes straight to a right product.
"""

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core.arrays import Table, first_true, is_one_of, take
from gwob_jax.core.rows import RowKind, Verdict
from gwob_jax.shop.design import Screen
from gwob_jax.shop.places import ShopPlaces
from gwob_jax.shop.reachability import can_be_bought, for_pairs
from gwob_jax.shop.tables import ABSENT, Offer, Place, ReadingTables, Requirements, ShopScene, ShopTables, Tours
from gwob_jax.shop.verifier import Advice, judge_product, judge_what_was_shown, shown_verdicts, tabs_read

_STOPS = 16
_TO_BUY = 7  # steps besides the options: search, open, two tabs and back from each, buy


def towards(places: ShopPlaces, shop: ShopScene, product: Table) -> Array:
    """The element of a page of results that opens the product or turns to it; else the way to a new search."""
    rank = first_true(shop.results == product)
    page, card = rank // places.cards, rank % places.cards
    turn = jnp.where(page > shop.results_page, places.more, places.back)
    element = jnp.where(page == shop.results_page, places.link_of(card), turn)
    return jnp.where(rank < len(shop.results), element, places.home)


def reading_expert(places: ShopPlaces, shop: ShopScene, tables: ReadingTables) -> Array:
    catalog = tables.shop
    row, wrong, right = (take(column, shop.task.goal) for column in jax.tree.leaves(tables.tours))
    is_left = (wrong == ABSENT) | (wrong[:, None] == shop.opened[None, :]).any(axis=1)
    on_results = towards(places, shop, take(jnp.append(wrong, right), first_true(~is_left)))

    _, advice, option = judge_product(shop, catalog)
    shown, read = judge_what_was_shown(shop, catalog), tabs_read(shop)
    is_phrase = is_one_of(shop.task.wanted.kind, RowKind.KIND, RowKind.ATTRIBUTE, RowKind.UNWANTED)
    is_open = (is_phrase & (shown == Verdict.PENDING)).any() & ~(shown == Verdict.FAILED).any()
    unread = first_true(~(read >> jnp.arange(2) & 1 > 0))
    on_product = jnp.where(advice == Advice.SELECT, places.first_option + option, places.back)
    on_product = jnp.where(advice == Advice.BUY, places.buy, on_product)
    on_product = jnp.where(is_open & (unread < 2), places.first_tab + unread, on_product)
    screens = [shop.screen == screen for screen in (Screen.SEARCH, Screen.RESULTS, Screen.PRODUCT)]
    element = jnp.select(screens, [places.box, on_results, on_product], places.back)
    return (jnp.where(shop.screen == Screen.SEARCH, row, 0) * places.elements + element).astype(jnp.int32)


@jax.jit
@jax.vmap
def _glance(wanted: Requirements, offer: Offer) -> Array:
    """[3] int32: whether its card shows a fault, whether it names the kind, and the steps to open and leave it."""
    nothing = jnp.zeros(offer.option_term.shape, bool)
    first, second = (shown_verdicts(wanted, offer, nothing, int(tabs)) for tabs in (0, Place.DESCRIPTION))
    is_on_card = is_one_of(wanted.kind, RowKind.PRICE, RowKind.FLOOR, RowKind.UNWANTED)
    is_named = ((wanted.kind != RowKind.KIND) | (first == Verdict.MET)).all()
    steps = jnp.where((first == Verdict.FAILED).any(), 2, jnp.where((second == Verdict.FAILED).any(), 4, 6))
    return jnp.stack([(is_on_card & (first == Verdict.FAILED)).any(), is_named, steps])


def plan_tours(catalog: ShopTables, cards: int, step_limit: int) -> Tours:
    """On the host, for each of the catalogue's tasks in turn."""
    tasks = jax.tree.map(lambda column: column[: int(catalog.num_tasks)], catalog.tasks)
    everyone, most = np.arange(len(tasks.target)), catalog.results.shape[1]
    is_target = catalog.results[tasks.query] == tasks.target[:, None, None]
    ranks = np.where(is_target.any(axis=2), is_target.argmax(axis=2), most)
    rows = np.where(ranks[:, 0] < most, 0, ranks.argmin(axis=1))
    found, rank = catalog.results[tasks.query[everyone, rows]], ranks[everyone, rows]

    # Only the results up to the goal's own product matter.
    goals, places = np.nonzero(np.arange(most) <= rank[:, None])
    facts = np.zeros((len(everyone), most, 4), np.int32)
    facts[goals, places, :3] = for_pairs(_glance, tasks.wanted, catalog.offers, goals, found[goals, places])
    facts[goals, places, 3] = can_be_bought(tasks.wanted, catalog.offers, goals, found[goals, places])
    is_faulty, is_named, steps, is_right = np.moveaxis(facts, 2, 0)
    is_tried = (is_faulty == 0) & (is_named >= is_named[everyone, rank][:, None])
    last = np.minimum(np.where((is_tried & (is_right > 0)), np.arange(most), most).min(axis=1), rank)
    is_tried &= np.arange(most) < last[:, None]
    choices = np.isin(tasks.wanted.kind, (RowKind.OPTION, RowKind.UNWANTED, RowKind.ATTRIBUTE)).sum(axis=1)
    spare = step_limit - _TO_BUY - np.minimum(choices, 4) - last // cards
    is_tried &= (np.cumsum(steps * is_tried, axis=1) <= spare[:, None]) & (np.cumsum(is_tried, axis=1) <= _STOPS)
    order = np.argsort(~is_tried, axis=1, kind="stable")[:, :_STOPS]
    wrong = np.take_along_axis(np.where(is_tried, found, ABSENT), order, axis=1)
    return Tours(rows.astype(np.int32), wrong.astype(np.int32), found[everyone, last])
