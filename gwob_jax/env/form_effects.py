"""What an action does on a form's page."""

from typing import NamedTuple

import jax.numpy as jnp
import numpy as np

from gwob_jax.compiler import tables
from gwob_jax.compiler.arrays import computed_once, computed_together, first_true, flag, is_one_of, one_hot, take
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, Page, Trait
from gwob_jax.design.nodes import CONTROLS, Effect, Shows
from gwob_jax.env.reset import first_marks
from gwob_jax.env.reward import Events
from gwob_jax.env.state import (
    Flag,
    Params,
    State,
    cell_of,
    current_page,
    current_site,
    is_visited,
    lock_of,
    text_in,
)

_MENU_BIT = 1 << tables.MENU_OPEN
_LABELS = (Effect.FOCUS, Effect.FOCUS_TOGGLE)


class Aim(NamedTuple):
    """A decoded action. The effect is NONE if the action missed the page."""

    element: Array  # [] int32
    row: Array  # [] int32, maybe past the last
    target: Page  # that one element
    effect: Array  # [] uint8 Effect
    on_page: Array  # [] bool


def works(config: Config, state: State, params: Params, effect: Array, cell: Array) -> tuple[Array, Array]:
    """Whether a button with this effect would lead on, and whether it would submit."""
    lock = lock_of(state, params, cell)
    is_last = state.page == current_site(config, state, params).num_pages - 1
    unlocked = state.signals & lock == lock
    return (effect == Effect.NEXT) & unlocked & ~is_last, (effect == Effect.FINISH) & unlocked & is_last


def _new_content(config: Config, aim: Aim, old: Array, value: Array, params: Params) -> tuple[Array, Array, Array]:
    """What the control holds next; whether an input was clicked; and which option of its group that was."""
    nodes, effect = params.tables.nodes, aim.effect
    traits = take(params.tables.words.traits, value)
    choices = take(nodes.choices, take(nodes.choice_list, aim.target.node))
    choice = first_true(choices == value)
    is_option = choice < len(choices)
    toggles = (effect == Effect.FOCUS_TOGGLE) | ((effect == Effect.TOGGLE) & (traits & Trait.TRUTHY > 0))
    chooses = (effect == Effect.CHOOSE) & is_option
    fits = jnp.where(effect == Effect.FILL_NUMBER, traits & Trait.NUMBER > 0, (effect != Effect.PICK) | is_option)
    types = is_one_of(effect, Effect.FILL, Effect.FILL_NUMBER, Effect.PICK) & (not config.conceptual)

    new = jnp.where(types | chooses, jnp.where(fits, value, tables.EMPTY), old)
    new = jnp.where(toggles, jnp.where(old == tables.TRUE, tables.FALSE, tables.TRUE), new)
    clicks = toggles | chooses | (effect == Effect.FOCUS)
    return new.astype(jnp.int32), clicks, jnp.where(chooses, choice, 0)


def act_on_form(config: Config, state: State, aim: Aim, value: Array, params: Params) -> tuple[State, Events]:
    """Act with the text `value`. An action that ends the episode leaves the page as it was."""
    element, target, effect = aim.element, aim.target, aim.effect
    advances, submits = works(config, state, params, effect, target.cell)
    leaves = effect == Effect.LOSE
    visits = (effect > Effect.NONE) & (effect < Effect.LOSE) & ~submits
    is_control = is_one_of(effect, *CONTROLS)
    tampers = visits & ~is_control & (effect != Effect.VISIT)

    old_cell = take(state.cells, target.cell)
    old = text_in(old_cell, jnp.where(target.shows == Shows.VALUE, target.option, tables.EMPTY))
    new, clicks_input, choice = _new_content(config, aim, old, value, params)
    is_written = (new != old) | ((effect == Effect.PICK) & (not config.conceptual))  # a select may hide its first value
    new_cell = jnp.where(is_written, cell_of(new, is_visited(old_cell)), old_cell) | is_control

    # A radio reaches its whole group, and a label its input.
    offset, spacing, count = take(params.tables.nodes.reach, target.node).astype(jnp.int32)
    clicked = jnp.where(clicks_input, element + offset + choice * spacing, -1)

    reveals = effect == Effect.REVEAL
    closes = reveals & (state.signals & _MENU_BIT > 0)
    signal = is_control.astype(jnp.uint32) << target.signal.astype(jnp.uint32)
    signals = (state.signals | signal) ^ (reveals.astype(jnp.uint32) << tables.MENU_OPEN)

    old_marks = take(state.marks, element)
    new_marks = old_marks | flag(visits, Flag.VISITED) | flag(tampers, Flag.TAMPERED)
    new_marks = (new_marks & ~flag(reveals, Flag.RESTYLED)) | flag(closes, Flag.RESTYLED)
    # Repeats of a field look visited together, except in the original.
    looked_visited = flag(is_control & is_visited(old_cell) & (not config.quirks), Flag.VISITED)
    changed = (
        ((new_marks ^ old_marks) & ~looked_visited > 0)
        | (clicks_input & (take(state.marks, jnp.maximum(clicked, 0)) & Flag.TAMPERED == 0))
        | ((new != old) & ((target.shows != Shows.FIXED) | (effect == Effect.FOCUS_TOGGLE)))
        | (signals != state.signals)
        | advances
    )

    new_cell, signals = computed_once(new_cell, signals)
    new_marks, past_clicked, advances, changed, submits, leaves = computed_together(
        (new_marks, 8), (clicked + 1, 16), *((event, 1) for event in (advances, changed, submits, leaves))
    )
    is_clicked = one_hot(past_clicked - 1, config.elements)
    marks = jnp.where(one_hot(element, config.elements), new_marks, state.marks) | flag(is_clicked, Flag.TAMPERED)
    if config.quirks:
        place = jnp.arange(config.elements, dtype=jnp.int32) - (element + offset)
        in_group = (effect == Effect.CHOOSE) & (place >= 0) & (place < spacing * count) & (place % spacing == 0)
        marks |= flag(in_group, Flag.VISITED)
    if not config.actionable:  # only this view has labels and the menu's wrappers
        focused = (marks & ~jnp.uint8(Flag.FOCUSED)) | flag(is_clicked, Flag.FOCUSED)
        marks = jnp.where(is_one_of(effect, *_LABELS), focused, marks)
        in_menu = current_page(config, state, params).gate == tables.MENU_OPEN
        marks |= flag(closes & in_menu & (marks & Flag.VISITED > 0), Flag.RESTYLED)

    cells = jnp.where(one_hot(target.cell, config.cells), new_cell, state.cells)
    fresh = jnp.where(advances, ~jnp.uint32(0), signals & ~state.signals)
    state = state.replace(
        page=state.page + advances,
        cells=jnp.where(advances & (np.arange(config.cells) >= config.rows), 0, cells),
        marks=jnp.where(advances, first_marks(config), marks),
        signals=jnp.where(advances, signals & ~jnp.uint32(_MENU_BIT), signals),
        fresh_signals=jnp.where(submits | leaves, state.fresh_signals, fresh),
    )
    return state, Events(aim.on_page, changed, submits, leaves)
