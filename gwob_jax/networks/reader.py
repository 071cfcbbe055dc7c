"""The network for Sites-v0 and MiniWoB-v0. It reads words by their spelling, and passes messages along the tree.

No weight depends on an env's sizes or words. Its cost follows the elements that are shown, not the padding.
"""

import functools
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import DTypeLike

from gwob_jax.core.arrays import PyTree, row_of, running_sum, take
from gwob_jax.core.chance import scramble
from gwob_jax.core.state import Observation
from gwob_jax.errors import InputError
from gwob_jax.networks.bags import read_bags
from gwob_jax.networks.interface import Pointer, at
from gwob_jax.networks.layers import product
from gwob_jax.networks.site_features import (
    ELEMENT_FEATURES,
    PAIR_FEATURES,
    ROW_FEATURES,
    SiteFeatures,
    site_features,
)
from gwob_jax.page.tables import PageTables
from gwob_jax.page.words import BUCKETS

Weights = dict[str, Any]

_GRAM_WIDTH, _GRAM_GAIN, _PAIR_GAIN = 24, 4.0, 10.0
_EXTENTS = ((18, 14), (40, 24))  # a program is compiled for up to so many elements and rows, and one for the most
_LEAST_GROUP, _MOST_GROUPS = 16, 8
_MASKED, _LARGEST_LOGIT = -1e4, 30.0
_PER_ELEMENT, _PER_ROW = ("look", "content", "flags", "element_mask"), ("row_key", "row_value", "row_mask")


class _Scores(NamedTuple):
    elements: Array  # [b, n]
    rows: Array  # [b, n, R], for each element
    copying: Array  # [b, n, 2 x message]: what an element asks for, and what it offers
    value: Array  # [b]


def _normed(x: Array) -> Array:
    return x * jax.lax.rsqrt((x * x).mean(axis=-1, keepdims=True) + 1e-5)


def _shifted(x: Array, by: int) -> Array:
    return jax.lax.pad(x, jnp.float32(0), [(0, 0, 0), (by, -by, 0), (0, 0, 0)])


def _strongest(x: Array, present: Array) -> Array:
    return (x * present[..., None]).max(axis=1)


def _extents(seen: Observation) -> list[tuple[int, int]]:
    elements, rows = seen["element_mask"].shape[1], seen["row_mask"].shape[1]
    return [*((length, min(most, rows)) for length, most in _EXTENTS if length < elements), (elements, rows)]


def _extent_of(seen: Observation) -> Array:
    """[b] int32: the first that holds each env's page and rows."""
    masks = seen["element_mask"], seen["row_mask"]
    outgrows = [masks[0][:, length:].any(axis=1) | masks[1][:, rows:].any(axis=1) for length, rows in _extents(seen)]
    return jnp.stack(outgrows).sum(axis=0, dtype=jnp.int32)


class ReaderNetwork(nn.Module):
    """`word_dropout` hides that share of the runs of letters. The observation decides which, so PPO's ratios hold.

    It reads Sites-v0 and MiniWoB-v0, and passes messages along the page's tree in `layers` layers. It takes a batch
    of [B, ...] observations, and gives a Pointer and [B] values. `width` is that of its layers, and `dtype` that of
    its matrix products.

    Example:
        network = gwob_jax.ReaderNetwork(width=64)  # for train_policy(network=network)
    """

    width: int = 48
    layers: int = 3
    word_dropout: float = 0.0
    dtype: DTypeLike = jnp.float32

    @property
    def _message(self) -> int:
        return max(self.width // 4, 1)

    def _weights(self) -> Weights:
        width, message, gram = self.width, self._message, _GRAM_WIDTH
        matching = 2 * message
        once = {
            "element": (2 * gram + ELEMENT_FEATURES + PAIR_FEATURES, width, 4),
            "row": (2 * gram + ROW_FEATURES + PAIR_FEATURES, width, 4),
            "task": (gram + width, width, 1),
            "choice": (width, 1 + matching + 2 * message, 0.01),
            "choice_key": (width, 2 * message, 1),
            "value": (2 * width, 1, 0.01),
        }
        each_layer = {
            "send": (width, 9 * message + matching, 1),
            "key": (width, 3 * message, 1),
            "page": (width + 3 * message, width, 1),
            "context": (width, 2 * width, 1),
            "hidden": (width + 7 * message, 2 * width, 1),
            "out": (2 * width, width, 0.3),
            "row_hidden": (width + message, width, 1),
        }

        def dense(name: str, inputs: int, outputs: int, scale: float, *stack: int) -> tuple[Array, Array]:
            kernel = self.param(name, nn.initializers.normal((scale / inputs) ** 0.5), (*stack, inputs, outputs))
            return kernel, self.param(f"{name}_bias", nn.initializers.zeros, (*stack, outputs))

        return {
            # Grams start at nearly nothing, so one that training never showed adds no noise.
            "grams": self.param("grams", nn.initializers.normal(0.003), (BUCKETS, gram)),
            "pairs": self.param("pairs", nn.initializers.normal(0.1), (self.layers + 1, PAIR_FEATURES)),
            "layers": {name: dense(name, *shape, self.layers) for name, shape in each_layer.items()},
            **{name: dense(name, *shape) for name, shape in once.items()},
        }

    def _dense(self, weights: tuple[Array, Array], *inputs: Array) -> Array:
        x = jnp.concatenate(inputs, axis=-1)
        return (product(x.reshape(-1, x.shape[-1]), weights[0], self.dtype) + weights[1][None]).reshape(
            *x.shape[:-1], -1
        )

    def _read(self, weights: Weights, tables: PageTables, seen: Observation) -> Observation:
        """The words of each element, of each row and of the instruction, as vectors."""
        most = {"content": 6, "row_key": None, "row_value": 2, "instruction": 1}
        parts = [take(tables.strings.grams, seen[name])[..., :count] for name, count in most.items()]
        varying = jnp.concatenate([seen[name].astype(jnp.uint32) for name in ("content", "flags", "row_value")], axis=1)
        salt = scramble(varying.sum(axis=1))
        bags = read_bags(weights["grams"], [take(tables.looks.grams, seen["look"]), *parts], salt, self.word_dropout)
        look, content, key, value, instruction = (_GRAM_GAIN * bag for bag in bags)
        return {
            "element_words": jnp.concatenate([look, content], axis=-1),
            "row_words": jnp.concatenate([key, value], axis=-1),
            "task_words": instruction.sum(axis=1) / 2,
        }

    def _match(self, asks: Array, keys: Array, likeness: Array) -> Array:
        """[b, n, R] logits."""
        return asks @ keys.mT * keys.shape[-1] ** -0.5 + likeness

    def _layer(self, features: SiteFeatures, seen: Observation, carry: PyTree, inputs: Any) -> tuple[Any, None]:
        weights, likeness = inputs
        (elements, rows, page), dense, message = carry, self._dense, self._message
        x, y, shown = _normed(elements), _normed(rows), seen["element_mask"]
        sent, asks = jnp.split(dense(weights["send"], x), [9 * message], axis=-1)
        up, down, to_children, to_parent, on, back, to_rows, to_page = jnp.split(
            nn.relu(sent) * shown[..., None], [i * message for i in range(1, 8)], axis=-1
        )
        keys, offers = jnp.split(dense(weights["key"], y), [2 * message], axis=-1)
        # Row 0 is always there, so bounded logits need no maximum taken off.
        attention = jnp.exp(jnp.minimum(self._match(asks, keys, likeness), _LARGEST_LOGIT))
        attention /= attention.sum(axis=-1, keepdims=True) + 1e-6
        from_rows = _strongest(nn.relu(offers), seen["row_mask"])
        page += nn.relu(dense(weights["page"], _normed(page), to_page.max(axis=1), from_rows))
        heard = (
            jnp.log1p(features.below @ up),
            jnp.log1p(features.below.mT @ down),
            features.children.mT @ to_children,
            jnp.log1p(features.children @ to_parent),
            _shifted(on, 1),
            _shifted(back, -1),
            attention @ offers,
        )
        context = dense(weights["context"], _normed(page))[:, None]
        elements += dense(weights["out"], nn.relu(dense(weights["hidden"], x, *heard) + context))
        rows += nn.relu(dense(weights["row_hidden"], y, jnp.log1p(attention.mT @ to_rows)))
        return (elements, rows, page), None

    def _scores(self, weights: Weights, tables: PageTables, seen: Observation) -> _Scores:
        dense, features, shown = self._dense, site_features(seen, tables), seen["element_mask"]
        pairs = features.pairs
        likeness = (_PAIR_GAIN * weights["pairs"] @ pairs.reshape(len(pairs), -1)).reshape(-1, *pairs.shape[1:])
        # A caption and a key are read with one table, so what is learned of a word serves on either side.
        captions, keys = (jnp.tanh(2 * seen[name][..., :_GRAM_WIDTH]) for name in ("element_words", "row_words"))
        likeness += (captions @ keys.mT)[None]
        likeness = jnp.where(seen["row_mask"][None, :, None, :], likeness, _MASKED)
        by_element, by_row = (jnp.moveaxis(pairs.max(axis=axis), 0, -1) for axis in (3, 2))
        elements = dense(weights["element"], seen["element_words"], features.elements, by_element)
        rows = dense(weights["row"], seen["row_words"], features.rows, by_row)
        page = dense(weights["task"], seen["task_words"], _strongest(nn.relu(rows), seen["row_mask"]))
        layer = functools.partial(self._layer, features, seen)
        (elements, rows, page), _ = jax.lax.scan(layer, (elements, rows, page), (weights["layers"], likeness[:-1]))

        x = _normed(elements)
        logits, copying, asks = jnp.split(dense(weights["choice"], x), [1, 1 + 2 * self._message], axis=-1)
        by_row = self._match(asks, dense(weights["choice_key"], _normed(rows)), likeness[-1])
        value = dense(weights["value"], _normed(page), _strongest(nn.relu(x), shown))
        # An element is as likely as all its rows together, so a box that no row suits is left alone.
        return _Scores(4 * logits[..., 0] + nn.logsumexp(by_row, axis=-1), by_row, copying, value[:, 0])

    def _group(self, weights: Weights, tables: PageTables, seen: Observation) -> _Scores:
        """With the least of the extents that holds each of these pages."""
        extents = _extents(seen)
        most = extents[-1]

        def within(length: int, rows: int) -> _Scores:
            cut = {name: seen[name][:, :length] for name in (*_PER_ELEMENT, "element_words")}
            cut |= {name: seen[name][:, :rows] for name in (*_PER_ROW, "row_words")}
            elements, by_row, copying, value = self._scores(weights, tables, seen | cut)
            missing = [(0, 0), (0, most[0] - length)]
            by_row = jnp.pad(by_row, [*missing, (0, most[1] - rows)])
            return _Scores(jnp.pad(elements, missing), by_row, jnp.pad(copying, [*missing, (0, 0)]), value)

        # Without the checkpoints, every extent would keep room for the values of the largest.
        branches = [jax.checkpoint(functools.partial(within, *extent)) for extent in extents]
        return jax.lax.switch(_extent_of(seen).max(), branches)

    @nn.compact
    def __call__(self, observation: Observation, tables: PageTables) -> tuple[Pointer, Array]:
        if not isinstance(tables, PageTables):
            raise InputError("the network 'reader' reads Sites-v0 and MiniWoB-v0 only")
        weights, shown = self._weights(), observation["element_mask"]
        envs, size = shown.shape
        # The elements that are shown move to the front, and envs with as many share a group.
        places = jnp.where(shown, running_sum(shown.astype(jnp.int32)) - 1, size - 1)
        slots = jnp.argsort(~shown, axis=1).astype(jnp.int32)
        seen = {name: observation[name] for name in (*_PER_ROW, "instruction")}
        seen |= {name: jnp.take_along_axis(observation[name], slots, axis=1) for name in _PER_ELEMENT}
        seen |= self._read(weights, tables, seen)
        group = max(_LEAST_GROUP, -(-envs // _MOST_GROUPS))
        if envs <= _LEAST_GROUP or self.is_initializing():
            scores = self._scores(weights, tables, seen)
        else:
            order = jnp.argsort(_extent_of(seen)).astype(jnp.int32)
            spare = -envs % group
            groups = row_of(seen, jnp.pad(order, (spare, 0), mode="edge").reshape(-1, group))
            scores = jax.lax.map(functools.partial(self._group, weights, tables), groups)
            scores = row_of(jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:]), scores), spare + jnp.argsort(order))

        def source_logits(element: Array) -> Array:
            place = at(places, element)
            if "copy_mask" not in observation:
                return at(scores.rows, place)
            asks, offers = jnp.split(scores.copying, 2, axis=-1)
            copies = jnp.einsum("bw,bew->be", at(asks, place) + 1, offers)
            return jnp.concatenate([at(scores.rows, place), jnp.take_along_axis(copies, places, axis=1)], axis=1)

        return Pointer(jnp.take_along_axis(scores.elements, places, axis=1), source_logits), scores.value
