"""The host's side of an env of sites: its blueprints and words, and what can be shown with them."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any

import jax
import numpy as np
from jax import Array

from gwob_jax import limits
from gwob_jax.core.options import size_option
from gwob_jax.core.rows import Verdict
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.world import check_index
from gwob_jax.errors import InputError, counted
from gwob_jax.files.values import as_bool, as_int
from gwob_jax.page.library import Library, Look
from gwob_jax.page.seen import Seen, read_back
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.world import PageWorld
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.compiler import Compiler, compile_sites
from gwob_jax.sites.design.generator import LEVELS
from gwob_jax.sites.family import Sites
from gwob_jax.sites.layout import lay_out
from gwob_jax.sites.proof import refuse_lost_sites
from gwob_jax.sites.sets import load_sites
from gwob_jax.sites.website import website

_SITE_SIZES = {"max_elements": "elements", "max_controls": "cells", "max_fields": "rows"}


@functools.partial(jax.jit, static_argnums=0)
def _look_at(family: Sites, state: State, params: Params) -> tuple[Observation, Array, Array]:
    rules = params.tables.cells
    wanted = family.drawn(rules.wanted[state.site], state.scene)
    return family.observe(state.scene, params), family.verdicts(state.scene, params).verdict, wanted


def options_in(site: Blueprint) -> dict[Look, tuple[str, ...]]:
    selects = (placed for placed in lay_out(site.body).placed if placed.node.look.options)
    return {node.look._replace(depth=depth): site.cell(node.cell).control.options for node, _, depth, *_ in selects}  # type: ignore[union-attr]


class SiteWorld(PageWorld):
    """`sizes` are the least. They grow to fit, but for those named in `fixed`."""

    family: Sites

    def __init__(
        self, sites: Sequence[Blueprint], sizes: Sizes, fixed: Iterable[str] = (), library: Library | None = None
    ) -> None:
        self.sites, self.library = sites, library or Library()
        sizes, self._tables, self.names = compile_sites(sites, self.library, sizes, fixed, self._on_site)
        super().__init__(Sites(sizes))
        self._last_site: tuple[int, Blueprint] | None = None

    def _on_site(self, site: Blueprint) -> None:
        """Each passes here as it is compiled."""

    def site(self, index: int) -> Blueprint:
        """Generating one takes a moment, and an episode asks for its own at every step."""
        last = self._last_site
        if last is None or last[0] != index:
            last = self._last_site = index, self.sites[index]
        return last[1]

    def contents(self) -> list[str]:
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
        return read_back(self.library, observation), self._checks(state, verdicts, wanted)

    def _checks(self, state: State, verdicts: np.ndarray, wanted: np.ndarray) -> dict[str, Verdict]:
        site, checks = self.site(int(state.site)), {}
        for name, cell in Compiler.cells_of(site).items():
            if verdicts[cell]:
                value = site.wanted[name].value
                shown = self.library.strings[wanted[cell]] if isinstance(value, str) else value
                checks[f"{site.title(name)}: {shown if shown != '' else 'empty'}"] = Verdict(verdicts[cell])
        return checks

    def options_of(self, state: State) -> dict[Look, tuple[str, ...]]:
        return options_in(self.site(int(state.site)))

    def export_html(self, state: State) -> str:
        """The website of the state's task, from its beginning."""
        return website(self.site(int(np.asarray(state.site)))).html()


def site_world(step_limit: int, **options: Any) -> SiteWorld:
    """Sites-v0's, from the options of `make`."""
    if (level := as_int(options.get("difficulty", 1), "difficulty")) not in LEVELS:
        raise InputError(f"difficulty must be from 1 to {LEVELS[-1]}, got {level}")
    source = options.get("designs", f"level{level}" if "difficulty" in options else "train")
    sites = load_sites(source, options.get("encoding"))
    most = {"elements": limits.SITE_ELEMENTS, "cells": limits.SITE_CELLS - 1, "rows": limits.ROWS - 1}
    # Cell 0 is the page, and row 0 the plain click.
    given: dict[str, Any] = {
        size: size_option(options, name, 0, most[size]) + (size != "elements")
        for name, size in _SITE_SIZES.items()
        if name in options
    }
    sizes = Sizes(**given, copying=as_bool(options.get("copying", False), "copying"))
    world = SiteWorld(sites, sizes, given)
    refuse_lost_sites(world, sites, step_limit)
    return world
