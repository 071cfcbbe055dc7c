"""The gymnax interface, without gymnax's import, which takes seconds and starts JAX's backend."""

from typing import Any

import wrapt

from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Outcome, Params, State


class GymnaxEnv(WebEnv):
    __doc__ = WebEnv.__doc__

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):  # it may be one that gymnax's base class brings
            import gymnax  # noqa: F401
        return object.__getattribute__(self, name)

    def reset_env(self, key: Array, params: Params) -> tuple[Observation, State]:
        return self.reset(key, params)

    def step_env(self, key: Array, state: State, action: Array, params: Params) -> tuple[Any, ...]:
        observation, state, reward, terminated, _, info = self.step_without_reset(key, state, action, params)
        return observation, state, reward, terminated, info

    def is_terminated(self, state: State, params: Params) -> Array:
        return state.outcome != Outcome.RUNNING

    def action_space(self, params: Params | None = None) -> Any:
        from gymnax.environments import spaces

        return spaces.Discrete(self.num_actions)

    def observation_space(self, params: Params | None = None) -> Any:
        from gwob_jax.env.gymnax_spaces import dict_space

        return dict_space(self.observation_bounds(params))


@wrapt.when_imported("gymnax")
def _inherit_from(gymnax: Any) -> None:
    """Whoever can ask whether an env is a gymnax Environment has imported gymnax, and from then on it is one."""
    GymnaxEnv.__bases__ = (WebEnv, gymnax.environments.environment.Environment)
