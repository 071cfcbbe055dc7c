"""What any number of text envs can share: one catalogue, its goals, its tables and its search."""

import copy
import functools
import itertools
import random
import threading
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np

from gwob_jax import limits
from gwob_jax.classic.dom.tables import ABSENT
from gwob_jax.classic.forms.bank import sizes_to_fit
from gwob_jax.classic.forms.design.reading import load_designs
from gwob_jax.classic.forms.tables import FormTables
from gwob_jax.classic.making import config_for, shop_world
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.compat.webshop.records import goal_record, product_record
from gwob_jax.envs import CHECKOUT, SHOP
from gwob_jax.errors import GwobWarning, InputError, located
from gwob_jax.host.packing import Packed
from gwob_jax.shop.catalog.products import Goal
from gwob_jax.shop.catalog.reading import load_catalog
from gwob_jax.shop.catalog.webshop_score import webshop_score
from gwob_jax.shop.design import load_shop_design
from gwob_jax.shop.places import ShopSizes

BASE_URL = "http://127.0.0.1:3000"  # how WebShop names its pages; nothing listens there
_GOAL_ORDER_SEED = 233
_PAGE_NAMES = ("search_results", "item_page", "item_sub_page", "done")
_GROWING = threading.RLock()  # envs on several threads may each bring a new goal


def _without_looks(full: FormTables) -> FormTables:
    """Enough for a transition, in half as many arrays."""
    shop, words = full.shop.replace(listings=None, tasks=None), full.words.replace(labels=None, texts=None, hashes=None)
    return full.replace(shop=shop, words=words, looks=None, roles=None, recipes=None)


class Server:
    """It stands for WebShop's SimServer, and has the attributes that programs read there."""

    def __init__(
        self,
        file_path: Any = None,
        *,
        attr_path: Any = None,
        encoding: str | None = None,
        num_products: int | None = None,
        human_goals: bool | int | None = False,
        limit_goals: int | None = -1,
        filter_goals: Callable[[int, dict[str, Any]], bool] | None = None,
        show_attrs: bool = False,
        prices: Mapping[str, float] | None = None,
        search: Callable[[str], Iterable[str]] | None = None,
        split: str = "all",
        checkout: Any = False,
        shop: Any = None,
        seed: int = 0,
    ) -> None:
        if file_path is None and num_products:
            message = "without file_path these are the bundled catalogue's products, and not WebShop's"
            warnings.warn(message, GwobWarning, stacklevel=4)
        self.show_attrs, self._search, self._human_goals = bool(show_attrs), search, bool(human_goals)
        self.catalog = load_catalog(
            file_path, seed=seed, human_goals=bool(human_goals), prices=prices, num_products=num_products,
            attr_path=attr_path, encoding=encoding,
        )  # fmt: skip
        goals = self.catalog.goals_of(split)
        random.Random(_GOAL_ORDER_SEED).shuffle(goals)
        if filter_goals:
            goals = [goal for i, goal in enumerate(goals) if filter_goals(i, self.record_of(goal))]
        self._goals = goals if limit_goals is None or limit_goals < 0 else goals[:limit_goals]

        self.design = load_shop_design(shop, encoding)
        self.env_id = SHOP if checkout is False or checkout is None else CHECKOUT
        designs = (
            load_designs("checkout" if checkout is True else checkout, encoding) if self.env_id == CHECKOUT else []
        )
        sizes = ShopSizes(limits.REQUIREMENTS, self.design.results_per_page, self.design.max_results)
        config = config_for(sizes_to_fit(designs), sizes, has_forms=self.env_id == CHECKOUT)
        most_options = max(len(product.buttons()) for product in self.catalog.products)
        missing = max(most_options - places_of(config).options, 2 * sizes.results_per_page + 3 - config.elements, 0)
        self.config = replace(config, elements=config.elements + missing)
        self.world = shop_world(self.config, designs, self.design, self.catalog, [], ranked=False)
        self.world.compiler.expect(self._goals)
        self._tasks: dict[Goal, Packed] = {}
        self._rule_tables: list[Any] = [None, None]  # copies of the server share it
        self.user_sessions: dict[str, dict[str, Any]] = {}
        self.assigned_instruction_text: str | None = None

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """Only the sessions are copied; the rest never changes its meaning."""
        return self.with_sessions(copy.deepcopy(self.user_sessions, memo))

    def with_sessions(self, user_sessions: dict[str, dict[str, Any]]) -> Self:
        twin = copy.copy(self)
        twin.user_sessions = user_sessions
        return twin

    @property
    def rule_tables(self) -> FormTables:
        with _GROWING:
            if (tables := self.world.tables) is not self._rule_tables[0]:
                self._rule_tables[:] = tables, _without_looks(tables)
            return self._rule_tables[1]

    def task_of(self, goal: Goal) -> Packed:
        with _GROWING:
            if goal not in self._tasks:
                if len(self._tasks) > 4096:
                    self._tasks.clear()
                self._tasks[goal] = Packed.of(self.world.encode_goal(goal))
            return self._tasks[goal]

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
        results = np.full(most, ABSENT, np.int32)
        results[: len(found)] = found
        return results

    @property
    def num_goals(self) -> int:
        return len(vars(self).get("goals", self._goals))

    def goal_from(self, choice: Any) -> Goal:
        """From an index into `goals`, an instruction, or a goal's dict."""
        if isinstance(choice, int | np.integer):
            if not -self.num_goals <= choice < self.num_goals:
                raise InputError(f"there is no goal {choice}: the shop has {self.num_goals}")
            own = self._goals[choice] if self.num_goals == len(self._goals) else None
            if own and ("goals" not in vars(self) or self.goals[choice] == self.record_of(own)):
                return own
            choice = self.goals[choice]  # the program has changed the list
        with located("goal"):
            return self.world.goal_from(choice)

    @functools.cached_property
    def _goals_by_attribute(self) -> Counter[str]:
        return Counter(attribute for goal in self.catalog.goals for attribute in goal.attributes)

    def record_of(self, goal: Goal) -> dict[str, Any]:
        """A synthetic goal weighs more the rarer its attributes are."""
        shares = [1 / (self._goals_by_attribute[name] or 1) for name in goal.attributes if not self._human_goals]
        return goal_record(goal, self.catalog, sum(shares) / len(shares) if shares else 1)

    @functools.cached_property
    def goals(self) -> list[dict[str, Any]]:
        return list(map(self.record_of, self._goals))

    @property
    def weights(self) -> list[float]:
        return [goal["weight"] for goal in self.goals]

    @property
    def cum_weights(self) -> list[float]:
        return list(itertools.accumulate(self.weights, initial=0))

    @functools.cached_property
    def all_products(self) -> list[dict[str, Any]]:
        return list(map(product_record, self.catalog.products))

    @functools.cached_property
    def product_item_dict(self) -> dict[str, dict[str, Any]]:
        return {product["asin"]: product for product in self.all_products}

    @functools.cached_property
    def product_prices(self) -> dict[str, float]:
        return {product.id: product.cents / 100 for product in self.catalog.products}

    def get_reward(
        self, product: Any, goal: Any, price: float, options: Mapping[str, str], verbose: bool = False
    ) -> Any:
        """In place of WebShop's function of this name, with the same arguments."""
        bought = replace(self.catalog.product(product["asin"]), cents=round(price * 100))
        score, parts = webshop_score(self.goal_from(goal), self.catalog, bought, options.values())
        return (score, parts) if verbose else score

    @staticmethod
    def get_page_name(url: str | None) -> str | None:
        return url and next((name for name in _PAGE_NAMES if url.startswith(f"{BASE_URL}/{name}/")), "")
