"""The rules of a form: how it starts, what an action does, and when a field is right."""

from typing import Any

import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.nodes import CONTROLS, Content, Effect
from gwob_jax.classic.dom.pages import Aim
from gwob_jax.classic.dom.tables import ABSENT, ALWAYS, EMPTY, FALSE, MENU_OPEN, TRUE, Trait
from gwob_jax.classic.forms.design.profile_values import CART_TOTALS
from gwob_jax.classic.forms.levels import Level, level_site
from gwob_jax.classic.forms.marks import marks_after, touch_of
from gwob_jax.classic.forms.scene import FormScene, cell_of, current_site, first_marks, is_visited, lock_of, text_in
from gwob_jax.classic.forms.tables import FIRST_CART_TOTAL, POOL_SIZE_BITS, FormTables, Site
from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree, first_true, is_one_of, row_of, take
from gwob_jax.core.chance import chosen_or_picked, draws, pick
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows

_MENU_BIT = 1 << MENU_OPEN


def drawn_site(config: Config, key: Array, tables: FormTables, chosen: ArrayLike | None = None) -> Array:
    return chosen_or_picked(chosen, key, config.rows, tables.num_sites)


def start_form(
    config: Config, key: Array, tables: FormTables, site: Array | Level, profile: PyTree = None
) -> FormScene:
    """Each field's value is drawn from its pool, unless `profile` ([R] texts, or ABSENT) has one."""
    level, index = (site, jnp.int32(0)) if isinstance(site, Level) else (None, site)
    pool = (row_of(tables.sites, index) if level is None else level_site(level, config, tables)).rows.pool
    size = pool & (1 << POOL_SIZE_BITS) - 1
    offset = (draws(key, jnp.arange(config.rows)) >> 16) * size >> 16
    wanted = take(tables.pool, ((pool >> POOL_SIZE_BITS) + offset).astype(jnp.int32))
    cart_total = FIRST_CART_TOTAL + pick(key, 0, len(CART_TOTALS))
    return FormScene(
        site=index,
        level=level,
        level_page=row_of(tables.pages, 0) if level else None,  # until `prepare` compiles it
        page=jnp.int32(0),
        wanted=wanted if profile is None else jnp.where(profile == ABSENT, wanted, profile),
        cells=jnp.where(np.arange(config.cells) == 0, cell_of(cart_total, False), 0),
        marks=first_marks(config),
        signals=jnp.uint32(1 << ALWAYS),
        fresh_signals=jnp.uint32(0),
    )


def field_kinds(config: Config, site: Site) -> Array:
    """[R] uint8 RowKind: FIELD where the site has one."""
    field = np.arange(config.rows, dtype=np.int32) - config.first_field_row

    def kinds(count: Any) -> Any:
        return ((count > field) & (field >= 0)) * np.uint8(RowKind.FIELD)

    return cpu.tabulated(kinds, site.num_fields, config.fields + 1)


def judge_fields(config: Config, form: FormScene, tables: FormTables) -> Rows:
    """A field is met when it holds the profile's value, and earns potential once it was also visited."""
    site, cells = current_site(config, form, tables), form.cells[: config.rows]
    met = is_visited(cells) if config.conceptual else text_in(cells, site.rows.initial) == form.wanted
    rows = Rows.of(met, pending=~is_visited(cells), kind=field_kinds(config, site))
    return rows._replace(credited=met & is_visited(cells))


def works(config: Config, form: FormScene, tables: FormTables, effect: Array, cell: Array) -> tuple[Array, Array]:
    """Whether a button with this effect would lead on, and whether it would submit."""
    lock = lock_of(form, tables, cell)
    is_last = form.page == current_site(config, form, tables).num_pages - 1
    unlocked = form.signals & lock == lock
    return (effect == Effect.NEXT) & unlocked & ~is_last, (effect == Effect.FINISH) & unlocked & is_last


def _new_content(config: Config, aim: Aim, old: Array, value: Array, tables: FormTables) -> tuple[Array, Array, Array]:
    """What the control holds next; whether an input was clicked; and which option of its group that was."""
    effect, traits = aim.effect, take(tables.words.traits, value)
    choices = take(tables.nodes.choices, take(tables.nodes.choice_list, aim.target.node))
    choice = first_true(choices == value)
    is_option = choice < len(choices)
    toggles = (effect == Effect.FOCUS_TOGGLE) | ((effect == Effect.TOGGLE) & (traits & Trait.TRUTHY > 0))
    chooses = (effect == Effect.CHOOSE) & is_option
    fits = jnp.where(effect == Effect.FILL_NUMBER, traits & Trait.NUMBER > 0, (effect != Effect.PICK) | is_option)
    types = is_one_of(effect, Effect.FILL, Effect.FILL_NUMBER, Effect.PICK) & (not config.conceptual)

    new = jnp.where(types | chooses, jnp.where(fits, value, EMPTY), old)
    new = jnp.where(toggles, jnp.where(old == TRUE, FALSE, TRUE), new)
    clicks = toggles | chooses | (effect == Effect.FOCUS)
    return new.astype(jnp.int32), clicks, jnp.where(chooses, choice, 0)


def act_on_form(
    config: Config, form: FormScene, aim: Aim, values: Array, tables: FormTables, typed: Array | None = None
) -> tuple[FormScene, Events]:
    """Act with the text that the aim's row has among `values`, or else with the one that the host `typed`.

    An action that ends the episode changes nothing.
    """
    target, effect = aim.target, aim.effect
    value = jnp.where(aim.row < config.rows, take(values, jnp.clip(aim.row, 0, config.rows - 1)), EMPTY)
    value = value if typed is None else typed
    advances, submits = cpu.stored(works(config, form, tables, effect, target.cell))
    leaves = effect == Effect.LOSE
    is_control = is_one_of(effect, *CONTROLS)

    old_cell = take(form.cells, target.cell)
    old = text_in(old_cell, jnp.where(target.content_kind == Content.VALUE, target.option, EMPTY))
    new, clicks_input, choice = _new_content(config, aim, old, value, tables)
    is_written = (new != old) | ((effect == Effect.PICK) & (not config.conceptual))  # a select may hide its first value
    new_cell = jnp.where(is_written, cell_of(new, is_visited(old_cell)), old_cell) | is_control

    # A visit to a control sets its signal, and the navbar's button flips the menu's.
    signal = is_control.astype(jnp.uint32) << target.signal.astype(jnp.uint32)
    signals = (form.signals | signal) ^ ((effect == Effect.REVEAL).astype(jnp.uint32) << MENU_OPEN)

    touch = touch_of(config, form, aim, tables, submits, clicks_input, choice, is_visited(old_cell))
    shows_new = (new != old) & ((target.content_kind != Content.FIXED) | (effect == Effect.FOCUS_TOGGLE))
    changed = touch.is_visible | shows_new | (signals != form.signals) | advances

    new_cell, signals = cpu.stored((new_cell, signals))
    own_marks, clicked, advances, changed, submits, leaves = cpu.computed_together(
        (touch.own_marks, 8), (touch.clicked, 16), *((event, 1) for event in (advances, changed, submits, leaves))
    )
    marks = marks_after(config, form, aim, tables, touch._replace(own_marks=own_marks, clicked=clicked))
    cells = jnp.where(cpu.one_hot(target.cell, config.cells), new_cell, form.cells)
    fresh = jnp.where(advances, ~jnp.uint32(0), signals & ~form.signals)
    form = form.replace(
        page=form.page + advances,
        cells=jnp.where(advances & (np.arange(config.cells) >= config.rows), 0, cells),  # a page has its own decoys
        marks=jnp.where(advances, first_marks(config), marks),
        signals=jnp.where(advances, signals & ~jnp.uint32(_MENU_BIT), signals),
        fresh_signals=jnp.where(submits | leaves, form.fresh_signals, fresh),
    )
    return form, Events(submits, leaves, changed, aim.on_page)
