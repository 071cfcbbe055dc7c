"""The attribute verifier: a verdict for each requirement, and the action that the rules call for."""

from typing import NamedTuple

import chex
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import Code, Table, bits_of, first_true, flag, is_one_of, is_set, row_of, union
from gwob_jax.core.cpu import equal_rows, stored
from gwob_jax.core.rows import RowKind, Rows, Verdict
from gwob_jax.errors import InputError
from gwob_jax.shop.design import Screen
from gwob_jax.shop.tables import PLACE_BITS, Offer, Place, Requirements, ShopScene, ShopTables

ROW_KINDS = (RowKind.KIND, RowKind.ATTRIBUTE, RowKind.OPTION, RowKind.PRICE)  # one of each class that core counts
JUDGED_TABS = Place.DESCRIPTION | Place.FEATURES
_JUDGED = JUDGED_TABS | Place.TITLE | Place.LABEL


class Advice(Code):
    """What the verifier would do next on a product's page, as `verify` gives it.

    Example:
        assert gwob_jax.Advice(2).name == "BUY"
    """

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


def _or_alternatives(rows: Array, either: Array) -> Array:
    """A row holds if one of the alternatives just before it does. The sum carries their bits into its own."""
    return (rows | (rows & either) + either) & ~either


def _same_group(offer: Offer) -> Array:
    """[O, O] bool"""
    return (offer.option_group[:, None] == offer.option_group[None, :]) & (offer.option_group > 0)[:, None]


class _Findings(NamedTuple):
    """Sets of rows, as the bits of a uint32."""

    met: Array
    offered: Array  # some button would meet it
    stated: Array  # it holds with no button
    buttons: Array  # [O]: the rows that ask for each
    reliefs: Array  # [O]: the rows that each would meet by replacing what they refuse


def _findings(wanted: Requirements, offer: Offer, selected: Array, places: ArrayLike) -> _Findings:
    either, unwanted, kind = (bits_of(wanted.kind == k) for k in (RowKind.EITHER, RowKind.UNWANTED, RowKind.KIND))
    matches = stored(equal_rows(wanted.term, offer.option_term))
    if offer.option_plain is not None:
        matches |= equal_rows(wanted.term, offer.option_plain)
    in_group = equal_rows(wanted.group, offer.option_group)
    has_group = union(True, in_group)
    buttons = _or_alternatives(matches & (in_group | ~has_group), either) & ~unwanted
    reliefs, avoidable = jnp.zeros_like(buttons), jnp.uint32(0)
    if offer.option_hue is not None:
        offences = stored((matches | equal_rows(wanted.term, offer.option_hue)) & unwanted)
        reliefs = union(_same_group(offer), jnp.broadcast_to(offences, (len(offences),) * 2)) & ~offences
        buttons, avoidable = jnp.where(offences > 0, 0, buttons), union(True, offences)

    rows = equal_rows(wanted.term, offer.facts >> PLACE_BITS)
    # The kind's row and its alternatives come before all other phrases.
    impostors = union(offer.facts % (1 << PLACE_BITS) == 0, rows) & jnp.where(kind > 0, 2 * kind - 1, 0)
    printed = _or_alternatives(union(offer.facts & places > 0, rows) & ~impostors, either)
    offered = union(True, buttons | reliefs)
    needs_button = bits_of(wanted.kind == RowKind.OPTION) & (offered | has_group) | avoidable
    stated = (printed ^ unwanted) & ~needs_button
    return _Findings(stated | union(selected, buttons | reliefs), offered, stated, buttons, reliefs)


def _verdicts(wanted: Requirements, offer: Offer, found: _Findings) -> Array:
    row = jnp.arange(len(wanted.kind))
    met = jnp.where(wanted.kind == RowKind.PRICE, offer.cents < wanted.budget, is_set(found.met, row))
    met = jnp.where(wanted.kind == RowKind.FLOOR, offer.cents >= -wanted.term, met)
    return Rows.of(met, pending=is_set(found.offered, row), kind=_judged_kinds(wanted)).verdict


def _judged_kinds(wanted: Requirements) -> Array:
    return jnp.where(wanted.kind == RowKind.EITHER, jnp.uint8(RowKind.NONE), wanted.kind)


def verify(wanted: Requirements, offer: Offer, selected: Array) -> Judgement:
    """Judge one product, with the option buttons `selected` ([O] bool). Batch it with `jax.vmap`.

    The price must be below the budget, and reach the floor. Any other requirement holds if the product's title,
    description, features or labels claim its words, or once a button that reads the same is selected. An option must
    be selected if the product has such a button, and fails if the product has that group without it. What is
    unwanted must not be claimed, and if it is a button, another of its group must be selected.

    It gives [G] `verdicts` for the goal's G rows, the `advice`, and the `option` to click.

    Example:
        shop, held = gwob_jax.make("Shop-v0", catalog=[{"title": "Mug", "price": 9, "color": "red"}])
        wanted, offer = jax.tree.map(lambda x: x[0], (held.tables.shop.tasks.wanted, shop.world.offers))
        verdicts, advice, option = gwob_jax.verify(wanted, offer, jax.numpy.array([True]))
    """
    try:
        chex.assert_rank([wanted.kind, offer.option_term], 1)
        chex.assert_equal_shape([selected, offer.option_term])
    except AssertionError:
        shapes = ", ".join(str(np.shape(part)) for part in (wanted.kind, offer.option_term, selected))
        raise InputError(
            f"verify takes [G] rows, [O] buttons and [O] selections, got {shapes}; for a batch, use jax.vmap"
        ) from None
    found = _findings(wanted, offer, selected, int(_JUDGED))
    verdicts, pending = _verdicts(wanted, offer, found), found.offered & ~found.met
    # One group holds one selection, so a button that would undo another requirement is no way forward.
    relied_on = selected & (found.buttons & ~found.stated > 0)
    is_free = ~(relied_on[None, :] & _same_group(offer)).any(axis=1)
    asked = (found.buttons & pending > 0) & is_free
    helpful = jnp.where(asked.any(), asked, (found.reliefs & pending > 0) & is_free)
    hopeless = (verdicts == Verdict.FAILED).any() | ((pending > 0) & ~helpful.any())
    advice = jnp.where(hopeless, Advice.BACK_TO_SEARCH, jnp.where(pending > 0, Advice.SELECT, Advice.BUY))
    return Judgement(verdicts, advice.astype(jnp.uint8), first_true(helpful))


def judge_product(shop: ShopScene, catalog: ShopTables) -> Judgement:
    return verify(shop.task.wanted, row_of(catalog.offers, shop.product), shop.selected)


def judge_order(shop: ShopScene, catalog: ShopTables) -> Rows:
    """[G]. Every row is pending while no product is open, and none can change once a checkout has begun."""
    kind = _judged_kinds(shop.task.wanted)
    away = flag(kind != RowKind.NONE, Verdict.PENDING)
    verdict = jnp.where(shop.screen >= Screen.PRODUCT, judge_product(shop, catalog).verdicts, away)
    return Rows(kind, verdict, verdict == Verdict.MET)


def shown_verdicts(wanted: Requirements, offer: Offer, selected: Array, tabs: ArrayLike) -> Array:
    """[G] uint8: what the title, the price, the buttons and the tabs that were read prove. The rest is pending."""
    read = jnp.asarray(tabs, jnp.int32) & int(JUDGED_TABS)
    found = _findings(wanted, offer, selected, read | int(Place.TITLE))
    verdicts, row = _verdicts(wanted, offer, found), jnp.arange(len(wanted.kind))
    is_phrase = is_one_of(wanted.kind, RowKind.KIND, RowKind.ATTRIBUTE) & (verdicts == Verdict.FAILED)
    rests_on_silence = is_phrase | ((wanted.kind == RowKind.UNWANTED) & is_set(found.stated, row))
    return jnp.where(rests_on_silence & (read != int(JUDGED_TABS)), jnp.uint8(Verdict.PENDING), verdicts)


def tabs_read(shop: ShopScene) -> Array:
    """[] int32: the Place bits of the tabs of the open product that were read."""
    return jnp.where(shop.opened == shop.product, shop.tabs_read.astype(jnp.int32), 0).max()


def judge_what_was_shown(shop: ShopScene, catalog: ShopTables) -> Array:
    return shown_verdicts(shop.task.wanted, row_of(catalog.offers, shop.product), shop.selected, tabs_read(shop))
