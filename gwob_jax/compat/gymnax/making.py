"""`gwob_jax.make`. It is what imports gymnax, which takes seconds and starts JAX's backend."""

from typing import Any

import jax

from gwob_jax.core.env import Env
from gwob_jax.core.family import Family
from gwob_jax.core.state import Params
from gwob_jax.registry import make_env


def make(env_id: str | Family, **options: Any) -> tuple[Env, Params]:
    """A gymnax env and its parameters, from an id or from a Family of your own.

    Ids with commas between them give a mix of those envs. docs/environments.md leads to each env's options.

    Example:
        forms, forms_params = gwob_jax.make("Forms-v0", difficulty=2)
    """
    plain = make_env(env_id, **options)
    with jax.ensure_compile_time_eval():  # gymnax makes arrays as it is imported, and the caller may be tracing
        from gwob_jax.compat.gymnax.env import GymnaxEnv

    env = GymnaxEnv(plain.name, plain.world, plain.settings)
    return env, env.default_params
