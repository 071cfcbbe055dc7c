"""The expert in a shop. It is an oracle: it knows a right product, which no policy may."""

import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.pages import action_of
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.core.arrays import first_true, take
from gwob_jax.shop.design import Screen
from gwob_jax.shop.expert import towards
from gwob_jax.shop.tables import ShopScene, ShopTables
from gwob_jax.shop.verifier import Advice, judge_product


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
