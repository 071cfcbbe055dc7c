"""The host's side of Shop-v1 and Checkout-v1: a compiled shop, in the strings and looks of a page."""

import functools
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np
from jax import Array

from gwob_jax import limits
from gwob_jax.core.arrays import checksum_of
from gwob_jax.core.rows import RowKind, Verdict
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.strings import capacity, padded, ragged
from gwob_jax.core.vocabulary import tokenize
from gwob_jax.core.world import check_index
from gwob_jax.errors import InputError, brief, counted, located
from gwob_jax.files.values import dollars
from gwob_jax.page.family import PageFamily
from gwob_jax.page.library import Library, Look
from gwob_jax.page.seen import Seen, read_back
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import Role, SiteFlag
from gwob_jax.page.world import PageWorld
from gwob_jax.shop.catalog import worded
from gwob_jax.shop.catalog.products import Catalog, Goal
from gwob_jax.shop.catalog.reading import catalog_and_goals
from gwob_jax.shop.checkout import ReadingCheckout
from gwob_jax.shop.compiler import ShopCompiler, goal_rows, row_names, sort_of_goal
from gwob_jax.shop.design import TABS, ShopDesign, load_shop_design
from gwob_jax.shop.expert import plan_tours
from gwob_jax.shop.family import ReadingShop
from gwob_jax.shop.places import TITLE_ROWS, ShopPlaces, ShopSizes
from gwob_jax.shop.tables import ReadingTables, Requests, ShopTables
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.columns import Numbering
from gwob_jax.sites.compiler import Compiler, compile_sites
from gwob_jax.sites.sets import load_sites
from gwob_jax.sites.tables import Tables
from gwob_jax.sites.world import options_in, site_world

_LEAST = Sizes(elements=32, rows=12, words=32, flags=SiteFlag.SELECTED.value)
_CHECKOUT_SITES, _HELD_OUT_CHECKOUTS, _STEPS_IN_A_FORM = 3000, 500, 50
_KEYS = {RowKind.KIND: "want", RowKind.ATTRIBUTE: "with", RowKind.FLOOR: "at least", RowKind.UNWANTED: "without"}


def _request_rows(goal: Goal) -> list[tuple[str, str]]:
    """Each phrase of the request as it is worded, with the word that brings it in."""
    rows = [(_KEYS.get(kind, key), goal.said(value)) for kind, key, value, _ in goal_rows(goal)[1:]]
    if (budget := goal.budget_cents) is not None:
        rows[0] = ("at most", dollars(budget - 1)) if budget % 100 == 1 else ("under", dollars(budget))
    return [("", ""), *rows]


def _words(goal: Goal) -> list[str]:
    return re.findall(r"[^\s,]+|,", goal.instruction)


def _sizes_for(catalog: Catalog, goals: Sequence[Goal], design: ShopDesign) -> Sizes:
    """Room for every option, for the longest title on its card, and for every request."""
    options = max(len(product.buttons()) for product in catalog.products)
    title_rows = -(-max(len(tokenize(product.title)) for product in catalog.products) // ShopPlaces.line_tokens)
    cards = 3 + design.results_per_page * (1 + min(title_rows, TITLE_ROWS - 1))
    rows, words = (max(len(of(goal)) for goal in goals) for of in (goal_rows, _words))
    limits.check("requirements in a goal", rows - 1, limits.REQUIREMENTS)
    elements = max(options + TITLE_ROWS + len(TABS) + 4, cards)
    rows = max(-(-rows // 4) * 4, _LEAST.rows)
    return replace(_LEAST, elements=capacity(elements, _LEAST.elements), rows=rows, words=capacity(words, _LEAST.words))


def _screen_looks(places: ShopPlaces, design: ShopDesign, library: Library) -> np.ndarray:
    looks = np.zeros((3 + len(TABS), places.elements), np.int32)
    search, results, product, tabs = looks[0], looks[1], looks[2], looks[3:]

    def look(role: Role, tag: str, **more: Any) -> int:
        return library.look(Look(role, tag, **more))

    button = {name: look(Role.BUTTON, "button", label=label) for name, label in design.labels.items()}
    search[:2] = look(Role.TEXT_BOX, "input_text", placeholder=design.labels["search"]), button["search"]
    looks[1:, places.home], looks[1:, places.back], results[places.more] = (
        button["home"],
        button["back"],
        button["more"],
    )
    title, price = (look(Role.TEXT, "span", classes=name, depth=1) for name in ("title", "price"))
    card = [look(Role.LINK, "a", classes="result"), *[title] * (places.card_rows - 1), price]
    results[places.first_card : places.link_of(places.cards)] = card * places.cards
    product[places.title : places.first_option] = [look(Role.HEADING, "h2"), *[title] * (TITLE_ROWS - 1), price]
    product[places.first_tab :] = [button[name] for name in (*TABS, "buy")]
    tabs[:, places.text :] = [[look(Role.TEXT, "p", heading=design.labels[tab])] for tab in TABS]
    return looks


@functools.partial(jax.jit, static_argnums=0)
def _look_at(family: PageFamily, state: State, params: Params) -> tuple[Observation, Array]:
    return family.observe(state.scene, params), family.verdicts(state.scene, params).verdict


class ReadingWorld(PageWorld):
    """With `sites` it has a checkout. The expert's tours take at most `step_limit` steps."""

    task_noun = "goal"

    def __init__(
        self, catalog: Catalog, goals: Sequence[Goal], design: ShopDesign, sites: Sequence[Blueprint], step_limit: int
    ) -> None:
        self.catalog, self.design, self.sites, self.library = catalog, design, sites, Library()
        with located(catalog.source):
            sizes = _sizes_for(catalog, goals, design)
        requirements, of_sites = sizes.rows - 1, Tables(*[None] * 11)  # type: ignore[arg-type]
        if sites:
            sizes, of_sites, _ = compile_sites(sites, self.library, replace(sizes, flags=Sizes.flags))
        shop_sizes = ShopSizes(requirements, design.results_per_page, design.max_results)
        self.places, labels = ShopPlaces(sizes.elements, shop_sizes), Numbering({"": 0})
        compiler = ShopCompiler(catalog, self.places, self.library.string, labels.__getitem__, to_be_read=True)
        self.compiler = compiler
        tasks, self.goals, self.unreachable = compiler.reachable(goals)
        shop = compiler.tables(tasks.replace(goal=np.arange(len(self.goals), dtype=np.int32)))
        super().__init__((ReadingCheckout if sites else ReadingShop)(sizes, self.places))
        self._tables = self._compile(shop, list(labels), of_sites, step_limit)

    def _compile(self, shop: ShopTables, labels: list[str], of_sites: Tables, step_limit: int) -> ReadingTables:
        library, sizes = self.library, self.family.config
        rows = list(map(_request_rows, self.goals))
        keys, values = (ragged(([library.string(row[i]) for row in each] for each in rows), sizes.rows) for i in (0, 1))
        requests = Requests(keys, values, ragged((map(library.string, _words(g)) for g in self.goals), sizes.words))
        groups = set(shop.listings.option_heading.ravel().tolist()) - {0}
        option_looks = [
            library.look(Look(Role.BUTTON, "button", heading=name, classes="option")) if label in groups else 0
            for label, name in enumerate(labels)
        ]
        own = {
            "shop": shop,
            "screen_looks": _screen_looks(self.places, self.design, library),
            "option_looks": padded(np.array(option_looks, np.int32)),
            "requests": jax.tree.map(padded, requests),
            "tours": jax.tree.map(padded, plan_tours(shop, self.design.results_per_page, step_limit)),
        }
        summed = ascii((library.strings, checksum_of(shop), self.sites and int(of_sites.fingerprint)))
        texts, looks = library.tables(64)
        shared = of_sites.replace(strings=texts, looks=looks, fingerprint=np.uint32(zlib.crc32(summed.encode())))
        return ReadingTables(**vars(shared), **own)

    def contents(self) -> list[str]:
        sites = [counted(len(self.sites), "checkout site")] if self.sites else []
        return [counted(len(self.catalog.products), "product"), counted(len(self.goals), "goal"), *sites]

    def task_names(self) -> list[str]:
        return list(map(sort_of_goal, self.goals))

    def task_products(self) -> list[str]:
        return [goal.product for goal in self.goals]

    def checked_start(self, chosen: dict[str, Any]) -> dict[str, Any]:
        counts = {"goal": len(self.goals)} | ({"site": len(self.sites)} if self.sites else {})
        for name, index in chosen.items():
            if name not in counts:
                raise InputError(f"this env starts on a {' and a '.join(counts)} by index, and has no {brief(name)}")
            check_index(name, index, counts[name])
        return chosen

    def goal_of(self, state: State) -> Goal:
        return self.goals[int(state.shop.task.goal)]

    def options_of(self, state: State) -> dict[Look, tuple[str, ...]]:
        return options_in(self.sites[int(state.form.site)]) if self.sites else {}

    def _address(self, state: State) -> str:
        return self.design.name

    def see(self, state: State) -> tuple[Seen, dict[str, Verdict]]:
        self._refuse_another_envs(state)
        observation, verdicts = jax.device_get(_look_at(self.family, state, Params(tables=self.tables)))
        names = dict(enumerate(row_names(self.goal_of(state))))
        if self.sites:
            site = self.sites[int(state.form.site)]
            names |= {
                self.places.sizes.requirements + 1 + cell: site.title(name)
                for name, cell in Compiler.cells_of(site).items()
            }
        checks = {name: Verdict(verdicts[row]) for row, name in names.items() if verdicts[row]}
        return read_back(self.library, observation), checks


def shop_world(step_limit: int, sites: Sequence[Blueprint] = (), **options: Any) -> ReadingWorld:
    """Shop-v1's, from the options of `make`."""
    catalog, goals = catalog_and_goals({"catalog": worded.NAME, **options})
    if options.get("split") == "train":  # so that no search shows a held-out product
        catalog = replace(catalog, products=tuple(each for each in catalog.products if not each.held_out))
    design = load_shop_design(options.get("shop"), options.get("encoding"))
    return ReadingWorld(catalog, goals, design, sites, step_limit)


def checkout_world(step_limit: int, designs: Any = None, **options: Any) -> ReadingWorld:
    """Checkout-v1's. Half of the steps are for the shop."""
    if designs is not None:
        own = site_world(_STEPS_IN_A_FORM, designs=designs, encoding=options.get("encoding"))
        return shop_world(step_limit // 2, own.sites, **options)
    every = load_sites(f"level1:{_CHECKOUT_SITES}")
    sites = every[:_HELD_OUT_CHECKOUTS] if options.get("split") == "test" else every[_HELD_OUT_CHECKOUTS:]
    return shop_world(step_limit // 2, sites, **options)
