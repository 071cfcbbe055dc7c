"""Several envs with the one page format as one env. Each episode is one part's.

Under vmap every env steps all the parts, which costs little beside a network.
"""

import functools
import operator
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from flax import struct
from jax import Array

from gwob_jax.core.arrays import PyTree, Table, select
from gwob_jax.core.chance import pick
from gwob_jax.core.env import Env
from gwob_jax.core.family import Events
from gwob_jax.core.rows import Rows, joined_rows
from gwob_jax.core.state import Observation, Params
from gwob_jax.core.world import World
from gwob_jax.errors import InputError
from gwob_jax.page.family import PageFamily
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import GARBLED_ID, PageTables

_PART_STREAM = 1000  # of random numbers, which no part uses


class MixedTables(PageTables):
    """`strings` and `looks` are those of the parts, end to end."""

    parts: tuple[PageTables, ...]
    fingerprint: Table  # [] uint32
    first_task: Table  # [parts + 1] int32


class MixedScene(struct.PyTreeNode):
    part: Array  # [] int32 whose episode this is
    scenes: tuple[Any, ...]  # one of each part


def _moved(ids: Any, by: int, last_shared: int) -> Any:
    """A part's ids in the joined table. The first few mean the same in every part."""
    return ids + by * (ids > last_shared)


@dataclass(frozen=True)
class Mix(PageFamily[MixedScene]):
    """It has the largest of the parts' sizes."""

    parts: tuple[PageFamily, ...]

    def num_tasks(self, params: Params) -> int:
        return int(params.tables.first_task[-1])

    def _each(self, scene: MixedScene, params: Params) -> Iterator[tuple[PageFamily, PyTree, Params]]:
        for family, own_scene, tables in zip(self.parts, scene.scenes, params.tables.parts, strict=True):
            yield family, own_scene, params.replace(tables=tables)

    def start(self, key: Array, params: Params) -> MixedScene:
        first_task = jnp.asarray(params.tables.first_task)
        if params.task is None:
            part, tasks = pick(key, _PART_STREAM, len(self.parts)), [None] * len(self.parts)
        else:
            part, tasks = (params.task >= first_task[1:-1]).sum(dtype=jnp.int32), list(params.task - first_task[:-1])
        starts = zip(self.parts, params.tables.parts, tasks, strict=True)
        scenes = (family.start(key, params.replace(tables=tables, task=task)) for family, tables, task in starts)
        return MixedScene(part, tuple(scenes))

    def prepare(self, scene: MixedScene, params: Params) -> MixedScene:
        return scene.replace(scenes=tuple(family.prepare(*own) for family, *own in self._each(scene, params)))

    def act(self, key: Array, scene: MixedScene, action: Array, params: Params) -> tuple[MixedScene, Events]:
        scenes, events = zip(
            *(
                family.act(key, own_scene, _resized_action(action, self.config, family.config), own_params)
                for family, own_scene, own_params in self._each(scene, params)
            ),
            strict=True,
        )
        return scene.replace(scenes=scenes), _of_part(scene.part, events)

    def verdicts(self, scene: MixedScene, params: Params) -> Rows:
        return joined_rows(self.verdicts_in_parts(scene, params))

    def verdicts_in_parts(self, scene: MixedScene, params: Params) -> list[Rows]:
        """The rows of the other parts are padding."""
        return [
            select(scene.part == part, rows, jax.tree.map(jnp.zeros_like, rows))
            for part, (family, *own) in enumerate(self._each(scene, params))
            for rows in family.verdicts_in_parts(*own)
        ]

    def observe(self, scene: MixedScene, params: Params) -> Observation:
        observations, first_look, first_string = [], 0, 0
        for family, own_scene, own_params in self._each(scene, params):
            seen = family.observe(own_scene, own_params)
            seen["look"] = _moved(seen["look"].astype(jnp.int32), first_look, 0)
            for name in ("content", "row_key", "row_value", "instruction"):
                seen[name] = _moved(seen[name].astype(jnp.int32), first_string, GARBLED_ID)
            observations.append(_padded_to(self.config, seen))
            first_look += len(own_params.tables.looks.role)
            first_string += len(own_params.tables.strings.grams)
        return _of_part(scene.part, observations)

    def expert(self, scene: MixedScene, params: Params) -> Array:
        actions = [
            _resized_action(family.expert(*own), family.config, self.config)
            for family, *own in self._each(scene, params)
        ]
        return _of_part(scene.part, actions)


def _of_part(part: Array, choices: Sequence[Any]) -> Any:
    chosen = choices[0]
    for number, choice in enumerate(choices[1:], 1):
        chosen = select(part == number, choice, chosen)
    return chosen


def _resized_action(action: Array, old: Sizes, new: Sizes) -> Array:
    """The same source and element in other sizes, or -1 if those lack either."""
    source, element = jnp.divmod(action, old.elements)
    is_row = source < old.rows
    new_source = jnp.where(is_row, source, source - old.rows + new.rows)
    fits = (action >= 0) & (element < new.elements) & (new_source < jnp.where(is_row, new.rows, new.sources))
    return jnp.where(fits, new_source * new.elements + element, -1)


def _padded_to(sizes: Sizes, seen: Observation) -> Observation:
    lengths = dict.fromkeys(("look", "content", "flags", "element_mask"), sizes.elements)
    lengths |= dict.fromkeys(("row_key", "row_value", "row_mask"), sizes.rows) | {"instruction": sizes.words}
    if sizes.copying:
        lengths["copy_mask"] = sizes.elements
        seen = {"copy_mask": jnp.zeros(0, bool)} | seen
    return {name: jnp.pad(seen[name], (0, length - len(seen[name]))) for name, length in lengths.items()}


def _end_to_end(*columns: np.ndarray) -> np.ndarray:
    """Parts keep more or fewer grams of a look, so narrow columns are filled up."""
    widest = np.max([column.shape for column in columns], axis=0)[1:]
    padding = ([(0, 0), *((0, missing) for missing in widest - column.shape[1:])] for column in columns)
    return np.concatenate([np.pad(column, widths) for column, widths in zip(columns, padding, strict=True)])


class MixedWorld(World):
    def __init__(self, envs: Sequence[Env]) -> None:
        families = tuple(env.family for env in envs if isinstance(env.family, PageFamily))
        if len(families) < len(envs) or any(family.config.in_words for family in families):
            raise InputError("only envs with the one page format, and with fields, can be mixed")
        self.envs, configs = envs, [family.config for family in families]
        largest = {name: max(getattr(each, name) for each in configs) for name in ("elements", "rows", "words")}
        flags = functools.reduce(operator.or_, (int(each.flags) for each in configs))
        sizes = Sizes(**largest, copying=any(each.copying for each in configs), flags=flags)
        super().__init__(Mix(sizes, families))
        self._counts = [env.num_tasks(env.host_params) for env in envs]

    @functools.cached_property
    def host_tables(self) -> MixedTables:  # type: ignore[override]
        parts = tuple(env.world.host_tables for env in self.envs)
        looks, first_string = [], 0
        for part in parts:
            looks.append(part.looks.replace(texts=_moved(part.looks.texts, first_string, GARBLED_ID)))
            first_string += len(part.strings.grams)
        strings = jax.tree.map(_end_to_end, *(part.strings for part in parts))
        fingerprint = zlib.crc32(np.array([part.fingerprint for part in parts], "<u4").tobytes())
        first_task = np.cumsum([0, *self._counts], dtype=np.int32)
        return MixedTables(
            strings, jax.tree.map(_end_to_end, *looks), parts, np.array(fingerprint, np.uint32), first_task
        )

    def contents(self) -> list[str]:
        return [told for env in self.envs for told in env.world.contents()]

    def task_names(self) -> list[str]:
        return [f"{env.name}: {name}" for env in self.envs for name in env.task_names(env.host_params)]

    def task_weights(self, count: int) -> np.ndarray:
        """Each part weighs the same, however many tasks it has."""
        return np.repeat(1 / np.array(self._counts, np.float32), self._counts)
