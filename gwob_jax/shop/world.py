"""The host's side of a shop: the catalogue and the goals behind its tables."""

import functools
import itertools
import re
import warnings
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from gwob_jax.core.state import State
from gwob_jax.core.strings import padded
from gwob_jax.dom.family import PageFamily
from gwob_jax.dom.pages import PagePlan
from gwob_jax.dom.snapshot import Element, Snapshot
from gwob_jax.dom.tables import ABSENT
from gwob_jax.dom.website import Website
from gwob_jax.dom.world import check_index
from gwob_jax.errors import GwobWarning, InputError, brief, counted
from gwob_jax.forms.design.site import Design
from gwob_jax.forms.tables import FormTables
from gwob_jax.forms.world import FormWorld
from gwob_jax.shop.catalog.instructions import InstructionParser
from gwob_jax.shop.catalog.products import Catalog, Goal
from gwob_jax.shop.catalog.reading import complete_goal
from gwob_jax.shop.compiler import ShopCompiler, goal_rows, shop_pages
from gwob_jax.shop.design import ShopDesign
from gwob_jax.shop.language.prices import split_webshops_budget
from gwob_jax.shop.reachability import find_targets
from gwob_jax.shop.tables import Listings, Offer, ShopTables, Task
from gwob_jax.shop.website import shop_website

_WEBSHOPS_PREFIX = re.compile(r"^\s*Instruction:\s*")
_BUDGET = re.compile(r"(?<=, and price lower than )[\d.]+(?= dollars\s*$)")


def _wording(instruction: str) -> str:
    """Without the amount of WebShop's budget, which it draws again in every run."""
    return " ".join(_BUDGET.sub("", instruction).lower().split())


def sort_of_goal(goal: Goal) -> str:
    """Goals that ask for as many things are about as hard as each other."""
    return counted(len(goal_rows(goal)) - 1, "requirement")


class ShopWorld(FormWorld):
    """Its pages lead a bank of forms, which is empty without a checkout, and its ids count on from the forms'.

    With `ranked`, each goal's queries are searched now, and goals that they cannot reach are set aside.
    """

    def __init__(
        self,
        family: PageFamily,
        designs: Sequence[Design],
        shop_design: ShopDesign,
        catalog: Catalog,
        goals: Sequence[Goal],
        ranked: bool = True,
        to_be_read: bool = False,
    ) -> None:
        self.shop_design, self.catalog = shop_design, catalog
        super().__init__(family, designs)
        self.compiler = ShopCompiler(catalog, self.library, to_be_read)
        self.goals, self.unreachable = list(goals), list[Goal]()
        self._ranked = ranked
        self._tasks = self.compiler.tasks(goals, ranked)
        self._products: tuple[Offer, Listings]
        if ranked:
            self._set_aside_unreachable()

    def contents(self) -> list[str]:
        sites = [counted(len(self.designs), "checkout site")] * bool(self.designs)
        return [counted(len(self.catalog.products), "product"), counted(len(self.goals), "goal"), *sites]

    def task_names(self) -> list[str]:
        return list(map(sort_of_goal, self.goals))

    def _leading_pages(self) -> list[PagePlan]:
        return shop_pages(self.shop_design, self.library)

    def _strings(self) -> tuple[Collection[Any], ...]:
        texts, labels, _, _, nodes = super()._strings()
        return texts, labels, self.compiler.queries, self.compiler.lexicon.ids, nodes, self.compiler.kinds

    def _compile(self) -> FormTables:
        tasks, count = jax.tree.map(padded, self._tasks), np.asarray(len(self.goals), np.int32)
        shop = ShopTables(self.offers, self._products[1], tasks, count, self.compiler.results())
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
        if self.compiler.is_stale:
            self._products = self.compiler.products()
        return self._products[0]

    def _with_targets(self, tasks: Task) -> Task:
        queries = tasks.query[:, :1] if self.config.conceptual else tasks.query
        return tasks.replace(target=find_targets(tasks, queries, self.offers, self.compiler.results()))

    def _set_aside_unreachable(self) -> None:
        tasks = self._with_targets(self._tasks)
        kept = tasks.target != ABSENT
        self.unreachable = [goal for goal, keep in zip(self.goals, kept, strict=True) if not keep]
        self.goals = [goal for goal, keep in zip(self.goals, kept, strict=True) if keep]
        self._tasks = jax.tree.map(lambda column: column[kept], tasks)
        source = self.catalog.source
        if self.unreachable:
            message = (
                f"{source}: {len(self.unreachable)} of {len(kept)} goals are left out, since no search leads to a "
                f"product that meets them; the first is {brief(self.unreachable[0].instruction)}"
            )
            if not self.goals:
                raise InputError(message)
            warnings.warn(message, GwobWarning, stacklevel=2)
        if clipped := self.compiler.clipped_texts:
            message = (
                f"{source}: {clipped} texts are longer than their place on a page. Their ends are not shown, "
                "but the verifier reads them whole"
            )
            warnings.warn(message, GwobWarning, stacklevel=2)

    @functools.cached_property
    def parser(self) -> InstructionParser:
        return InstructionParser(self.catalog.products)

    def goal_of(self, state: Any) -> Goal:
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
            tasks = self._with_targets(tasks)
            if tasks.target[0] == ABSENT:
                message = f"no search leads to a product that meets {brief(goal.instruction)}"
                warnings.warn(message, GwobWarning, stacklevel=2)
        return jax.tree.map(lambda column: column[0], tasks)

    def _stays_marked(self, shot: Snapshot, element: Element) -> bool:
        return element.selected

    def _draw_page(self, shot: Snapshot) -> Any:
        from gwob_jax.shop.picture import draw_shop

        return draw_shop(shot, self.catalog, self.shop_design, self.goal_of(shot.state).instruction)

    def website(self, state: State, first_is_shown: bool = True) -> Website:
        return shop_website(self.shop_design, self.catalog, self.goal_of(state))
