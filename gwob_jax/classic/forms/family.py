"""Forms-v0: enter a profile into a site, avoid the links that lead away, and submit."""

from dataclasses import dataclass
from typing import Any

import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.family import DomFamily, compact_observation
from gwob_jax.classic.dom.pages import aim_at, is_shown
from gwob_jax.classic.dom.tables import Page
from gwob_jax.classic.forms.expert import form_expert
from gwob_jax.classic.forms.level_generator import mutate_level, sample_level
from gwob_jax.classic.forms.levels import check_levels_fit, level_page
from gwob_jax.classic.forms.rules import act_on_form, drawn_site, judge_fields, start_form
from gwob_jax.classic.forms.scene import FormScene, current_page, page_index
from gwob_jax.classic.forms.view import view_form
from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree
from gwob_jax.core.family import Events, LevelMaker
from gwob_jax.core.rows import RowKind, Rows
from gwob_jax.core.state import Observation, Params, State


@dataclass(frozen=True)
class Forms(DomFamily[FormScene]):
    kinds = (RowKind.FIELD,)

    def num_tasks(self, params: Params) -> int:
        return int(params.tables.num_sites)

    def start(self, key: Array, params: Params, site: Any = None, profile: PyTree = None) -> FormScene:
        if site is None and params.level is not None:
            check_levels_fit(self.config)
            return start_form(self.config, key, params.tables, params.level, profile)
        site = drawn_site(self.config, key, params.tables, params.task if site is None else site)
        return start_form(self.config, key, params.tables, site, profile)

    def level_maker(self) -> LevelMaker:
        return LevelMaker(sample_level, mutate_level)

    def restart(self, key: Array, is_used: Array, params: Params) -> FormScene:
        """A scene that will be dropped takes site 0, which stays in the cache."""
        if params.level is not None:
            return self.start(key, params)
        site = jnp.where(is_used, drawn_site(self.config, key, params.tables, params.task), 0)
        return start_form(self.config, key, params.tables, cpu.stored(site))

    def undo_if(self, was_over: Array, before: FormScene, after: FormScene) -> FormScene:
        return after.replace(fresh_signals=jnp.where(was_over, before.fresh_signals, after.fresh_signals))

    def prepare(self, scene: FormScene, params: Params) -> FormScene:
        return scene.replace(level_page=scene.level and level_page(scene.level, scene.page, self.config, params.tables))

    def page(self, scene: FormScene, params: Params) -> Page:
        return current_page(scene, params.tables)

    def act(
        self, key: Array, scene: FormScene, action: Array, params: Params, typed: Array | None = None
    ) -> tuple[FormScene, Events]:
        tables = params.tables
        pages, index = (scene.level_page, 0) if scene.level_page else (tables.pages, page_index(scene, tables))
        aim = aim_at(self.config, tables.nodes, pages, index, scene.signals, action)
        return act_on_form(self.config, scene, aim, scene.wanted, tables, typed)

    def verdicts(self, scene: FormScene, params: Params) -> Rows:
        return judge_fields(self.config, scene, params.tables)

    def view(self, scene: FormScene, params: Params) -> Observation:
        page = self.page(scene, params)
        parts = view_form(self.config, scene, page, params.tables)
        return compact_observation(self.config, page, is_shown(page, scene.signals), parts)

    def expert(self, scene: FormScene, params: Params) -> Array:
        return form_expert(self.config, scene, params.tables)

    def needs(self, scene: FormScene) -> Array:
        return jnp.pad(scene.wanted.max()[None] + 1, (0, 3))


@dataclass(frozen=True)
class OriginalForms(Forms):
    """With `a2perf_quirks`. The original's other defects are in its tables."""

    def step_reward(self, before: State, events: Events, timed_out: Array, params: Params) -> Array:
        """A time-out pays nothing extra, and an action that misses the page repeats the last reward."""
        stale = jnp.where(events.on_page, 0.0, before.last_reward)
        return super().step_reward(before, events, jnp.bool_(False), params) + stale

    def is_terminated(self, outcome: Array, timed_out: Array) -> Array:
        return super().is_terminated(outcome, timed_out) | timed_out
