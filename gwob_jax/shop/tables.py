"""The tables of a catalogue, and a shop's scene. Axes: G the dummy and product rows, P products, O option buttons."""

from enum import IntEnum, IntFlag
from typing import Self

from flax import struct
from jax import Array

from gwob_jax.core.arrays import Table
from gwob_jax.sites.tables import Tables as SiteTables

ABSENT = -1  # in place of a product or a text


class Move(IntEnum):
    """What acting on an element does. The replicas' own effects take the numbers between."""

    NONE = 0
    SEARCH = 14
    OPEN = 15
    MORE = 16
    BACK = 17
    HOME = 18
    READ = 19
    SELECT = 20
    BUY = 21


class Place(IntFlag):
    """Where a product has a phrase. A fact is `term << PLACE_BITS | places`.

    A second fact with no place says that the product mentions this kind of thing, and is not one.
    """

    DESCRIPTION = 1
    FEATURES = 2
    REVIEWS = 4
    TITLE = 8
    LABEL = 16


PLACE_BITS = 5


class Requirements(struct.PyTreeNode):
    """What a shopper asks for, as the verifier reads it."""

    kind: Table  # [G] uint8 RowKind
    term: Table  # [G] int32 phrase; a floor's cents, negated; 0 for the budget and for padding
    group: Table  # [G] int32 phrase that names an option's group, or 0
    budget: Table  # [] int32 cents


class Offer(struct.PyTreeNode):
    """A product as the verifier reads it, or with a leading axis all of them."""

    cents: Table  # [] int32
    facts: Table  # [most facts] int32, see Place
    option_term: Table  # [O] int32 phrase, 0 for padding
    option_group: Table  # [O] int32 phrase
    option_plain: Table | None = None  # [O] int32 phrase, without a seller's code; None if no button has one
    option_hue: Table | None = None  # [O] int32 phrase of the colour that it is a shade of; None until a goal refuses


class Listings(struct.PyTreeNode):
    """What the products' pages print."""

    printed: Table  # [P, TITLE_ROWS + 1 + O] int32 texts: title, price and options; ABSENT where unused
    title_terms: Table  # [P, most] int32 phrases
    option_heading: Table  # [P, O] uint16 label
    tab_start: Table  # [P, 3] int32 into `lines`
    tab_rows: Table  # [P, 3] int32
    lines: Table  # [rows] int32 texts


class Task(struct.PyTreeNode):
    """One goal, or with a leading axis all of them."""

    wanted: Requirements
    key: Table  # [G] uint16 label
    value: Table  # [G] int32 text
    query: Table  # [G] int32 row of ShopTables.results that searching with the row gives; 0 for none
    target: Table  # [] int32 a product that meets the goal, for the expert alone
    goal: Table  # [] int32 by which the host finds the instruction


class ShopTables(struct.PyTreeNode):
    offers: Offer
    listings: Listings
    tasks: Task
    num_tasks: Table  # [] int32
    results: Table  # [queries, max_results] int32 products, ABSENT where unused


class ShopScene(struct.PyTreeNode):
    task: Task
    screen: Array  # [] int32 Screen
    results: Array  # [max_results] int32 products, ABSENT where unused
    results_page: Array  # [] int32, from 0
    searched: Array  # [] uint32, a bit for each row
    product: Array  # [] int32
    tab: Array  # [] int32
    selected: Array  # [O] bool
    opened: Array  # [history] int32 products, ABSENT where unused
    tabs_read: Array  # [history] uint8, the Place bits of each opened product
    num_opened: Array  # [] int32

    @property
    def shop(self) -> Self:
        """So that `state.shop` is the shop's scene, with a checkout or without."""
        return self


class Requests(struct.PyTreeNode):
    """By a task's `goal`."""

    row_key: Table  # [goals, R] int32 string
    row_value: Table  # [goals, R] int32 string, in the request's own words
    instruction: Table  # [goals, U] int32 string


class Tours(struct.PyTreeNode):
    """The expert's way through each goal, by a task's `goal`."""

    row: Table  # [goals] int32 that it searches with
    wrong: Table  # [goals, T] int32 products that it opens and leaves; ABSENT where unused
    right: Table  # [goals] int32 product that it then buys


class ReadingTables(SiteTables):
    """Without a checkout, all of a site's tables but `strings` and `looks` are None."""

    shop: ShopTables
    screen_looks: Table  # [6, E] int32: of the search, the results, a product and each tab
    option_looks: Table  # [labels] int32, by the label of the option's group
    requests: Requests
    tours: Tours
