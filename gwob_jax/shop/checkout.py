"""Checkout-v1: Shop-v1, where Buy Now leads to a site of the general engine."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp
from flax import struct
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core import cpu
from gwob_jax.core.arrays import select
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows, joined_rows
from gwob_jax.core.state import Observation, Params
from gwob_jax.page.family import PageFamily
from gwob_jax.shop.design import Screen
from gwob_jax.shop.family import ReadingShop
from gwob_jax.shop.places import ShopPlaces
from gwob_jax.shop.rules import Search
from gwob_jax.shop.tables import ShopScene
from gwob_jax.shop.verifier import ROW_KINDS
from gwob_jax.sites.family import Sites
from gwob_jax.sites.rules import Scene


class OrderScene(struct.PyTreeNode):
    shop: ShopScene
    form: Scene

    @property
    def in_form(self) -> Array:
        return self.shop.screen == Screen.FORM


@dataclass(frozen=True)
class ReadingCheckout(PageFamily[OrderScene]):
    """In the shop the rows are the request, and in the form the profile. The verdicts have the product's first."""

    places: ShopPlaces
    kinds: ClassVar[tuple[RowKind, ...]] = (*ROW_KINDS, RowKind.FIELD)

    @property
    def shop(self) -> ReadingShop:
        return ReadingShop(self.config, self.places, after_buying=Screen.FORM)

    @property
    def sites(self) -> Sites:
        return Sites(self.config)

    def num_tasks(self, params: Params) -> int:
        return self.shop.num_tasks(params)

    def start(
        self, key: Array, params: Params, goal: ArrayLike | None = None, site: ArrayLike | None = None
    ) -> OrderScene:
        return OrderScene(self.shop.start(key, params, goal), self.sites.start(key, params.replace(task=None), site))

    def undo_if(self, was_over: Array, before: OrderScene, after: OrderScene) -> OrderScene:
        return after

    def act(
        self,
        key: Array,
        scene: OrderScene,
        action: Array,
        params: Params,
        search: Search | None = None,
        typed: Array | None = None,
    ) -> tuple[OrderScene, Events]:
        shop, on_shop = self.shop.act(key, scene.shop, jnp.where(scene.in_form, -1, action), params, search)
        form, on_form = self.sites.act(key, scene.form, jnp.where(scene.in_form, action, -1), params, typed)
        return OrderScene(shop, form), on_form._replace(changed=jnp.logical_or(on_form.changed, on_shop.changed))

    def prepare(self, scene: OrderScene, params: Params) -> OrderScene:
        return scene.replace(form=self.sites.prepare(scene.form, params))

    def verdicts(self, scene: OrderScene, params: Params) -> Rows:
        return joined_rows(self.verdicts_in_parts(scene, params))

    def verdicts_in_parts(self, scene: OrderScene, params: Params) -> tuple[Rows, Rows]:
        fields = self.sites.verdicts(scene.form, params)
        return self.shop.verdicts(scene.shop, params), fields._replace(credited=fields.credited & scene.in_form)

    def observe(self, scene: OrderScene, params: Params) -> Observation:
        in_shop = cpu.stored(self.shop.observe(scene.shop, params))
        return select(scene.in_form, self.sites.observe(scene.form, params), in_shop)

    def expert(self, scene: OrderScene, params: Params) -> Array:
        return jnp.where(scene.in_form, self.sites.expert(scene.form, params), self.shop.expert(scene.shop, params))
