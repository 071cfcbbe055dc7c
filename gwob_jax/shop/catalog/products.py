"""Products, goals and the catalogue that holds them."""

import functools
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.files.values import dollars

SPLITS = ("all", "train", "test")
_HELD_OUT_ONE_IN = 5


@dataclass(frozen=True, slots=True)
class Product:
    id: str
    title: str
    cents: int  # the price that is judged
    kind: str = ""
    description: str = ""
    features: tuple[str, ...] = ()
    reviews: tuple[str, ...] = ()
    labels: tuple[str, ...] = ()  # attributes that hold whether or not a page prints them
    options: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    rating: str = ""
    category: str = ""
    listed_price: str = ""  # WebShop's own wording, which may be a range
    split: str = ""
    department: str = ""  # WebShop's top category

    @property
    def price(self) -> str:
        return f"${dollars(self.cents)}"

    @property
    def held_out(self) -> bool:
        """As the file says, or else by the id, so that the split never moves."""
        return self.split == "test" if self.split else zlib.crc32(self.id.encode()) % _HELD_OUT_ONE_IN == 0

    @property
    def judged_texts(self) -> tuple[str, ...]:
        """Those that the verifier reads. Reviews are not the seller's word."""
        return self.title, self.description, *self.features

    def buttons(self) -> list[tuple[str, str]]:
        """(group, value) of each option button, in page order."""
        return [(group, value) for group, values in self.options.items() for value in values]


@dataclass(frozen=True, slots=True)
class Goal:
    """What a shopper asks for. An option's group is '' where the instruction names none."""

    instruction: str
    kind: str = ""
    attributes: tuple[str, ...] = ()
    options: tuple[tuple[str, str], ...] = ()
    budget_cents: int | None = None  # the price must be below it
    product: str = ""  # the id of the product that it was written for, if any
    floor_cents: int | None = None  # and at least this
    unwanted: tuple[str, ...] = ()
    alternatives: tuple[tuple[str, str], ...] = ()  # the kind, an attribute or an option, and what does as well
    wordings: tuple[tuple[str, str], ...] = ()  # a requirement, and the request's words for it where they differ

    def choices(self, value: str) -> list[str]:
        return [value, *(other for first, other in self.alternatives if first == value)]

    def said(self, value: str) -> str:
        return next((words for first, words in self.wordings if first == value), value)

    @property
    def is_plain(self) -> bool:
        """Whether format 1 of a catalogue can state it."""
        return self.floor_cents is None and not (self.unwanted or self.alternatives or self.wordings)


@dataclass(frozen=True, eq=False)
class Catalog:
    products: tuple[Product, ...]
    goals: tuple[Goal, ...]
    source: str = "catalogue"

    @functools.cached_property
    def index(self) -> dict[str, int]:
        """Position in `products` by lower-cased id."""
        return {product.id.lower(): i for i, product in enumerate(self.products)}

    def position(self, id: str) -> int:
        try:
            return self.index[str(id).strip().lower()]
        except KeyError:
            raise InputError(f"no product has the id {brief(id)}") from None

    def product(self, id: str) -> Product:
        return self.products[self.position(id)]

    def goals_of(self, split: str) -> list[Goal]:
        """The test goals are those written for held-out products."""
        if split not in SPLITS:
            raise unknown("split", split, SPLITS)
        if split == "all":
            return list(self.goals)
        held_out = (bool(goal.product) and self.product(goal.product).held_out for goal in self.goals)
        return [goal for goal, is_test in zip(self.goals, held_out, strict=True) if is_test == (split == "test")]


def option_values(values: Iterable[str]) -> tuple[str, ...]:
    return tuple(value for value in values if value)
