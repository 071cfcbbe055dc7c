"""What any number of text sessions share: one catalogue, its tables and its search."""

import functools
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from gwob_jax import limits
from gwob_jax.adapters.packing import Packed
from gwob_jax.catalog.goals import webshop_goal
from gwob_jax.catalog.products import Goal, Product
from gwob_jax.catalog.reading import load_catalog
from gwob_jax.compiler import tables
from gwob_jax.compiler.config import ShopSizes
from gwob_jax.compiler.tables import Tables
from gwob_jax.design.reading import load_designs
from gwob_jax.design.shop import load_shop_design
from gwob_jax.env.factory import config_for, reward_settings, sizes_to_fit
from gwob_jax.env.state import Params
from gwob_jax.env.world import ShopWorld
from gwob_jax.errors import InputError, located, unknown
from gwob_jax.files.values import as_int
from gwob_jax.ids import CHECKOUT, SHOP
from gwob_jax.render.shop_text import RENDERERS

_REWARDS = ("webshop", "verifier")
_GOAL_ORDER_SEED = 233


def _without_looks(full: Tables) -> Tables:
    assert full.shop is not None
    shop, words = full.shop.replace(listings=None, tasks=None), full.words.replace(labels=None, texts=None, hashes=None)
    return full.replace(shop=shop, words=words, looks=None, recipes=None)


def _count(value: Any, what: str) -> int:
    if (count := as_int(value, what)) < 0:
        raise InputError(f"{what} must be at least 0, got {count}")
    return count


class TextShop:
    """The arguments are WebAgentTextEnv's."""

    def __init__(
        self,
        observation_mode: str = "html",
        file_path: Any = None,
        *,
        num_products: int | None = None,
        human_goals: bool | int | None = False,
        limit_goals: int | None = -1,
        filter_goals: Callable[[int, dict[str, Any]], bool] | None = None,
        show_attrs: bool = False,
        num_prev_obs: int = 0,
        num_prev_actions: int = 0,
        prices: Mapping[str, float] | None = None,
        search: Callable[[str], Iterable[str]] | None = None,
        reward: str = "webshop",
        split: str = "all",
        checkout: Any = False,
        shop: Any = None,
        step_limit: int | None = None,
        shaping_gamma: float | None = None,
        shaping_weight: float | None = None,
        seed: int = 0,
    ) -> None:
        if observation_mode not in RENDERERS:
            raise unknown("observation mode", observation_mode, RENDERERS)
        if reward not in _REWARDS:
            raise unknown("reward", reward, _REWARDS)
        self.mode, self.reward, self.show_attrs, self.seed = observation_mode, reward, bool(show_attrs), seed
        self.num_prev_obs = _count(num_prev_obs, "num_prev_obs")
        self.num_prev_actions = _count(num_prev_actions, "num_prev_actions")
        self._search = search
        self.catalog = load_catalog(
            file_path, seed=seed, human_goals=bool(human_goals), prices=prices, num_products=num_products
        )
        goals = self.catalog.goals_of(split)
        random.Random(_GOAL_ORDER_SEED).shuffle(goals)
        if filter_goals:
            goals = [goal for i, goal in enumerate(goals) if filter_goals(i, webshop_goal(goal))]
        self.goals = goals if limit_goals is None or limit_goals < 0 else goals[:limit_goals]

        self.design = load_shop_design(shop)
        env_id = SHOP if checkout is False or checkout is None else CHECKOUT
        designs = load_designs("checkout" if checkout is True else checkout) if env_id == CHECKOUT else []
        sizes = ShopSizes(limits.REQUIREMENTS, self.design.results_per_page, self.design.max_results)
        config = config_for(env_id, sizes_to_fit(designs), sizes)
        most_options = max(len(product.buttons()) for product in self.catalog.products)
        missing = max(most_options - config.shop_places.options, 2 * sizes.results_per_page + 3 - config.elements, 0)
        self.config = replace(config, elements=config.elements + missing)
        self.world = ShopWorld(self.config, designs, self.design, self.catalog, [], ranked=False)
        self.world.compiler.expect(self.goals)
        chosen = {
            "step_limit": step_limit or 2**31 - 1,
            "shaping_gamma": shaping_gamma,
            "shaping_weight": shaping_weight,
        }
        self._settings = reward_settings(env_id, {name: value for name, value in chosen.items() if value is not None})
        self.step_limit = self._settings["max_steps_in_episode"]
        self._params: tuple[Params, Params] | None = None
        self._tasks: dict[Goal, Packed] = {}

    def _current_params(self) -> tuple[Params, Params]:
        tables = self.world.tables
        if self._params is None or self._params[0].tables is not tables:
            settings = jax.device_put(Params(**self._settings))
            self._params = settings.replace(tables=tables), settings.replace(tables=_without_looks(tables))
        return self._params

    @property
    def params(self) -> Params:
        return self._current_params()[0]

    @property
    def rule_params(self) -> Params:
        """Enough for a transition, in half as many arrays."""
        return self._current_params()[1]

    def task_of(self, goal: Goal) -> Packed:
        if goal not in self._tasks:
            if len(self._tasks) > 4096:
                self._tasks.clear()
            self._tasks[goal] = Packed.of(self.world.encode_goal(goal))
        return self._tasks[goal]

    def price(self, product: Product) -> str:
        return product.listed_price if self.reward == "webshop" and product.listed_price else product.price

    def search(self, keywords: str) -> np.ndarray:
        """[max_results] int32 products, ABSENT where unused."""
        limits.check("characters in a search", len(keywords), limits.INSTRUCTION_CHARACTERS)
        most = self.design.max_results
        found: Sequence[int] | np.ndarray
        if self._search is None:
            found = self.world.compiler.engine(keywords, most)
        else:
            try:
                found = [self.catalog.position(id) for id in list(self._search(keywords))[:most]]
            except InputError as error:  # the caller's mistake, which must not pass as the agent's invalid action
                raise LookupError(f"the search function gave a product that the catalogue lacks: {error}") from None
        results = np.full(most, tables.ABSENT, np.int32)
        results[: len(found)] = found
        return results

    @functools.cached_property
    def webshop_goals(self) -> list[dict[str, Any]]:
        return [webshop_goal(goal) for goal in self.goals]

    def goal_from(self, choice: Any) -> Goal:
        """From an index into `goals`, an instruction, or a goal's dict."""
        if isinstance(choice, int | np.integer):
            if not -len(self.goals) <= choice < len(self.goals):
                raise InputError(f"there is no goal {choice}: the shop has {len(self.goals)}")
            return self.goals[choice]
        with located("goal"):
            return self.world.goal_from(choice)
