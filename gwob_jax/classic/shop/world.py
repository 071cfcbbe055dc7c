"""The host's side of a shop: the catalogue and the goals behind its tables."""

import functools
import itertools
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import jax

from gwob_jax.classic.dom.family import DomFamily
from gwob_jax.classic.dom.pages import PagePlan
from gwob_jax.classic.dom.snapshot import Element, Snapshot
from gwob_jax.classic.dom.tables import ABSENT
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.classic.forms.tables import FormTables
from gwob_jax.classic.forms.world import FormWorld
from gwob_jax.classic.shop.pages import places_of, shop_pages
from gwob_jax.classic.shop.website import shop_website
from gwob_jax.core.state import State
from gwob_jax.core.world import check_index
from gwob_jax.errors import GwobWarning, brief, counted
from gwob_jax.page.website import Website
from gwob_jax.shop.catalog.instructions import InstructionParser
from gwob_jax.shop.catalog.products import Catalog, Goal
from gwob_jax.shop.catalog.reading import complete_goal
from gwob_jax.shop.compiler import ShopCompiler, sort_of_goal
from gwob_jax.shop.design import ShopDesign
from gwob_jax.shop.language.prices import split_webshops_budget
from gwob_jax.shop.tables import Offer, Task

_WEBSHOPS_PREFIX = re.compile(r"^\s*Instruction:\s*")
_BUDGET = re.compile(r"(?<=, and price lower than )[\d.]+(?= dollars\s*$)")


def _wording(instruction: str) -> str:
    """Without the amount of WebShop's budget, which it draws again in every run."""
    return " ".join(_BUDGET.sub("", instruction).lower().split())


class ShopWorld(FormWorld):
    """Its pages lead a bank of forms, which is empty without a checkout, and its ids count on from the forms'.

    With `ranked`, each goal's queries are searched now, and goals that they cannot reach are set aside.
    """

    task_noun = "goal"

    def __init__(
        self,
        family: DomFamily,
        designs: Sequence[Design],
        shop_design: ShopDesign,
        catalog: Catalog,
        goals: Sequence[Goal],
        ranked: bool = True,
    ) -> None:
        self.shop_design, self.catalog = shop_design, catalog
        super().__init__(family, designs)
        self.compiler = ShopCompiler(catalog, places_of(self.config), self.library.texts.add, self.library.labels.add)
        self._ranked, self._searches = ranked, 1 if self.config.conceptual else None
        if ranked:
            self._tasks, self.goals, self.unreachable = self.compiler.reachable(goals, self._searches)
        else:
            self._tasks, self.goals, self.unreachable = self.compiler.tasks(goals, rank=False), list(goals), []

    def contents(self) -> list[str]:
        sites = [counted(len(self.designs), "checkout site")] if self.designs else []
        return [counted(len(self.catalog.products), "product"), counted(len(self.goals), "goal"), *sites]

    def task_names(self) -> list[str]:
        return list(map(sort_of_goal, self.goals))

    def task_products(self) -> list[str]:
        return [goal.product for goal in self.goals]

    def _leading_pages(self) -> list[PagePlan]:
        return shop_pages(self.shop_design, self.library)

    def _strings(self) -> tuple[Collection[Any], ...]:
        texts, labels, _, _, nodes = super()._strings()
        return texts, labels, self.compiler.queries, self.compiler.lexicon.ids, nodes, self.compiler.kinds

    def _compile(self) -> FormTables:
        shop = self.compiler.tables(self._tasks)
        return super()._compile().replace(shop=shop)

    def checked_start(self, chosen: dict[str, Any]) -> dict[str, Any]:
        rest = super().checked_start({name: value for name, value in chosen.items() if name != "goal"})
        if not isinstance(chosen.get("goal"), Task | None):
            check_index("goal", chosen["goal"], len(self.goals))
        if not self.designs:  # and so no field for a profile to fill
            return {name: value for name, value in chosen.items() if name == "goal"}
        return chosen | rest

    @property
    def offers(self) -> Offer:
        """Every product as the verifier reads it, in the catalogue's order."""
        return self.compiler.offers

    @functools.cached_property
    def parser(self) -> InstructionParser:
        return InstructionParser(self.catalog.products)

    def goal_of(self, state: State) -> Goal:
        return next(itertools.islice(self.compiler.goal_ids, int(state.shop.task.goal), None))

    def goal_from(self, goal: Any) -> Goal:
        """A Goal from a goal's dict in either format, or from an instruction: one of the catalogue's, or any."""
        if isinstance(goal, str):
            goal = _WEBSHOPS_PREFIX.sub("", goal)
            if written := self._written_goals.get(_wording(goal)):
                return replace(
                    written,
                    instruction=goal.strip(),
                    budget_cents=split_webshops_budget(goal)[1] if _BUDGET.search(goal) else written.budget_cents,
                )
        return complete_goal(goal, self.catalog, lambda: self.parser)

    @functools.cached_property
    def _written_goals(self) -> dict[str, Goal]:
        return {_wording(goal.instruction): goal for goal in reversed(self.catalog.goals)}

    def encode_goal(self, goal: Goal) -> Task:
        """The task for any goal. Read `tables` afterwards, since it may have brought new words."""
        tasks = self.compiler.tasks([goal], self._ranked)
        if self._ranked:
            tasks = self.compiler.with_targets(tasks, self._searches)
            if tasks.target[0] == ABSENT:
                message = f"no search leads to a product that meets {brief(goal.instruction)}"
                warnings.warn(message, GwobWarning, stacklevel=2)
        return jax.tree.map(lambda column: column[0], tasks)

    def _stays_marked(self, shot: Snapshot, element: Element) -> bool:
        return element.selected

    def _draw_page(self, shot: Snapshot) -> Any:
        from gwob_jax.classic.shop.picture import draw_shop

        return draw_shop(shot, self.catalog, self.shop_design, self.goal_of(shot.state).instruction)

    def website(self, state: State, first_is_shown: bool = True) -> Website:
        return shop_website(self.shop_design, self.catalog, self.goal_of(state))
