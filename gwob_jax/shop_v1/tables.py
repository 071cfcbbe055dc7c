"""What Shop-v1 adds to the tables of a shop and of sites. Axes: E elements, R rows, U words, T stops of a tour."""

from flax import struct

from gwob_jax.core.arrays import Table
from gwob_jax.forms.tables import FormTables
from gwob_jax.sites.tables import Tables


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


class ReadingTables(Tables):
    """Without a checkout, all of a site's tables but `strings` and `looks` are None."""

    store: FormTables  # Shop-v0's, with `strings` in place of its texts
    screen_looks: Table  # [6, E] int32: of the search, the results, a product and each tab
    option_looks: Table  # [labels] int32, by the label of the option's group
    requests: Requests
    tours: Tours
