"""The two reference players. The expert is an oracle: it reads the state, which no policy may."""

import jax.numpy as jnp

from gwob_jax.compiler import tables
from gwob_jax.compiler.arrays import first_true, is_one_of, is_set, take
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array
from gwob_jax.design.nodes import CONTROLS, Effect
from gwob_jax.design.shop import Screen
from gwob_jax.env.form_effects import works
from gwob_jax.env.observation import Observation, masks_of
from gwob_jax.env.reset import draws
from gwob_jax.env.state import Params, State, current_page, current_site, is_shown, is_visited, text_in
from gwob_jax.env.verifier import Advice, field_rows, judge_product


def _on_form(config: Config, state: State, params: Params) -> tuple[Array, Array]:
    """Fill the first field that is wrong or unvisited, and leave the page when there is none."""
    page = current_page(config, state, params)
    effect = jnp.where(is_shown(page, state), take(params.tables.nodes.effect, page.node), jnp.uint8(Effect.NONE))
    site, cells = current_site(config, state, params), state.cells[: config.rows]
    wrong = (text_in(cells, site.rows.initial) != state.wanted) & (not config.conceptual)
    to_fill = field_rows(config, site) & (wrong | ~is_visited(cells))
    to_fill = take(jnp.pad(to_fill, (0, config.decoys)), page.cell)
    to_do = first_true(is_one_of(effect, *CONTROLS) & (to_fill | ~is_set(state.signals, page.signal)))
    advances, submits = works(config, state, params, effect, page.cell)
    element = jnp.where(to_do < config.elements, to_do, first_true(advances | submits) % config.elements)

    row = take(page.cell, element).astype(jnp.int32)
    row = jnp.where((to_do < config.elements) & (row < config.rows), row, 0)
    # A checkbox toggles on a true value, so a right one gets none, and a wrong one any that is true.
    truthy = take(params.tables.words.traits, state.wanted) & tables.Trait.TRUTHY > 0
    toggling_row = jnp.where(take(wrong, row), first_true(truthy) % config.rows, 0)
    return element, jnp.where(
        (take(effect, element) == Effect.TOGGLE) & ~(take(truthy & wrong, row)), toggling_row, row
    )


def _on_shop(config: Config, state: State, params: Params) -> tuple[Array, Array]:
    """Search for the goal's product, and on any product's page do as the verifier says."""
    shop, catalog, places = state.shop, params.tables.shop, config.shop_places
    assert shop is not None and catalog is not None
    ranks = first_true(take(catalog.results, shop.task.query) == shop.task.target)
    best_row = jnp.int32(0) if config.conceptual else first_true(ranks == ranks.min())

    rank = first_true(shop.results == shop.task.target)
    page, card = rank // places.cards, rank % places.cards
    turn = jnp.where(page > shop.results_page, places.more, places.back)
    on_results = jnp.where(page == shop.results_page, places.link_of(card), turn)
    on_results = jnp.where(rank < len(shop.results), on_results, places.home)

    _, advice, option = judge_product(state, params)
    on_product = jnp.where(advice == Advice.SELECT, places.first_option + option, places.home)
    on_product = jnp.where(advice == Advice.BUY, places.buy, on_product)
    element = jnp.select(
        [shop.screen == screen for screen in (Screen.SEARCH, Screen.RESULTS, Screen.PRODUCT)],
        [places.box, on_results, on_product],
        places.back,
    )
    return element, jnp.where(shop.screen == Screen.SEARCH, best_row, 0)


def expert_action(config: Config, state: State, params: Params) -> Array:
    def encode(element: Array, row: Array) -> Array:
        return (element + (0 if config.conceptual else row * config.elements)).astype(jnp.int32)

    if state.shop is None:
        return encode(*_on_form(config, state, params))
    action = encode(*_on_shop(config, state, params))
    if config.has_form:
        action = jnp.where(state.shop.screen == Screen.FORM, encode(*_on_form(config, state, params)), action)
    return action


def random_action(config: Config, key: Array, observation: Observation) -> Array:
    """Uniform over the actions that the mask allows."""

    def pick(mask: Array, salt: int) -> Array:
        noise = jnp.where(mask, draws(key, jnp.arange(len(mask)), salt) | 1, jnp.uint32(0))
        return first_true(noise == noise.max())

    elements, rows = masks_of(observation)
    return pick(elements, 3) + (0 if config.conceptual else pick(rows, 4) * config.elements)
