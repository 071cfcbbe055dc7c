"""How an env speaks: its page format, its reward, and its limit on replies."""

from typing import Any

from gwob_jax.compat.webshop.pages import RENDERERS
from gwob_jax.core.options import reward_settings
from gwob_jax.envs import ENVS
from gwob_jax.errors import InputError, unknown
from gwob_jax.files.values import as_int
from gwob_jax.shop.catalog.products import Product


def _count(value: Any, what: str) -> int:
    if (count := as_int(value, what)) < 0:
        raise InputError(f"{what} must be at least 0, got {count}")
    return count


class TextProtocol:
    """The arguments of WebAgentTextEnv that envs on one server need not share."""

    def __init__(
        self,
        env_id: str,
        mode: str,
        *,
        reward: str = "webshop",
        num_prev_obs: int = 0,
        num_prev_actions: int = 0,
        step_limit: int | None = None,
        shaping_gamma: float | None = None,
        shaping_weight: float | None = None,
    ) -> None:
        if mode not in RENDERERS:
            raise unknown("observation mode", mode, RENDERERS)
        if reward not in ("webshop", "verifier"):
            raise unknown("reward", reward, ("webshop", "verifier"))
        self.mode, self.reward = mode, reward
        self.num_prev_obs = _count(num_prev_obs, "num_prev_obs")
        self.num_prev_actions = _count(num_prev_actions, "num_prev_actions")
        given = {"shaping_gamma": shaping_gamma, "shaping_weight": shaping_weight}
        # Trainers of language models sum rewards without a discount.
        options = {"step_limit": step_limit or 2**31 - 1, "shaping_gamma": 1.0}
        self.settings = reward_settings(
            ENVS[env_id].rewards, options | {k: value for k, value in given.items() if value is not None}
        )
        self.step_limit = self.settings["max_steps_in_episode"]

    def price(self, product: Product) -> str:
        return product.listed_price if self.reward == "webshop" and product.listed_price else product.price
