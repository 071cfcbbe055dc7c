"""An env's parameters and the state of one episode. Axes are named in compiler/tables.py."""

from enum import IntEnum, IntFlag

import jax
import jax.numpy as jnp
from flax import struct

from gwob_jax.compiler.arrays import is_set, row_of, take
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.levels import Level, level_page, level_site
from gwob_jax.compiler.tables import CODES, Array, Page, Site, Tables, Task
from gwob_jax.design.shop import Screen
from gwob_jax.display import Pictured


class Flag(IntFlag):
    """The bits of an element's `flags`."""

    VISITED = 1  # also an opened result and a tab that was read
    TAMPERED = 2
    FOCUSED = 4
    NEW = 8
    RESTYLED = 16  # a selected option, or the navbar's menu once closed again


class RowFlag(IntFlag):
    """The bits of a row's `row_flags`."""

    SEEN = 1  # its words are on a page of this product that was shown
    SEARCHED = 2


class Outcome(IntEnum):
    """How an episode ended: `info["outcome"]`. Where several mistakes apply, the first listed is given."""

    RUNNING = 0
    SUCCESS = 1
    LEFT_SITE = 2
    OVER_BUDGET = 3
    WRONG_ATTRIBUTE = 4
    OPTION_MISSED = 5
    WRONG_FIELD = 6


class Params(struct.PyTreeNode):
    """Everything here is traced, so `params.replace(...)` never compiles again."""

    max_steps_in_episode: int = 50
    success_reward: float = 1.0
    failure_reward: float = -1.0
    final_reward_bias: float = 0.0
    timestep_penalty: float = 0.05
    cyclic_action_penalty: float = 0.5
    step_limit_reward: float = 0.0
    shaping_weight: float = 1.0
    shaping_gamma: float = 1.0
    terminal_potential: float = 1.0  # the share of the potential that an ended episode keeps
    attribute_weight: float = 1.0  # of a kind or attribute row in the potential, where a field has 1
    option_weight: float = 1.0
    price_weight: float = 1.0
    tables: Tables = None  # type: ignore[assignment]


class ShopState(struct.PyTreeNode):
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


class State(Pictured, struct.PyTreeNode):
    time: Array  # [] int32
    site: Array  # [] int32 in the bank
    level: Level | None  # the design itself, when it is not in the bank
    page: Array  # [] int32 within the site
    wanted: Array  # [R] int32 texts: the profile's values
    cells: Array  # [cells] int32: what the controls hold, and whether they were visited; see `cell_of`
    marks: Array  # [E] uint8 Flag
    signals: Array  # [] uint32
    fresh_signals: Array  # [] uint32: those that the last step set; all after a change of page
    potential: Array  # [] float32
    last_reward: Array  # [] float32
    last_action: Array  # [] int32, -1 before the first
    outcome: Array  # [] uint8 Outcome
    shop: ShopState | None
    fingerprint: Array  # [] uint32 of its tables, by which a notebook finds the words to draw it with


def cell_of(text: Array, visited: Array) -> Array:
    """One word, so that an observation needs one gather. 0 is an untouched control, so a reset needs none."""
    return (text + 1) << 1 | visited


def text_in(cell: Array, initial: Array) -> Array:
    return jnp.where(cell > 1, (cell >> 1) - 1, jnp.asarray(initial, jnp.int32))


def is_visited(cell: Array) -> Array:
    return cell & 1 > 0


def current_site(config: Config, state: State, params: Params) -> Site:
    if state.level is not None:
        return level_site(state.level, config, params.tables)
    return row_of(params.tables.sites, state.site)


def _page_index(state: State, params: Params) -> Array:
    index = take(params.tables.sites.first_page, state.site) + state.page
    return index if state.shop is None else jnp.where(state.shop.screen == Screen.FORM, index, state.shop.screen)


def current_page(config: Config, state: State, params: Params) -> Page:
    if state.level is not None:
        return level_page(state.level, state.page, config, params.tables)
    return row_of(params.tables.pages, _page_index(state, params))


def element_at(config: Config, state: State, params: Params, element: Array, page: Page | None = None) -> Page:
    """One element of the current page, without fetching the rest from the bank. `page` is that page, if at hand."""
    pages, index = params.tables.pages, _page_index(state, params)
    if state.level is not None:
        pages, index = page or current_page(config, state, params), jnp.int32(0)

    def pick(column: Array) -> Array:
        if column is not pages.codes:
            return take(column.ravel(), index * config.elements + element)
        starts = ((index * CODES + i) * config.elements for i in range(CODES))
        return jnp.stack([take(column.ravel(), start + element) for start in starts])

    return jax.tree.map(pick, pages)


def lock_of(state: State, params: Params, cell: Array) -> Array:
    """The signals that the button with this cell waits for."""
    if state.level is not None:
        return jnp.uint32(0)
    locks = params.tables.locks
    has_lock = (cell > 0) & (cell < locks.shape[1])  # the rest read the first entry, which is 0 and in the cache
    return take(locks.ravel(), jnp.where(has_lock, _page_index(state, params) * locks.shape[1] + cell, 0))


def is_shown(page: Page, state: State) -> Array:
    """[E] bool. A shop hides further elements, for which it has no content."""
    return (page.display > 0) & is_set(state.signals, page.gate)
