"""A run that starts with the weights of an earlier policy."""

from collections.abc import Mapping
from typing import Any

import jax
import jax.numpy as jnp

from gwob_jax.errors import InputError
from gwob_jax.train.checkpoints import by_path, like
from gwob_jax.train.policy import Policy
from gwob_jax.train.ppo import TrainState

_OF_THE_WEIGHTS = ("network", "width", "word_width", "read_text", "use_conceptual", "fields")


def inherited_settings(policy: Policy, given: Mapping[str, Any]) -> dict[str, Any]:
    """Its network; and unless another env is named, its env too."""
    settings = policy.settings
    inherited = {name: getattr(settings, name) for name in _OF_THE_WEIGHTS}
    if "env" not in given and "env" not in settings.own:
        inherited["env"] = settings.env
        if not given.keys() & {"designs", "difficulty", "catalog", "tasks"}:
            inherited |= settings.given_env_options()
    return inherited


def first_weights(policy: Policy, source: str, state: TrainState) -> Any:
    """The policy's weights for each seed, in the shapes of `state`, which may be abstract."""
    seeds = len(jax.tree.leaves(state.weights)[0])
    stacked = jax.tree.map(lambda weight: jnp.broadcast_to(weight, (seeds, *weight.shape)), policy.weights)
    try:
        return like(state.weights, by_path(stacked))
    except (KeyError, ValueError) as error:
        raise InputError(f"cannot start from {source}: its weights do not fit this run's network: {error}") from None
