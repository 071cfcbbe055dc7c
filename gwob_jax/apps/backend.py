"""What stands behind an application's pages: its records, and the answer to a page's request.

The engine of the sites has already run the click. This stores what was sent, and fills the cells that pages show.
Axes: T tables, C columns, N records, W terms.
"""

from typing import NamedTuple

import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.apps import cells
from gwob_jax.apps.cells import ADDED, FIRST_OF_TABLES, ROWS, SINGLE, Message, Request, Shape, View
from gwob_jax.core import cpu
from gwob_jax.core.arrays import Table, first_true, row_of, take
from gwob_jax.sites.tables import Held

SEARCHED = 3  # columns of a table


class Applications(struct.PyTreeNode):
    """Each has a first axis of applications."""

    records: Table  # [T, C, N] int32 strings. A record is there while its first column has a value
    defaults: Table  # [T, C] int32 strings
    refers_to: Table  # [T, C] int32 table, or -1
    searched: Table  # [T, SEARCHED] int32 columns
    filtered: Table  # [T] int32 column
    page_size: Table  # [] int32
    newest_first: Table  # [] bool


class Texts(struct.PyTreeNode):
    terms: Table  # [strings, W] int32: a number for each word, whatever its case
    rank: Table  # [strings] int32 in the order of sorting


class _Stored(NamedTuple):
    records: Array  # [C, N] of the page's table
    record: Array  # [] int32 from 1, which is then open
    message: Array


def _store(request: Array, own: Array, record: Array, sent: Array, is_referred_to: Array) -> _Stored:
    """`own` are the table's [C, N] records, and `sent` the form's [C] values."""
    size = own.shape[1]
    saves, deletes = (request == Request.SAVE) | (request == Request.SAVE_AND_ADD), request == Request.DELETE
    adds = saves & (record == 0)
    free = size - ADDED + first_true(own[0, -ADDED:] == 0)
    slot = jnp.where(adds, free, record - 1)
    loses_its_name = ~adds & (deletes | (sent[0] != take(own[0], jnp.clip(slot, 0, size - 1))))
    is_refused = (saves | deletes) & ((slot == size) | (loses_its_name & is_referred_to))
    is_written = (saves | deletes) & ~is_refused & (jnp.arange(size, dtype=jnp.int32) == slot)
    own = jnp.where(is_written[None], jnp.where(deletes, 0, sent)[:, None], own)

    # New records close up, so that the verifier knows where to find one.
    added = own[:, -ADDED:]
    added = jnp.where(added[0, 0] == 0, jnp.roll(added, -1, axis=1), added)
    messages = [Message.REFUSED, Message.ADDED, Message.SAVED, Message.DELETED]
    message = jnp.select([is_refused, adds, saves, deletes], [jnp.int32(code) for code in messages])
    record = jnp.where(adds & ~is_refused, slot + 1, record)
    return _Stored(jnp.concatenate([own[:, :-ADDED], added], axis=1), record, message)


def _found(own: Array, searched: Array, query: Array, texts: Texts) -> Array:
    """[N] bool: the records that have each word of the query in some searched column."""
    terms = cpu.stored(take(texts.terms, take(own, searched).T).reshape(own.shape[1], -1))
    wanted = take(texts.terms, query)
    return ((terms[:, None, :] == wanted[None, :, None]).any(axis=2) | (wanted == 0)[None]).all(axis=1)


def _places(own: Array, passes: Array, order: Array, newest_first: Table, texts: Texts) -> Array:
    """[N] int32: each record's place in the list, or -1. `order` is a column from 1, and negative to descend."""
    slots = jnp.arange(own.shape[1], dtype=jnp.int32)
    ranks = jnp.sign(order) * take(texts.rank, take(own, jnp.maximum(jnp.abs(order) - 1, 0)))
    keys = cpu.stored(ranks * len(slots) + jnp.where(newest_first, -slots, slots))
    return jnp.where(passes, (passes[None] & (keys[None] < keys[:, None])).sum(axis=1, dtype=jnp.int32), -1)


def serve(shape: Shape, words: Array, records: Table, app: Applications, texts: Texts) -> tuple[Array, Array, Array]:
    """The [cells] Held and the [T, C, N] records after any request, and whether there was one."""
    values = Held(words).value
    now = dict(zip(SINGLE, values[1:], strict=False))
    first_form, end_of_forms = 1 + len(SINGLE), 1 + len(SINGLE) + shape.tables * shape.columns
    request, table = now[cells.REQUEST], jnp.maximum(values[0] - FIRST_OF_TABLES, 0) // len(View)
    is_own = jnp.arange(shape.tables, dtype=jnp.int32) == table
    forms, own = words[first_form:end_of_forms].reshape(shape.tables, -1), cpu.stored(take(records, table))

    name = take(own[0], jnp.maximum(now[cells.OPEN] - 1, 0))
    is_referred_to = ((app.refers_to == table)[..., None] & (records == name)).any()
    own, record, message = cpu.stored(
        _store(request, own, now[cells.OPEN], Held(take(forms, table)).value, is_referred_to)
    )
    records = jnp.where(is_own[:, None, None], own[None], records)

    loads = request != Request.NONE
    opened = take(own.T, jnp.maximum(record - 1, 0))
    record = jnp.where((request == Request.SAVE_AND_ADD) | (message == Message.DELETED), 0, record)
    shown = jnp.where(record > 0, opened, take(app.defaults, table))
    forms = jnp.where(loads & is_own[:, None], Held.of(shown).word[None], forms)
    now |= {cells.OPEN: record, cells.TITLE: jnp.where(record > 0, opened[0], 0)}
    now[cells.MESSAGE] = jnp.where(loads, message, now[cells.MESSAGE])
    now |= {name: jnp.where(loads, 0, now[name]) for name in cells.FLEETING}
    now |= {name: jnp.where(request == Request.LOAD_AFRESH, 0, now[name]) for name in cells.OF_THE_VIEW}

    searched, filtered = row_of((app.searched, app.filtered), table)
    is_kept = (now[cells.FILTER] == 0) | (take(own, filtered) == now[cells.FILTER])
    passes = cpu.stored((own[0] > 0) & is_kept & _found(own, searched, now[cells.QUERY], texts))
    sheets = -(-passes.sum(dtype=jnp.int32) // app.page_size)
    sheet = jnp.clip(now[cells.SHEET], 0, jnp.maximum(sheets - 1, 0))
    places = cpu.stored(_places(own, passes, now[cells.ORDER], app.newest_first, texts))
    rows = jnp.arange(ROWS, dtype=jnp.int32)
    is_in_row = (places[None] == sheet * app.page_size + rows[:, None]) & (rows < app.page_size)[:, None]
    listed = cpu.stored(jnp.where(is_in_row, jnp.arange(1, shape.records + 1, dtype=jnp.int32)[None], 0).max(axis=1))
    grid = jnp.where(listed[None] > 0, take(own.T, jnp.maximum(listed - 1, 0)).T, 0)
    now |= {cells.SHEET: sheet, cells.SHEETS: sheets, cells.HAS_MORE: (sheet + 1 < sheets).astype(jnp.int32)}
    now[cells.PICKED_RECORD] = take(jnp.pad(listed, (1, 1)), now[cells.PICKED])

    singles = Held.of(jnp.stack([now[name] for name in SINGLE])).word
    parts = [words[:1], singles, forms.ravel(), Held.of(listed).word, Held.of(grid.ravel()).word]
    return jnp.concatenate([*parts, words[1 + len(shape.cells) :]]), records, loads
