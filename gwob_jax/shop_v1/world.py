"""The host's side of Shop-v1 and Checkout-v1: a compiled shop, in the strings and looks of a site."""

import functools
import re
import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jax
import numpy as np

from gwob_jax import limits
from gwob_jax.core.rows import RowKind, Verdict
from gwob_jax.core.state import Params, State
from gwob_jax.core.strings import capacity, padded, ragged
from gwob_jax.core.vocabulary import tokenize
from gwob_jax.dom.config import Config, ShopSizes
from gwob_jax.dom.tables import ABSENT, Role
from gwob_jax.dom.world import check_index
from gwob_jax.errors import InputError, brief, counted, located
from gwob_jax.files.values import dollars
from gwob_jax.shop.catalog.products import Catalog, Goal
from gwob_jax.shop.compiler import goal_rows, row_names
from gwob_jax.shop.design import TABS, ShopDesign
from gwob_jax.shop.family import Shop
from gwob_jax.shop.places import TITLE_ROWS, places_of
from gwob_jax.shop.world import ShopWorld, sort_of_goal
from gwob_jax.shop_v1.checkout import ReadingCheckout
from gwob_jax.shop_v1.expert import plan_tours
from gwob_jax.shop_v1.family import ReadingShop
from gwob_jax.shop_v1.tables import ReadingTables, Requests
from gwob_jax.sites.blueprint import Blueprint, Look
from gwob_jax.sites.compiler import Compiler, compile_sites
from gwob_jax.sites.library import Library
from gwob_jax.sites.seen import Seen, read_back
from gwob_jax.sites.tables import SiteFlag, Sizes, Tables
from gwob_jax.sites.world import SeenWorld, options_in

_LEAST = Sizes(elements=32, rows=12, words=32, flags=SiteFlag.SELECTED.value)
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
    title_rows = -(-max(len(tokenize(product.title)) for product in catalog.products) // Config.element_tokens)
    cards = 3 + design.results_per_page * (1 + min(title_rows, TITLE_ROWS - 1))
    rows, words = (max(len(of(goal)) for goal in goals) for of in (goal_rows, _words))
    limits.check("requirements in a goal", rows - 1, limits.REQUIREMENTS)
    elements = max(options + TITLE_ROWS + len(TABS) + 4, cards)
    rows = max(-(-rows // 4) * 4, _LEAST.rows)
    return replace(_LEAST, elements=capacity(elements, _LEAST.elements), rows=rows, words=capacity(words, _LEAST.words))


def _screen_looks(layout: Config, design: ShopDesign, library: Library) -> np.ndarray:
    places = places_of(layout)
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
def _look_at(family: ReadingShop, state: State, params: Params) -> Any:
    return family.observe(state.scene, params), family.verdicts(state.scene, params).verdict


class ReadingWorld(SeenWorld):
    """With `sites` it has a checkout. The expert's tours take at most `step_limit` steps."""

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
        layout = Config(sizes.elements, fields=0, decoys=0, shop=shop_sizes)
        shop = ShopWorld(Shop(layout), [], design, catalog, goals, to_be_read=True)
        self.goals, self.unreachable = shop.goals, shop.unreachable
        super().__init__((ReadingCheckout if sites else ReadingShop)(sizes, layout))
        self._tables = self._compile(shop, of_sites, step_limit)

    def _compile(self, shop: ShopWorld, of_sites: Tables, step_limit: int) -> ReadingTables:
        library, sizes, store = self.library, self.family.config, shop.host_tables
        listings, tasks = store.shop.listings, store.shop.tasks
        strings = np.array([*map(library.string, shop.library.texts.strings), ABSENT], np.int32)  # ABSENT is -1
        listings = listings.replace(printed=strings[listings.printed], lines=strings[listings.lines])
        tasks = tasks.replace(goal=np.arange(len(tasks.goal), dtype=np.int32))
        store = store.replace(shop=store.shop.replace(listings=listings, tasks=tasks), words=None, looks=None)
        rows = list(map(_request_rows, self.goals))
        keys, values = (ragged(([library.string(row[i]) for row in each] for each in rows), sizes.rows) for i in (0, 1))
        requests = Requests(keys, values, ragged((map(library.string, _words(g)) for g in self.goals), sizes.words))
        groups = set(listings.option_heading.ravel().tolist()) - {0}
        option_looks = [
            library.look(Look(Role.BUTTON, "button", heading=name, classes="option")) if label in groups else 0
            for label, name in enumerate(shop.library.labels.strings)
        ]
        own = {
            "store": store,
            "screen_looks": _screen_looks(self.family.layout, self.design, library),
            "option_looks": padded(np.array(option_looks, np.int32)),
            "requests": jax.tree.map(padded, requests),
            "tours": jax.tree.map(padded, plan_tours(store.shop, self.design.results_per_page, step_limit)),
        }
        summed = ascii((library.strings, int(store.fingerprint), self.sites and int(of_sites.fingerprint)))
        texts, looks = library.tables(64)
        shared = of_sites.replace(strings=texts, looks=looks, fingerprint=np.uint32(zlib.crc32(summed.encode())))
        return ReadingTables(**vars(shared), **own)

    def contents(self) -> list[str]:
        sites = [counted(len(self.sites), "checkout site")] * bool(self.sites)
        return [counted(len(self.catalog.products), "product"), counted(len(self.goals), "goal"), *sites]

    def task_names(self) -> list[str]:
        return list(map(sort_of_goal, self.goals))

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
                self.family.layout.rows + cell: site.title(name) for name, cell in Compiler.cells_of(site).items()
            }
        checks = {name: Verdict(verdicts[row]) for row, name in names.items() if verdicts[row]}
        return read_back(self.library, observation), checks
