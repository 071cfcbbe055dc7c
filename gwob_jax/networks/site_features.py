"""Numbers that follow from a site's observation alone, for ReaderNetwork to read beside the words.

Axes: b envs, n elements that are shown, R rows.
"""

from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import row_of, take
from gwob_jax.core.state import Observation
from gwob_jax.page.tables import TEXTS, TICKED_ID, PageTables, Role, SiteFlag, Strings

ORDINALS = 10
_FLAGS = [bit for bit in SiteFlag if bit != SiteFlag.FOCUSED]  # real widgets move the focus in ways of their own
ELEMENT_FEATURES, PAIR_FEATURES, ROW_FEATURES = len(Role) + len(_FLAGS) + ORDINALS + 19, 16, ORDINALS + 4
_TAG, _LABEL, _ID, _CLASSES = map(TEXTS.index, ("tag", "label", "id", "classes"))


class SiteFeatures(NamedTuple):
    elements: Array  # [b, n, ELEMENT_FEATURES]
    rows: Array  # [b, R, ROW_FEATURES]
    pairs: Array  # [PAIR_FEATURES, b, n, R]: how an element and a row are alike
    below: Array  # [b, n, n]: 1 where the second element is inside the first
    children: Array  # [b, n, n]: the same, directly


def unpacked(columns: list[Array]) -> Array:
    """[..., columns] from up to 32 bools. Through one word, it is a single loop."""
    word = sum(column.astype(jnp.uint32) << i for i, column in enumerate(columns))
    places = jnp.arange(len(columns), dtype=jnp.uint32)[None, None]
    return (word[..., None] >> places & 1).astype(jnp.float32)  # type: ignore[index]


def _tree(depth: Array, shown: Array) -> tuple[Array, Array]:
    """In document order, an element holds those that follow it until one is no deeper than it."""
    places = jnp.arange(depth.shape[1], dtype=jnp.int32)
    later = (places[:, None] < places[None, :])[None]
    closes = later & ((depth[:, None, :] <= depth[:, :, None]) | ~shown[:, None, :])
    end = jnp.where(closes, places[None, None], len(places)).min(axis=-1, keepdims=True)
    below = later & (places[None, None] < end)
    return below.astype(jnp.float32), (below & (depth[:, None, :] == depth[:, :, None] + 1)).astype(jnp.float32)


def _count(signature: Array) -> Array:
    return jnp.bitwise_count(signature).astype(jnp.int32).sum(axis=-1).astype(jnp.float32)


def likeness(element: Array, row: Array) -> Array:
    """[..., n, R] from signatures: the share of the row's runs of letters that the element has, beyond chance."""
    shared = sum(jnp.bitwise_count(element[..., :, None, i] & row[..., None, :, i]) for i in range(row.shape[-1]))
    chance = _count(element)[..., :, None] / (32 * row.shape[-1] + 1)
    return jnp.maximum(shared / jnp.maximum(_count(row), 1)[..., None, :] - chance, 0) / (1 - chance)


def _pairs(seen: Observation, tables: PageTables, said: Array, text: Strings, numbers: Array, ordinal: Array) -> Array:
    key, value = (row_of(tables.strings, seen[name]) for name in ("row_key", "row_value"))
    caption, heading = jnp.moveaxis(take(tables.looks.signatures, seen["look"]), 2, 0)
    spelt = caption | text.signature
    mine, its = numbers[:, :, None, :], value.numbers[:, None, :, :]
    ends, its_ends = text.ends[:, :, None, :], value.ends[:, None, :, :]
    has_value = (seen["row_value"] > 0)[:, None, :]
    tests = [
        (seen["content"][:, :, None] == seen["row_value"][:, None, :]) & has_value,
        (said[:, :, None] == seen["row_value"][:, None, :]) & has_value,
        *(((ends[..., i] ^ its_ends[..., i]) & its_ends[..., 2] == 0) & has_value for i in (0, 1)),
        *(mine[..., i] == its[..., j] for i, j in ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2))),
        mine[..., 0] > its[..., 0],
        mine[..., 0] < its[..., 0],
        ordinal[:, :, None] + 1 == its[..., 0],
    ]
    word = sum(test.astype(jnp.uint32) << i for i, test in enumerate(tests))
    bits = word[None] >> jnp.arange(len(tests), dtype=jnp.uint32)[:, None, None, None] & 1  # type: ignore[index]
    alike = likeness(jnp.stack([spelt, heading, spelt]), jnp.stack([key.signature, key.signature, value.signature]))
    is_pair = seen["element_mask"][None, :, :, None] & seen["row_mask"][None, :, None, :]
    return jnp.where(is_pair, jnp.concatenate([bits.astype(jnp.float32), alike]), 0)


def site_features(seen: Observation, tables: PageTables) -> SiteFeatures:
    """The elements that are shown must come first."""
    shown, content = seen["element_mask"], seen["content"]
    looks = row_of(tables.looks.replace(grams=None, signatures=None), seen["look"])
    said = jnp.where(looks.texts[..., _LABEL] > 0, looks.texts[..., _LABEL], content)
    text = row_of(tables.strings.replace(words=None, grams=None), jnp.where(content > TICKED_ID, content, said))
    in_id = take(tables.strings.numbers, looks.texts[..., _ID])
    numbers = jnp.where(content[..., None] > 0, text.numbers, in_id)
    number = text.numbers[..., 0]
    magnitude = number + jnp.nan_to_num(text.numbers[..., 1]) / 100  # as in 5h 30m

    # Peers have the same tag and classes, as the cells of a table or the prices in a list do.
    peers = shown[:, None, :]
    for part in (looks.texts[..., _TAG], looks.texts[..., _CLASSES]):
        peers &= part[:, :, None] == part[:, None, :]
    ordinal = (peers & jnp.tri(shown.shape[1], k=-1, dtype=bool)[None]).sum(axis=-1, dtype=jnp.int32)
    is_last = ordinal + 1 == peers.sum(axis=-1, dtype=jnp.int32)
    has_number = ~jnp.isnan(number)
    is_least = has_number & ~(peers & (magnitude[:, None, :] < magnitude[:, :, None])).any(axis=-1)
    is_most = has_number & ~(peers & (magnitude[:, None, :] > magnitude[:, :, None])).any(axis=-1)
    below, children = _tree(looks.depth.astype(jnp.int32), shown)

    colour = looks.colours[..., 0, :].astype(jnp.float32) / 255
    least, most = colour[..., :3].min(axis=-1, keepdims=True), colour[..., :3].max(axis=-1, keepdims=True)
    tests = [
        *(seen["flags"] & bit > 0 for bit in _FLAGS),
        *(ordinal == i for i in range(ORDINALS)),
        *(content > 0, content == TICKED_ID, looks.traits[..., 0], looks.traits[..., 1], children.any(axis=-1)),
        *(is_last, has_number, is_least, is_most, number % 2 == 1, number < 0),
    ]
    hue = (colour[..., :3] - least) / jnp.maximum(most - least, 0.1)
    elements = jnp.concatenate([jax.nn.one_hot(looks.role, len(Role)), unpacked(tests), colour, hue, most - least], -1)
    wanted = take(tables.strings.numbers, seen["row_value"])[..., 0]
    is_first = (jnp.arange(wanted.shape[1]) == 0)[None]
    rows = [*(wanted == i for i in range(ORDINALS)), ~jnp.isnan(wanted), wanted < 0, wanted % 2 == 1, is_first]
    pairs = _pairs(seen, tables, said, text, numbers, ordinal)
    return SiteFeatures(elements, unpacked(rows), pairs, below, children)
