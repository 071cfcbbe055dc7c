"""Shop-v0: search for a product that meets an instruction, select its options, and buy it."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.family import DomFamily, compact_observation
from gwob_jax.classic.dom.pages import aim_at
from gwob_jax.classic.dom.tables import ABSENT, ALWAYS, Page, Tables
from gwob_jax.classic.shop.expert import shop_expert
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.classic.shop.view import dense_parts, view_shop
from gwob_jax.core.arrays import PyTree, row_of
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows
from gwob_jax.core.state import Observation, Params
from gwob_jax.shop.design import Screen
from gwob_jax.shop.rules import Click, Search, act_on_shop, start_shop
from gwob_jax.shop.tables import ShopScene
from gwob_jax.shop.verifier import ROW_KINDS, judge_order


@dataclass(frozen=True)
class Shop(DomFamily[ShopScene]):
    kinds: ClassVar[tuple[RowKind, ...]] = ROW_KINDS
    has_levels: ClassVar[bool] = False

    def num_tasks(self, params: Params) -> int:
        return int(params.tables.shop.num_tasks)

    def start(self, key: Array, params: Params, goal: PyTree = None) -> ShopScene:
        return start_shop(places_of(self.config), key, params.tables.shop, params.task if goal is None else goal)

    def page(self, scene: ShopScene, params: Params) -> Page:
        """The shop's screens are the bank's first pages."""
        return row_of(params.tables.pages, scene.screen)

    def act(
        self, key: Array, scene: ShopScene, action: Array, params: Params, search: Search | None = None
    ) -> tuple[ShopScene, Events]:
        tables = params.tables
        aim = aim_at(self.config, tables.nodes, tables.pages, scene.screen, jnp.uint32(1 << ALWAYS), action)
        return act_on_shop(
            places_of(self.config),
            scene,
            Click(aim.element, aim.row, aim.effect),
            tables.shop,
            search,
            after_buying=Screen.PRODUCT,
        )

    def undo_if(self, was_over: Array, before: ShopScene, after: ShopScene) -> ShopScene:
        return after

    def verdicts(self, scene: ShopScene, params: Params) -> Rows:
        return judge_order(scene, params.tables.shop)

    def view(self, scene: ShopScene, params: Params) -> Observation:
        page, parts = self.page(scene, params), view_shop(self.config, scene, params.tables.shop)
        return compact_observation(self.config, page, (page.display > 0) & (parts["content"] != ABSENT), parts)

    def densify(self, compact: Observation, tables: Tables) -> Observation:
        return super().densify(compact, tables) | dense_parts(self.config, compact)

    def expert(self, scene: ShopScene, params: Params) -> Array:
        return shop_expert(self.config, scene, params.tables.shop)

    def needs(self, scene: ShopScene) -> Array:
        task = scene.task
        used = (task.value, task.key, task.query, jnp.maximum(task.wanted.term, task.wanted.group))
        return jnp.stack([ids.max().astype(jnp.int32) + 1 for ids in used])

    def observe_with_rows_of(self, scene: ShopScene, other: ShopScene, params: Params) -> Observation:
        return self.observe(scene.replace(task=other.task), params)
