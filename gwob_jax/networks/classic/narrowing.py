"""A batch with only the looks and labels that it uses, so that a network's cost does not grow with the bank."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core.arrays import PyTree, take
from gwob_jax.core.state import Observation
from gwob_jax.networks.layers import used_rows

# Shapes are static, so a network is compiled for tables of each of these sizes, and for the most that a batch can use.
_SIZES = (1024, 4096)
_LANES = 8
_CHEAPER_WHOLE = 8192  # up to here, a large batch uses so much of a table that finding its rows does not pay


class Narrowed(NamedTuple):
    observation: Observation
    tables: PyTree
    used: Array  # [] int32: no id reaches this


def _with_rows(tables: PyTree, looks: Array, labels: Array) -> Any:
    return tables.replace(looks=tables.looks.replace(labels=looks), words=tables.words.replace(labels=labels))


def _size(tables: PyTree) -> int:
    return max(len(tables.looks.labels), len(tables.words.labels))


def without_padding(tables: PyTree, known: Any) -> Any:
    """`tables` up to their last look, label and word in use, which `known`, the same but not traced, tells."""
    looks = np.flatnonzero(np.asarray(known.looks.labels).any(axis=1)).max(initial=0) + 1
    words = np.flatnonzero(np.asarray(known.words.labels).any(axis=0)).max(initial=0) + 1
    looks, labels = (-(-int(count) // _LANES) * _LANES for count in (looks, np.asarray(known.known)[1]))
    return _with_rows(tables, tables.looks.labels[:looks], tables.words.labels[:labels, :words])


def narrowed(observation: Observation, tables: PyTree) -> Narrowed:
    """Only `looks.labels` and `words.labels` follow the new ids."""
    look_rows, (look,), looks = used_rows(len(tables.looks.labels), observation["look"])
    ids = take(tables.looks.labels, look_rows), observation["heading"], observation["row_key"]
    label_rows, (named, heading, row_key), labels = used_rows(len(tables.words.labels), *ids)
    observation = observation | {"look": look, "heading": heading, "row_key": row_key}
    return Narrowed(
        observation, _with_rows(tables, named, take(tables.words.labels, label_rows)), jnp.maximum(looks, labels)
    )


def outgrows(tables: PyTree, observation: Observation) -> bool:
    """Whether the tables have more rows than this batch could possibly use."""
    return _size(tables) > max(_SIZES[0], 6 * observation["look"].size)


def on_used_rows(function: Callable[[Observation, Any], Any], observation: Observation, tables: PyTree) -> Any:
    """`function(observation, tables)`, with the smallest tables that hold the batch's rows."""
    if _size(tables) <= max(_SIZES[0], min(_CHEAPER_WHOLE, observation["look"].size)):
        return function(observation, tables)
    observation, tables, used = narrowed(observation, tables)
    smaller = [size for size in _SIZES if size < _size(tables)]

    @functools.partial(jax.checkpoint, static_argnums=0)  # or every size would keep room for the largest's values
    def within(size: int) -> Any:
        return function(observation, _with_rows(tables, tables.looks.labels[:size], tables.words.labels[:size]))

    branches = [functools.partial(within, size) for size in (*smaller, _size(tables))]
    return jax.lax.switch(sum((used > size).astype(jnp.int32) for size in smaller), branches)
