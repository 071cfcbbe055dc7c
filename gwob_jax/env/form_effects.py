"""What an action does on a form's page."""

from typing import NamedTuple

import jax.numpy as jnp

from gwob_jax.compiler import tables
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array, Page, Trait
from gwob_jax.design.nodes import CONTROLS, Effect, Shows
from gwob_jax.env.reset import first_marks
from gwob_jax.env.reward import Events
from gwob_jax.env.state import Flag, Params, State, current_page, flag, is_one_of, take
from gwob_jax.env.verifier import first_true

_MENU_BIT = 1 << tables.MENU_OPEN
_LABELS = (Effect.FOCUS, Effect.FOCUS_TOGGLE)


class Aim(NamedTuple):
    """A decoded action. The effect is NONE if the action missed the page."""

    element: Array  # [] int32
    row: Array  # [] int32, maybe past the last
    node: Array  # [] uint16
    effect: Array  # [] uint8 Effect
    on_page: Array  # [] bool


def works(effect: Array, cell: Array, page: Page, state: State) -> tuple[Array, Array]:
    """Whether a button with this effect would lead on, and whether it would submit."""
    lock = take(page.locks, jnp.minimum(cell, tables.LOCKS_PER_PAGE - 1))
    unlocked, is_last = state.signals & lock == lock, state.page == state.site.num_pages - 1
    return (effect == Effect.NEXT) & unlocked & ~is_last, (effect == Effect.FINISH) & unlocked & is_last


def _new_content(config: Config, aim: Aim, old: Array, value: Array, params: Params) -> tuple[Array, Array, Array]:
    """What the control holds next; whether an input was clicked; and which option of its group that was."""
    nodes, effect = params.tables.nodes, aim.effect
    traits = take(params.tables.words.traits, value)
    choices = take(nodes.choices, take(nodes.choice_list, aim.node))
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


def act_on_form(
    config: Config, state: State, page: Page, aim: Aim, value: Array, params: Params
) -> tuple[State, Events]:
    """Act with the text `value`. An action that ends the episode leaves the page as it was."""
    nodes, element, effect = params.tables.nodes, aim.element, aim.effect
    cell = take(page.cell, element)
    advances, submits = works(effect, cell, page, state)
    leaves = effect == Effect.LOSE
    ends = submits | leaves
    visits = (effect > Effect.NONE) & (effect < Effect.LOSE) & ~submits
    is_control = is_one_of(effect, *CONTROLS)

    old = take(state.held, cell)
    new, clicks_input, choice = _new_content(config, aim, old, value, params)
    is_cell = jnp.arange(config.cells) == cell
    held, visited = jnp.where(is_cell, new, state.held), state.visited | (is_cell & is_control)

    # A radio reaches its whole group, and a label its input.
    offset, spacing, count = take(nodes.reach, aim.node).astype(jnp.int32)
    clicked = jnp.where(clicks_input, element + offset + choice * spacing, -1)
    tampers = visits & ~is_control & (effect != Effect.VISIT)
    index = jnp.arange(config.elements)
    here = index == element
    in_group = (page.cell == cell) & (effect == Effect.CHOOSE)
    in_group &= (index >= element + offset) & (index < element + offset + spacing * count)
    marks = state.marks | flag((here & visits) | in_group, Flag.VISITED)
    marks |= flag((here & tampers) | (index == clicked), Flag.TAMPERED)
    if not config.actionable:
        focused = (marks & ~jnp.uint8(Flag.FOCUSED)) | flag(index == clicked, Flag.FOCUSED)
        marks = jnp.where(is_one_of(effect, *_LABELS), focused, marks)

    reveals = effect == Effect.REVEAL
    closes = reveals & (state.signals & _MENU_BIT > 0)
    marks = jnp.where(reveals & here, marks & ~jnp.uint8(Flag.RESTYLED), marks)
    marks |= flag(closes & (here | (page.gate == tables.MENU_OPEN)) & (marks & Flag.VISITED > 0), Flag.RESTYLED)
    signal = jnp.where(is_control, jnp.uint32(1) << take(page.signal, element).astype(jnp.uint32), jnp.uint32(0))
    signals = (state.signals | signal) ^ jnp.where(reveals, jnp.uint32(_MENU_BIT), jnp.uint32(0))

    marks_before = take(state.marks, element)
    was_visited = marks_before & Flag.VISITED > 0
    if not config.quirks:  # repeats of a field look visited together
        was_visited |= is_control & take(state.visited, cell)
    changed = (
        (visits & ~was_visited)
        | (tampers & (marks_before & Flag.TAMPERED == 0))
        | (clicks_input & (take(state.marks, jnp.maximum(clicked, 0)) & Flag.TAMPERED == 0))
        | ((new != old) & ((take(nodes.shows, aim.node) != Shows.FIXED) | (effect == Effect.FOCUS_TOGGLE)))
        | (signals != state.signals)
        | advances
    )

    state = state.replace(page=state.page + advances)
    is_decoy = jnp.arange(config.cells) >= config.rows
    decoys = jnp.pad(current_page(config, state, params).decoys, (config.rows, 0))
    fresh = jnp.where(advances, ~jnp.uint32(0), signals & ~state.signals)
    state = state.replace(
        held=jnp.where(advances & is_decoy, decoys, held),
        visited=visited & ~(advances & is_decoy),
        marks=jnp.where(advances, first_marks(config), marks),
        signals=jnp.where(advances, signals & ~jnp.uint32(_MENU_BIT), signals),
        fresh_signals=jnp.where(ends, state.fresh_signals, fresh),
    )
    return state, Events(aim.on_page, changed, submits, leaves)
