"""The attribute verifier: a verdict for each requirement, and the action that the rules call for."""

from typing import NamedTuple

import chex
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import Code, Table, bits_of, equal_rows, first_true, flag, is_set, row_of, union
from gwob_jax.core.rows import RowKind, Rows, Verdict
from gwob_jax.errors import InputError
from gwob_jax.shop.design import Screen
from gwob_jax.shop.tables import PLACE_BITS, Offer, Place, Requirements, ShopScene, ShopTables

_JUDGED = Place.TITLE | Place.DESCRIPTION | Place.FEATURES | Place.LABEL


class Advice(Code):
    BACK_TO_SEARCH = 0
    SELECT = 1
    BUY = 2


class Judgement(NamedTuple):
    verdicts: Array  # [G] uint8 Verdict
    advice: Array  # [] uint8 Advice
    option: Array  # [] int32: the button to click when the advice is SELECT


def rows_stated(terms: Table, facts: Table, places: ArrayLike) -> Array:
    """A bit for each row whose term the product has in one of `places`."""
    return union(facts & places > 0, equal_rows(terms, facts >> PLACE_BITS))


def verify(wanted: Requirements, offer: Offer, selected: Array) -> Judgement:
    """Judge one product, with the option buttons `selected` ([O] bool). Batch it with `jax.vmap`.

    The price must be below the budget. Any other requirement holds if the product's title, description,
    features or labels have its words, or once a button that reads the same is selected. An option must be
    selected if the product has such a button, and fails if the product has that group without it.
    """
    try:
        chex.assert_rank([wanted.kind, offer.option_term], 1)
        chex.assert_equal_shape([selected, offer.option_term])
    except AssertionError:
        shapes = ", ".join(str(np.shape(part)) for part in (wanted.kind, offer.option_term, selected))
        raise InputError(
            f"verify takes [G] rows, [O] buttons and [O] selections, got {shapes}; for a batch, use jax.vmap"
        ) from None
    # Sets of rows are the bits of a uint32.
    in_group = equal_rows(wanted.group, offer.option_group)
    has_group = union(True, in_group)
    buttons = equal_rows(wanted.term, offer.option_term) & (in_group | ~has_group)
    offered, chosen = union(True, buttons), union(selected, buttons)
    needs_button = bits_of(wanted.kind == RowKind.OPTION) & (offered | has_group)
    holds_anyway = rows_stated(wanted.term, offer.facts, int(_JUDGED)) & ~needs_button
    row = jnp.arange(len(wanted.kind))
    met = jnp.where(wanted.kind == RowKind.PRICE, offer.cents < wanted.budget, is_set(holds_anyway | chosen, row))
    verdicts = Rows.of(met, pending=is_set(offered, row), kind=wanted.kind).verdict

    # One group holds one selection, so a button that would undo another requirement is no way forward.
    relied_on = selected & (buttons & ~holds_anyway > 0)
    is_taken = (relied_on[None, :] & (offer.option_group[:, None] == offer.option_group[None, :])).any(axis=1)
    pending = offered & ~(holds_anyway | chosen)
    helpful = (buttons & pending > 0) & ~is_taken
    hopeless = (verdicts == Verdict.FAILED).any() | ((pending > 0) & ~helpful.any())
    advice = jnp.where(hopeless, Advice.BACK_TO_SEARCH, jnp.where(pending > 0, Advice.SELECT, Advice.BUY))
    return Judgement(verdicts, advice.astype(jnp.uint8), first_true(helpful))


def judge_product(shop: ShopScene, catalog: ShopTables) -> Judgement:
    return verify(shop.task.wanted, row_of(catalog.offers, shop.product), shop.selected)


def judge_order(shop: ShopScene, catalog: ShopTables) -> Rows:
    """[G]. Every row is pending while no product is open, and none can change once a checkout has begun."""
    kind = jnp.asarray(shop.task.wanted.kind)
    away = flag(kind != RowKind.NONE, Verdict.PENDING)
    verdict = jnp.where(shop.screen >= Screen.PRODUCT, judge_product(shop, catalog).verdicts, away)
    return Rows(kind, verdict, verdict == Verdict.MET)
