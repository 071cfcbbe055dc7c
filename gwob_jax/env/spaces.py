"""The bounds of an observation, from which gymnax's and Gymnasium's spaces are both built."""

from typing import Any, NamedTuple

from gwob_jax import limits
from gwob_jax.compiler.tables import RowKind, Tables
from gwob_jax.env.state import Flag, RowFlag

WORD_KEYS = ("profile_key", "profile_value", "dom_elements", "dom_profile_intersection")
_FEATURE_CEILING = 2  # top / H passes 1 when the page starts below the window's top


class Bounds(NamedTuple):
    """From 0 to `high`, both included."""

    high: float
    shape: tuple[int, ...]
    dtype: Any


def observation_bounds(shapes: dict[str, Any], tables: Tables) -> dict[str, Bounds]:
    """`shapes` has each part's shape and dtype. Masks and `time_step` reach 1."""
    words = tables.words
    highs = {
        "look": len(tables.looks.labels) - 1,
        **dict.fromkeys(("heading", "row_key"), len(words.labels) - 1),
        **dict.fromkeys(("content", "row_value"), len(words.texts) - 1),
        **dict.fromkeys(("price", "dom_price", "budget"), limits.PRICE_CENTS),
        **dict.fromkeys(("row_kind", "profile_kind"), max(RowKind)),
        **dict.fromkeys(("row_flags", "profile_flags"), sum(RowFlag)),
        **dict.fromkeys(WORD_KEYS, len(words.hashes) - 1),
        "flags": sum(Flag),
        "overlap": 2**32 - 1,
        "dom_features": _FEATURE_CEILING,
    }
    return {name: Bounds(int(highs.get(name, 1)), part.shape, part.dtype) for name, part in shapes.items()}
