"""Apps-v0 as a family: the engine of the sites, a back end behind it, and a verifier of the stored records."""

from dataclasses import dataclass
from typing import ClassVar

import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.apps.backend import Applications, Texts, serve
from gwob_jax.apps.cells import DUE, GOALS, SINGLE, Shape
from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree, Table, first_true, row_of, take
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows
from gwob_jax.core.state import Params
from gwob_jax.sites.family import Sites
from gwob_jax.sites.rules import Scene
from gwob_jax.sites.tables import NOTHING, Held, Tables


class Goals(struct.PyTreeNode):
    """What a task wants stored. Each has a first axis of tasks."""

    application: Table  # [] int32
    table: Table  # [GOALS] int32
    record: Table  # [GOALS] int32, or NOTHING
    values: Table  # [GOALS, C] int32 strings, all 0 for a record that must go


class AppTables(Tables):
    applications: Applications
    texts: Texts
    goals: Goals


class AppScene(Scene):
    records: Table  # [T, C, N] int32 strings


def _application(scene: Scene, tables: AppTables) -> Applications:
    return row_of(tables.applications, take(tables.goals.application, scene.site))


@dataclass(frozen=True)
class Apps(Sites):
    """The verifier has a row for each goal, and a last one that fails while anything else is changed."""

    shape: Shape
    kinds: ClassVar[tuple[RowKind, ...]] = (RowKind.FIELD, RowKind.UNTOUCHED)

    def start(self, key: Array, params: Params, site: PyTree = None) -> AppScene:
        scene = super().start(key, params, site)
        return AppScene(**vars(scene), records=_application(scene, params.tables).records)

    def act(
        self, key: Array, scene: Scene, action: Array, params: Params, typed: Array | None = None
    ) -> tuple[Scene, Events]:
        scene, events = super().act(key, scene, action, params, typed)
        assert isinstance(scene, AppScene)
        app = _application(scene, params.tables)
        cells, records, loads = serve(self.shape, cpu.stored(scene.cells), scene.records, app, params.tables.texts)
        return scene.replace(cells=cpu.stored(cells), records=records, touched=scene.touched & ~loads), events

    def _judged(self, scene: Scene, tables: AppTables) -> tuple[Array, Array, Array]:
        """[GOALS] bool each for whether it is a goal, and is met. Then whether anything else has changed."""
        assert isinstance(scene, AppScene)
        goals, first = row_of(tables.goals, scene.site), _application(scene, tables).records
        columns = goals.table[:, None] * self.shape.columns + jnp.arange(self.shape.columns, dtype=jnp.int32)[None]
        places = columns * self.shape.records + jnp.maximum(goals.record, 0)[:, None]
        was, stored = take(first.ravel(), places), take(scene.records.ravel(), places)
        is_goal, is_right = goals.record != NOTHING, stored == goals.values
        asked_for = (is_goal[:, None] & is_right & (stored != was)).sum(dtype=jnp.int32)
        return is_goal, is_goal & is_right.all(axis=1), (scene.records != first).sum(dtype=jnp.int32) > asked_for

    def verdicts(self, scene: Scene, params: Params) -> Rows:
        """The last row is there only while it fails, so that doing nothing earns nothing."""
        is_goal, is_met, harms = self._judged(scene, params.tables)
        kinds = jnp.append(jnp.where(is_goal, RowKind.FIELD, 0), jnp.where(harms, RowKind.UNTOUCHED, 0))
        return Rows.of(jnp.append(is_met, False), jnp.arange(GOALS + 1) < GOALS, kinds)

    def expert(self, scene: Scene, params: Params) -> Array:
        """It follows the plan for the first goal that is not met. It mends no harm, and gives up after any."""
        is_goal, is_met, harms = self._judged(scene, params.tables)
        due = first_true(is_goal & ~is_met & ~harms) + 1
        is_its_cell = jnp.arange(self.config.cells) == 1 + SINGLE.index(DUE)
        return super().expert(scene.replace(cells=jnp.where(is_its_cell, Held.of(due).word, scene.cells)), params)
