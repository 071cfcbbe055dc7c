"""The options of `make` that every env takes, and checks on sizes."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from gwob_jax import limits
from gwob_jax.core.state import Params
from gwob_jax.errors import InputError
from gwob_jax.files.values import as_float, as_int

REWARD_SETTINGS = tuple(field.name for field in dataclasses.fields(Params) if field.default is not None)


def reward_settings(defaults: Mapping[str, float], options: Mapping[str, Any]) -> dict[str, Any]:
    settings = dict(defaults) | {name: as_float(options[name], name) for name in REWARD_SETTINGS if name in options}
    limit = options.get("step_limit", settings.get("max_steps_in_episode", Params.max_steps_in_episode))
    return settings | {"max_steps_in_episode": size_option({"step_limit": limit}, "step_limit", 0, 2**31 - 1)}


def size_option(options: Mapping[str, Any], name: str, default: int, limit: int) -> int:
    size = as_int(options.get(name, default), name)
    if size < 1:
        raise InputError(f"{name} must be at least 1, got {size}")
    limits.check(name, size, limit)
    return size
