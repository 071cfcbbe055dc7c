"""Where each part of a shop's pages stands among the elements."""

import functools
from dataclasses import dataclass
from typing import TypeVar

from jax import Array

from gwob_jax.shop.design import TABS

TITLE_ROWS = 6

Index = TypeVar("Index", int, Array)


@dataclass(frozen=True)
class ShopSizes:
    requirements: int = 20  # product rows; each takes a bit of one uint32
    results_per_page: int = 10
    max_results: int = 50
    history: int = 32  # how many opened products stay marked


@dataclass(frozen=True)
class ShopPlaces:
    """Parts that are absent leave gaps."""

    elements: int
    sizes: ShopSizes
    first: int = 0  # the elements before it are the page's frame
    fields: int = 0  # rows that follow the goal's
    line_tokens: int = 10

    @property
    def cards(self) -> int:
        return self.sizes.results_per_page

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

    def link_of(self, card: Index) -> Index:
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
