"""The methods of an env that others rely on. PPO alone needs only `reset` and `step`, which gymnax's envs have."""

from typing import Protocol

from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.state import Observation, Params, State

Info = dict[str, PyTree]
Step = tuple[Observation, State, Array, Array, Array, Info]  # then the reward, `terminated` and `truncated`


class Environment(Protocol):
    @property
    def default_params(self) -> Params: ...

    def reset(self, key: Array, params: Params | None, /) -> tuple[Observation, State]: ...

    def step(self, key: Array, state: State, action: ArrayLike, params: Params | None, /) -> Step: ...

    @property
    def num_actions(self) -> int: ...

    def step_without_reset(self, key: Array, state: State, action: ArrayLike, params: Params | None, /) -> Step: ...

    def expert_action(self, state: State, params: Params | None, /) -> Array: ...

    def random_action(self, key: Array, observation: Observation, /) -> Array: ...

    def action_mask(self, observation: Observation, /) -> Array: ...
