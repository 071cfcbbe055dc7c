"""An env as pure functions over the rules."""

import functools
from collections.abc import Mapping
from typing import Any

import jax

from gwob_jax.compiler.config import Config
from gwob_jax.compiler.levels import Level, check_levels_fit
from gwob_jax.compiler.tables import Array, Task
from gwob_jax.env import expert
from gwob_jax.env.dense import densify
from gwob_jax.env.observation import Observation, action_mask, observe
from gwob_jax.env.reset import initial_state, reset_if
from gwob_jax.env.spaces import Bounds, observation_bounds
from gwob_jax.env.state import Params, State
from gwob_jax.env.transition import transition
from gwob_jax.env.world import ShopWorld, World
from gwob_jax.errors import InputError

Step = tuple[Observation, State, Array, Array, Array, dict[str, Any]]

_jit = functools.partial(jax.jit, static_argnums=0)


def observation_of(config: Config, state: State, params: Params) -> Observation:
    compact = observe(config, state, params)
    return densify(config, compact, params.tables) if config.dense else compact


@_jit
def _reset(config: Config, key: Array, params: Params, *chosen: Any) -> tuple[Observation, State]:
    state = initial_state(config, key, params, *chosen)
    return observation_of(config, state, params), state


@_jit
def _step_without_reset(config: Config, state: State, action: Array, params: Params) -> Step:
    state, *rest = transition(config, state, action, params)
    return observation_of(config, state, params), state, *rest  # type: ignore[return-value]


@_jit
def _step(config: Config, key: Array, state: State, action: Array, params: Params) -> Step:
    final, reward, terminated, truncated, info = transition(config, state, action, params)
    # Choosing the state and then observing builds one observation; XLA drops the other unless it is used.
    state = reset_if(config, params, terminated | truncated, key, final, final.level)
    info |= {"terminated": terminated, "truncated": truncated}
    info["final_observation"] = observation_of(config, final, params)
    return observation_of(config, state, params), state, reward, terminated, truncated, info


_observe = _jit(observation_of)
_expert_action = _jit(expert.expert_action)
_random_action = _jit(expert.random_action)
_densify = _jit(densify)


class WebEnv:
    """Forms-v0, Shop-v0 and Checkout-v0. Build one with `gwob_jax.make`.

    Observation: a dict of [E] arrays for the page's elements and [R] arrays for the requirement rows.
    Action: one int32, `row * E + element`; the element alone in conceptual mode. Any int32 is safe.
    Reward: `params.success_reward` or `failure_reward` at the end, less penalties, plus shaping.
    Ending: `terminated` by submitting, buying or leaving the site; `truncated` at the step limit.

    docs/environments.md lists every key with its shape.
    """

    def __init__(self, name: str, world: World, settings: Mapping[str, float]) -> None:
        self._name, self.world, self.settings = name, world, dict(settings)
        self.config = world.config
        self._is_baked_in = False  # whether a trace holds this env's own params as constants

    def __eq__(self, other: object) -> bool:
        """Envs with the same sizes and rules share a trace as static arguments, unless it holds one's params."""
        if not isinstance(other, WebEnv) or self.config != other.config:
            return False
        return self is other or not (self._is_baked_in or other._is_baked_in)

    def __hash__(self) -> int:
        return hash(self.config)

    @property
    def name(self) -> str:
        return self._name

    @property
    def default_params(self) -> Params:
        self._is_baked_in |= isinstance(jax.lax.iota("int32", 1), jax.core.Tracer)
        with jax.ensure_compile_time_eval():
            return Params(tables=self.world.tables, **self.settings)  # type: ignore[arg-type]

    @property
    def num_actions(self) -> int:
        return self.config.num_actions

    def _or_default(self, params: Params | None) -> Params:
        return self.default_params if params is None else params

    def reset(self, key: Array, params: Params | None = None) -> tuple[Observation, State]:
        return _reset(self.config, key, self._or_default(params))

    def reset_to(
        self,
        key: Array,
        params: Params | None = None,
        *,
        site: Array | None = None,
        goal: Array | Task | None = None,
        profile: Array | Mapping[str, Any] | None = None,
    ) -> tuple[Observation, State]:
        """Start on a chosen site and goal, by index, and draw whatever is not given.

        `profile` is a dict of values that the bank knows, or `world.encode_profile(...)`, which takes any.
        `goal` may also be `world.encode_goal(...)`. After either call use fresh `default_params`.
        """
        params = self._or_default(params)
        goals = self.world.goals if isinstance(self.world, ShopWorld) else []
        for what, index, count in (("site", site, len(self.world.designs)), ("goal", goal, len(goals))):
            if isinstance(index, int) and not 0 <= index < count:
                raise InputError(f"there is no {what} {index}: the env has {count}")
        if isinstance(profile, Mapping):
            if site is None:
                raise InputError("a profile needs its site")
            if unknown := [v for v in profile.values() if isinstance(v, str) and v not in self.world.library.texts.ids]:
                raise InputError(f"params do not hold the value {unknown[0]!r}; add it with world.encode_profile")
            profile = self.world.encode_profile(self.world.designs[int(site)], profile)
        return _reset(self.config, key, params, site, goal, profile)

    def reset_to_level(self, key: Array, level: Level, params: Params | None = None) -> tuple[Observation, State]:
        """Start on a design that is compiled on the device. Auto-reset then replays that level."""
        check_levels_fit(self.config)
        return _reset(self.config, key, self._or_default(params), level)

    def step(self, key: Array, state: State, action: Array, params: Params | None = None) -> Step:
        """One step. When the episode ends, the observation and state are already the next episode's."""
        return _step(self.config, key, state, action, self._or_default(params))

    def step_without_reset(self, key: Array, state: State, action: Array, params: Params | None = None) -> Step:
        """Like `step`, but an ended episode stays ended. The rules draw nothing, so `key` is unused."""
        return _step_without_reset(self.config, state, action, self._or_default(params))

    def get_obs(self, state: State, params: Params | None = None, key: Array | None = None) -> Observation:
        return _observe(self.config, state, self._or_default(params))

    def expert_action(self, state: State, params: Params | None = None) -> Array:
        """A winning action. This is an oracle: it sees the state, so it is no baseline for a policy."""
        return _expert_action(self.config, state, self._or_default(params))

    def random_action(self, key: Array, observation: Observation) -> Array:
        """Uniform over the actions that the mask allows."""
        return _random_action(self.config, key, observation)

    def action_mask(self, observation: Observation) -> Array:
        """[..., num_actions] bool. It hides padding only: traps and wrong pairings are valid."""
        return action_mask(observation, self.config.conceptual)

    def dense_observation(self, compact: Observation, params: Params | None = None) -> Observation:
        return _densify(self.config, compact, self._or_default(params).tables)

    def observation_bounds(self, params: Params | None = None) -> dict[str, Bounds]:
        params = Params(tables=self.world.host_tables) if params is None else params  # this starts no backend
        shapes, _ = jax.eval_shape(lambda params: self.reset(jax.random.key(0), params), params)
        return observation_bounds(shapes, params.tables)
