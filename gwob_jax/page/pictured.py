"""The pictures of any env of pages."""

import abc
from collections.abc import Sequence
from typing import Any

from jax.typing import ArrayLike
from PIL.Image import Image

from gwob_jax.core.state import Params, State
from gwob_jax.core.world import World
from gwob_jax.render import WINDOW_HEIGHT


class PicturedWorld(World, abc.ABC):
    """Its methods import the drawing code themselves, since fonts take a second to load."""

    @abc.abstractmethod
    def _view(self, state: State, params: Params | None) -> tuple[Any, int | None]:
        """A `View`, and the element last acted on unless it has gone."""

    def draw(self, state: State, params: Params | None = None, probabilities: ArrayLike | None = None) -> Image:
        from gwob_jax.page.window import draw_window

        return draw_window(*self._view(state, params), probabilities)

    def draw_page(self, state: State, params: Params | None = None, probabilities: ArrayLike | None = None) -> Image:
        from gwob_jax.page.window import draw_viewport

        return draw_viewport(*self._view(state, params), probabilities, WINDOW_HEIGHT, marks=False)

    def frames(self, states: Sequence[State], actions: Sequence[int], params: Params) -> list[Image]:
        """A picture after each action. One that leaves the page is first shown on the page that it left."""
        from gwob_jax.page.window import draw_window

        views, lasts = zip(*(self._view(state, params) for state in states), strict=True)
        shown = [(views[0], None)]
        for before, after, last, action in zip(views, views[1:], lasts[1:], actions, strict=False):
            if last is None:
                shown.append((before, action % before.elements))
            shown.append((after, last))
        height = max(view.height for view in views)
        return [draw_window(view, marked, height=height) for view, marked in shown]
