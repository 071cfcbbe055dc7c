"""What PageNetwork sees of the tokens that it reads, before any weight is used. It is worked out once for each step.

Axes: B envs, E elements, R rows, K tokens that are read.
"""

import functools
import operator
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import Table, is_one_of, is_set, take
from gwob_jax.core.chance import scramble
from gwob_jax.core.state import Observation
from gwob_jax.networks.glance import (
    Glance,
    Tokens,
    glance_at,
    is_in_words,
    is_spelt_out,
    is_value,
    of_each,
    shifted,
    spelling_of,
    text_of,
)
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.page.tables import TICKED_ID, PageTables, Role, SiteFlag

MARKS, RELATIONS, LINKS = 32, 16, 3
IS_VALUE = RELATIONS - 1  # the weightiest relation
IS_SPELT_OUT = RELATIONS - 2  # where the rows are words
LIKENESSES = 3  # of the token to the row's key and to its value, and of its heading to the key
WAYS_IN = 3
TYPED = 1 << RELATIONS

_TRAIL = 24  # actions that are remembered
_FULL_LIKENESS = 15
_FLAGS = (SiteFlag.TOUCHED, SiteFlag.SELECTED, SiteFlag.DISABLED, SiteFlag.INVALID)  # real widgets move the focus


class Trail(NamedTuple):
    """What is kept of an episode without any weight, much as a browser marks visited links. It starts as zeros."""

    acted_on: Array  # [B, _TRAIL] uint32 identities of tokens, newest first
    extremes: Array  # [B, 2] float32: the greatest number on the earlier pages, and the least, negated
    rows: Array | None = None  # [B, R] uint32, where they are words: their relations to what was acted on, and TYPED
    last: Array | None = (
        None  # [B, 3] uint32, there too: the last token's `name`, its marks, and those of its whole page
    )


class Percept(NamedTuple):
    looks: Array  # [B, K, 2] int32: the token's, and its parent's. 0 where no token is read
    strings: Array  # [B, K, 2] int32: its content, and what the token before it says
    marks: Array  # [B, K] uint32: MARKS facts about it
    pairs: Array  # [B, R, K] uint32: RELATIONS bits, and above them four for each of the LIKENESSES
    links: Array  # [B, K, LINKS] uint32: the relations of its closest rows, times 256, plus the row
    row_relations: Array  # [B, R] uint32: those that any token has with the row
    caption: Array  # [B, K] uint32: the first letters of the token before it
    identity: Array  # [B, K] uint32, odd
    place_of: Array  # [B, E] uint8, as in Glance
    sort: Array  # [B, E] uint8: an element's role, times WAYS_IN, plus `Glance.way_in`
    extremes: Array  # [B, 2] float32, as in Trail, with this page's
    name: Array | None  # [B, K] uint32: the first two grams of what it says, where the rows are words
    acted_rows: Array | None  # `Trail.rows`
    last: Array | None  # `Trail.last`


def blank_trail(observation: Observation) -> Trail:
    envs, rows = observation["row_mask"].shape
    in_words = [jnp.zeros((envs, width), jnp.uint32) for width in (rows, 3)] if is_in_words(observation) else []
    return Trail(jnp.zeros((envs, _TRAIL), jnp.uint32), jnp.zeros((envs, 2), jnp.float32), *in_words)


def _served_rows(percept: Percept, place: Array, action: Array) -> Array:
    """[B, R] uint32, as in Trail, for one action on the token at each of the [B, 1] places."""
    (_, rows, tokens), elements = percept.pairs.shape, percept.place_of.shape[1]
    is_acted_on = place[:, :, None] == jnp.arange(tokens)[None, None]
    relations = jnp.where(is_acted_on, percept.pairs & TYPED - 1, 0).max(axis=2)
    source = action[:, None] // elements
    first_row = jnp.where(source < rows, source, jnp.where(source < rows + elements, 0, (source - elements) % rows))
    return relations | jnp.where((first_row == jnp.arange(rows)[None]) & (first_row > 0), jnp.uint32(TYPED), 0)


def extend_trail(trail: Trail, percept: Percept, action: Array) -> Trail:
    place = of_each(percept.place_of, action[:, None] % percept.place_of.shape[1]).astype(jnp.int32)
    identity = of_each(jnp.pad(percept.identity, ((0, 0), (0, 1)), constant_values=1), place)
    acted_on = jnp.concatenate([identity, trail.acted_on[:, :-1]], axis=1)
    if trail.rows is None or percept.name is None:
        return Trail(acted_on, percept.extremes)
    own = [of_each(jnp.pad(part, ((0, 0), (0, 1))), place) for part in (percept.name, percept.marks)]
    last = jnp.concatenate([*own, jax.lax.reduce_or(percept.marks, (1,))[:, None]], axis=1)
    return Trail(acted_on, percept.extremes, trail.rows | _served_rows(percept, place, action), last)


def likeness_of(pairs: Array, which: int) -> Array:
    """From 0 to 1."""
    return (pairs >> RELATIONS + 4 * which & _FULL_LIKENESS).astype(jnp.int32).astype(jnp.float32) / _FULL_LIKENESS


def _packed(tests: Sequence[Array]) -> Array:
    bits = (jnp.where(test, jnp.uint32(1 << i), jnp.uint32(0)) for i, test in enumerate(tests))
    return functools.reduce(operator.or_, bits)


def _columns(table: Table, ids: Array) -> Array:
    """[columns, ...]: the table's rows, turned so that each column lies in one run."""
    return cpu.stored(jnp.moveaxis(take(table, ids).reshape(*ids.shape, -1), -1, 0))


def _likeness(tokens: Array, rows: Array) -> Array:
    """[B, R, K] uint32 up to _FULL_LIKENESS: the share of a row's runs of letters that a token has, beyond chance.

    The signatures are [words, B, K] and [words, B, R].
    """

    def count(words: Iterable[Array]) -> Array:
        total = functools.reduce(operator.add, map(jax.lax.population_count, words))
        return total.astype(jnp.int32).astype(jnp.float32)

    shared = count(mine[:, None, :] & its[:, :, None] for mine, its in zip(tokens, rows, strict=True))
    chance = cpu.stored(count(tokens) / (32 * len(rows) + 1))[:, None, :]
    share = shared * cpu.stored(1 / jnp.maximum(count(rows), 1))[:, :, None]
    degree = jnp.maximum(share - chance, 0) / (1 - chance) * _FULL_LIKENESS + 0.5
    return cpu.stored(degree.astype(jnp.int32).astype(jnp.uint32))


class _Read(NamedTuple):
    """Each array is [B, K], and 0 where there is no such token."""

    tokens: Tokens
    number: Array  # float32, or NaN
    is_least: Array
    is_greatest: Array


def _read(glance: Glance, offset: int) -> _Read:
    """The tokens that are read, or with an `offset` their neighbours."""
    places = glance.read + offset
    is_there = glance.is_read & (places >= 0) & (places < glance.size.shape[1])
    places = jnp.where(is_there, places, 0)

    def column(values: Array, blank: float = 0) -> Array:
        return cpu.stored(jnp.where(is_there, of_each(values, places), jnp.asarray(blank, values.dtype)))

    extremes = column(glance.is_least), column(glance.is_greatest)
    return _Read(jax.tree.map(column, glance.tokens), column(glance.size, jnp.nan), *extremes)


def _pairs(
    observation: Observation, tables: PageTables, glance: Glance, around: Sequence[_Read], spelt: Array, ordinal: Array
) -> Array:
    (before, own, after), strings, values = around, tables.strings, observation["row_value"]
    keys = shifted(values, 1) if is_in_words(observation) else observation["row_key"]  # a word often names the next
    key, value = (_columns(strings.signature, ids) for ids in (keys, values))
    heading = _columns(tables.looks.signatures.reshape(-1, len(key)), 2 * own.tokens.look + 1)
    likenesses = _likeness(spelt, key), _likeness(spelt, value), _likeness(heading, key)
    mine, its = _columns(strings.numbers, own.tokens.numbered)[:, :, None], _columns(strings.numbers, values)[..., None]
    my_ends, its_ends = _columns(strings.ends, own.tokens.text)[:, :, None], _columns(strings.ends, values)[..., None]
    compared = jnp.where(jnp.isnan(own.number), _columns(strings.numbers, after.tokens.text)[0], mine[0, :, 0])[:, None]
    rows = jnp.arange(values.shape[1], dtype=jnp.uint32)[None, :, None] % 32
    near = [is_set(cpu.stored(of_each(bits, glance.read))[:, None], rows) for bits in glance.nearby]
    if values.shape[1] > 32:  # two rows then share a bit
        near = [bits & cpu.stored(glance.is_shown)[..., None] for bits in near]
    relations = [  # from the least weighty up
        compared > its[0],
        compared < its[0],
        near[2],
        ordinal[:, None] + 1 == its[0],
        mine[1] == its[0],
        near[1],
        near[0],
        mine[0] == its[1],
        mine[0] == its[0],
        *(((my_ends[end] ^ its_ends[end]) & its_ends[2] == 0) & (values > 0)[..., None] for end in (0, 1)),
        *(_likeness(_columns(strings.signature, other.tokens.said), key) > 9 for other in (before, after)),
    ]
    if is_in_words(observation):
        spelt_out = is_spelt_out(tables, values, own.tokens.said) | is_spelt_out(tables, values, own.tokens.text)
        relations += [likenesses[1] > 5, spelt_out]
    else:
        relations += [likenesses[0] > 7, likenesses[1] > 5]
    relations.append(is_value(own.tokens, values))
    pairs = _packed(relations) | sum(degree << RELATIONS + 4 * i for i, degree in enumerate(likenesses))
    return cpu.stored(jnp.where(glance.is_read[:, None] & (observation["row_key"] > 0)[..., None], pairs, 0))


def _links(pairs: Array) -> Array:
    candidates = [(pairs[:, row] & (1 << RELATIONS) - 1) << 8 | row for row in range(pairs.shape[1])]
    links = [functools.reduce(jnp.maximum, candidates)]
    while len(links) < LINKS:
        last = cpu.stored(links[-1])
        links.append(functools.reduce(jnp.maximum, (jnp.where(each < last, each, 0) for each in candidates)))
    return jnp.stack(cpu.stored(links), axis=-1)


@functools.partial(jax.jit, static_argnums=3)
def perceive(observation: Observation, tables: PageTables, trail: Trail, most: int) -> Percept:
    """Of the `most` tokens that a glance prefers."""
    glance, strings = glance_at(observation, tables, most), tables.strings
    before, own, after = around = [_read(glance, offset) for offset in (-1, 0, 1)]
    tokens = own.tokens

    def is_box(read: _Read) -> Array:
        return is_one_of(read.tokens.role, *BOX_ROLES)

    def is_odd(read: _Read) -> Array:
        return read.number % 2 == 1

    # Peers have the same tag and classes, as the cells of a table or the boxes of a form do.
    kind = cpu.stored(text_of(tables, tokens.look, "tag") + (text_of(tables, tokens.look, "classes") << 12))
    is_peer = kind[:, :, None] == kind[:, None, :]
    ordinal = cpu.stored((is_peer & (glance.read[:, None, :] < glance.read[:, :, None])).sum(axis=-1, dtype=jnp.int32))
    is_last = ~(is_peer & (glance.read[:, None, :] > glance.read[:, :, None])).any(axis=-1)

    # What was typed into a box is not its name.
    caption = take(tables.looks.signatures, tokens.look)[:, :, 0]
    spelt = caption | take(strings.signature, jnp.where(is_box(own), 0, tokens.said))
    pairs = _pairs(observation, tables, glance, around, cpu.stored(jnp.moveaxis(spelt, -1, 0)), ordinal)

    # A button under another heading is another button.
    spelling = spelling_of(spelt)
    title = jnp.where(tokens.role == Role.HEADING, spelling, 0).max(axis=1, keepdims=True)
    identity = cpu.stored(scramble(spelling + scramble(title + ordinal.astype(jnp.uint32))) | 1)
    visits = cpu.stored((identity[:, :, None] == trail.acted_on[:, None, :]).sum(axis=-1, dtype=jnp.int32))
    signed = jnp.nan_to_num(jnp.stack([own.number, -own.number], axis=1), nan=jnp.finfo(jnp.float32).min)
    extremes = jnp.maximum(jnp.where(trail.acted_on[:, :1] > 0, trail.extremes, -jnp.inf), signed.max(axis=-1))
    asked = observation["row_value" if is_in_words(observation) else "instruction"]
    is_quoted = cpu.stored((tokens.said[:, :, None] == asked[:, None, :]).any(axis=-1))
    marks = [
        *(tokens.flags & flag > 0 for flag in _FLAGS),
        tokens.content > 0,
        tokens.content == TICKED_ID,
        is_box(own) & (tokens.content == 0),
        is_quoted & (tokens.said > 0),
        *(ordinal == place for place in range(4)),
        is_last,
        own.is_least,
        own.is_greatest,
        own.number >= extremes[:, :1],
        -own.number >= extremes[:, 1:],
        visits > 0,
        visits > 1,
        identity == trail.acted_on[:, :1],
        tokens.meeting >= tokens.depth - 1,
        before.tokens.meeting >= tokens.depth - 1,
        before.is_least,
        before.is_greatest,
        is_odd(before),
        is_odd(after),
        before.tokens.content == TICKED_ID,
        before.tokens.content == tokens.content,
        before.tokens.flags & SiteFlag.TOUCHED > 0,
        is_odd(own),
        is_box(after),
        is_box(after) & (after.tokens.content == 0),
    ]
    grams = take(strings.grams, tokens.said).astype(jnp.uint32)
    roles = take(tables.looks.role, observation["look"]).astype(jnp.int32)
    return Percept(
        looks=jnp.stack([tokens.look, tokens.parent], axis=-1),
        strings=jnp.stack([tokens.content, before.tokens.said], axis=-1),
        marks=_packed(marks),
        pairs=pairs,
        links=_links(pairs),
        row_relations=jax.lax.reduce_or(pairs, (2,)),
        caption=take(strings.ends, before.tokens.said)[..., 0],
        identity=identity,
        place_of=glance.place_of.astype(jnp.uint8),
        sort=(roles * WAYS_IN + glance.way_in).astype(jnp.uint8),
        extremes=extremes,
        name=grams[..., 0] << 16 | grams[..., 1] if is_in_words(observation) else None,
        acted_rows=trail.rows,
        last=trail.last,
    )
