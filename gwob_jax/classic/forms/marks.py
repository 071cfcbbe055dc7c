"""The marks that an action leaves on a page, as the original's are: visited, tampered, focused and restyled."""

from typing import NamedTuple

import jax.numpy as jnp
from jax import Array

from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.nodes import CONTROLS, Effect
from gwob_jax.classic.dom.pages import Aim
from gwob_jax.classic.dom.tables import MENU_OPEN, Flag
from gwob_jax.classic.forms.scene import FormScene, current_page
from gwob_jax.classic.forms.tables import FormTables
from gwob_jax.core import cpu
from gwob_jax.core.arrays import flag, is_one_of, is_set, take


class Touch(NamedTuple):
    own_marks: Array  # [] uint8 Flag of the element acted on
    clicked: Array  # [] int32: the input that got a click, counted from 1, or 0
    closes_menu: Array  # [] bool
    is_visible: Array  # [] bool


def touch_of(
    config: Config, form: FormScene, aim: Aim, tables: FormTables,
    submits: Array, clicks_input: Array, choice: Array, was_visited: Array,
) -> Touch:  # fmt: skip
    effect, is_control = aim.effect, is_one_of(aim.effect, *CONTROLS)
    visits = (effect > Effect.NONE) & (effect < Effect.LOSE) & ~submits
    tampers = visits & ~is_control & (effect != Effect.VISIT)
    reveals = effect == Effect.REVEAL
    closes = reveals & is_set(form.signals, MENU_OPEN)
    old = take(form.marks, aim.element)
    new = old | flag(visits, Flag.VISITED) | flag(tampers, Flag.TAMPERED)
    new = (new & ~flag(reveals, Flag.RESTYLED)) | flag(closes, Flag.RESTYLED)

    # A radio reaches its whole group, and a label its input.
    offset, spacing, _ = take(tables.nodes.reach, aim.target.node).astype(jnp.int32)
    clicked = jnp.where(clicks_input, aim.element + offset + choice * spacing, -1)
    is_first_click = clicks_input & (take(form.marks, jnp.maximum(clicked, 0)) & Flag.TAMPERED == 0)
    # Repeats of a field look visited together, except in the original.
    looked_visited = flag(is_control & was_visited & (not config.quirks), Flag.VISITED)
    return Touch(new, clicked + 1, closes, ((new ^ old) & ~looked_visited > 0) | is_first_click)


def marks_after(config: Config, form: FormScene, aim: Aim, tables: FormTables, touch: Touch) -> Array:
    """[E] uint8 Flag."""
    is_clicked = cpu.one_hot(touch.clicked - 1, config.elements)
    marks = jnp.where(cpu.one_hot(aim.element, config.elements), touch.own_marks, form.marks)
    marks |= flag(is_clicked, Flag.TAMPERED)
    if config.quirks:
        offset, spacing, count = take(tables.nodes.reach, aim.target.node).astype(jnp.int32)
        place = jnp.arange(config.elements, dtype=jnp.int32) - (aim.element + offset)
        in_group = (aim.effect == Effect.CHOOSE) & (place >= 0) & (place < spacing * count) & (place % spacing == 0)
        marks |= flag(in_group, Flag.VISITED)
    if not config.actionable:  # only this view has labels and the menu's wrappers
        focused = (marks & ~jnp.uint8(Flag.FOCUSED)) | flag(is_clicked, Flag.FOCUSED)
        marks = jnp.where(is_one_of(aim.effect, Effect.FOCUS, Effect.FOCUS_TOGGLE), focused, marks)
        in_menu = current_page(form, tables).gate == MENU_OPEN
        marks |= flag(touch.closes_menu & in_menu & (marks & Flag.VISITED > 0), Flag.RESTYLED)
    return marks
