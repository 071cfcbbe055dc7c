"""Which elements of a page PageNetwork reads closely. This is its only work that grows with the page.

A token is an element that says or does something: a leaf, or one with a text or a role. The rest only lay the page
out. Where there are more tokens than the network reads, it prefers those that have to do with the task's rows, the
controls, and the first of each sort. A long list is thus read as its first entry and the entries that match.

Axes: B envs, E elements, R rows, K tokens that are read.
"""

import functools
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core import cpu
from gwob_jax.core.arrays import is_one_of, take
from gwob_jax.core.state import Observation
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.page.spans import LONGEST_SPAN
from gwob_jax.page.tables import TEXTS, TICKED_ID, PageTables, Role, SiteFlag

_RECORD_REACH, _LIST_REACH = 9, 24  # tokens within which the rest of a record, and the like of a token, are sought
_MOST_TELLING = 6  # tokens that show one word. A word that every row of a list has points to none of them
_SORTS = 1024  # of looks, among which the extreme numbers are found
_PASSIVE_ROLES = (Role.NONE, Role.OTHER, Role.TEXT, Role.IMAGE, Role.GROUP)


class Tokens(NamedTuple):
    """A page's tokens in document order, from the front. Each is [B, E], and 0 past the last."""

    element: Array
    look: Array
    content: Array
    flags: Array
    role: Array
    text: Array  # the string that it shows: its content, or else its label
    said: Array  # its label, or else its content
    numbered: Array  # the string that has its numbers: its text, or else its id
    parent: Array  # the look of the element that only lays out, and begins with this token
    depth: Array
    meeting: Array  # the depth of the deepest element that holds this token and the next


class Glance(NamedTuple):
    tokens: Tokens
    nearby: list[Array]  # [B, E] uint32 each: a bit for the rows whose values stand 1, 2 and 3 levels up the tree
    is_shown: Array  # [B, R] bool: whether any token shows the row's value
    size: Array  # [B, E] float32: the number that a token shows, or NaN
    is_least: Array  # [B, E] bool, among the numbers with its look
    is_greatest: Array
    read: Array  # [B, K] int32 tokens
    is_read: Array  # [B, K] bool; a short page leaves some places empty
    place_of: Array  # [B, E] int32 in `read` of an element's own token, or the first inside it; K if that is not read
    way_in: Array  # [B, E] int32: 0 for a token, 1 for what directly holds one, and 2 for what is further out


def of_each(values: Array, index: Array) -> Array:
    """values[b, index[b, i]], for [B, n, ...] values and [B, m] indices."""
    starts = values.shape[1] * jnp.arange(len(values), dtype=jnp.int32)[:, None]
    return take(values.reshape(-1, *values.shape[2:]), starts + index)


def shifted(values: Array, by: int) -> Array:
    """Along the second axis. With `by` = 1, each token gets the value of the one before it, and the first gets 0."""
    return jax.lax.pad(values, jnp.zeros((), values.dtype), [(0, 0, 0), (by, -by, 0)])


def text_of(tables: PageTables, look: Array, name: str) -> Array:
    return take(tables.looks.texts.ravel(), look * len(TEXTS) + TEXTS.index(name))


def _inverse(places: Array, is_there: Array, size: int, fill: int = 0) -> Array:
    """[B, size]: for each place, which of the [B, m] `places` names it."""
    envs, length = places.shape
    flat = jnp.where(is_there, size * jnp.arange(envs, dtype=jnp.int32)[:, None] + places, envs * size)
    origins = jnp.broadcast_to(jnp.arange(length, dtype=jnp.int32), places.shape)
    inverse = jnp.full(envs * size, fill, jnp.int32).at[flat.ravel()]
    return inverse.set(origins.ravel(), mode="drop", wrap_negative_indices=False).reshape(envs, size)


def _counted(mask: Array) -> Array:
    """[B, E] int32: how many are set up to each."""
    return cpu.stored(cpu.running_total(mask.astype(jnp.float32)).astype(jnp.int32))


def _tokens(observation: Observation, tables: PageTables) -> tuple[Tokens, Array, Array]:
    """Also for each element, its own token or the first inside it, and `Glance.way_in`."""
    shown, looks, size = observation["element_mask"], tables.looks, observation["look"].shape[1]
    depth, role = (cpu.stored(take(x, observation["look"]).astype(jnp.int32)) for x in (looks.depth, looks.role))
    counts = _counted(shown)
    in_order = _inverse(counts - 1, shown, size)
    following = of_each(in_order, jnp.minimum(counts, size - 1))
    next_depth = cpu.stored(jnp.where(counts < counts[:, -1:], of_each(depth, following), 0))
    is_token = cpu.stored(shown & ((next_depth <= depth) | (observation["content"] > 0) | (role != Role.OTHER)))

    token_counts = _counted(is_token)
    element = _inverse(token_counts - 1, is_token, size)
    is_there = jnp.arange(size, dtype=jnp.int32)[None] < token_counts[:, -1:]

    def of_tokens(values: Array) -> Array:
        return cpu.stored(jnp.where(is_there, of_each(values, element).astype(jnp.int32), 0))

    before = of_each(in_order, jnp.maximum(counts - 2, 0))
    parent = of_tokens(cpu.stored(of_each(jnp.where(is_token, 0, observation["look"]), before)))
    look, content, flags = (of_tokens(observation[name]) for name in ("look", "content", "flags"))
    label = text_of(tables, look, "label")
    said = cpu.stored(jnp.where(label > 0, label, content))
    text = cpu.stored(jnp.where(content > TICKED_ID, content, said))
    numbered = cpu.stored(jnp.where(text > 0, text, text_of(tables, look, "id")))
    columns = look, content, flags, of_tokens(role), text, said, numbered, parent
    tokens = Tokens(element, *columns, of_tokens(depth), of_tokens(next_depth - 1))
    way_in = jnp.where(is_token, 0, jnp.where(of_each(is_token, following), 1, 2))
    return tokens, jnp.minimum(token_counts - is_token, size - 1), way_in


def _rows_nearby(tokens: Tokens, rows: Array, levels: int) -> Array:
    """`rows` has a bit for each row. This joins those of the other tokens that share an ancestor so many levels up."""
    nearby, top = jnp.zeros_like(rows), tokens.depth - levels
    for way in (1, -1):
        is_inside = jnp.ones(rows.shape, bool)
        for steps in range(1, min(_RECORD_REACH + 1, rows.shape[1])):
            is_inside &= shifted(tokens.meeting, steps if way > 0 else 1 - steps) >= top
            nearby |= jnp.where(is_inside, shifted(rows, way * steps), 0)
    return cpu.stored(nearby)


def _extremes(look: Array, size: Array) -> tuple[Array, Array]:
    """[B, E] bool each: whether a number is the least, and the greatest, of those with its look."""
    sorts = _SORTS * jnp.arange(len(look), dtype=jnp.int32)[:, None] + look % _SORTS
    signed = jnp.stack([-size, size], axis=-1)
    numbered = jnp.where(jnp.isnan(size), _SORTS * len(look), sorts).ravel()
    most = jnp.full((_SORTS * len(look), 2), -jnp.inf, jnp.float32)
    most = most.at[numbered].max(signed.reshape(-1, 2), mode="drop", wrap_negative_indices=False)
    is_extreme = cpu.stored(signed >= take(most, sorts))
    return is_extreme[..., 0], is_extreme[..., 1]


def spelling_of(signatures: Array) -> Array:
    """One uint32 for each signature along the last axis. It does not depend on ids, which each real page has anew."""
    words = (signatures[..., i] * jnp.uint32(0x9E3779B1 + 0x10002 * i * i) for i in range(signatures.shape[-1]))
    return cpu.stored(functools.reduce(lambda total, word: (total << 5 | total >> 27) + word, words))


def _rows_with(tests: Array) -> Array:
    """[B, R, E] bool to [B, E] uint32, with a bit for each row."""
    bits = jnp.uint32(1) << jnp.arange(tests.shape[1], dtype=jnp.uint32) % 32
    return cpu.stored(functools.reduce(jnp.bitwise_or, (jnp.where(tests[:, r], bits[r], 0) for r in range(len(bits)))))


def is_value(tokens: Tokens, values: Array) -> Array:
    """[B, R, tokens] bool: whether the token shows the row's very value."""
    wanted = jnp.where(values > 0, values, -1)[..., None]
    return (tokens.content[:, None] == wanted) | (tokens.said[:, None] == wanted)


def is_in_words(observation: Observation) -> bool:
    return "span_mask" in observation


def is_spelt_out(tables: PageTables, values: Array, texts: Array) -> Array:
    """[B, R, n] bool: whether the row is in a span of words that spells one of the [B, n] strings, in any case."""
    of_texts = spelling_of(take(tables.strings.signature, texts))[:, None]
    words, found = take(tables.strings.signature, values), []
    span = words
    for more in range(LONGEST_SPAN):
        span |= jax.lax.pad(words, jnp.uint32(0), [(0, 0, 0), (-more, more, 0), (0, 0, 0)])
        spelling = jnp.where((values > 0) & (shifted(values, -more) > 0), spelling_of(span), 0)
        found += [cpu.stored(shifted(spelling, place))[..., None] == of_texts for place in range(more + 1)]
    return cpu.stored(functools.reduce(jnp.logical_or, found) & (of_texts > 0))


def _repeats(look: Array) -> Array:
    """[B, E] int32: how many of the tokens shortly before each have its look."""
    earlier, size = cpu.stored(jnp.pad(look, ((0, 0), (_LIST_REACH, 0)))), look.shape[1]
    return cpu.stored(sum((earlier[:, i : i + size] == look).astype(jnp.int32) for i in range(_LIST_REACH)))


def _is_named_by_a_value(tokens: Tokens, tables: PageTables, values: Array) -> Array:
    """[B, E] bool. An icon's name is its class."""
    signatures = tables.looks.signatures.reshape(-1, tables.strings.signature.shape[1])
    names = spelling_of(take(signatures, 2 * tokens.look))
    asked = spelling_of(take(tables.strings.signature, values))
    return (_rows_with(names[:, None] == asked[..., None]) > 0) & (names > 0)


def _interest(tokens: Tokens, is_asked_for: Array, stands_out: Array, nearby: list[Array], in_words: bool) -> Array:
    """[B, E] int32. The tokens with the most are read."""
    is_box, repeats = is_one_of(tokens.role, *BOX_ROLES), _repeats(tokens.look)
    was_tried = (tokens.flags & (SiteFlag.TOUCHED | SiteFlag.INVALID) == SiteFlag.TOUCHED) & (tokens.role != Role.OTHER)
    interest = (
        4 * (is_asked_for & ~is_box)
        + 3 * stands_out
        + jnp.where(nearby[1] > 0, 3, nearby[2] > 0) * ~is_box
        + jnp.where(is_box & (tokens.content == 0), 5, 2 * ~is_one_of(tokens.role, *_PASSIVE_ROLES))
        + jnp.where(repeats == 0, 3, repeats == 1)
        - 3 * was_tried  # it makes way, so that on any page every control gets its turn
        - 5 * (tokens.flags & SiteFlag.DISABLED > 0)
    )
    if in_words:  # words match more of a page than fields do, and must not crowd out its controls
        is_control = ~is_one_of(tokens.role, *_PASSIVE_ROLES)
        interest += 3 * (is_control & (repeats > 0) & (nearby[0] > 0))
        interest += 2 * (is_box | (tokens.role == Role.BUTTON) & (repeats == 0))
    return interest


def glance_at(observation: Observation, tables: PageTables, most: int) -> Glance:
    tokens, token_of, way_in = _tokens(observation, tables)
    numbers, values = tables.strings.numbers, observation["row_value"]
    shows_value = is_value(tokens, values)
    in_words = is_in_words(observation)
    if in_words:
        shows_value = cpu.stored(shows_value | is_spelt_out(tables, values, tokens.said))
        shows_value &= cpu.stored(shows_value.sum(axis=2, dtype=jnp.int32) <= _MOST_TELLING)[..., None]
    matched = _rows_with(shows_value)
    nearby = [_rows_nearby(tokens, matched, levels) for levels in (1, 2, 3)]
    number, second = (cpu.stored(take(numbers.ravel(), 3 * tokens.numbered + i)) for i in (0, 1))
    size = cpu.stored(jnp.where(tokens.text > 0, number + jnp.nan_to_num(second) / 100, jnp.nan))  # as in 5h 30m
    is_least, is_greatest = _extremes(tokens.look, size)

    wanted = cpu.stored(take(numbers, values))[..., None]
    shares_a_number = _rows_with((number[:, None] == wanted[:, :, 0]) | (number[:, None] == wanted[:, :, 1])) > 0
    is_extreme = cpu.stored(is_least != is_greatest)
    stands_out = is_extreme | cpu.stored(shifted(is_extreme, 1)) | _is_named_by_a_value(tokens, tables, values)
    interest = _interest(tokens, (matched > 0) | shares_a_number, stands_out, nearby, in_words)

    count = min(most, tokens.look.shape[1])
    best, read = jax.lax.top_k(jnp.where(tokens.look > 0, interest.astype(jnp.float32), -jnp.inf), count)
    is_read = best > -jnp.inf
    place_of = of_each(_inverse(read, is_read, tokens.look.shape[1], count), token_of)
    return Glance(tokens, nearby, shows_value.any(axis=2), size, is_least, is_greatest, read, is_read, place_of, way_in)
