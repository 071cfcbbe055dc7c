"""Shop-v1: the observation has the request's words and the page's, and no sign of what matches or was seen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import flag, row_of, take
from gwob_jax.core.family import Events, Family
from gwob_jax.core.rows import RowKind, Rows, Verdict
from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Observation, Params
from gwob_jax.dom.config import Config
from gwob_jax.dom.pages import aim_at
from gwob_jax.dom.tables import ABSENT, ALWAYS, Flag
from gwob_jax.shop.design import Screen
from gwob_jax.shop.family import Shop
from gwob_jax.shop.rules import act_on_shop, start_shop
from gwob_jax.shop.tables import ShopScene
from gwob_jax.shop.verifier import judge_order, judge_what_was_shown
from gwob_jax.shop.view import view_shop
from gwob_jax.shop_v1.expert import reading_expert
from gwob_jax.sites.family import Sites
from gwob_jax.sites.tables import SiteFlag, Sizes


@dataclass(frozen=True)
class ReadingShop(Family):
    """Observation and action are those of Sites-v0. A row on the search box searches with that row's words."""

    config: Sizes
    layout: Config  # of the shop's pages
    after_buying: Screen = Screen.PRODUCT
    kinds: ClassVar[tuple[RowKind, ...]] = Shop.kinds
    has_levels: ClassVar[bool] = False

    @property
    def num_actions(self) -> int:
        return self.config.elements * self.config.rows

    def num_tasks(self, params: Params) -> int:
        return int(params.tables.store.shop.num_tasks)

    def start(self, key: Array, params: Params, goal: Any = None) -> ShopScene:
        return start_shop(self.layout, key, params.tables.store.shop, params.task if goal is None else goal)

    def act(self, key: Array, scene: ShopScene, action: Array, params: Params) -> tuple[ShopScene, Events]:
        store, screen = params.tables.store, jnp.minimum(scene.screen, Screen.TAB)
        aim = aim_at(self.layout, store.nodes, store.pages, screen, jnp.uint32(1 << ALWAYS), action)
        return act_on_shop(self.layout, scene, aim, store.shop, None, self.after_buying)

    def undo_if(self, was_over: Array, before: ShopScene, after: ShopScene) -> ShopScene:
        return after

    def verdicts(self, scene: ShopScene, params: Params) -> Rows:
        """A requirement earns its share once a page has shown that it is met, and only on a product that can win.

        So reading never costs, and neither does leaving a wrong product.
        """
        shop = params.tables.store.shop
        rows, shown = judge_order(scene, shop), judge_what_was_shown(scene, shop)
        can_win = ~(rows.verdict == Verdict.FAILED).any()
        return rows._replace(credited=rows.credited & (shown == Verdict.MET) & can_win)

    def observe(self, scene: ShopScene, params: Params) -> Observation:
        tables, parts = params.tables, view_shop(self.layout, scene, params.tables.store.shop)
        look = take(tables.screen_looks, jnp.where(scene.screen >= Screen.TAB, Screen.TAB + scene.tab, scene.screen))
        look = jnp.where(parts["heading"] > 0, take(tables.option_looks, parts["heading"]), look)
        shown, request = (look > 0) & (parts["content"] != ABSENT), row_of(tables.requests, scene.task.goal)
        return {
            "look": jnp.where(shown, look, 0),
            "content": jnp.where(shown, parts["content"], 0),
            "flags": flag(shown & (parts["flags"] & Flag.RESTYLED > 0), SiteFlag.SELECTED),
            "element_mask": shown,
            "row_key": request.row_key,
            "row_value": request.row_value,
            "row_mask": (request.row_key > 0) | (jnp.arange(self.config.rows) == 0),
            "instruction": request.instruction,
        }

    def expert(self, scene: ShopScene, params: Params) -> Array:
        return reading_expert(self.layout, scene, params.tables)

    def action_mask(self, observation: Observation) -> Array:
        return Sites(self.config).action_mask(observation)

    def random_action(self, key: Array, observation: Observation) -> Array:
        return Sites(self.config).random_action(key, observation)

    def bounds(self, shapes: Mapping[str, Any], tables: Any) -> dict[str, Bounds]:
        return Sites(self.config).bounds(shapes, tables)
