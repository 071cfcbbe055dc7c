"""The default network of every env with the one page format.

1. A glance at the whole page picks the tokens to read, and relates them to the task's rows. That takes no weights.
2. The lexicon turns looks and strings into vectors, and the instruction and the rows become a task.
3. Each token is matched with each row, and read in the light of the task.
4. The page and each row sum up what the tokens found, and add it to their memories.
5. Those ask each token whether it is the one to act on, and then what to enter into it.

Where the rows are the instruction's words, each is first read among its neighbours. After step 4 they compare notes
along the instruction, to find the first step that is not yet done.

No weight depends on an env's sizes or words. Axes: B envs, E elements, R rows, K tokens that are read.
"""

import functools
import operator
from typing import NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.core import cpu
from gwob_jax.core.arrays import is_one_of, take
from gwob_jax.core.state import Observation
from gwob_jax.errors import InputError
from gwob_jax.networks import lexicon, percepts
from gwob_jax.networks.glance import is_in_words, of_each, shifted
from gwob_jax.networks.interface import Memory, Pointer
from gwob_jax.networks.layers import batched_product, look_up, product
from gwob_jax.networks.percepts import IS_SPELT_OUT, IS_VALUE, LIKENESSES, MARKS, RELATIONS, WAYS_IN, Percept, Trail
from gwob_jax.page.seen import BOX_ROLES
from gwob_jax.page.spans import LONGEST_SPAN
from gwob_jax.page.tables import PageTables, Role

_ROW, _NOTE, _MESSAGE = 16, 8, 8  # the widths of a row, of its memory, and of what it tells the tokens that match it
_WORDS, _MOST_MEANING = 16, 12.0  # the width of a text, and the logit of two that mean the same
_PHRASE, _FADING = 32, 0.7  # the width of a word among its neighbours, and how much of it reaches the next
_FROM_A_NAME = (1, 2, 3, -2, -3, -4)  # rows from where the instruction names a box to the value that it gives it
_STEADY = 0.25  # scales the last layers, so that a step of the optimizer moves the logits less
_BUCKETS, _NAMES = 2**14, 2**11  # of grams, and of those that name what was last acted on
_GATES = 2  # that a row has for each relation
_UNREAD, _UNREAD_COPY, _NO_LIKENESS, _NEVER = -3.0, -6.0, -10.0, -20.0  # logits
_FIRST_SPELLING_GAINS = np.array([1, 1, 0.3, 0.5], np.float32)  # of each likeness, and of the very value
_FIRST_SORT_LOGITS = np.tile(np.array([0, -0.75, -1.25], np.float32), len(Role))  # a token comes before what holds it


class _Words(NamedTuple):
    """Parts of the lexicon's vectors. The layers read their first _WORDS numbers, and matching takes their last.

    Where the two overlap the network is faster, but the layers' noisy gradients blur what words match.
    """

    tokens: list[Array]  # [B, K, n] each: its look and its content, its parent's look, and the text before it
    rows: list[Array]  # [B, R, _WORDS] each: the key and the value
    instruction: Array  # [B, _WORDS]
    shown: Array  # [B, K, _WORDS], which is matched with
    sought: Array  # [B, R, _WORDS]


class _Likeness(NamedTuple):
    """Whether a token is about a row. Each is [B, R, K]."""

    logit: Array
    lag: Array  # how far the logit is behind that of the row's best token
    match: Array  # from 0 to 1


class _Spans(NamedTuple):
    """Logits of what the instruction's words say about typing them."""

    goes_on: Array  # [B, R]: that a span goes on with this row
    follows: (
        Array  # [B, R, 2 x len(_FROM_A_NAME)]: that it is the value of what is named, wholly or in part, so far off
    )


class _Fading(nn.Module):
    """A linear recurrence. Its [B, 2, n] inputs are the share of the carry to keep, and what to add."""

    @nn.nowrap
    def initialize_carry(self, key: Array, shape: tuple[int, ...]) -> Array:
        return jnp.zeros((shape[0], shape[2]), jnp.float32)

    def __call__(self, carry: Array, inputs: Array) -> tuple[Array, Array]:
        carry = inputs[:, 0] * carry + inputs[:, 1]
        return carry, carry


class PageNetwork(nn.Module):
    """The default network of Sites-v0, MiniWoB-v0, Shop-v1 and Checkout-v1. It has a memory.

    It takes a batch of [B, ...] observations, and gives a Pointer and [B] values. It reads `tokens` of a page's
    elements closely, each as a vector of `width`. `word_width` is that of a word, from 16 to 32. Training hides
    the share `word_dropout` of the words' runs of letters, and `dtype` is that of the matrix products.

    Example:
        network = gwob_jax.PageNetwork(width=64)  # for train_policy(network=network)
    """

    width: int = 32
    tokens: int = 24
    word_width: int = 32
    word_dropout: float = 0.0
    dtype: DTypeLike = jnp.float32

    @nn.nowrap
    def perceive(self, observation: Observation, tables: PageTables, trail: Trail | None) -> tuple[Percept, Trail]:
        if not isinstance(tables, PageTables):
            raise InputError("the network 'page' reads Sites-v0, MiniWoB-v0, Shop-v1 and Checkout-v1 only")
        trail = trail or percepts.blank_trail(observation)
        return percepts.perceive(observation, tables, trail, self.tokens), trail

    extend_trail = staticmethod(percepts.extend_trail)

    @nn.compact
    def __call__(self, observation: Observation, tables: PageTables, memory: Memory) -> tuple[Pointer, Array]:
        percept, is_row = memory.percept, observation["row_mask"][..., None]
        is_read = percept.looks[..., :1] > 0
        words = self._look_up(observation, tables, percept)
        in_words = is_in_words(observation)
        if not self.is_initializing() and in_words != self.has_variable("params", "phrase"):
            trained, given = ("with", "none") if in_words else ("without", "them")
            raise InputError(f"this policy was trained {trained} fields, and this env has {given}")
        if in_words:
            phrases = self._read_phrases(words, is_row)
            rows, sought = jnp.split(self._layer("meaning", _ROW + _WORDS, phrases), [_ROW], axis=-1)
            rows = nn.relu(rows) * is_row
            words = words._replace(instruction=phrases.max(axis=1), sought=words.rows[1] + sought / 4)
        else:
            rows = nn.relu(self._layer("row", _ROW, *words.rows, variance=8)) * is_row
        asked = _normed(words.instruction), _normed(rows.sum(axis=1)), observation["time_step"]
        task = nn.relu(self._layer("task", 3 * self.width, *asked))

        likeness = self._likeness(words, percept, is_row & is_read.mT)
        tokens = self._read_tokens(words, percept, rows, task, likeness) * is_read
        state, rows = self._remember(memory, tokens, rows, task, likeness.match, is_row)
        told, spans = list[Array](), None
        if in_words:
            state, rows, spans = self._find_the_step(state, rows, phrases, percept, is_row)
            told = self._told_by_rows("step_to_tokens", rows, likeness.match, percept)

        asking = self._layer("question", 2 * self.width, _STEADY * state, variance=0.1 / _STEADY**2)
        shift, question = jnp.split(asking[:, None], 2, axis=-1)
        tokens = nn.relu(self._layer("answer", self.width, tokens, *told) + shift)
        element_logits = _of_elements(0.3 * (tokens * question).sum(axis=-1), percept, _UNREAD)
        sort_logits = self.param("sorts", nn.initializers.constant(_FIRST_SORT_LOGITS), _FIRST_SORT_LOGITS.shape)
        element_logits += 4 * take(sort_logits, percept.sort)

        # The weights are made now, since the Pointer calls its function once this call has ended.
        layer = self.param("source", _first_weights, 4 * self.width, _ROW + RELATIONS + self.width + 5, 0.3)
        sources = _Sources(percept, tokens, rows, state, likeness, "copy_mask" in observation, spans, layer, self.dtype)
        value = self._layer("value", 1, nn.relu(self._layer("critic", self.width, state)), variance=0.01)
        return Pointer(element_logits, sources.logits), value[:, 0]

    def _layer(self, name: str, outputs: int, *inputs: Array, variance: float = 2.0) -> Array:
        weights = self.param(name, _first_weights, sum(part.shape[-1] for part in inputs), outputs, variance)
        return _dense(weights, self.dtype, *inputs)

    def _look_up(self, observation: Observation, tables: PageTables, percept: Percept) -> _Words:
        table = self.param("grams", lexicon.first_table, _BUCKETS, self.word_width)
        dropout = lexicon.Dropout(self.word_dropout, getattr(tables, "salt", None))
        instruction = observation["instruction"]
        if is_in_words(observation):  # the rows have it
            instruction = instruction[:, :1]
        strings = [percept.strings, observation["row_key"], observation["row_value"], instruction]
        (looks,) = lexicon.vectors_of(lexicon.grams_of_looks, (tables.looks, dropout), [percept.looks], table)
        texts, keys, values, instruction = lexicon.vectors_of(
            lexicon.grams_of_strings, (tables.strings, dropout), strings, table
        )
        own = looks[:, :, 0], texts[:, :, 0]
        return _Words(
            tokens=[*(x[..., :_WORDS] for x in own), *(x[:, :, 1, : _WORDS // 2] for x in (looks, texts))],
            rows=[keys[..., :_WORDS], values[..., :_WORDS]],
            instruction=instruction[..., :_WORDS].sum(axis=1),
            shown=(own[0] + own[1])[..., -_WORDS:],
            sought=(keys + values)[..., -_WORDS:],
        )

    def _likeness(self, words: _Words, percept: Percept, is_pair: Array) -> _Likeness:
        """From what their words mean, and how they are spelt."""
        gains = self.param("spelling", nn.initializers.constant(_FIRST_SPELLING_GAINS), (LIKENESSES + 1,))
        degrees = [percepts.likeness_of(percept.pairs, which) ** 2 for which in range(LIKENESSES)]
        terms = [gain * degree for gain, degree in zip(gains, [*degrees, _is_value(percept)], strict=True)]
        meaning = _MOST_MEANING * batched_product(*cpu.stored((_unit(words.sought), _unit(words.shown).mT)))
        logit = cpu.stored(jnp.where(is_pair, meaning + 4 * functools.reduce(operator.add, terms), _NO_LIKENESS))
        lag = jax.lax.stop_gradient(logit.max(axis=2, keepdims=True)) - logit
        return _Likeness(logit, lag, _from_0_to_1(logit - 3) ** 2 * is_pair)

    def _told_by_rows(self, name: str, rows: Array, match: Array, percept: Percept) -> list[Array]:
        """[B, K, n] each: what a token hears from the rows that it is related to, and from those that it matches."""
        told = self._layer(name, _MESSAGE + _GATES * RELATIONS, rows, variance=1) + 0.5
        messages = batched_product(cpu.stored(match.mT), told[..., :_MESSAGE])
        return [_gated_relations(told[..., _MESSAGE:], percept.links), messages]

    def _read_phrases(self, words: _Words, is_row: Array) -> Array:
        """[B, R, _PHRASE]: each word of the instruction, with its marks and among its neighbours."""
        alone = nn.relu(self._layer("word", _ROW, *words.rows, variance=8)) * is_row
        neighbours = (jax.lax.pad(alone, 0.0, [(0, 0, 0), (by, -by, 0), (0, 0, 0)]) for by in range(-2, 3))
        nearby = nn.relu(self._layer("neighbours", _PHRASE, *neighbours)) * is_row
        return nn.relu(self._layer("phrase", _PHRASE, nearby, _along_the_rows(nearby))) * is_row

    def _find_the_step(
        self, state: Array, rows: Array, phrases: Array, percept: Percept, is_row: Array
    ) -> tuple[Array, Array, _Spans]:
        """The state and the rows, once those know which step is due."""
        assert percept.acted_rows is not None
        done = self._layer("done", _PHRASE, rows, phrases, _bits(percept.acted_rows, RELATIONS + 1))
        done = nn.relu(done + self._layer("page_to_rows", _PHRASE, state, variance=0.1)[:, None]) * is_row
        pending = nn.relu(self._layer("pending", _PHRASE, done, _along_the_rows(done))) * is_row
        due = self._layer("due", _ROW + 2 + 2 * len(_FROM_A_NAME), pending, _along_the_rows(pending))
        rows, urgency, goes_on = nn.relu(due[..., :_ROW]) * is_row, due[..., _ROW], due[..., _ROW + 1]
        focus = jax.nn.softmax(jnp.where(is_row[..., 0], urgency, _NEVER), axis=1)[..., None]
        step = [(focus * part).sum(axis=1) for part in (pending, phrases)]
        state = _normed(state + self._layer("step", state.shape[1], *step, rows.max(axis=1)))
        return state, rows, _Spans(goes_on - 3, 2 * due[..., _ROW + 2 :])

    def _read_tokens(self, words: _Words, percept: Percept, rows: Array, task: Array, likeness: _Likeness) -> Array:
        """[B, K, width]"""
        match = likeness.match
        relations, messages = self._told_by_rows("row_to_tokens", rows, match, percept)
        holds_its_value = (match * _is_value(percept)).sum(axis=1)[..., None]
        is_a_rows_best = (match / (1 + likeness.lag)).sum(axis=1)[..., None]
        tokens = self._layer(
            "token",
            self.width,
            *words.tokens,
            relations,
            _bits(percept.marks, MARKS),
            2 * messages[..., 2:],
            2 * holds_its_value,
            2 * is_a_rows_best,
            variance=6,
        )
        shift, gain = jnp.split(self._layer("task_to_tokens", 2 * self.width, task, variance=0.1)[:, None], 2, axis=-1)
        return nn.relu(tokens * (1 + gain) + shift)

    def _last_action(self, percept: Percept) -> list[Array]:
        """[B, n] each. A page seldom says what led to it, and a task of several steps must know what was sent."""
        if percept.last is None:
            return []
        table = self.param("names", lexicon.first_table, _NAMES, _WORDS)
        grams = jnp.stack([percept.last[:, 0] >> 16, percept.last[:, 0] & 0xFFFF], axis=1) % _NAMES
        marks = _bits(percept.last[:, 1:], MARKS).reshape(len(grams), -1)
        return [8 * look_up(table, grams.astype(jnp.int32)).sum(axis=1), marks]

    def _remember(
        self, memory: Memory, tokens: Array, rows: Array, task: Array, match: Array, is_row: Array
    ) -> tuple[Array, Array]:
        """The [B, 3 x width] state of the episode, and the [B, R, _ROW] rows with what was found of each so far."""
        width, envs = self.width, len(tokens)
        summary = _normed(tokens.max(axis=1)), jnp.log1p(tokens.sum(axis=1)) / 2
        percept = memory.percept
        page = nn.relu(self._layer("page", 3 * width, *summary, task, *self._last_action(percept)))
        found = batched_product(match, tokens[..., :_NOTE])
        found = self._layer("note", 2 * _NOTE, found / (1 + found / 4), rows, _bits(percept.row_relations, RELATIONS))
        if percept.acted_rows is not None:  # so that a word can note that what was done for it has now been sent
            found += self._layer("acted_to_notes", 2 * _NOTE, _bits(percept.acted_rows, RELATIONS + 1), variance=1)
            found += self._layer("page_to_notes", 2 * _NOTE, page, variance=0.3)[:, None]
        new_notes, found = jnp.split(nn.relu(found), 2, axis=-1)

        # The page decides what is forgotten, of the earlier pages and of every row's notes.
        gates = self._layer("memory", 2 * width + _NOTE, page, variance=1)
        keep, news, keep_notes = jnp.split(gates, [width, 2 * width], axis=-1)
        keep, keep_notes = nn.sigmoid(keep + 1), jnp.tile(nn.sigmoid(2 * keep_notes + 1), (1, rows.shape[1]))
        kept = jnp.concatenate([keep, keep_notes], axis=1)
        added = jnp.concatenate([(1 - keep) * news, new_notes.reshape(envs, -1)], axis=1)
        past, notes = jnp.split(memory(_Fading(), jnp.stack([kept, added], axis=1)), [width], axis=1)
        notes = (2 * notes / (1 + notes)).reshape(new_notes.shape)

        rows = nn.relu(self._layer("row_again", _ROW, notes, found, rows)) * is_row
        recalled = self._layer("state", 3 * width, page, past, rows.max(axis=1), jnp.log1p(rows.sum(axis=1)))
        return _normed(page + nn.relu(recalled)), rows


class _Sources(NamedTuple):
    """What it takes to choose what to enter, once the element is chosen."""

    percept: Percept
    tokens: Array  # [B, K, width]
    rows: Array  # [B, R, _ROW]
    state: Array  # [B, 3 x width]
    likeness: _Likeness
    can_copy: bool
    spans: _Spans | None  # where those can be typed
    weights: Array
    dtype: DTypeLike

    def logits(self, element: Array) -> Array:
        """[B, sources] for [B] elements."""
        percept = self.percept
        is_chosen = of_each(percept.place_of, element[:, None]) == jnp.arange(self.tokens.shape[1])[None]  # [B, K]
        chosen = (self.tokens * is_chosen[..., None]).sum(axis=1)
        asked = _STEADY * _dense(self.weights, self.dtype, chosen, self.state)
        of_rows, of_relations, of_tokens = jnp.split(asked[:, None, :-5], [_ROW, _ROW + RELATIONS], axis=-1)
        sharpness, by_lag, by_caption, copying, clicking = jnp.split(asked[:, -5:], 5, axis=1)

        pairs = jnp.where(is_chosen[:, None], percept.pairs, 0).max(axis=-1)
        relations = _bits(pairs, RELATIONS)
        logit, lag = ((each * is_chosen[:, None]).sum(axis=-1) for each in self.likeness[:2])
        logits = (1 + sharpness / 4) * logit - by_lag / 2 * jnp.log1p(lag)
        logits += (self.rows * of_rows + 2 * relations * of_relations).sum(axis=-1)
        spans: list[Array] = []
        if self.spans is not None:
            in_part = percepts.likeness_of(pairs, 1) ** 2
            names = [
                shifted(named, by) for named in (in_part * relations[..., IS_SPELT_OUT], in_part) for by in _FROM_A_NAME
            ]
            logits += (self.spans.follows * jnp.stack(names, axis=-1)).sum(axis=-1)
            for more in range(1, LONGEST_SPAN):
                spans.append((spans[-1] if spans else logits) + shifted(self.spans.goes_on, -more))
        if self.can_copy:
            has_its_caption = percept.caption == jnp.where(is_chosen, percept.caption, 0).max(axis=1, keepdims=True)
            copies = (self.tokens * of_tokens).sum(axis=-1) + 4 * by_caption * has_its_caption + 2 * copying - 2
            logits = jnp.concatenate([logits, _of_elements(copies, percept, _UNREAD_COPY), *spans], axis=1)

        # Whatever the source, an element that is no box is just clicked.
        is_click = jnp.arange(logits.shape[1])[None] == 0
        is_box = is_one_of(of_each(percept.sort, element[:, None]) // WAYS_IN, *BOX_ROLES)
        return jnp.where(is_box, logits + is_click * clicking, jnp.where(is_click, 0, _NEVER))


def _first_weights(key: Array, inputs: int, outputs: int, variance: float) -> Array:
    """Of a dense layer. The last row is the bias."""
    kernel = jax.random.normal(key, (inputs, outputs), jnp.float32) * (variance / inputs) ** 0.5
    return jnp.pad(kernel, ((0, 1), (0, 0)))


def _dense(weights: Array, dtype: DTypeLike, *inputs: Array) -> Array:
    side_by_side = jnp.concatenate([part.reshape(-1, part.shape[-1]) for part in inputs], axis=1)
    return (product(side_by_side, weights[:-1], dtype) + weights[-1:]).reshape(*inputs[0].shape[:-1], -1)


def _of_elements(scores: Array, percept: Percept, unread: float) -> Array:
    """[B, K] to [B, E]. An element that only lays the page out stands for the first token inside it."""
    return of_each(jnp.pad(scores, ((0, 0), (0, 1)), constant_values=unread), percept.place_of.astype(jnp.int32))


def _along_the_rows(values: Array) -> Array:
    """[B, R, n] of values from 0 up. The quarters sum the rows just before, before, just after and after."""
    envs, size, width = values.shape
    distance = np.arange(size)[:, None] - np.arange(size)[None]
    before = np.stack([_FADING ** np.abs(distance) * (distance > 0), (distance > 0) / 2]).astype(np.float32)
    mixers = np.concatenate([before, before.transpose(0, 2, 1)])
    by_quarter = cpu.stored(values.reshape(envs, size, 4, -1).transpose(2, 1, 0, 3).reshape(4, size, -1))
    sums = (mixers @ by_quarter).reshape(4, size, envs, -1).transpose(2, 1, 0, 3).reshape(envs, size, width)
    return 2 * sums / (1 + sums / 2)


def _gated_relations(gates: Array, links: Array) -> Array:
    """[B, K, n]: a token's relations to its closest rows, each times that row's [B, R, n] gates for it."""
    tests = np.tile(np.uint32(256) << np.arange(RELATIONS, dtype=np.uint32), _GATES)[None]
    first_rows = gates.shape[1] * jnp.arange(len(gates), dtype=jnp.int32)[:, None]
    by_row, terms = cpu.stored(gates.reshape(-1, gates.shape[-1])), []
    for link in jnp.moveaxis(links, -1, 0):
        rows = (first_rows + (link & 0xFF).astype(jnp.int32)).ravel()
        terms.append(jnp.where(cpu.stored(link.ravel())[:, None] & tests > 0, cpu.stored(take(by_row, rows)), 0))
    return functools.reduce(operator.add, terms).reshape(*links.shape[:2], -1)


def _bits(words: Array, count: int) -> Array:
    """[..., count] float32: the low bits of each uint32."""
    bits = (1 << np.arange(count, dtype=np.uint32)).reshape(*[1] * words.ndim, -1)
    return (words[..., None] & bits > 0).astype(jnp.float32)


def _is_value(percept: Percept) -> Array:
    return (percept.pairs & 1 << IS_VALUE > 0).astype(jnp.float32)


def _normed(x: Array) -> Array:
    return x * jax.lax.rsqrt((x * x).mean(axis=-1, keepdims=True) + 1e-3)


def _unit(x: Array) -> Array:
    """A long vector gets a length of nearly 1. A short one, as of words that training never showed, stays short."""
    return x * jax.lax.rsqrt((x * x).sum(axis=-1, keepdims=True) + 1)


def _from_0_to_1(x: Array) -> Array:
    """Like a sigmoid, but its long tails let a match that starts far off be learned."""
    return 0.5 + 0.5 * x * jax.lax.rsqrt(4 + x**2)
