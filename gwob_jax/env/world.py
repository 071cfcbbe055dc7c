"""The host's side of an env: the designs, goals and words behind its tables."""

import functools
import itertools
import warnings
import weakref
from collections.abc import Mapping, Sequence
from typing import Any

import jax
import numpy as np

from gwob_jax.catalog.instructions import InstructionParser
from gwob_jax.catalog.products import Catalog, Goal
from gwob_jax.catalog.reading import complete_goal
from gwob_jax.compiler import tables
from gwob_jax.compiler.bank import PagePlan, compile_bank
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.fingerprint import fingerprint_of
from gwob_jax.compiler.library import Library
from gwob_jax.compiler.shop import ShopCompiler, shop_pages
from gwob_jax.compiler.strings import padded
from gwob_jax.compiler.tables import Listings, Offer, Shop, Tables, Task
from gwob_jax.design import controls
from gwob_jax.design.shop import ShopDesign
from gwob_jax.design.site import Design
from gwob_jax.env.reachability import find_targets
from gwob_jax.errors import GwobWarning, InputError, brief, unknown
from gwob_jax.files.values import as_bool, as_text

_LIVE_WORLDS: "weakref.WeakSet[World]" = weakref.WeakSet()


def world_of(state: Any) -> "World":
    for world in list(_LIVE_WORLDS):
        if world.fingerprint == int(state.fingerprint):
            return world
    raise InputError("the env that made this state no longer exists")


class World:
    """Compiles `tables`, and keeps what is needed to read them back or to add to them."""

    def __init__(self, config: Config, designs: Sequence[Design], least_pages: int = 64) -> None:
        self.config, self.designs = config, list(designs)
        self.library = Library(config)
        self._bank = compile_bank(designs, self.library, self._leading_pages(), least_pages)
        self._sizes: tuple[int, ...] = ()
        self._host_tables: Tables | None = None
        self._tables: Tables | None = None
        self.fingerprint: int | None = None
        _LIVE_WORLDS.add(self)

    def _leading_pages(self) -> list[PagePlan]:
        return []

    def _shop(self) -> Shop | None:
        return None

    def _growth(self) -> tuple[int, ...]:
        library = self.library
        return len(library.texts), len(library.labels), len(library.origins)

    @property
    def host_tables(self) -> Tables:
        """As NumPy arrays. They are built again only if a new text, block or goal was added."""
        if self._host_tables is None or self._sizes != self._growth():
            library, shop = self.library, self._shop()
            words, (fields, pool) = library.words(), library.field_table()
            built = Tables(
                words=words,
                looks=library.look_table(words),
                nodes=library.node_table(),
                fields=fields,
                pool=pool,
                recipes=library.recipes(),
                fingerprint=None,
                shop=shop,
                **self._bank._asdict(),
            )
            if self.fingerprint is None:
                self.fingerprint = fingerprint_of(built)
            self._host_tables = built.replace(fingerprint=np.uint32(self.fingerprint))
            self._tables, self._sizes = None, self._growth()
        return self._host_tables

    @property
    def tables(self) -> Tables:
        host_tables = self.host_tables
        if self._tables is None:
            self._tables = jax.device_put(host_tables)
        return self._tables

    def bank_of(self, design: Design) -> dict[str, Any]:
        """What to replace in `tables` for `design` to be their one site, in the same shapes."""
        sites, pages = len(self._bank.sites.first_page), len(self._bank.locks)
        return jax.device_put(compile_bank([design], self.library, self._leading_pages(), pages, sites)._asdict())

    def encode_profile(self, design: Design, profile: Mapping[str, Any]) -> np.ndarray:
        """[R] int32 texts, ABSENT for the fields that `profile` leaves to be drawn."""
        fields = design.fields() if profile else {}
        rows = np.full(self.config.rows, tables.ABSENT, np.int32)
        for key, value in profile.items():
            if key not in fields:
                raise unknown("profile key", key, fields)
            field = fields[key]
            if controls.is_checkbox(field):
                value = as_bool(value, key)
            text = str(bool(value)).lower() if isinstance(value, bool | np.bool_) else as_text(value, key)
            if field.options and text not in field.options:
                raise InputError(f"{key} cannot be {brief(value)}; its options are {brief(field.options)}")
            rows[self.config.first_field_row + list(fields).index(key)] = self.library.texts.add(text)
        return rows

    def profile(self, design: Design, wanted: Any) -> dict[str, str | bool]:
        """A state's `wanted`, read back. A checkbox's value is a bool."""
        texts = (self.library.texts.strings[id] for id in np.asarray(wanted)[self.config.first_field_row :])
        return {
            key: text == controls.TRUE if controls.is_checkbox(field) else text
            for (key, field), text in zip(design.fields().items(), texts, strict=False)
        }

    def design_of(self, state: Any) -> Design:
        return self.designs[int(state.site)] if state.level is None else state.level.to_design()


class ShopWorld(World):
    """With `ranked`, each goal's queries are searched now, and goals that they cannot reach are set aside."""

    def __init__(
        self,
        config: Config,
        designs: Sequence[Design],
        shop_design: ShopDesign,
        catalog: Catalog,
        goals: Sequence[Goal],
        ranked: bool = True,
    ) -> None:
        self.shop_design, self.catalog = shop_design, catalog
        super().__init__(config, designs)
        self.compiler = ShopCompiler(catalog, self.library)
        self.goals, self.unreachable = list(goals), list[Goal]()
        self._ranked = ranked
        self._tasks = self.compiler.tasks(goals, ranked)
        self._products: tuple[Offer, Listings]
        if ranked:
            self._set_aside_unreachable()

    def _leading_pages(self) -> list[PagePlan]:
        return shop_pages(self.shop_design, self.library)

    def _growth(self) -> tuple[int, ...]:
        return *super()._growth(), len(self.compiler.queries), len(self.compiler.lexicon.ids)

    def _shop(self) -> Shop:
        tasks = jax.tree.map(padded, self._tasks)
        return Shop(self.offers, self._products[1], tasks, np.int32(len(self.goals)), self.compiler.results())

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
        kept = tasks.target != tables.ABSENT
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
                "but the verifier and the overlap read them whole"
            )
            warnings.warn(message, GwobWarning, stacklevel=2)

    @functools.cached_property
    def parser(self) -> InstructionParser:
        return InstructionParser(self.catalog.products)

    def goal_of(self, state: Any) -> Goal:
        return next(itertools.islice(self.compiler.goal_ids, int(state.shop.task.goal), None))

    def goal_from(self, goal: Any) -> Goal:
        """A Goal from an instruction, a goal's dict in either format, or a Goal."""
        return complete_goal(goal, self.catalog, lambda: self.parser)

    def encode_goal(self, goal: Goal) -> Task:
        """The task for any goal. Read `tables` afterwards, since it may have brought new words."""
        tasks = self.compiler.tasks([goal], self._ranked)
        if self._ranked:
            tasks = self._with_targets(tasks)
            if tasks.target[0] == tables.ABSENT:
                message = f"no search leads to a product that meets {brief(goal.instruction)}"
                warnings.warn(message, GwobWarning, stacklevel=2)
        return jax.tree.map(lambda column: column[0], tasks)
