"""The env protocol: pure methods over a family's rules."""

import functools
from collections.abc import Callable, Mapping
from typing import Any, TypeGuard

import chex
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.core.arrays import PyTree, select
from gwob_jax.core.family import Family
from gwob_jax.core.protocol import Info, Step
from gwob_jax.core.spaces import Bounds
from gwob_jax.core.state import Observation, Origin, Params, State
from gwob_jax.core.transition import advance, begin, begin_again_if, observation_of, prepared, replaying, transition
from gwob_jax.core.world import World
from gwob_jax.errors import InputError, brief, counted

_jit = functools.partial(jax.jit, static_argnums=0)


@_jit
def _reset(family: Family, key: Array, params: Params, chosen: dict[str, Any]) -> tuple[Observation, State]:
    state = begin(family, key, params, **chosen)
    return observation_of(family, state, params), state


@_jit
def _step_without_reset(family: Family, key: Array, state: State, action: ArrayLike, params: Params) -> Step:
    state, *rest = advance(family, key, state, action, params)
    return observation_of(family, state, params), state, *rest  # type: ignore[return-value]


@_jit
def _step(family: Family, key: Array, state: State, action: ArrayLike, params: Params) -> Step:
    """`auto_reset`, but it chooses the state and then observes. XLA drops the final observation unless it is used."""
    final, reward, terminated, truncated, info = transition(family, key, state, action, params)
    state = begin_again_if(family, terminated | truncated, key, final, params)
    last_seen = observation_of(family, prepared(family, final, params), params)
    info |= {"terminated": terminated, "truncated": truncated, "final_observation": last_seen}
    return observation_of(family, state, params), state, reward, terminated, truncated, info


def auto_reset(last: Step, first: tuple[Observation, State]) -> Step:
    """What `step` gives, from what `step_without_reset` and `reset` gave."""
    observation, state, reward, terminated, truncated, info = last
    info = info | {"terminated": terminated, "truncated": truncated, "final_observation": observation}
    observation, state = select(terminated | truncated, first, (observation, state))
    return observation, state, reward, terminated, truncated, info


def overrides(env: object, base: type, *names: str) -> bool:
    return any(getattr(type(env), name) is not getattr(base, name) for name in names)


def is_plain(env: object) -> TypeGuard["Env"]:
    """Whether its family alone says what it does."""
    methods = ("reset", "reset_env", "step", "step_env", "step_without_reset", "expert_action", "random_action")
    return isinstance(env, Env) and not overrides(env, Env, *methods) and vars(env).keys().isdisjoint(methods)


_observe = _jit(observation_of)


@functools.partial(jax.jit, static_argnums=(0, 1))
def _call(family: Family, method: str, *arguments: Any) -> Any:
    return getattr(family, method)(*arguments)


def _check_one_env(what: str, array: Any, shape: tuple[int | None, ...] = ()) -> None:
    try:
        chex.assert_shape(array, shape)
    except AssertionError:
        raise InputError(
            f"{what} has the shape {np.shape(array)}, but this method takes one env's; for a batch, use jax.vmap"
        ) from None


def _check_key(key: Any) -> None:
    if not hasattr(key, "dtype"):
        raise InputError(f"expected a key from jax.random.key, got {brief(key)}")
    _check_one_env("the key", key, () if jnp.issubdtype(key.dtype, jax.dtypes.prng_key) else (None,))


class Env:
    """Build one with `gwob_jax.make`. It never changes, and it equals no other env.

    Observation: a dict of arrays. Action: one int32; any is safe.
    Reward: `params.success_reward` or `failure_reward` at the end, less penalties, plus shaping.
    Ending: `terminated` by submitting or leaving; `truncated` at the step limit.

    A subclass changes the rules in `step_env` and `reset_env`, and the other methods follow.
    """

    def __init__(self, name: str, world: World, settings: Mapping[str, Any]) -> None:
        self._name, self.world, self.settings = name, world, dict(settings)
        self.family = world.family

    def __repr__(self) -> str:
        return f"<{self.name}: {', '.join([*self.world.contents(), counted(self.num_actions, 'action')])}>"

    @property
    def name(self) -> str:
        return self._name

    @property
    def config(self) -> Any:
        """The sizes and options of a shipped family."""
        return self.family.config  # type: ignore[attr-defined]

    @property
    def default_params(self) -> Params:
        return Params(tables=self.world.tables, **self.settings)

    @property
    def host_params(self) -> Params:
        """With NumPy's arrays, so that asking for them starts no backend."""
        return Params(tables=self.world.host_tables, **self.settings)

    @property
    def num_actions(self) -> int:
        return self.family.num_actions

    def num_tasks(self, params: Params | None = None) -> int:
        """The sites, or in a shop the goals."""
        return self.family.num_tasks(self._params(params))

    def task_names(self, params: Params | None = None) -> list[str]:
        """A name for each task. Tasks of one sort share theirs, and are counted together."""
        names, count = self.world.task_names(), self.num_tasks(params)
        is_own_bank = len(names) == count
        return names if is_own_bank else [f"task {task}" for task in range(count)]

    def _params(self, params: Params | None, state: State | None = None) -> Params:
        """The params to use, once they and the state are known to fit."""
        params = self.default_params if params is None else params
        if state is None:
            return params
        _check_one_env("the state's time", state.time)
        sizes: Any = (state.needs, params.tables.known) if self.world.has_grown else ()
        if sizes and not any(isinstance(x, jax.core.Tracer) for x in sizes) and np.greater(*sizes).any():
            raise InputError("these params are older than the episode's profile or goal; take env.default_params again")
        return params

    def _own(self, observation: Observation, state: State, *rest: Any) -> Any:
        """A shared trace gives back the origin of whichever env came first."""
        return observation, state.replace(origin=Origin(self.world)), *rest

    def reset_env(self, key: Array, params: Params | None = None) -> tuple[Observation, State]:
        return self._start(key, params, {})

    def _start(self, key: Array, params: Params | None, chosen: dict[str, Any]) -> tuple[Observation, State]:
        _check_key(key)
        return self._own(*_reset(self.family, key, self._params(params), chosen))

    def step_env(
        self, key: Array, state: State, action: ArrayLike, params: Params | None = None
    ) -> tuple[Observation, State, Array, Array, Info]:
        """gymnax's five values: no reset, and no `truncated`."""
        observation, state, reward, terminated, _, info = self._run(_step_without_reset, key, state, action, params)
        return observation, state, reward, terminated, info

    def _run(self, step: Callable[..., Step], key: Array, state: State, action: Any, params: Params | None) -> Step:
        if key is not None:
            _check_key(key)
        if np.size(action) != 1:
            _check_one_env("the action", action)
        return self._own(*step(self.family, key, state, action, self._params(params, state)))

    def reset(self, key: Array, params: Params | None = None) -> tuple[Observation, State]:
        return self.reset_env(key, self._params(params))

    def reset_to(self, key: Any, params: Params | None = None, **chosen: Any) -> tuple[Observation, State]:
        """Start on a chosen `site` and `goal`, by index, with a chosen `profile`, and draw whatever is not given.

        `profile` is a dict of values that the bank knows, or `world.encode_profile(...)`, which takes any.
        `goal` may also be `world.encode_goal(...)`. After either call use fresh `default_params`.
        """
        chosen = self.world.checked_start({name: value for name, value in chosen.items() if value is not None})
        observation, state = self._start(key, params, chosen)
        self._params(params, state)
        return observation, state

    def reset_to_level(self, key: Array, level: Any, params: Params | None = None) -> tuple[Observation, State]:
        """Start on a design that is compiled on the device. Auto-reset then replays that level."""
        return self.reset_env(key, self._params(params).replace(level=level))

    def step(self, key: Array, state: State, action: ArrayLike, params: Params | None = None) -> Step:
        """One step. When the episode ends, the observation and state are already the next episode's."""
        if not overrides(self, Env, "step_env", "reset_env", "step_without_reset"):
            return self._run(_step, key, state, action, params)
        first = self.reset_env(key, replaying(state, self._params(params)))
        return auto_reset(self.step_without_reset(key, state, action, params), first)

    def step_without_reset(self, key: Any, state: State, action: ArrayLike, params: Params | None = None) -> Step:
        """Like `step`, but an episode that has ended stays as it is, and pays 0."""
        if not overrides(self, Env, "step_env"):
            return self._run(_step_without_reset, key, state, action, params)
        params = self._params(params)
        observation, state, reward, terminated, info = self.step_env(key, state, action, params)
        return observation, state, reward, terminated, state.time >= params.max_steps_in_episode, info

    def get_obs(self, state: State, params: Params | None = None, key: Array | None = None) -> Observation:
        return _observe(self.family, state, self._params(params, state))

    def expert_action(self, state: State, params: Params | None = None) -> Array:
        """A winning action. This is an oracle: it sees the state, so it is no baseline for a policy."""
        return _call(self.family, "expert", state.scene, self._params(params, state))

    def random_action(self, key: Array, observation: Observation) -> Array:
        """Uniform over the actions that the mask allows."""
        _check_key(key)
        _check_one_env("the observation's time_step", observation["time_step"], (1,))
        return _call(self.family, "random_action", key, observation)

    def action_mask(self, observation: Observation) -> Array:
        """[..., num_actions] bool. It hides padding only: traps and wrong pairings are valid."""
        return self.family.action_mask(observation)

    def dense_observation(self, compact: Observation, params: Params | None = None) -> Observation:
        if not hasattr(self.family, "densify"):
            raise InputError(f"{self.name} has no dense observation; only Forms-v0, Shop-v0 and Checkout-v0 have")
        _check_one_env("the observation's time_step", compact["time_step"], (1,))
        dense = _call(self.family, "densify", compact, self._params(params).tables)
        return dense | {"time_step": compact["time_step"]}

    def describe(self, observation: Observation) -> str:
        """One env's observation in words, on the host."""
        _check_one_env("the observation's time_step", observation["time_step"], (1,))
        return self.world.describe(jax.device_get(observation))

    def describe_action(self, action: Any, observation: Observation) -> str:
        """What `action` means on the page that `observation` shows."""
        _check_one_env("the observation's time_step", observation["time_step"], (1,))
        return self.world.describe_action(np.asarray(action).item(), jax.device_get(observation))

    def shapes(self, params: Params | None = None) -> tuple[PyTree, PyTree]:
        """Those of one env's observation and state."""
        params = self.host_params if params is None else params
        return jax.eval_shape(lambda params: self.reset_env(jax.random.key(0), params), params)

    def observation_bounds(self, params: Params | None = None) -> dict[str, Bounds]:
        return self.family.bounds(self.shapes(params)[0], (self.host_params if params is None else params).tables)
