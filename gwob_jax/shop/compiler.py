"""A catalogue and its goals to tables."""

import functools
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from gwob_jax.core.rows import DUMMY_KEY, RowKind
from gwob_jax.core.strings import padded, ragged, split_into_rows
from gwob_jax.errors import InputError, brief, counted, warn
from gwob_jax.files.values import as_cents, dollars
from gwob_jax.shop.catalog.instructions import is_a
from gwob_jax.shop.catalog.phrases import Lexicon, Phrase, phrase_of
from gwob_jax.shop.catalog.products import Catalog, Goal, Product
from gwob_jax.shop.catalog.search import SearchEngine
from gwob_jax.shop.design import TABS
from gwob_jax.shop.language.listings import claims_of, hue_of, plain_values
from gwob_jax.shop.language.words import COLOURS, MATERIALS
from gwob_jax.shop.places import TITLE_ROWS, ShopPlaces
from gwob_jax.shop.reachability import find_targets
from gwob_jax.shop.tables import ABSENT, PLACE_BITS, Listings, Offer, Place, Requirements, ShopTables, Task

Row = tuple[RowKind, str, str, str]  # kind, key, value, option group
Numberer = Callable[[str], int]  # it gives a string its id

_KIND_WEIGHT, _SENTENCE_END = 3, re.compile(r"(?<=[.!?])\s+")


def goal_rows(goal: Goal) -> list[Row]:
    """The goal's requirement rows, after the dummy."""
    rows: list[Row] = [(RowKind.NONE, DUMMY_KEY, "", "")]
    if goal.budget_cents is not None:
        rows.append((RowKind.PRICE, "price", dollars(goal.budget_cents), ""))
    if goal.floor_cents is not None:
        rows.append((RowKind.FLOOR, "least price", dollars(goal.floor_cents), ""))
    wanted = [
        (RowKind.KIND, "kind", goal.kind, ""),
        *((RowKind.ATTRIBUTE, "attribute", a, "") for a in goal.attributes),
    ]
    for kind, key, value, group in wanted + [(RowKind.OPTION, g or "option", value, g) for g, value in goal.options]:
        *others, last = goal.choices(value)
        rows += [(RowKind.EITHER, "either", other, group) for other in others] + (
            [(kind, key, last, group)] if last else []
        )
    return rows + [(RowKind.UNWANTED, "not", value, "") for value in goal.unwanted if value]


def row_names(goal: Goal) -> list[str]:
    """For people. A row that gets no verdict has none, and an alternative is named with its row."""
    names, others = list[str](), list[str]()
    for kind, key, value, _ in goal_rows(goal):
        others = [*others, value] if names and not names[-1] and len(names) > 1 else [value]
        names.append("" if kind in (RowKind.NONE, RowKind.EITHER) else f"{key}: {' or '.join(others)}")
    return names


def sort_of_goal(goal: Goal) -> str:
    """Goals that ask for as many things are about as hard as each other."""
    return counted(len(goal_rows(goal)) - 1, "requirement")


def goal_queries(goal: Goal, to_be_read: bool = False) -> list[str]:
    """What each row types into the search box, in the request's words: the kind, with the row's own or with more."""
    rows = [(kind, goal.said(value)) for kind, _, value, _ in goal_rows(goal)]
    thing = " ".join([goal.said(kind) for kind in goal.choices(goal.kind)] * (_KIND_WEIGHT if to_be_read else 1))

    def words(*kinds: RowKind) -> str:
        return " ".join([thing, *(value for kind, value in rows if kind in kinds)]).strip()

    by_kind = {
        RowKind.NONE: words(RowKind.ATTRIBUTE, RowKind.OPTION, RowKind.EITHER),
        RowKind.PRICE: words(RowKind.ATTRIBUTE),
        **dict.fromkeys((RowKind.KIND, RowKind.FLOOR, RowKind.UNWANTED), thing),
    }
    return [by_kind.get(kind, f"{thing} {value}").strip() for kind, value in rows]


def tab_texts(product: Product) -> tuple[Sequence[str], ...]:
    """The paragraphs of each of TABS."""
    return (product.description,), product.features, product.reviews


class ShopCompiler:
    """Compiles one catalogue. It can take new goals later, and ids that it gave out stay valid.

    For a shop that is `to_be_read`, each sentence starts a line, and searches weigh the kind above the other words.
    """

    def __init__(
        self, catalog: Catalog, places: ShopPlaces, text_id: Numberer, label_id: Numberer, to_be_read: bool = False
    ) -> None:
        self.catalog, self.places, self.sizes = catalog, places, places.sizes
        self._text_id, self._label_id = text_id, label_id
        self.lexicon = Lexicon()
        self.queries: dict[str, int] = {"": 0}
        self.goal_ids: dict[Goal, int] = {}
        self.clipped_texts = 0
        self._results = [np.zeros(0, np.int32)]
        self._to_be_read = to_be_read
        self.kinds: dict[int, Phrase] = {}  # those that goals ask for
        self._refuses = False
        self._known: tuple[int, ...] = ()
        self._listings: Listings | None = None
        self._offers: Offer
        room = places.options
        for product in catalog.products:
            if len(buttons := product.buttons()) > room:
                raise InputError(
                    f"{catalog.source}: product {product.id} has {len(buttons)} options but a page holds {room}; "
                    f"raise max_elements to {places.elements + len(buttons) - room}"
                )
            for phrase in (product.kind, *product.labels, *product.options, *(value for _, value in buttons)):
                self.lexicon.add(phrase)
        for phrase in (*COLOURS, *MATERIALS):
            self.lexicon.add(phrase)

    @functools.cached_property
    def engine(self) -> SearchEngine:
        return SearchEngine(self.catalog.products)

    @property
    def _asked(self) -> tuple[int, ...]:
        return len(self.lexicon.ids), len(self.kinds), self._refuses

    def _term(self, kind: RowKind, value: str) -> int:
        self._refuses |= kind == RowKind.UNWANTED
        if kind == RowKind.FLOOR:  # negated, so that it equals no phrase
            return -as_cents(value, mark=".")
        return 0 if kind == RowKind.PRICE else self.lexicon.add(value)

    def _note_kinds(self, goals: Sequence[Goal]) -> None:
        kinds = dict.fromkeys(kind for goal in goals for kind in goal.choices(goal.kind) if kind)
        self.kinds |= {self.lexicon.add(kind): phrase_of(kind) for kind in kinds}

    def expect(self, goals: Sequence[Goal]) -> None:
        """Learn the words of goals that will be compiled later, so that they need no new tables then."""
        for kind, key, value, group in dict.fromkeys(row for goal in goals for row in goal_rows(goal)):
            self._term(kind, value)
            self.lexicon.add(group)
            self._label_id(key)
            self._text_id(value)
        self._note_kinds(goals)

    def tasks(self, goals: Sequence[Goal], rank: bool = True) -> Task:
        """[goals] tasks. Without `rank` the rows search for nothing, and the host must bring the results."""
        width = 1 + self.sizes.requirements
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
            term=column(lambda kind, key, value, group: self._term(kind, value)),
            group=column(lambda kind, key, value, group: self.lexicon.add(group)),
            budget=np.array([goal.budget_cents or 0 for goal in goals], np.int32),
        )
        self._note_kinds(goals)
        return Task(
            wanted=wanted,
            key=column(lambda kind, key, value, group: self._label_id(key), np.uint16),
            value=column(lambda kind, key, value, group: self._text_id(value)),
            query=ragged(
                (map(self._query, goal_queries(goal, self._to_be_read)) if rank else () for goal in goals),
                width,
            ),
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

    def _claimed(self, text: str) -> set[int]:
        claims = claims_of(text)
        implied = {self.lexicon.ids.get(phrase, 0) for phrase in claims.implied}
        return {id for start, end, id in self.lexicon.spans(claims.words) if claims.affirms(start, end)} | implied

    def _facts(self, product: Product, claimed: Callable[[str], set[int]]) -> list[int]:
        broader = sorted(claimed(product.kind))  # a desk lamp is a lamp
        places = dict.fromkeys([*map(self.lexicon.add, (product.kind, *product.labels)), *broader], int(Place.LABEL))
        for place, texts in zip(_PRINTED, ((product.title,), *tab_texts(product)), strict=True):
            for term in (term for text in texts for term in claimed(text)):
                places[term] = places.get(term, 0) | place
        impostures = [term for term in places if term in self.kinds and not is_a(product, self.kinds[term])]
        return [term << PLACE_BITS | where for term, where in [*places.items(), *((t, 0) for t in impostures)] if term]

    @property
    def offers(self) -> Offer:
        """Every product as the verifier reads it, in the catalogue's order."""
        if self._known != self._asked:  # a goal has brought something that the products were not yet searched for
            self._compile_products()
        return self._offers

    def tables(self, tasks: Task) -> ShopTables:
        offers, count = self.offers, np.asarray(len(tasks.goal), np.int32)
        assert self._listings is not None
        return ShopTables(offers, self._listings, jax.tree.map(padded, tasks), count, self.results())

    def with_targets(self, tasks: Task, searches: int | None = None) -> Task:
        """Each gets a right product that one of its first `searches` finds, or else ABSENT."""
        return tasks.replace(target=find_targets(tasks, tasks.query[:, :searches], self.offers, self.results()))

    def reachable(self, goals: Sequence[Goal], searches: int | None = None) -> tuple[Task, list[Goal], list[Goal]]:
        """The tasks of the goals that a search can reach, those goals, and the others."""
        tasks, source = self.with_targets(self.tasks(goals), searches), self.catalog.source
        is_reached = tasks.target != ABSENT
        reached, lost = list(itertools.compress(goals, is_reached)), list(itertools.compress(goals, ~is_reached))
        if lost:
            message = (
                f"{source}: {len(lost)} of {len(goals)} goals are left out, since no search leads to a "
                f"product that meets them; the first is {brief(lost[0].instruction)}"
            )
            if not reached:
                raise InputError(message)
            warn(message)
        if self.clipped_texts:
            warn(
                f"{source}: {self.clipped_texts} texts are longer than their place on a page. Their ends are not "
                "shown, but the verifier reads them whole"
            )
        return jax.tree.map(lambda column: column[is_reached], tasks), reached, lost

    def _compile_products(self) -> None:
        products, add = self.catalog.products, self.lexicon.add
        buttons = [product.buttons() for product in products]
        width = max(1, *map(len, buttons))
        values = [[value for _, value in row] for row in buttons]
        terms, plain = (ragged((map(add, row) for row in rows), width) for rows in (values, map(plain_values, values)))
        hues = ragged((map(add, map(hue_of, row)) for row in values), width) if self._refuses else None
        claimed = functools.lru_cache(maxsize=1 << 16)(self._claimed)
        facts = [self._facts(product, claimed) for product in products]
        offers = Offer(
            cents=np.array([product.cents for product in products], np.int32),
            facts=ragged(facts),
            option_term=terms,
            option_group=ragged(([add(group) for group, _ in row] for row in buttons), width),
            option_plain=None if (plain == terms).all() else plain,
            option_hue=hues,
        )
        self._known = self._asked
        self._listings = self._listings or self._print(buttons, width)
        title_terms = ragged([fact >> PLACE_BITS for fact in row if fact & _PRINTED[0]] for row in facts)
        self._offers, self._listings = (
            jax.tree.map(padded, offers),
            self._listings.replace(title_terms=padded(title_terms)),
        )

    def _print(self, buttons: list[list[tuple[str, str]]], width: int) -> Listings:
        products, places = self.catalog.products, self.places

        def rows_of(texts: Sequence[str], room: int) -> list[int]:
            texts = [part for text in texts for part in _SENTENCE_END.split(text)] if self._to_be_read else texts
            rows = [row for text in texts for row in split_into_rows(text, places.line_tokens)]
            self.clipped_texts += len(rows) > room
            return [self._text_id(row) for row in rows[:room]]

        # The tabs' texts get their ids last, so that no other id depends on a page not yet seen.
        titles = [rows_of([product.title], TITLE_ROWS) or [self._text_id("")] for product in products]
        self.clipped_texts += sum(places.card_rows < len(title) for title in titles)
        prices = [self._text_id(product.price) for product in products]
        options = ragged(([self._text_id(value) for _, value in row] for row in buttons), width, ABSENT)
        headings = ragged(([self._label_id(group) for group, _ in row] for row in buttons), width)
        tabs = [rows_of(texts, places.text_rows) for product in products for texts in tab_texts(product)]
        lengths = np.array([len(rows) for rows in tabs], np.int32)
        listings = Listings(
            printed=np.column_stack([ragged(titles, TITLE_ROWS, ABSENT), np.array(prices, np.int32), options]),
            title_terms=np.zeros(0, np.int32),  # `_compile_products` knows them
            option_heading=headings.astype(np.uint16),
            tab_start=(np.cumsum(lengths, dtype=np.int32) - lengths).reshape(-1, len(TABS)),
            tab_rows=lengths.reshape(-1, len(TABS)),
            lines=np.array([row for rows in tabs for row in rows] + [0] * places.text_rows, np.int32),
        )
        return jax.tree.map(padded, listings)


_PRINTED = tuple(map(int, (Place.TITLE, Place.DESCRIPTION, Place.FEATURES, Place.REVIEWS)))
