"""Sites-v0 as a family: its observation, its expert, and the rules from `rules.py`."""

from dataclasses import dataclass
from typing import Any, ClassVar

import jax.numpy as jnp
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree, first_true, flag, row_of, take
from gwob_jax.core.chance import chosen_or_picked, pick
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows
from gwob_jax.core.state import Observation, Params
from gwob_jax.page.family import PageFamily, span_mask
from gwob_jax.page.tables import POOL, SiteFlag
from gwob_jax.sites import rules
from gwob_jax.sites.rules import Scene
from gwob_jax.sites.tables import NOTHING, Held, Page, Tables


def _page(scene: Scene, tables: Tables) -> tuple[Page, Held]:
    page = row_of(tables.pages, rules.page_index(scene, tables))
    page = page.replace(look=cpu.stored(page.look), text=cpu.stored(page.text))
    return page, Held(cpu.stored(cpu.take_fused(scene.cells, page.cell)))


@dataclass(frozen=True)
class Sites(PageFamily[Scene]):
    kinds: ClassVar[tuple[RowKind, ...]] = (RowKind.FIELD,)

    def num_tasks(self, params: Params) -> int:
        return int(params.tables.num_sites)

    def start(self, key: Array, params: Params, site: PyTree = None) -> Scene:
        site = chosen_or_picked(params.task if site is None else site, key, 0, params.tables.num_sites)
        draw = pick(key, 1, POOL) if self.config.pools else jnp.int32(0)
        return rules.first_scene(self.config, params.tables, site, draw)

    def restart(self, key: Array, is_used: Array, params: Params) -> Scene:
        """A reset that will be dropped reads site 0, which is in the cache."""
        site = chosen_or_picked(params.task, key, 0, params.tables.num_sites)
        return self.start(key, params, cpu.stored(jnp.where(is_used, site, 0)))

    def act(
        self, key: Array, scene: Scene, action: Array, params: Params, typed: Array | None = None
    ) -> tuple[Scene, Events]:
        return rules.act(self.config, scene, action, params.tables, typed)

    def undo_if(self, was_over: Array, before: Scene, after: Scene) -> Scene:
        return after

    def prepare(self, scene: Scene, params: Params) -> Scene:
        return scene.replace(signals=rules.signals_of(scene, params.tables))

    def verdicts(self, scene: Scene, params: Params) -> Rows:
        """Whether a cell counts depends on the signals, which an action has just outdated."""
        return rules.verdicts(self.prepare(scene, params), params.tables)

    def drawn(self, strings: Any, scene: Scene) -> Any:
        """This episode's stand-ins for the words of the pools."""
        return self.stand_in(strings, scene.draw) if self.config.pools else strings

    def stand_in(self, strings: Any, draw: Any) -> Any:
        return strings ^ draw * ((strings >= POOL) & (strings < POOL * (1 + self.config.pools)))

    def observe(self, scene: Scene, params: Params) -> Observation:
        sizes, task = self.config, row_of(params.tables.tasks, scene.site)
        page, held = _page(scene, params.tables)
        shown, selected = rules.is_shown(scene, page, held), rules.is_selected(page, held)
        flags = {
            SiteFlag.TOUCHED: scene.touched,
            SiteFlag.FOCUSED: cpu.one_hot(scene.focus, sizes.elements),
            SiteFlag.SELECTED: selected,
            SiteFlag.DISABLED: ~rules.is_on(scene, page.enable),
            SiteFlag.INVALID: held.is_marked,
        }
        observation = {
            "look": jnp.where(shown, page.look + page.restyles * selected, 0),
            "content": jnp.where(shown, self.drawn(rules.content_of(page, held), scene), 0),
            "flags": jnp.where(shown, sum(flag(on, bit) for bit, on in flags.items() if bit & sizes.flags), 0),
            "element_mask": shown,
            "row_key": self.drawn(task.row_key, scene),
            "row_value": self.drawn(task.row_value, scene),
            "row_mask": (task.row_key > 0) | (jnp.arange(sizes.rows) == 0),
            "instruction": self.drawn(task.instruction, scene),
        }
        if sizes.copying:
            observation["copy_mask"] = observation["content"] > 0
        if sizes.in_words:
            observation["span_mask"] = span_mask(observation["row_mask"])
        if page.box is not None:
            observation["box"] = jnp.where(shown, page.box, 0)
        return observation

    def expert(self, scene: Scene, params: Params) -> Array:
        """The first step of the site's plan that applies, or else a click on element 0."""
        plans, (first, count) = params.tables.plans, take(params.tables.tasks.plan, scene.site)
        is_step = plans.places < count
        page, slot, source, once, *tests = take(plans.steps, first + plans.places * is_step).T
        values = Held(scene.cells).value
        applies = is_step & ((page == NOTHING) | (page == values[0])) & ~((once > 0) & take(scene.touched, slot))
        applies &= take(rules.is_usable(scene, *_page(scene, params.tables)), slot)
        for cell, value, holds in (tests[start : start + 3] for start in range(0, len(tests), 3)):
            applies &= (take(values, cell) == value) == (holds > 0)
        # A negative source stands for the element whose content is copied.
        actions = jnp.where(source < 0, self.config.rows - 1 - source, source) * self.config.elements + slot
        return take(jnp.append(actions, 0), first_true(applies))
