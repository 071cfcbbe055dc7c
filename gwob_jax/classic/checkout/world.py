"""The host's side of a checkout: the shop's or the form's, by the page that shows."""

from typing import Any

from gwob_jax.classic.dom.snapshot import Element, Snapshot
from gwob_jax.classic.forms.world import FormWorld
from gwob_jax.classic.shop.world import ShopWorld
from gwob_jax.core.state import State
from gwob_jax.page.website import Website


class CheckoutWorld(ShopWorld):
    def _stays_marked(self, shot: Snapshot, element: Element) -> bool:
        return (FormWorld if shot.state.in_form else ShopWorld)._stays_marked(self, shot, element)

    def _draw_page(self, shot: Snapshot) -> Any:
        picture = (FormWorld if shot.state.in_form else ShopWorld)._draw_page(self, shot)
        return picture._replace(instruction=self.goal_of(shot.state).instruction)

    def website(self, state: State, first_is_shown: bool = False) -> Website:
        shop, form = super().website(state), FormWorld.website(self, state, first_is_shown)
        title = self.design_of(state).name or shop.title
        return Website(title, shop.site + form.site, shop.brief + form.brief, shop.task | form.task, shop.script)
