"""The first state of an episode."""

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax.compiler import tables
from gwob_jax.compiler.arrays import computed_once, flag, row_of, select, take
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.levels import Level, level_site
from gwob_jax.compiler.tables import Array, Task
from gwob_jax.design.profile_values import CART_TOTALS
from gwob_jax.design.shop import Screen
from gwob_jax.env.state import Flag, Outcome, Params, ShopState, State, cell_of

_GOLDEN_RATIO = 0x9E3779B9


def _scramble(x: Array) -> Array:
    """MurmurHash3's 32-bit finaliser: every input bit flips each output bit half of the time."""
    x = (x ^ (x >> 16)) * jnp.uint32(0x85EBCA6B)
    x = (x ^ (x >> 13)) * jnp.uint32(0xC2B2AE35)
    return x ^ (x >> 16)


def draws(key: Array, streams: Array, salt: int = 0) -> Array:
    """A uint32 for each stream. Auto-reset draws on every step, where Threefry would cost more than the step."""
    bits = jnp.uint32(_GOLDEN_RATIO) * (jnp.asarray(streams, jnp.uint32) + 1 + (salt << 16))
    for word in jax.random.key_data(key):
        bits = _scramble(bits + word)
    return bits


def _pick(key: Array, stream: int, count: Array) -> Array:
    return (draws(key, stream) % jnp.maximum(count, 1).astype(jnp.uint32)).astype(jnp.int32)


def _within(index: Array, count: Array) -> Array:
    return jnp.maximum(jnp.minimum(index, count - 1), 0)


def _drawn_site(config: Config, key: Array, params: Params) -> Array:
    return _pick(key, config.rows, params.tables.num_sites)


def reset_if(config: Config, params: Params, done: Array, key: Array, state: State, level: Level | None) -> State:
    """Auto-reset. Under vmap an env that goes on pays for a reset too, so it takes site 0, which stays in the cache."""
    (done,) = computed_once(done)
    site = jnp.where(done, _drawn_site(config, key, params), 0) if level is None else level
    return select(done, initial_state(config, key, params, site), state)


def initial_state(
    config: Config,
    key: Array,
    params: Params,
    site: Array | Level | None = None,
    task: Array | Task | None = None,
    profile: Array | None = None,
) -> State:
    """Whatever is not given is drawn. `profile` is [R] texts, with ABSENT for those to draw."""
    bank = params.tables
    level = site if isinstance(site, Level) else None
    index = jnp.int32(0)
    if not isinstance(site, Level):
        index = _drawn_site(config, key, params) if site is None else _within(site, bank.num_sites)
    pool = (row_of(bank.sites, index) if level is None else level_site(level, config, bank)).rows.pool
    size = pool & (1 << tables.POOL_SIZE_BITS) - 1
    offset = (draws(key, jnp.arange(config.rows)) >> 16) * size >> 16
    wanted = take(bank.pool, ((pool >> tables.POOL_SIZE_BITS) + offset).astype(jnp.int32))
    if profile is not None:
        wanted = jnp.where(profile == tables.ABSENT, wanted, profile)
    cart_total = tables.FIRST_CART_TOTAL + _pick(key, 0, len(CART_TOTALS))

    return State(
        time=jnp.int32(0),
        site=index.astype(jnp.int32),
        level=level,
        page=jnp.int32(0),
        wanted=wanted,
        cells=jnp.where(np.arange(config.cells) == 0, cell_of(cart_total, False), 0),
        marks=first_marks(config),
        signals=jnp.uint32(1 << tables.ALWAYS),
        fresh_signals=jnp.uint32(0),
        potential=jnp.float32(0),
        last_reward=jnp.float32(0),
        last_action=jnp.int32(-1),
        outcome=jnp.uint8(Outcome.RUNNING),
        shop=_initial_shop(config, key, params, task) if config.shop else None,
        fingerprint=bank.fingerprint,
    )


def first_marks(config: Config) -> Array:
    """[E] uint8. A new page has the focus on its body, which the actionable view leaves out."""
    return flag((np.arange(config.elements) == 0) & (not config.actionable), Flag.FOCUSED)


def _initial_shop(config: Config, key: Array, params: Params, task: Array | Task | None) -> ShopState:
    shop, sizes = params.tables.shop, config.shop
    assert shop is not None and sizes is not None
    if not isinstance(task, Task):
        index = _pick(key, config.rows + 1, shop.num_tasks) if task is None else _within(task, shop.num_tasks)
        task = row_of(shop.tasks, index)
    return ShopState(
        task=task,
        screen=jnp.int32(Screen.SEARCH),
        results=jnp.full(sizes.max_results, tables.ABSENT, jnp.int32),
        results_page=jnp.int32(0),
        searched=jnp.uint32(0),
        product=jnp.int32(0),
        tab=jnp.int32(0),
        selected=jnp.zeros(shop.offers.option_term.shape[1], bool),
        opened=jnp.full(sizes.history, tables.ABSENT, jnp.int32),
        tabs_read=jnp.zeros(sizes.history, jnp.uint8),
        num_opened=jnp.int32(0),
    )
