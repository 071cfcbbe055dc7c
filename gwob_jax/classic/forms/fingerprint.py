"""The checksum by which a checkpoint knows that its env states point into the same tables."""

import zlib
from collections.abc import Iterator
from typing import Any

import jax
import numpy as np

from gwob_jax.classic.dom.tables import Page
from gwob_jax.classic.forms.tables import Fields, FormTables
from gwob_jax.core.arrays import Table

_PAGES_AT_ONCE = 4096
_SUMMED = ("words", "looks", "nodes", "fields", "pool", "recipes", "pages", "locks", "sites", "num_sites", "shop")


def _halves(high: Any, low: Any) -> np.ndarray:
    return high.astype(np.uint32) << 16 | low


def _summed_arrays(part: Any) -> Iterator[Table]:
    """Stored checkpoints fix this packing, whichever way the step keeps the columns."""
    if isinstance(part, Fields):
        yield from (_halves(part.key, part.initial), part.pool)
    elif isinstance(part, Page):
        runs = [
            jax.tree.map(lambda x, i=i: x[i : i + _PAGES_AT_ONCE], part)
            for i in range(0, len(part.node), _PAGES_AT_ONCE)
        ]
        yield from (_halves(run.look, run.cell.astype(np.uint16) << 8 | np.maximum(run.display, 1) - 1) for run in runs)
        yield from (_halves(run.heading, run.option.astype(np.uint16)) for run in runs)
        yield from jax.tree.leaves((part.node, part.signal, part.redirect))
    else:
        yield part


def fingerprint_of(tables: FormTables) -> int:
    total = 0
    for part in jax.tree.leaves(
        [getattr(tables, name) for name in _SUMMED], is_leaf=lambda part: isinstance(part, Fields | Page)
    ):
        for array in _summed_arrays(part):
            total = zlib.crc32(np.ascontiguousarray(array).data, total)
    return total
