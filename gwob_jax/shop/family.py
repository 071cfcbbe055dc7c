"""Shop-v1: the observation has the request's words and the page's, and no sign of what matches or was seen."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core import cpu
from gwob_jax.core.arrays import flag, row_of, take
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows, Verdict
from gwob_jax.core.state import Observation, Params
from gwob_jax.page.family import PageFamily
from gwob_jax.page.tables import SiteFlag
from gwob_jax.shop.design import Screen
from gwob_jax.shop.expert import reading_expert
from gwob_jax.shop.places import ShopPlaces
from gwob_jax.shop.rules import Click, Search, act_on_shop, results_on_page, start_shop
from gwob_jax.shop.tables import ABSENT, Move, ShopScene
from gwob_jax.shop.verifier import ROW_KINDS, judge_order, judge_what_was_shown
from gwob_jax.shop.view import current_screen, on_options, printed_screens, with_stored_scalars


def _moves(places: ShopPlaces) -> np.ndarray:
    """[screens, E] uint8: what acting on each element does."""
    moves = np.zeros((Screen.FORM + 1, places.elements), np.uint8)
    search, results, product = moves[: Screen.TAB]
    search[places.box] = Move.SEARCH
    moves[Screen.RESULTS : Screen.FORM, [places.home, places.back]] = Move.HOME, Move.BACK
    results[places.more] = Move.MORE
    results[places.first_card : places.link_of(places.cards) : places.card_size] = Move.OPEN
    product[places.first_option : places.first_tab] = Move.SELECT
    product[places.first_tab : places.buy] = Move.READ
    product[places.buy] = Move.BUY
    return moves


@dataclass(frozen=True)
class ReadingShop(PageFamily[ShopScene]):
    """A row on the search box searches with that row's words."""

    places: ShopPlaces
    after_buying: Screen = Screen.PRODUCT
    kinds: ClassVar[tuple[RowKind, ...]] = ROW_KINDS

    def num_tasks(self, params: Params) -> int:
        return int(params.tables.shop.num_tasks)

    def start(self, key: Array, params: Params, goal: ArrayLike | None = None) -> ShopScene:
        return start_shop(self.places, key, params.tables.shop, params.task if goal is None else goal)

    def act(
        self, key: Array, scene: ShopScene, action: Array, params: Params, search: Search | None = None
    ) -> tuple[ShopScene, Events]:
        size = self.places.elements
        row, element = (part.astype(jnp.int32) for part in jnp.divmod(action.astype(jnp.uint32), jnp.uint32(size)))
        move = jnp.where(action >= 0, take(_moves(self.places).ravel(), scene.screen * size + element), 0)
        return act_on_shop(self.places, scene, Click(element, row, move), params.tables.shop, search, self.after_buying)

    def undo_if(self, was_over: Array, before: ShopScene, after: ShopScene) -> ShopScene:
        return after

    def verdicts(self, scene: ShopScene, params: Params) -> Rows:
        """A requirement earns its share once a page has shown that it is met, and only on a product that can win.

        So reading never costs, and neither does leaving a wrong product.
        """
        shop = params.tables.shop
        rows, shown = judge_order(scene, shop), judge_what_was_shown(scene, shop)
        can_win = ~(rows.verdict == Verdict.FAILED).any()
        return rows._replace(credited=rows.credited & (shown == Verdict.MET) & can_win)

    def observe(self, scene: ShopScene, params: Params) -> Observation:
        tables, places, scene = params.tables, self.places, with_stored_scalars(scene)
        parts = current_screen(scene, printed_screens(places, scene, tables.shop, results_on_page(places, scene)))
        is_selected = (scene.screen == Screen.PRODUCT) & cpu.stored(on_options(places, scene.selected))
        look = take(tables.screen_looks, jnp.where(scene.screen >= Screen.TAB, Screen.TAB + scene.tab, scene.screen))
        look = jnp.where(parts["heading"] > 0, take(tables.option_looks, parts["heading"]), look)
        shown, request = (look > 0) & (parts["content"] != ABSENT), row_of(tables.requests, scene.task.goal)
        return {
            "look": jnp.where(shown, look, 0),
            "content": jnp.where(shown, parts["content"], 0),
            "flags": flag(shown & is_selected, SiteFlag.SELECTED),
            "element_mask": shown,
            "row_key": request.row_key,
            "row_value": request.row_value,
            "row_mask": (request.row_key > 0) | (jnp.arange(self.config.rows) == 0),
            "instruction": request.instruction,
        }

    def expert(self, scene: ShopScene, params: Params) -> Array:
        return reading_expert(self.places, scene, params.tables)
