"""Registers the envs with gymnax and Gymnasium once those are imported, which takes seconds."""

import functools
from typing import Any

import wrapt

from gwob_jax.ids import ENV_IDS

_ADAPTERS = "gwob_jax.adapters"
_ORIGINAL_IDS: dict[str, dict[str, Any]] = {
    "WebNavigation-v0": {},
    **{f"WebNavigation-Difficulty-0{level}-v0": {"difficulty": level} for level in (1, 2, 3)},
}


def _make_env(env_id: str, **options: Any) -> Any:
    from gwob_jax.env.factory import make

    return make(env_id, **options)[0]


def _register_with_gymnax(gymnax: Any) -> None:
    for env_id in ENV_IDS:
        if env_id not in gymnax.registered_envs:
            gymnax.register(env_id, functools.partial(_make_env, env_id))


def _register_with_gymnasium(gymnasium: Any) -> None:
    ours = f"{_ADAPTERS}.gymnasium_envs:GymnasiumEnv", f"{_ADAPTERS}.gymnasium_envs:GymnasiumVectorEnv"
    original = f"{_ADAPTERS}.a2perf:make_registered", f"{_ADAPTERS}.a2perf:make_registered_vector"
    specs = {env_id: (ours, {"env_id": env_id}) for env_id in ENV_IDS}
    specs |= {env_id: (original, arguments) for env_id, arguments in _ORIGINAL_IDS.items()}
    for env_id, ((single, vector), arguments) in specs.items():
        if env_id not in gymnasium.registry:
            gymnasium.register(env_id, single, vector_entry_point=vector, kwargs=arguments)


def register() -> None:
    wrapt.register_post_import_hook(_register_with_gymnax, "gymnax")
    wrapt.register_post_import_hook(_register_with_gymnasium, "gymnasium")
