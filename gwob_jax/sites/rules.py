"""What an action does to a site. The step knows cells, conditions and operations, and nothing of any widget."""

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import bits_at, bits_of, is_set, row_of, take
from gwob_jax.core.family import Events
from gwob_jax.core.rows import RowKind, Rows
from gwob_jax.page.sizes import Sizes
from gwob_jax.page.tables import GARBLED_ID, TICKED_ID
from gwob_jax.sites.tables import NOTHING, Cells, Content, Does, Ending, Held, Page, Tables


class Scene(struct.PyTreeNode):
    site: Array  # [] int32
    cells: Array  # [C] int32 Held; cell 0 is the page
    touched: Array  # [E] bool
    focus: Array  # [] int32 slot, or NOTHING
    signals: Array  # [words] uint32; they follow from the cells
    draw: Array  # [] int32 below POOL, which decides the words of this episode


def first_scene(sizes: Sizes, tables: Tables, site: Array, draw: Array) -> Scene:
    untouched, words = jnp.zeros(sizes.elements, bool), tables.conditions.needs.shape[1] // 32
    signals = jnp.zeros(words, jnp.uint32).squeeze()
    return Scene(site, take(tables.cells.initial, site), untouched, jnp.int32(NOTHING), signals, draw)


def _as_words(mask: Array) -> Array:
    """[32 x n] bool to [n] uint32."""
    return jax.vmap(bits_of)(mask.reshape(-1, 32))


def signals_of(scene: Scene, tables: Tables) -> Array:
    conditions = row_of(tables.conditions, take(tables.conditions.first_alike, scene.site))
    is_equal = Held(cpu.take_fused(scene.cells, conditions.cell)).value == conditions.value
    facts = _as_words(is_equal) ^ conditions.negated.reshape(-1)
    needs = conditions.needs.reshape(-1, len(facts))
    return _as_words((facts[None] & needs == needs).all(axis=1)).reshape(scene.signals.shape)


def is_on(scene: Scene, signal: Array) -> Array:
    return bits_at(list(scene.signals.reshape(-1)), signal)


def page_index(scene: Scene, tables: Tables) -> Array:
    return take(tables.tasks.first_page, scene.site) + Held(scene.cells[0]).value


def element_at(scene: Scene, tables: Tables, slot: Array) -> Page:
    index = page_index(scene, tables) * tables.pages.look.shape[1] + slot
    return jax.tree.map(lambda column: take(column.ravel(), index), tables.pages)


# The next four take one element or a whole page, with what the cell of each holds.


def is_shown(scene: Scene, page: Page, held: Held) -> Array:
    is_there = (page.content != Content.PADDING) & ((page.content != Content.ERROR) | held.is_marked)
    return is_there & is_on(scene, page.show)


def is_usable(scene: Scene, page: Page, held: Held) -> Array:
    return is_shown(scene, page, held) & is_on(scene, page.enable)


def is_selected(page: Page, held: Held) -> Array:
    return held.value == page.option


def content_of(page: Page, held: Held) -> Array:
    tick = jnp.where(is_selected(page, held), TICKED_ID, 0)
    return jnp.where(
        page.content == Content.VALUE, held.value, jnp.where(page.content == Content.TICK, tick, page.text)
    )


def _entry(sizes: Sizes, scene: Scene, tables: Tables, cell: Array, source: Array) -> Array:
    """The Held that the action's value gives this cell, or NOTHING."""
    entries = take(tables.cells.entries.ravel(), scene.site * sizes.cells + cell)
    column = jnp.minimum(source, sizes.rows)
    if sizes.in_words:
        column = jnp.where(source < sizes.first_span, column, source - sizes.first_span + sizes.rows + 1)
    entry = take(tables.entries.ravel(), entries * tables.entries.shape[1] + column)
    if not sizes.copying:
        return entry
    origin = element_at(scene, tables, jnp.clip(source - sizes.rows, 0, sizes.elements - 1))
    held = Held(take(scene.cells, origin.cell))
    copied = jnp.where(is_shown(scene, origin, held) & (entry > 0), Held.of(content_of(origin, held)).word, NOTHING)
    return jnp.where(column == sizes.rows, copied, entry)


def _result(does: Array, old: Held, value: Array, other: Held, entry: Array) -> Array:
    """The Held after one operation."""
    appended = jnp.where(old.value == 0, entry, Held.of(GARBLED_ID).word)
    results = {
        Does.SET: Held.of(value).word,
        Does.TOGGLE: Held.of(jnp.where(old.value == value, 0, value)).word,
        Does.ADD: Held.of(old.value + value).word,
        Does.COPY: Held.of(other.value).word,
        Does.ENTER: jnp.where(entry == NOTHING, old.word, entry),
        Does.APPEND: jnp.where(entry > 0, appended, old.word),
    }
    word = old.word
    for kind, result in results.items():
        word = jnp.where(does == kind, result, word)
    return word


def _faults(scene: Scene, rules: Cells, forms: Array) -> tuple[Array, Array]:
    """[C] bool each: the cells that these forms check, and those of them that are wrong."""
    held, twin = Held(scene.cells), Held(cpu.stored(cpu.take_fused(scene.cells, rules.twin)))
    checked = rules.is_checked & is_set(forms, rules.form)
    is_wrong = (rules.required & (held.value == 0)) | held.is_malformed | (held.value != twin.value)
    return checked, checked & is_wrong & is_on(scene, rules.live)


def act(sizes: Sizes, scene: Scene, action: Array, tables: Tables, typed: Array | None = None) -> tuple[Scene, Events]:
    """The action is `source x E + slot`. A click's operations all read the cells as they were before it.

    `typed` is a Held that the host made of any text, or NOTHING. It replaces what a box holds.
    """
    is_valid = (action >= 0) & (action < sizes.elements * sizes.sources)
    source, slot = jnp.divmod(jnp.where(is_valid, action, 0), sizes.elements)
    element = element_at(scene, tables, slot)
    held = Held(take(scene.cells, element.cell))
    lands = is_valid & is_usable(scene, element, held)
    behaviour = row_of(tables.behaviours, cpu.stored(jnp.where(lands, element.behaviour, 0)))

    checked_site = cpu.stored(jnp.where(behaviour.checks > 0, scene.site, 0))  # site 0 is in the cache
    checked, faulty = _faults(scene, row_of(tables.cells, checked_site), behaviour.checks)
    passes = ~cpu.any_of(faulty)
    does, cell, value, signal = behaviour.operations.T
    old, other = (Held(take(scene.cells, at)) for at in (cell, jnp.where(does == Does.COPY, value, 0)))
    if typed is None:
        results = _result(does, old, value, other, _entry(sizes, scene, tables, cell[0], source))
    else:
        results = _result(jnp.where(does == Does.APPEND, Does.ENTER, does), old, value, other, typed)
    applies = is_on(scene, signal)
    is_out_of_turn = ((does == Does.REQUIRE) & ~applies).any()
    passes &= ~is_out_of_turn
    changes = passes & applies & (Held(results).value != old.value)
    results, cell = cpu.stored(results), cpu.stored(jnp.where(changes, cell, NOTHING))
    cells = jnp.where(checked, Held(scene.cells).marked(faulty).word, scene.cells)
    for i in range(len(cell)):
        cells = jnp.where(cpu.one_hot(cell[i], sizes.cells), results[i], cells)

    after = scene.replace(cells=cells)
    turned = (cell == 0).any()
    focus = jnp.where(lands & element.takes_focus, slot, scene.focus)
    touched = scene.touched | cpu.one_hot(jnp.where(lands, slot, NOTHING), sizes.elements)
    # A new page is drawn afresh, but for the elements that it shares with others.
    new_page = cpu.stored(jnp.where(turned, page_index(after, tables), 0))  # page 0 is in the cache
    is_shared = cpu.stored(row_of(tables.pages, new_page).is_shared | ~turned)
    keeps_focus = take(is_shared, jnp.maximum(focus, 0))
    after = after.replace(touched=cpu.stored(touched & is_shared), focus=jnp.where(keeps_focus, focus, NOTHING))
    events = Events(
        submitted=passes & (behaviour.ending == Ending.SUBMIT),
        left=is_out_of_turn | passes & (behaviour.ending == Ending.LEAVE),
        changed=(cell != NOTHING).any() | cpu.any_of(checked & (faulty != Held(scene.cells).is_marked)),
        on_page=is_valid & is_shown(scene, element, held),
    )
    return after, events


def verdicts(scene: Scene, tables: Tables) -> Rows:
    """A row for each cell. One that should be left alone is a row only while it is not, so that it earns nothing."""
    rules, value = row_of(tables.cells, scene.site), Held(scene.cells).value
    met = value == rules.wanted
    counts = (rules.wanted != NOTHING) & ~(rules.starts_right & (met | ~is_on(scene, rules.live)))
    return Rows.of(met & counts, value == Held(rules.initial).value, jnp.where(counts, RowKind.FIELD, RowKind.NONE))
