"""Registers the envs with gymnax, Gymnasium and Gym once those are imported.

Importing gymnax here would start JAX's backend, after which a process can neither join a cluster nor fork.
"""

import functools
from typing import Any

import wrapt

from gwob_jax.ids import ENV_IDS, READING_IDS

_COMPAT = "gwob_jax.compat"
_ORIGINAL_IDS: dict[str, dict[str, Any]] = {
    "WebNavigation-v0": {},
    **{f"WebNavigation-Difficulty-0{level}-v0": {"difficulty": level} for level in (1, 2, 3)},
}


def _make_env(env_id: str, **options: Any) -> Any:
    from gwob_jax.compat.gymnax.making import make

    return make(env_id, **options)[0]


def _register_with_gymnax(gymnax: Any) -> None:
    for env_id in ENV_IDS:
        if env_id not in gymnax.registered_envs:
            gymnax.register(env_id, functools.partial(_make_env, env_id))


def _register_with_gymnasium(gymnasium: Any) -> None:
    ours = f"{_COMPAT}.gymnasium.single:GymnasiumEnv", f"{_COMPAT}.gymnasium.vector:GymnasiumVectorEnv"
    original = f"{_COMPAT}.a2perf.env:make_registered", f"{_COMPAT}.a2perf.env:make_registered_vector"
    specs = {env_id: (ours, {"env_id": env_id}) for env_id in ENV_IDS}
    specs |= {env_id: (original, arguments) for env_id, arguments in _ORIGINAL_IDS.items()}
    for env_id, ((single, vector), arguments) in specs.items():
        if env_id not in gymnasium.registry:
            gymnasium.register(env_id, single, vector_entry_point=vector, kwargs=arguments)
    for env_id in READING_IDS:
        # These are other tasks than the v0 shops. As later versions, they would have Gymnasium call those out of date.
        spec = gymnasium.registry[env_id]
        spec.name, spec.version = env_id, None
    _register_webshop(gymnasium)


def _register_webshop(gym: Any) -> None:
    """Its `step` gives four values, so none of the usual wrappers may go around it."""
    env_id, registration = "WebAgentTextEnv-v0", gym.envs.registration
    if not isinstance(registration.registry, dict) or env_id in registration.registry:  # a dict since Gym 0.24
        return
    bare = {"order_enforce": False, "disable_env_checker": True}
    known = {name: value for name, value in bare.items() if name in registration.EnvSpec.__dataclass_fields__}
    gym.register(env_id, entry_point=f"{_COMPAT}.webshop.env:WebAgentTextEnv", **known)


def register() -> None:
    wrapt.register_post_import_hook(_register_with_gymnax, "gymnax")
    wrapt.register_post_import_hook(_register_with_gymnasium, "gymnasium")
    wrapt.register_post_import_hook(_register_webshop, "gym")
