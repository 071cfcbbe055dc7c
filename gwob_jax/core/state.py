"""An env's parameters, and the state of one episode."""

import io
import weakref
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from flax import struct
from jax import Array

from gwob_jax.core.arrays import Code

Observation = dict[str, Array]


class Outcome(Code):
    """How an episode ended: `info["outcome"]`. Where several mistakes apply, the first listed is given.

    Example:
        assert gwob_jax.Outcome(state.outcome).name == "RUNNING"
    """

    RUNNING = 0
    SUCCESS = 1
    LEFT_SITE = 2
    OVER_BUDGET = 3
    WRONG_ATTRIBUTE = 4
    OPTION_MISSED = 5
    WRONG_FIELD = 6
    HARM = 7  # a record was changed that the task did not ask for; it comes before any other mistake


class Params(struct.PyTreeNode):
    """Everything here is traced, so `params.replace(...)` never compiles again."""

    max_steps_in_episode: int = 50
    success_reward: float = 1.0
    failure_reward: float = -1.0
    final_reward_bias: float = 0.0
    timestep_penalty: float = 0.05
    cyclic_action_penalty: float = 0.5
    step_limit_reward: float = 0.0
    shaping_weight: float = 1.0
    shaping_gamma: float = 1.0
    terminal_potential: float = 1.0  # the share of the potential that an ended episode keeps
    attribute_weight: float = 1.0  # of a kind or attribute row in the potential, where a field has 1
    option_weight: float = 1.0
    price_weight: float = 1.0
    tables: Any = None  # the family's data
    task: Any = None  # [] int32: if set, episodes start on this site or goal
    level: Any = None  # if set, episodes start on this level


class Origin:
    """A hint at the world that can draw a state. The world checks the state's fingerprint before it does.

    All hints are equal, so a hint never costs a trace, and it keeps no world alive.
    """

    def __init__(self, world: Any = None) -> None:
        self.world: Callable[[], Any] = (lambda: None) if world is None else weakref.ref(world)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Origin)

    def __hash__(self) -> int:
        return 0

    def __repr__(self) -> str:
        return "Origin()"

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, ()


class State(struct.PyTreeNode):
    """What core keeps of an episode, around the family's `scene`. The scene's fields read as the state's own."""

    scene: Any
    time: Array  # [] int32
    outcome: Array  # [] uint8 Outcome
    potential: Array  # [] float32
    last_reward: Array  # [] float32
    last_action: Array  # [] int32, -1 before the first
    fingerprint: Array | None  # [] uint32 of the tables that it started in
    needs: Array | None  # int32, as `Family.needs` gives it for a start that the caller chose
    origin: Origin = struct.field(pytree_node=False, default=Origin(), repr=False)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "scene":
            raise AttributeError(name)
        return getattr(self.scene, name)

    def _repr_png_(self) -> bytes | None:
        """None for a batch or where the env is in doubt; a notebook then prints the state as text."""
        world = self.origin.world()
        if world is None or np.ndim(self.time) or not world.can_draw(self):
            return None
        return png_of(world.draw(self))


def png_of(image: Any) -> bytes:
    image.save(png := io.BytesIO(), "PNG")
    return png.getvalue()
