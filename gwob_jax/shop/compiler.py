"""A catalogue and its goals to tables."""

import functools
from collections.abc import Sequence
from typing import Any

import jax
import numpy as np

from gwob_jax.core.rows import RowKind
from gwob_jax.core.strings import padded, ragged, split_into_rows
from gwob_jax.dom.library import DUMMY_KEY, Library
from gwob_jax.dom.pages import PagePlan, plain_span
from gwob_jax.dom.tables import ABSENT, EMPTY
from gwob_jax.errors import InputError, brief
from gwob_jax.files.values import dollars
from gwob_jax.forms.design import frames
from gwob_jax.shop.catalog.instructions import COLOURS, MATERIALS
from gwob_jax.shop.catalog.phrases import Lexicon
from gwob_jax.shop.catalog.products import Catalog, Goal, Product
from gwob_jax.shop.catalog.search import SearchEngine
from gwob_jax.shop.design import TABS, ShopDesign, shop_blocks
from gwob_jax.shop.places import TITLE_ROWS, places_of
from gwob_jax.shop.tables import PLACE_BITS, Listings, Offer, Place, Requirements, Task

Row = tuple[RowKind, str, str, str]  # kind, key, value, option group


def shop_pages(design: ShopDesign, library: Library) -> list[PagePlan]:
    """The search, results, product and tab pages, in the order of Screen and laid out as ShopPlaces says."""
    places, blocks = places_of(library.config), shop_blocks(design)
    if places.card_rows < 1 or places.options < 0:
        raise InputError(f"a shop's pages do not fit in {places.elements} elements; raise max_elements")
    card = ["result", *["title"] * (places.card_rows - 1), "price"]
    screens = (
        ["box", "search"],
        ["home", "back", "more", *card * places.cards],
        ["home", "back", *["title"] * TITLE_ROWS, "price", *["option"] * places.options, *TABS, "buy"],
        ["home", "back", *["text"] * places.text_rows],
    )
    return [
        PagePlan([plain_span(library.add(block)) for block in (frames.PAGE, *map(blocks.__getitem__, names))])
        for names in screens
    ]


def goal_rows(goal: Goal) -> list[Row]:
    """The goal's requirement rows, after the dummy."""
    rows: list[Row] = [(RowKind.NONE, DUMMY_KEY, "", "")]
    if goal.budget_cents is not None:
        rows.append((RowKind.PRICE, "price", dollars(goal.budget_cents), ""))
    if goal.kind:
        rows.append((RowKind.KIND, "kind", goal.kind, ""))
    rows += [(RowKind.ATTRIBUTE, "attribute", attribute, "") for attribute in goal.attributes if attribute]
    return rows + [(RowKind.OPTION, group or "option", value, group) for group, value in goal.options if value]


def goal_queries(goal: Goal) -> list[str]:
    """What each row types into the search box: the kind, with the row's own words or with more."""
    rows = goal_rows(goal)

    def words(*kinds: RowKind) -> str:
        return " ".join(value for kind, _, value, _ in rows if kind in kinds)

    by_kind = {
        RowKind.NONE: words(RowKind.KIND, RowKind.ATTRIBUTE, RowKind.OPTION),
        RowKind.PRICE: words(RowKind.KIND, RowKind.ATTRIBUTE),
        RowKind.KIND: goal.kind,
    }
    return [by_kind.get(kind, f"{goal.kind} {value}").strip() for kind, _, value, _ in rows]


def tab_texts(product: Product) -> tuple[Sequence[str], ...]:
    """The paragraphs of each of TABS."""
    return (product.description,), product.features, product.reviews


class ShopCompiler:
    """Compiles one catalogue. It can take new goals later, and ids that it gave out stay valid."""

    def __init__(self, catalog: Catalog, library: Library) -> None:
        assert library.config.shop is not None
        self.catalog, self.library, self.sizes = catalog, library, library.config.shop
        self.lexicon = Lexicon()
        self.queries: dict[str, int] = {"": 0}
        self.goal_ids: dict[Goal, int] = {}
        self.clipped_texts = 0
        self._results = [np.zeros(0, np.int32)]
        self._known_terms = 0
        self._listings: Listings | None = None
        room = places_of(library.config).options
        for product in catalog.products:
            if len(buttons := product.buttons()) > room:
                raise InputError(
                    f"{catalog.source}: product {product.id} has {len(buttons)} options but a page holds {room}; "
                    f"raise max_elements to {library.config.elements + len(buttons) - room}"
                )
            for phrase in (product.kind, *product.labels, *product.options, *(value for _, value in buttons)):
                self.lexicon.add(phrase)
        for phrase in (*COLOURS, *MATERIALS):
            self.lexicon.add(phrase)

    @functools.cached_property
    def engine(self) -> SearchEngine:
        return SearchEngine(self.catalog.products)

    @property
    def is_stale(self) -> bool:
        """Whether a goal has brought a phrase that the products were not yet searched for."""
        return self._known_terms != len(self.lexicon.ids)

    def expect(self, goals: Sequence[Goal]) -> None:
        """Learn the words of goals that will be compiled later, so that they need no new tables then."""
        for kind, key, value, group in dict.fromkeys(row for goal in goals for row in goal_rows(goal)):
            self.lexicon.add("" if kind == RowKind.PRICE else value)
            self.lexicon.add(group)
            self.library.labels.add(key)
            self.library.texts.add(value)

    def tasks(self, goals: Sequence[Goal], rank: bool = True) -> Task:
        """[goals] tasks. Without `rank` the rows search for nothing, and the host must bring the results."""
        width, library = 1 + self.sizes.requirements, self.library
        all_rows = [goal_rows(goal) for goal in goals]
        for goal, rows in zip(goals, all_rows, strict=True):
            if len(rows) > width:
                raise InputError(
                    f"the goal {brief(goal.instruction)} has {len(rows) - 1} requirements but the env holds "
                    f"{width - 1}; raise max_requirements"
                )

        def column(encode: Any, dtype: Any = np.int32) -> np.ndarray:
            filled = [[encode(*row) for row in rows] + [0] * (width - len(rows)) for rows in all_rows]
            return np.array(filled, dtype).reshape(-1, width)

        wanted = Requirements(
            kind=column(lambda kind, key, value, group: kind, np.uint8),
            term=column(lambda kind, key, value, group: 0 if kind == RowKind.PRICE else self.lexicon.add(value)),
            group=column(lambda kind, key, value, group: self.lexicon.add(group)),
            budget=np.array([goal.budget_cents or 0 for goal in goals], np.int32),
        )
        return Task(
            wanted=wanted,
            key=column(lambda kind, key, value, group: library.labels.add(key), np.uint16),
            value=column(lambda kind, key, value, group: library.texts.add(value)),
            query=ragged((map(self._query, goal_queries(goal)) if rank else () for goal in goals), width),
            target=np.array([self.catalog.index.get(goal.product.lower(), 0) for goal in goals], np.int32),
            goal=np.array([self.goal_ids.setdefault(goal, len(self.goal_ids)) for goal in goals], np.int32),
        )

    def _query(self, text: str) -> int:
        if text not in self.queries:
            self.queries[text] = len(self.queries)
            self._results.append(self.engine(text, self.sizes.max_results))
        return self.queries[text]

    def results(self) -> np.ndarray:
        table = np.full((len(self._results), self.sizes.max_results), ABSENT, np.int32)
        for row, found in zip(table, self._results, strict=True):
            row[: len(found)] = found
        return padded(table, fill=ABSENT)

    def products(self) -> tuple[Offer, Listings]:
        products, add = self.catalog.products, self.lexicon.add
        found_in = functools.lru_cache(maxsize=1 << 16)(self.lexicon.found_in)
        facts = []
        for product in products:
            places = dict.fromkeys(map(add, (product.kind, *product.labels)), int(Place.LABEL))
            for place, texts in zip(_PRINTED, ((product.title,), *tab_texts(product)), strict=True):
                for term in (term for text in texts for term in found_in(text)):
                    places[term] = places.get(term, 0) | place
            facts.append([term << PLACE_BITS | where for term, where in places.items() if term])
        buttons = [product.buttons() for product in products]
        width = max(1, *map(len, buttons))
        offers = Offer(
            cents=np.array([product.cents for product in products], np.int32),
            facts=ragged(facts),
            option_term=ragged(([add(value) for _, value in row] for row in buttons), width),
            option_group=ragged(([add(group) for group, _ in row] for row in buttons), width),
        )
        self._known_terms = len(self.lexicon.ids)
        self._listings = self._listings or self._print(buttons, width)
        title_terms = ragged([fact >> PLACE_BITS for fact in row if fact & _PRINTED[0]] for row in facts)
        return jax.tree.map(padded, offers), self._listings.replace(title_terms=padded(title_terms))

    def _print(self, buttons: list[list[tuple[str, str]]], width: int) -> Listings:
        products, library = self.catalog.products, self.library
        places, tokens = places_of(library.config), library.config.element_tokens

        def rows_of(texts: Sequence[str], room: int) -> list[int]:
            rows = [row for text in texts for row in split_into_rows(text, tokens)]
            self.clipped_texts += len(rows) > room
            return [library.texts.add(row) for row in rows[:room]]

        # The tabs' texts get their ids last, so that no other id depends on a page not yet seen.
        titles = [rows_of([product.title], TITLE_ROWS) or [EMPTY] for product in products]
        self.clipped_texts += sum(places.card_rows < len(title) for title in titles)
        prices = [library.texts.add(product.price) for product in products]
        options = ragged(([library.texts.add(value) for _, value in row] for row in buttons), width, ABSENT)
        headings = ragged(([library.labels.add(group) for group, _ in row] for row in buttons), width)
        tabs = [rows_of(texts, places.text_rows) for product in products for texts in tab_texts(product)]
        lengths = np.array([len(rows) for rows in tabs], np.int32)
        listings = Listings(
            printed=np.column_stack([ragged(titles, TITLE_ROWS, ABSENT), np.array(prices, np.int32), options]),
            title_terms=np.zeros(0, np.int32),  # `products` knows them
            option_heading=headings.astype(np.uint16),
            tab_start=(np.cumsum(lengths, dtype=np.int32) - lengths).reshape(-1, len(TABS)),
            tab_rows=lengths.reshape(-1, len(TABS)),
            lines=np.array([row for rows in tabs for row in rows] + [0] * places.text_rows, np.int32),
        )
        return jax.tree.map(padded, listings)


_PRINTED = tuple(map(int, (Place.TITLE, Place.DESCRIPTION, Place.FEATURES, Place.REVIEWS)))
