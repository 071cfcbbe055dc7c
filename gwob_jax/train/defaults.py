"""The training settings that each env gets unless they are given."""

from collections.abc import Sequence
from typing import Any

from gwob_jax.ids import CHECKOUT, CHECKOUT_V1, FORMS, MINIWOB, SHOP, SHOP_GAMMA, SHOP_V1, SITES

TRAINING_INSTANCES, TRAINING_SITES = 200, "train:20000"
FOR_HARD_DESIGNS: dict[str, dict[str, Any]] = {
    FORMS: {"network": "matching", "steps": 3_000_000},
    CHECKOUT: {"network": "matching"},
}

# Reading a product's tabs pays off late, and a policy that stops exploring settles for the first result.
_SHOPPING = {"gamma": SHOP_GAMMA, "gae_lambda": 0.93, "entropy_weight": 0.2, "row_entropy_weight": 0.01}
_PAGES = {
    "network": "page",
    "curriculum": "unlearned",
    "rollout_steps": 16,
    "learning_rate": 4e-3,
    "max_grad_norm": 1.0,
    "gamma": 0.9,
    "bootstrap_time_outs": False,  # the observation shows the time, so running out of it is part of the task
    "word_dropout": 0.1,
    "eval_every": 50_000,
}
_MINIWOB = _PAGES | {"tokens": 16, "word_width": 16, "entropy_weight": 0.05, "row_entropy_weight": 0.05}
# Whether a product fits is learned mostly by the critic, which therefore weighs more.
_READING_SHOPS = _PAGES | {"gamma": 0.98, "gae_lambda": 0.85, "entropy_weight": 0.06, "value_weight": 4.0}

BY_ENV: dict[str, dict[str, Any]] = {
    FORMS: {"steps": 1_000_000},
    SHOP: _SHOPPING | {"steps": 4_000_000},
    CHECKOUT: _SHOPPING | {"steps": 8_000_000},
    MINIWOB: _MINIWOB | {"steps": 2_500_000},
    SITES: _PAGES | {"steps": 5_000_000, "word_dropout": 0.25, "learning_rate": 3e-3},
    SHOP_V1: _READING_SHOPS | {"steps": 6_000_000},
    CHECKOUT_V1: _READING_SHOPS | {"steps": 6_000_000},
}

# These two are far slower than `page`, so their runs are short.
_BY_NETWORK: dict[str, dict[str, Any]] = {
    "reader": {
        "steps": 900_000,
        "width": 48,
        "num_envs": 128,
        "rollout_steps": 8,
        "value_weight": 0.1,
        "max_grad_norm": 1.0,
        "checkpoint_every": 100_000,
    },
    "shopper": {
        "steps": 1_500_000,
        "num_envs": 64,
        "learning_rate": 4e-3,
        "gamma": SHOP_GAMMA,
        "gae_lambda": 0.93,
        "entropy_weight": 0.01,
        "row_entropy_weight": 0.01,
        "max_grad_norm": 1.0,
    },
}


def defaults_for(env_ids: Sequence[str], network: str | None = None) -> dict[str, Any]:
    """A mix gets the steps of all its parts, and else the settings of the one that needs the most steps."""
    if network in _BY_NETWORK:
        return _BY_NETWORK[network]
    parts = [BY_ENV.get(env_id, BY_ENV[FORMS]) for env_id in env_ids]
    return max(parts, key=lambda part: part["steps"]) | {"steps": sum(part["steps"] for part in parts)}
