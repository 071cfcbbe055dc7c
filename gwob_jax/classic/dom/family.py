"""What the replicas share: the layout of their observation and of their action."""

import abc
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import jax.numpy as jnp
from jax import Array

from gwob_jax import limits
from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.dense import densify
from gwob_jax.classic.dom.pages import action_of
from gwob_jax.classic.dom.tables import Flag, Page, RowFlag, Tables
from gwob_jax.core.chance import pick_from
from gwob_jax.core.family import Family, SceneT
from gwob_jax.core.rows import RowKind
from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Observation, Params
from gwob_jax.page.family import masks_of, pair_mask

WORD_KEYS = ("profile_key", "profile_value", "dom_elements", "dom_profile_intersection")
_FEATURE_CEILING = 2  # top / H passes 1 when the page starts below the window's top
_ELEMENT_DTYPES = {
    "look": "uint16",
    "heading": "uint16",
    "content": "int32",
    "flags": "uint8",
    "price": "int32",
    "overlap": "uint32",
}


def compact_observation(config: Config, page: Page, shown: Array, parts: Mapping[str, Array]) -> Observation:
    """`parts` are the family's. Those that it lacks are 0, as is all of an element that is not shown."""
    parts = {**parts, "look": page.look, "heading": page.heading * config.actionable | parts.get("heading", 0)}
    return {
        "row_flags": jnp.zeros(config.rows, jnp.uint8),
        "budget": jnp.zeros(1, jnp.int32),
        **parts,
        **{name: jnp.where(shown, parts.get(name, 0), 0).astype(dtype) for name, dtype in _ELEMENT_DTYPES.items()},
        "element_mask": shown,
        "row_mask": parts["row_key"] > 0,
    }


@dataclass(frozen=True)
class DomFamily(Family[SceneT]):
    """docs/forms.md lists every key of the observation, with its shape."""

    config: Config
    ablations: ClassVar[tuple[str, ...]] = ("labels", "rows", "words")

    @abc.abstractmethod
    def page(self, scene: SceneT, params: Params) -> Page: ...

    @abc.abstractmethod
    def view(self, scene: SceneT, params: Params) -> Observation:
        """The compact observation."""

    @property
    def num_actions(self) -> int:
        return self.config.num_actions

    def observe(self, scene: SceneT, params: Params) -> Observation:
        compact = self.view(scene, params)
        return self.densify(compact, params.tables) if self.config.dense else compact

    def compact(self) -> Self:
        return replace(self, config=replace(self.config, dense=False))

    def densify(self, compact: Observation, tables: Tables) -> Observation:
        return densify(self.config, compact, tables)

    def action_mask(self, observation: Observation) -> Array:
        return masks_of(observation)[0] if self.config.conceptual else pair_mask(observation)

    def random_action(self, key: Array, observation: Observation) -> Array:
        elements, rows = masks_of(observation)
        return action_of(self.config, pick_from(key, elements, salt=3), pick_from(key, rows, salt=4))

    def bounds(self, shapes: Mapping[str, Any], tables: Tables) -> dict[str, Bounds]:
        """Masks and `time_step` reach 1."""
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
