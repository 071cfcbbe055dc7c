"""The gymnax interface, without gymnax's import, which takes seconds and starts JAX's backend."""

import importlib
from typing import Any

import jax
import wrapt

from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Outcome, Params, State


def import_gymnax() -> Any:
    """It makes arrays as it is imported, which must not turn into tracers of a caller's `jit`."""
    with jax.ensure_compile_time_eval():
        return importlib.import_module("gymnax")


class GymnaxEnv(WebEnv):
    __doc__ = WebEnv.__doc__

    def __getattr__(self, name: str) -> Any:
        if not name.startswith("_"):  # it may be one that gymnax's base class brings
            import_gymnax()
        return object.__getattribute__(self, name)

    def reset_env(self, key: Array, params: Params) -> tuple[Observation, State]:
        return self.reset(key, params)

    def step_env(self, key: Array, state: State, action: Array, params: Params) -> tuple[Any, ...]:
        observation, state, reward, terminated, _, info = self.step_without_reset(key, state, action, params)
        return observation, state, reward, terminated, info

    def is_terminated(self, state: State, params: Params) -> Array:
        return state.outcome != Outcome.RUNNING

    def action_space(self, params: Params | None = None) -> Any:
        return import_gymnax().environments.spaces.Discrete(self.num_actions)

    def observation_space(self, params: Params | None = None) -> Any:
        import_gymnax()
        from gwob_jax.env.gymnax_spaces import dict_space

        return dict_space(self.observation_bounds(params))


@wrapt.when_imported("gymnax")
def _inherit_from(gymnax: Any) -> None:
    """Whoever can ask whether an env is a gymnax Environment has imported gymnax, and from then on it is one."""
    GymnaxEnv.__bases__ = (WebEnv, gymnax.environments.environment.Environment)
