"""The host's side of an env of sites: its blueprints and words, and what can be shown with them."""

import abc
import functools
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import numpy as np

from gwob_jax.core.rows import Verdict
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.dom.pictured import PicturedWorld
from gwob_jax.dom.world import check_index
from gwob_jax.errors import InputError, counted
from gwob_jax.sites.blueprint import Blueprint, Look
from gwob_jax.sites.compiler import Compiler, compile_sites
from gwob_jax.sites.family import Sites
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.library import Library
from gwob_jax.sites.secrets import masked, secrets_of
from gwob_jax.sites.seen import Seen, read_back
from gwob_jax.sites.tables import SiteFlag, Sizes, Tables
from gwob_jax.sites.website import website


@functools.partial(jax.jit, static_argnums=0)
def _look_at(family: Sites, state: State, params: Params) -> Any:
    rules = params.tables.cells
    wanted = family.drawn(rules.wanted[state.site], state.scene)
    return family.observe(state.scene, params), family.verdicts(state.scene, params).verdict, wanted


def options_in(site: Blueprint) -> dict[Look, tuple[str, ...]]:
    selects = (placed for placed in lay_out(site.body).placed if placed.node.look.options)
    return {node.look._replace(depth=depth): site.cell(node.cell).control.options for node, _, depth, *_ in selects}  # type: ignore[union-attr]


class SeenWorld(PicturedWorld):
    """What can be shown of an env whose observation is a site's."""

    family: Any
    library: Library
    _tables: Tables

    @abc.abstractmethod
    def see(self, state: State) -> tuple[Seen, dict[str, Verdict]]:
        """The page, and the verdict on each requirement by its wording."""

    @abc.abstractmethod
    def options_of(self, state: State) -> dict[Look, tuple[str, ...]]:
        """All the options of the selects that show theirs."""

    @abc.abstractmethod
    def _address(self, state: State) -> str: ...

    @property
    def host_tables(self) -> Tables:
        return self._tables

    def can_draw(self, state: State, params: Params | None = None) -> bool:
        return bool(state.fingerprint == self._tables.fingerprint)

    def _refuse_another_envs(self, state: State) -> None:
        if not self.can_draw(state):
            raise InputError("this state has another env's words; draw it with the env whose params started it")

    def _view(self, state: State, params: Params | None) -> tuple[Any, int | None]:
        from gwob_jax.dom.picture import View
        from gwob_jax.sites.picture import draw_page

        seen, checks = self.see(state)
        element = seen.element(int(state.last_action) % seen.size) if state.last_action >= 0 else None
        stayed = element and (
            element.flags & (SiteFlag.TOUCHED | SiteFlag.SELECTED) or state.outcome != Outcome.RUNNING
        )
        secrets = secrets_of(seen.rows.values())
        shown_checks = [(masked(text, secrets), verdict) for text, verdict in checks.items()]
        view = View(draw_page(seen, self._address(state)), state, shown_checks, seen.size)
        return view, element.slot if element and stayed else None

    def pages(self, states: Sequence[State]) -> list[Any]:
        """Pictures of whole pages, all of one size, without the window or the checklist."""
        from gwob_jax.render.canvas import on_one_size
        from gwob_jax.sites.picture import draw_page

        return on_one_size([draw_page(self.see(state)[0], "").canvas.image for state in states])

    def describe(self, observation: Observation) -> str:
        return "\n".join(read_back(self.library, observation).lines())

    def describe_action(self, action: int, observation: Observation) -> str:
        return read_back(self.library, observation).describe_action(action)


class SiteWorld(SeenWorld):
    """`sizes` are the least. They grow to fit, but for those named in `fixed`."""

    family: Sites

    def __init__(
        self, sites: Sequence[Blueprint], sizes: Sizes, fixed: Iterable[str] = (), library: Library | None = None
    ) -> None:
        self.sites, self.library = sites, library or Library()
        sizes, self._tables, self.names = compile_sites(sites, self.library, sizes, fixed)
        super().__init__(Sites(sizes))
        self._last_site: tuple[int, Blueprint] | None = None

    def site(self, index: int) -> Blueprint:
        """Generating one takes a moment, and an episode asks for its own at every step."""
        last = self._last_site
        if last is None or last[0] != index:
            last = self._last_site = index, self.sites[index]
        return last[1]

    def contents(self) -> list[str]:
        if self.family.config.pools:
            return [counted(len(set(self.names)), "task"), counted(len(self.sites), "page")]
        return [counted(len(self.sites), "site")]

    def task_names(self) -> list[str]:
        return [name or f"site {site}" for site, name in enumerate(self.names)]

    def _address(self, state: State) -> str:
        return self.site(int(state.site)).name

    def checked_start(self, chosen: dict[str, Any]) -> dict[str, Any]:
        if others := chosen.keys() - {"site"}:
            raise InputError(f"a site brings its own task, so there is no {min(others)} to choose")
        check_index("site", chosen.get("site", 0), len(self.sites))
        return chosen

    def see(self, state: State) -> tuple[Seen, dict[str, Verdict]]:
        self._refuse_another_envs(state)
        observation, verdicts, wanted = jax.device_get(_look_at(self.family, state, Params(tables=self.tables)))
        site, checks = self.site(int(state.site)), {}
        for name, cell in Compiler.cells_of(site).items():
            if verdicts[cell]:
                value = site.wanted[name].value
                shown = self.library.strings[wanted[cell]] if isinstance(value, str) else value
                checks[f"{site.title(name)}: {shown if shown != '' else 'empty'}"] = Verdict(verdicts[cell])
        return read_back(self.library, observation), checks

    def options_of(self, state: State) -> dict[Look, tuple[str, ...]]:
        return options_in(self.site(int(state.site)))

    def export_html(self, state: State) -> str:
        """The website of the state's task, from its beginning."""
        if self.family.config.pools:
            raise InputError("these tasks have real pages of their own; gwob eval --browser plays those")
        return website(self.site(int(np.asarray(state.site)))).html()
