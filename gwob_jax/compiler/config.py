"""The static half of an env: its sizes and its rules. Equal configurations share one trace."""

import functools
from dataclasses import dataclass
from typing import Any

from gwob_jax.design.frames import PERSISTENT_NODES
from gwob_jax.design.shop import TABS

TITLE_ROWS = 6
ORIGINAL_ELEMENTS = 250  # enough for a page with every primitive, wrappers included


@dataclass(frozen=True)
class ShopSizes:
    requirements: int = 20  # product rows; each takes a bit of one uint32
    results_per_page: int = 10
    max_results: int = 50
    history: int = 32  # how many opened products stay marked


@dataclass(frozen=True)
class Config:
    """Row 0 is a dummy, the product rows follow, and the form's fields come last."""

    elements: int = 64
    fields: int = 24
    decoys: int = 7  # controls on one page that the profile does not ask for
    shop: ShopSizes | None = None
    actionable: bool = True
    dense: bool = False
    conceptual: bool = False
    quirks: bool = False
    profile_tokens: int = 10
    element_tokens: int = 10

    @property
    def first_field_row(self) -> int:
        return 1 + (self.shop.requirements if self.shop else 0)

    @property
    def rows(self) -> int:
        return self.first_field_row + self.fields

    @property
    def cells(self) -> int:
        """A cell holds what a control holds: one for each row, then the decoys'. Cell 0 is a cart's total."""
        return self.rows + self.decoys

    @property
    def has_form(self) -> bool:
        return self.shop is None or self.fields > 0

    @property
    def persistent_elements(self) -> int:
        return 0 if self.actionable else PERSISTENT_NODES

    @property
    def num_actions(self) -> int:
        return self.elements * (1 if self.conceptual else self.rows)

    @functools.cached_property
    def shop_places(self) -> "ShopPlaces":
        assert self.shop is not None
        return ShopPlaces(0 if self.actionable else PERSISTENT_NODES + 1, self.elements, self.shop.results_per_page)


@dataclass(frozen=True)
class ShopPlaces:
    """Where each part of a shop's pages stands among the elements. Parts that are absent leave gaps."""

    first: int
    elements: int
    cards: int

    @property
    def home(self) -> int:
        return self.first

    box = home

    @property
    def back(self) -> int:
        return self.first + 1

    @property
    def more(self) -> int:
        return self.first + 2

    title = text = more

    @property
    def first_card(self) -> int:
        return self.first + 3

    @property
    def card_rows(self) -> int:
        """Rows of title in a result's card. The price follows them."""
        return min(TITLE_ROWS, (self.elements - self.first_card) // self.cards - 1)

    @property
    def card_size(self) -> int:
        return self.card_rows + 1

    def link_of(self, card: Any) -> Any:
        """The first element of a result's card, which opens it."""
        return self.first_card + card * self.card_size

    @property
    def price(self) -> int:
        return self.title + TITLE_ROWS

    @property
    def first_option(self) -> int:
        return self.price + 1

    @property
    def first_tab(self) -> int:
        return self.buy - len(TABS)

    @property
    def buy(self) -> int:
        return self.elements - 1

    @functools.cached_property
    def buttons(self) -> dict[str, int]:
        """By their names in a shop design's labels."""
        fixed = {"search": self.box + 1, "home": self.home, "back": self.back, "more": self.more, "buy": self.buy}
        return fixed | {tab: self.first_tab + i for i, tab in enumerate(TABS)}

    @property
    def options(self) -> int:
        return self.first_tab - self.first_option

    @property
    def text_rows(self) -> int:
        return self.elements - self.text
