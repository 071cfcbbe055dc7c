"""Checkout-v0: the shop, where Buy Now leads into a form. The product's rows come first, and then the fields'."""

from dataclasses import dataclass
from typing import Any, ClassVar

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.classic.dom.family import DomFamily, compact_observation
from gwob_jax.classic.dom.pages import aim_at, is_shown
from gwob_jax.classic.dom.tables import ABSENT, Page, Tables
from gwob_jax.classic.forms.family import Forms
from gwob_jax.classic.forms.rules import act_on_form
from gwob_jax.classic.forms.scene import FormScene, page_index
from gwob_jax.classic.forms.view import view_form
from gwob_jax.classic.shop.family import Shop
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.classic.shop.view import view_shop
from gwob_jax.core import cpu
from gwob_jax.core.arrays import row_of
from gwob_jax.core.family import Events
from gwob_jax.core.rows import Rows, joined_rows
from gwob_jax.core.state import Observation, Params
from gwob_jax.shop.design import Screen
from gwob_jax.shop.rules import Click, Search, act_on_shop
from gwob_jax.shop.tables import ShopScene


class CheckoutScene(struct.PyTreeNode):
    """The form's fields read as the scene's own."""

    shop: ShopScene
    form: FormScene

    @property
    def in_form(self) -> Array:
        return self.shop.screen == Screen.FORM

    def __getattr__(self, name: str) -> Any:
        if name not in FormScene.__dataclass_fields__:
            raise AttributeError(name)
        return getattr(self.form, name)


def _joined(product_rows: Array, rows: Array) -> Array:
    """[R]: `rows`, with the first G replaced."""
    return cpu.joined(product_rows, rows[len(product_rows) :])


@dataclass(frozen=True)
class Checkout(DomFamily[CheckoutScene]):
    has_levels: ClassVar[bool] = False

    @property
    def shop(self) -> Shop:
        return Shop(self.config)

    @property
    def forms(self) -> Forms:
        return Forms(self.config)

    def num_tasks(self, params: Params) -> int:
        return self.shop.num_tasks(params)

    def start(self, key: Array, params: Params, goal: Any = None, **for_form: Any) -> CheckoutScene:
        shop = self.shop.start(key, params, goal)
        return CheckoutScene(shop, self.forms.start(key, params.replace(task=None), **for_form))

    def restart(self, key: Array, is_used: Array, params: Params) -> CheckoutScene:
        return CheckoutScene(self.shop.start(key, params), self.forms.restart(key, is_used, params.replace(task=None)))

    def _page_index(self, scene: CheckoutScene, params: Params) -> Array:
        return jnp.where(scene.in_form, page_index(scene.form, params.tables), scene.shop.screen)

    def page(self, scene: CheckoutScene, params: Params) -> Page:
        return row_of(params.tables.pages, self._page_index(scene, params))

    def act(
        self,
        key: Array,
        scene: CheckoutScene,
        action: Array,
        params: Params,
        search: Search | None = None,
        typed: Array | None = None,
    ) -> tuple[CheckoutScene, Events]:
        config, tables = self.config, params.tables
        aim = aim_at(config, tables.nodes, tables.pages, self._page_index(scene, params), scene.form.signals, action)
        values = _joined(jnp.asarray(scene.shop.task.value), scene.form.wanted)
        form, on_form = act_on_form(config, scene.form, aim.only_if(scene.in_form), values, tables, typed)
        click = Click(aim.element, aim.row, aim.effect)
        shop, on_shop = act_on_shop(places_of(config), scene.shop, click, tables.shop, search, after_buying=Screen.FORM)
        form = form.replace(
            fresh_signals=jnp.where(on_shop.submitted, ~jnp.uint32(0), form.fresh_signals)
        )  # a new page
        return CheckoutScene(shop, form), on_form._replace(changed=jnp.logical_or(on_form.changed, on_shop.changed))

    def undo_if(self, was_over: Array, before: CheckoutScene, after: CheckoutScene) -> CheckoutScene:
        return after.replace(form=self.forms.undo_if(was_over, before.form, after.form))

    def verdicts(self, scene: CheckoutScene, params: Params) -> Rows:
        return joined_rows(self.verdicts_in_parts(scene, params))

    def verdicts_in_parts(self, scene: CheckoutScene, params: Params) -> tuple[Rows, Rows]:
        order, form = self.shop.verdicts(scene.shop, params), self.forms.verdicts(scene.form, params)
        return order, jax.tree.map(lambda column: column[len(order.kind) :], form)

    def view(self, scene: CheckoutScene, params: Params) -> Observation:
        config, page = self.config, self.page(scene, params)
        shop = view_shop(config, scene.shop, params.tables.shop)
        form = view_form(config, scene.form, page, params.tables) | {"row_flags": jnp.zeros(config.rows, jnp.uint8)}
        parts = shop | {name: _joined(shop[name], part) for name, part in form.items() if name.startswith("row_")}
        parts["content"] = jnp.where(scene.in_form, form["content"], cpu.stored(shop["content"]))
        parts["flags"] = form["flags"] | cpu.stored(shop["flags"])
        shown = is_shown(page, scene.form.signals) & (parts["content"] != ABSENT)
        return compact_observation(config, page, shown, parts)

    def densify(self, compact: Observation, tables: Tables) -> Observation:
        return self.shop.densify(compact, tables)

    def expert(self, scene: CheckoutScene, params: Params) -> Array:
        return jnp.where(scene.in_form, self.forms.expert(scene.form, params), self.shop.expert(scene.shop, params))

    def needs(self, scene: CheckoutScene) -> Array:
        return jnp.maximum(self.shop.needs(scene.shop), self.forms.needs(scene.form))

    def observe_with_rows_of(self, scene: CheckoutScene, other: CheckoutScene, params: Params) -> Observation:
        return self.observe(scene.replace(shop=scene.shop.replace(task=other.shop.task)), params)
