"""What every env with the one page format shares: its observation and its action."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import jax.numpy as jnp
from jax import Array

from gwob_jax.core.chance import pick_from
from gwob_jax.core.family import Family, SceneT
from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Observation
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.spans import LONGEST_SPAN
from gwob_jax.page.tables import PageTables


def masks_of(observation: Mapping[str, Array]) -> tuple[Array, Array]:
    """[..., E] elements shown, and the sources that are there: [..., R] rows, then any elements and spans."""
    if "copy_mask" in observation:
        sources = [observation[name] for name in ("row_mask", "copy_mask", "span_mask") if name in observation]
        return observation["element_mask"], jnp.concatenate(sources, -1)
    if "element_mask" in observation:
        return observation["element_mask"], observation["row_mask"]
    return observation["dom_elements_mask"] > 0, observation["profile_key_mask"][..., 0] > 0


def span_mask(row_mask: Array) -> Array:
    """[R] to [spans] bool, in the order of `spans_of`."""
    is_word = jnp.arange(len(row_mask)) > 0
    return jnp.concatenate([is_word & jnp.pad(row_mask[more:], (0, more)) for more in range(1, LONGEST_SPAN)])


def pair_mask(observation: Mapping[str, Array]) -> Array:
    """[..., R x E]: the action `row x E + element` is valid where both are."""
    elements, rows = masks_of(observation)
    return (rows[..., :, None] & elements[..., None, :]).reshape(*rows.shape[:-1], -1)


@dataclass(frozen=True)
class PageFamily(Family[SceneT]):
    """Observation: `look`, `content`, `flags` and `element_mask` are [E]; `row_key`, `row_value` and `row_mask` [R];
    `instruction` [U]. Looks and strings are ids into `tables.looks` and `tables.strings`.

    Action: `source x E + element`. Source 0 clicks, and clears a box. Source r enters row r's value.
    """

    config: Sizes
    has_levels: ClassVar[bool] = False
    ablations: ClassVar[tuple[str, ...]] = ("words",)

    @property
    def num_actions(self) -> int:
        return self.config.elements * self.config.sources

    def action_mask(self, observation: Observation) -> Array:
        return pair_mask(observation)

    def random_action(self, key: Array, observation: Observation) -> Array:
        elements, sources = masks_of(observation)
        return pick_from(key, sources, salt=4) * self.config.elements + pick_from(key, elements, salt=3)

    def bounds(self, shapes: Mapping[str, Any], tables: PageTables) -> dict[str, Bounds]:
        """Masks and `time_step` reach 1."""
        highs = dict.fromkeys(("content", "row_key", "row_value", "instruction"), len(tables.strings.words) - 1)
        highs |= {"look": len(tables.looks.role) - 1, "flags": self.config.flags, "box": 2**32 - 1}
        return {name: Bounds(int(highs.get(name, 1)), part.shape, part.dtype) for name, part in shapes.items()}
