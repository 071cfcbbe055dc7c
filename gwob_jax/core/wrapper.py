"""The base of wrappers, which keeps all of an env's methods in agreement."""

from collections.abc import Sequence
from typing import Any

import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.env import auto_reset, overrides
from gwob_jax.core.protocol import Environment, Step
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.transition import replaying
from gwob_jax.errors import InputError


class Wrapper:
    """Override `step_without_reset` to change rewards, actions or endings, and `reset` to keep a state of your own.

    To change observations, override `observation`, and `original_observation` if the mask is needed.
    `step`, with its auto-reset, follows from those. Everything else is the wrapped env's.

    Example:
        class Doubled(gwob_jax.Wrapper):
            def step_without_reset(self, *arguments):
                observation, state, reward, *rest = self.env.step_without_reset(*arguments)
                return observation, state, 2 * reward, *rest

        doubled = Doubled(env)
    """

    def __init__(self, env: Environment) -> None:
        self.env: Any = env  # it may have any further methods

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "env":  # copy and pickle ask before __init__ has run
            raise AttributeError(name)
        return getattr(self.env, name)

    def observation(self, observation: Observation) -> Any:
        """What this wrapper shows in place of the wrapped env's observation."""
        return observation

    def original_observation(self, observation: Observation) -> Any:
        return observation

    def _shown(self, observation: Observation, *rest: Any) -> Any:
        return self.observation(observation), *rest

    def reset(self, key: Array, params: Params | None = None) -> tuple[Observation, State]:
        return self._shown(*self.env.reset(key, params))

    def step_without_reset(self, key: Array, state: State, action: ArrayLike, params: Params | None = None) -> Step:
        return self._shown(*self.env.step_without_reset(key, state, action, params))

    def step(self, key: Array, state: State, action: ArrayLike, params: Params | None = None) -> Any:
        if overrides(self, Wrapper, "reset", "step_without_reset"):
            params = self.default_params if params is None else params
            first = type(self).reset(self, key, replaying(state, params))
            return auto_reset(self.step_without_reset(key, state, action, params), first)
        *results, info = self._shown(*self.env.step(key, state, action, params))
        if "final_observation" in info:
            info = info | {"final_observation": self.observation(info["final_observation"])}
        return *results, info

    def reset_env(self, key: Array, params: Params | None = None) -> tuple[Observation, State]:
        return type(self).reset(self, key, params)  # gymnax's vector wrapper puts a batched `reset` on the instance

    def step_env(self, key: Array, state: State, action: ArrayLike, params: Params | None = None) -> tuple[Any, ...]:
        observation, state, reward, terminated, _, info = self.step_without_reset(key, state, action, params)
        return observation, state, reward, terminated, info

    def reset_to(self, key: Array, params: Params | None = None, **chosen: Any) -> tuple[Observation, State]:
        if not overrides(self, Wrapper, "reset"):
            return self._shown(*self.env.reset_to(key, params, **chosen))
        if any(value is not None for value in chosen.values()):
            raise InputError(f"{type(self).__name__} has a reset of its own; choose its start with params.task")
        return self.reset_env(key, params)

    def reset_to_level(self, key: Array, level: PyTree, params: Params | None = None) -> tuple[Observation, State]:
        return self.reset_env(key, (self.default_params if params is None else params).replace(level=level))

    def get_obs(self, state: State, params: Params | None = None, key: Array | None = None) -> Any:
        return self.observation(self.env.get_obs(state, params, key))

    def observe(self, key: Array, state: State, action: ArrayLike, params: Params) -> Any:
        return self.get_obs(state, params, key)

    def action_mask(self, observation: Observation) -> Array:
        return self.env.action_mask(self.original_observation(observation))

    def random_action(self, key: Array, observation: Observation) -> Array:
        return self.env.random_action(key, self.original_observation(observation))

    def describe(self, observation: Observation) -> str:
        return self.env.describe(self.original_observation(observation))

    def describe_action(self, action: ArrayLike, observation: Observation) -> str:
        return self.env.describe_action(action, self.original_observation(observation))


def refuse_unused_overrides(env: Environment) -> None:
    """Learners call `step`. Where that would pass a wrapper's own rules by, the result would be wrong in silence."""
    kind = type(env)
    if isinstance(env, Wrapper):
        is_passed_by = overrides(env, Wrapper, "step_env") and not overrides(env, Wrapper, "step", "step_without_reset")
    else:
        is_passed_by = not hasattr(kind, "step") and (hasattr(kind, "step_env") or hasattr(kind, "step_without_reset"))
    if is_passed_by:
        raise InputError(
            f"{kind.__name__}.step would skip its own rules; subclass gwob_jax.Wrapper, and override step_without_reset"
        )


def six_values(step: Sequence[Any]) -> Step:
    """What any env's `step` gave, with `terminated` and `truncated` apart even where it gave only `done`."""
    if len(step) == 6:
        return tuple(step)
    observation, state, reward, done, info = step
    return observation, state, reward, info.get("terminated", done), info.get("truncated", jnp.zeros_like(done)), info
