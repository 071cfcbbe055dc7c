"""The attribute verifier: a verdict for each requirement, and the action that the rules call for."""

from enum import IntEnum
from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from gwob_jax.compiler.arrays import bits_of, equal_rows, first_true, flag, is_set, leading, row_of, union
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import PLACE_BITS, Array, Offer, Place, Requirements, RowKind, Site
from gwob_jax.design.shop import Screen
from gwob_jax.env.state import Params, State, current_site, is_visited, text_in

_JUDGED = Place.TITLE | Place.DESCRIPTION | Place.FEATURES | Place.LABEL


class Verdict(IntEnum):
    NONE = 0  # the row asks for nothing
    MET = 1
    FAILED = 2
    PENDING = 3  # not selected yet, not filled yet, or no product is open


class Advice(IntEnum):
    BACK_TO_SEARCH = 0
    SELECT = 1
    BUY = 2


class Judgement(NamedTuple):
    verdicts: Array  # [G] uint8 Verdict
    advice: Array  # [] uint8 Advice
    option: Array  # [] int32: the button to click when the advice is SELECT


def rows_stated(terms: Array, facts: Array, places: Array) -> Array:
    """A bit for each row whose term the product has in one of `places`."""
    return union(facts & places > 0, equal_rows(terms, facts >> PLACE_BITS))


def verify(wanted: Requirements, offer: Offer, selected: Array) -> Judgement:
    """Judge one product, with the option buttons `selected` ([O] bool). Batch it with `jax.vmap`.

    The price must be below the budget. Any other requirement holds if the product's title, description,
    features or labels have its words, or once a button that reads the same is selected. An option must be
    selected if the product has such a button, and fails if the product has that group without it.
    """
    # Sets of rows are the bits of a uint32.
    in_group = equal_rows(wanted.group, offer.option_group)
    has_group = union(True, in_group)
    buttons = equal_rows(wanted.term, offer.option_term) & (in_group | ~has_group)
    offered, chosen = union(True, buttons), union(selected, buttons)
    needs_button = bits_of(wanted.kind == RowKind.OPTION) & (offered | has_group)
    holds_anyway = rows_stated(wanted.term, offer.facts, int(_JUDGED)) & ~needs_button
    row = jnp.arange(len(wanted.kind))
    met = jnp.where(wanted.kind == RowKind.PRICE, offer.cents < wanted.budget, is_set(holds_anyway | chosen, row))
    verdicts = _verdicts(wanted.kind != RowKind.NONE, met, pending=is_set(offered, row))

    # One group holds one selection, so a button that would undo another requirement is no way forward.
    relied_on = selected & (buttons & ~holds_anyway > 0)
    is_taken = (relied_on[None, :] & (offer.option_group[:, None] == offer.option_group[None, :])).any(axis=1)
    pending = offered & ~(holds_anyway | chosen)
    helpful = (buttons & pending > 0) & ~is_taken
    hopeless = (verdicts == Verdict.FAILED).any() | ((pending > 0) & ~helpful.any())
    advice = jnp.where(hopeless, Advice.BACK_TO_SEARCH, jnp.where(pending > 0, Advice.SELECT, Advice.BUY))
    return Judgement(verdicts, advice.astype(jnp.uint8), first_true(helpful))


def _verdicts(asked: Array, met: Array, pending: Array) -> Array:
    unmet = jnp.where(pending, jnp.uint8(Verdict.PENDING), jnp.uint8(Verdict.FAILED))
    return jnp.where(asked, jnp.where(met, jnp.uint8(Verdict.MET), unmet), jnp.uint8(Verdict.NONE))


def judge_product(state: State, params: Params) -> Judgement:
    assert state.shop is not None and params.tables.shop is not None
    offer = row_of(params.tables.shop.offers, state.shop.product)
    return verify(state.shop.task.wanted, offer, state.shop.selected)


def with_product_rows(rows: Array, product_rows: Array) -> Array:
    """[R]: `rows`, with the first G replaced."""
    return jnp.concatenate([product_rows, rows[len(product_rows) :]])


def field_rows(config: Config, site: Site) -> Array:
    """[R] bool"""
    is_past_products = np.arange(config.rows) >= config.first_field_row
    return is_past_products & leading(config.first_field_row + site.num_fields, config.rows)


def row_kinds(config: Config, state: State, site: Site) -> Array:
    """[R] uint8 RowKind."""
    kinds = flag(field_rows(config, site), RowKind.FIELD)
    return kinds if state.shop is None else with_product_rows(kinds, state.shop.task.wanted.kind)


def verdicts_of(config: Config, state: State, params: Params) -> Array:
    """[R] uint8 Verdict. The product rows cannot change once the checkout has begun."""
    site, cells = current_site(config, state, params), state.cells[: config.rows]
    met = is_visited(cells) if config.conceptual else text_in(cells, site.rows.initial) == state.wanted
    verdicts = _verdicts(field_rows(config, site), met, pending=~is_visited(cells))
    if state.shop is None:
        return verdicts
    away = flag(state.shop.task.wanted.kind != RowKind.NONE, Verdict.PENDING)
    is_open = state.shop.screen >= Screen.PRODUCT
    return with_product_rows(verdicts, jnp.where(is_open, judge_product(state, params).verdicts, away))
