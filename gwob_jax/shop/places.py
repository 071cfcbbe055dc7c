"""Where each part of a shop's pages stands among the elements."""

import functools
from dataclasses import dataclass
from typing import Any

from gwob_jax.dom.config import Config
from gwob_jax.shop.design import TABS

TITLE_ROWS = 6


@dataclass(frozen=True)
class ShopPlaces:
    """Parts that are absent leave gaps."""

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


@functools.cache
def places_of(config: Config) -> ShopPlaces:
    assert config.shop is not None
    first = 0 if config.actionable else config.persistent_elements + 1
    return ShopPlaces(first, config.elements, config.shop.results_per_page)
