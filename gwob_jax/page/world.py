"""The host's side of any env with the one page format."""

import abc
from collections.abc import Sequence
from typing import Any

from PIL.Image import Image

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.rows import Verdict
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError
from gwob_jax.page.family import PageFamily
from gwob_jax.page.library import Library, Look
from gwob_jax.page.pictured import PicturedWorld
from gwob_jax.page.secrets import masked
from gwob_jax.page.seen import Seen, read_back
from gwob_jax.page.tables import SiteFlag


class PageWorld(PicturedWorld):
    """It reads states back into pages, and so describes and draws them."""

    family: PageFamily
    library: Library
    _tables: PyTree

    @abc.abstractmethod
    def see(self, state: State) -> tuple[Seen, dict[str, Verdict]]:
        """The page, and the verdict on each requirement by its wording."""

    @abc.abstractmethod
    def options_of(self, state: State) -> dict[Look, tuple[str, ...]]:
        """All the options of the selects that show theirs."""

    @abc.abstractmethod
    def _address(self, state: State) -> str: ...

    @property
    def host_tables(self) -> PyTree:
        return self._tables

    def can_draw(self, state: State, params: Params | None = None) -> bool:
        return bool(state.fingerprint == self._tables.fingerprint)

    def _refuse_another_envs(self, state: State) -> None:
        if not self.can_draw(state):
            raise InputError("this state has another env's words; draw it with the env whose params started it")

    def _view(self, state: State, params: Params | None) -> tuple[Any, int | None]:
        from gwob_jax.page.picture import draw_page
        from gwob_jax.page.window import View

        seen, checks = self.see(state)
        element = seen.element(int(state.last_action) % seen.size) if state.last_action >= 0 else None
        stayed = element and (
            element.flags & (SiteFlag.TOUCHED | SiteFlag.SELECTED) or state.outcome != Outcome.RUNNING
        )
        shown_checks = [(masked(text, seen.secrets), verdict) for text, verdict in checks.items()]
        view = View(draw_page(seen, self._address(state)), state, shown_checks, seen.size)
        return view, element.slot if element and stayed else None

    def pages(self, states: Sequence[State]) -> list[Image]:
        """Pictures of whole pages, all of one size, without the window or the checklist."""
        from gwob_jax.page.picture import draw_page
        from gwob_jax.render.canvas import on_one_size

        return on_one_size([draw_page(self.see(state)[0], "").canvas.image for state in states])

    def describe(self, observation: Observation) -> str:
        return "\n".join(read_back(self.library, observation).lines())

    def describe_action(self, action: int, observation: Observation) -> str:
        return read_back(self.library, observation).describe_action(action)
