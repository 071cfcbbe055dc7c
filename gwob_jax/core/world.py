"""The host's side of an env: whatever is not a pure function of arrays."""

import functools
from collections.abc import Collection, Mapping, Sequence
from types import MappingProxyType
from typing import Any, Self

import jax
import numpy as np
from jax.typing import ArrayLike
from PIL.Image import Image

from gwob_jax.core.family import Family
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.errors import InputError, brief


class World:
    """It builds `tables`, and keeps what is needed to read them back. It may only ever grow."""

    task_noun = "site"  # what `reset_to` calls the index of a task
    tiers: Mapping[str, Collection[str]] = MappingProxyType({})  # names of tasks whose mean is worth reporting
    has_grown = False  # whether some earlier `tables` lack ids that it has since given out

    def __init__(self, family: Family) -> None:
        self.family = family
        self._placed: tuple[Any, Any] = (None, None)  # on the host, and on the device

    def __deepcopy__(self, memo: Any) -> Self:
        """Ids never change their meaning, so copies of an env can share one world."""
        return self

    @functools.cached_property
    def _own_tables(self) -> Any:
        return self.family.tables()

    @property
    def host_tables(self) -> Any:
        return self._own_tables

    @property
    def tables(self) -> Any:
        """On the device. After growth, only the arrays that changed go there again."""
        host, (earlier, placed) = self.host_tables, self._placed
        if host is not earlier:
            kept = dict(zip(map(id, jax.tree.leaves(earlier)), jax.tree.leaves(placed), strict=True))
            with jax.ensure_compile_time_eval():
                self._placed = host, jax.device_put(jax.tree.map(lambda x: kept.get(id(x), x), host))
        return self._placed[1]

    def checked_start(self, chosen: dict[str, Any]) -> dict[str, Any]:
        """The arguments of `reset_to`, as the family's `start` takes them."""
        return chosen

    def can_draw(self, state: State, params: Params | None = None) -> bool:
        return False

    def draw(self, state: State, params: Params | None = None, probabilities: ArrayLike | None = None) -> Image:
        raise InputError(f"{type(self.family).__name__} has no pictures")

    def draw_page(self, state: State, params: Params | None = None, probabilities: ArrayLike | None = None) -> Image:
        return self.draw(state, params, probabilities)

    def export_html(self, state: State) -> str:
        raise InputError("this env has no real pages")

    def contents(self) -> list[str]:
        """What it holds, in a few words each."""
        return []

    def task_names(self) -> list[str]:
        """One for each task of its bank, if they have names."""
        return []

    def task_products(self) -> list[str]:
        """In a shop, the product that each task was written for."""
        return []

    def task_stages(self) -> list[int]:
        """For each task, its stage from 0, if a curriculum should leave it until the stage before is learned."""
        return []

    def task_weights(self, count: int) -> np.ndarray:
        """[count] float32, in proportion to how often `reset` draws each task."""
        return np.ones(count, np.float32)

    def frames(self, states: Sequence[State], actions: Sequence[int], params: Params) -> list[Image]:
        return [self.draw(state, params) for state in states]

    def describe(self, observation: Observation) -> str:
        return "\n".join(f"{name}: {np.asarray(part).tolist()}" for name, part in observation.items())

    def describe_action(self, action: int, observation: Observation) -> str:
        return f"action {action}"


def check_index(what: str, index: Any, count: int) -> None:
    """A traced index cannot be checked."""
    if isinstance(index, jax.core.Tracer):
        return
    if np.ndim(index) or np.asarray(index).dtype.kind not in "iuO" or not 0 <= index < count:
        raise InputError(f"there is no {what} {brief(np.asarray(index).tolist())}: the env has {count}")
