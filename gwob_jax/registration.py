"""Registers a user's env here, and every env with gymnax, Gymnasium and Gym once those are imported.

Importing gymnax here would start JAX's backend, after which a process can neither join a cluster nor fork.
"""

import functools
import inspect
import re
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

import wrapt

from gwob_jax.envs import ENVS, PAGE_REWARDS, PAGE_TRAINING, EnvRecord, make
from gwob_jax.errors import InputError

if TYPE_CHECKING:
    from gwob_jax.core.world import World

_COMPAT = "gwob_jax.compat"
_SHIPPED = frozenset(ENVS)
_ORIGINAL_IDS: dict[str, dict[str, Any]] = {
    "WebNavigation-v0": {},
    **{f"WebNavigation-Difficulty-0{level}-v0": {"difficulty": level} for level in (1, 2, 3)},
}


def register(
    env_id: str,
    build: Callable[..., Any],
    rewards: Mapping[str, Any] | None = None,
    training: Mapping[str, Any] | None = None,
) -> None:
    """Give an env of your own an id, which then works wherever a shipped one does.

    `build` gives its tasks as a list of Sites, or else a Family. Its parameters are the env's options, and one named
    `split` gets "train" in a run and "test" in an evaluation. `rewards` are its default settings of the reward, with
    `step_limit`, and `training` those of a run. What they leave out is as in Sites-v0.

    Example:
        gwob_jax.register("Generated-v0", lambda count=4: [gwob_jax.generate_site(seed) for seed in range(count)])
    """
    if env_id in _SHIPPED or not re.fullmatch(r"\w[\w.-]*", env_id):
        raise InputError(f"cannot register {env_id!r}: an id is a name such as Mine-v0, and no shipped one")
    options, rewards = tuple(inspect.signature(build).parameters), dict(rewards or {})
    if "step_limit" in rewards:
        rewards["max_steps_in_episode"] = rewards.pop("step_limit")
    ENVS[env_id] = EnvRecord(
        functools.partial(_own_world, build),
        options,
        PAGE_REWARDS | rewards,
        {**PAGE_TRAINING, "steps": 500_000, **(training or {})},
        training_options={"split": "train"} if "split" in options else {},
        held_out=lambda designs: {"split": "test"} if "split" in options else {},
    )
    tell_other_libraries()


def _own_world(build: Callable[..., Any], step_limit: int, **options: Any) -> "World":
    from gwob_jax.core.family import Family
    from gwob_jax.core.world import World
    from gwob_jax.sites.world import site_world

    built = build(**options)
    return World(built) if isinstance(built, Family) else site_world(step_limit, designs=built)


def _register_with_gymnax(gymnax: ModuleType) -> None:
    for env_id in ENVS:
        if env_id not in gymnax.registered_envs:
            gymnax.register(env_id, lambda env_id=env_id, **options: make(env_id, **options)[0])


def _register_with_gymnasium(gymnasium: ModuleType) -> None:
    ours = f"{_COMPAT}.gymnasium.single:GymnasiumEnv", f"{_COMPAT}.gymnasium.vector:GymnasiumVectorEnv"
    original = f"{_COMPAT}.a2perf.env:make_registered", f"{_COMPAT}.a2perf.env:make_registered_vector"
    specs = {env_id: (ours, {"env_id": env_id}) for env_id in ENVS}
    specs |= {env_id: (original, arguments) for env_id, arguments in _ORIGINAL_IDS.items()}
    for env_id, ((single, vector), arguments) in specs.items():
        if env_id not in gymnasium.registry:
            gymnasium.register(env_id, single, vector_entry_point=vector, kwargs=arguments)
        # A v1 is another task than its v0. As a later version, it would have Gymnasium call that one out of date.
        if (spec := gymnasium.registry[env_id]).version:
            spec.name, spec.version = env_id, None
    _register_webshop(gymnasium)


def _register_webshop(gym: ModuleType) -> None:
    """Its `step` gives four values, so none of the usual wrappers may go around it."""
    env_id, registration = "WebAgentTextEnv-v0", gym.envs.registration
    if not isinstance(registration.registry, dict) or env_id in registration.registry:  # a dict since Gym 0.24
        return
    bare = {"order_enforce": False, "disable_env_checker": True}
    known = {name: value for name, value in bare.items() if name in registration.EnvSpec.__dataclass_fields__}
    gym.register(env_id, entry_point=f"{_COMPAT}.webshop.env:WebAgentTextEnv", **known)


def tell_other_libraries() -> None:
    wrapt.register_post_import_hook(_register_with_gymnax, "gymnax")
    wrapt.register_post_import_hook(_register_with_gymnasium, "gymnasium")
    wrapt.register_post_import_hook(_register_webshop, "gym")
