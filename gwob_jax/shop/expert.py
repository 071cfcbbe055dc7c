"""The expert in a shop. It is an oracle: it knows a right product, which no policy may."""

import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import Table, first_true, take
from gwob_jax.dom.config import Config
from gwob_jax.dom.pages import action_of
from gwob_jax.shop.design import Screen
from gwob_jax.shop.places import ShopPlaces, places_of
from gwob_jax.shop.tables import ShopScene, ShopTables
from gwob_jax.shop.verifier import Advice, judge_product


def towards(places: ShopPlaces, shop: ShopScene, product: Table) -> Array:
    """The element of a page of results that opens the product or turns to it; else the way to a new search."""
    rank = first_true(shop.results == product)
    page, card = rank // places.cards, rank % places.cards
    turn = jnp.where(page > shop.results_page, places.more, places.back)
    element = jnp.where(page == shop.results_page, places.link_of(card), turn)
    return jnp.where(rank < len(shop.results), element, places.home)


def shop_expert(config: Config, shop: ShopScene, catalog: ShopTables) -> Array:
    """Search for the goal's product, and on any product's page do as the verifier says."""
    places = places_of(config)
    ranks = first_true(take(catalog.results, shop.task.query) == shop.task.target)
    best_row = jnp.int32(0) if config.conceptual else first_true(ranks == ranks.min())

    on_results = towards(places, shop, shop.task.target)

    _, advice, option = judge_product(shop, catalog)
    on_product = jnp.where(advice == Advice.SELECT, places.first_option + option, places.home)
    on_product = jnp.where(advice == Advice.BUY, places.buy, on_product)
    element = jnp.select(
        [shop.screen == screen for screen in (Screen.SEARCH, Screen.RESULTS, Screen.PRODUCT)],
        [places.box, on_results, on_product],
        places.back,
    )
    return action_of(config, element, jnp.where(shop.screen == Screen.SEARCH, best_row, 0))
