"""What the ids of an observation point into. It is all that a network may read besides the observation."""

from enum import IntFlag
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
from flax import struct
from jax import Array

from gwob_jax.core.arrays import Code, PyTree, Table, take
from gwob_jax.core.state import Observation

# Strings with fixed ids. TICKED is what a ticked box holds, and GARBLED what is left of typing twice into one box.
TICKED, GARBLED = "True", "…"
TICKED_ID, GARBLED_ID = 1, 2
POOL = 1024  # strings in a pool of words that are drawn again at each reset; pool i starts at id (i + 1) x POOL


class Role(Code):
    """What sort of element something is, as a screen reader would say.

    Example:
        is_button = gwob_jax.read_observation(observation, params).role == gwob_jax.Role.BUTTON  # [E] bool
    """

    NONE = 0  # padding
    OTHER = 1
    TEXT = 2
    HEADING = 3
    LINK = 4
    IMAGE = 5
    BUTTON = 6
    TEXT_BOX = 7
    PASSWORD_BOX = 8
    NUMBER_BOX = 9
    SELECT = 10
    RADIO = 11
    CHECKBOX = 12
    GROUP = 13
    TAB = 14
    DISCLOSURE = 15  # it shows or hides a section
    MENU = 16
    DIALOG = 17
    ALERT = 18


class SiteFlag(IntFlag):
    """The bits of an element's `flags` in Sites-v0. MiniWoB-v0 has the first two.

    Example:
        assert gwob_jax.SiteFlag(5) == gwob_jax.SiteFlag.TOUCHED | gwob_jax.SiteFlag.SELECTED
    """

    TOUCHED = 1
    FOCUSED = 2
    SELECTED = 4  # the open tab or section, a ticked box
    DISABLED = 8
    INVALID = 16


class Strings(struct.PyTreeNode):
    """What can be read off each distinct string. `words.py` defines these."""

    words: Table  # [strings, K] uint32 hashes
    grams: Table  # [strings, G] uint16
    signature: Table  # [strings, 8] uint32
    numbers: Table  # [strings, 3] float32, NaN where there are fewer
    ends: Table  # [strings, 3] uint32


class Looks(struct.PyTreeNode):
    """Elements that look the same share a look; 0 is padding."""

    role: Table  # [looks] uint8 Role
    depth: Table  # [looks] uint8
    traits: Table  # [looks, 2] bool: required, read-only
    colours: Table  # [looks, 2, 4] uint8: background and text, as RGBA
    texts: Table  # [looks, len(TEXTS)] int32 string
    grams: Table  # [looks, G] uint16 of all its texts
    signatures: Table  # [looks, 2, 8] uint32: of its own words, and of its heading


TEXTS = ("tag", "label", "placeholder", "near", "heading", "name", "id", "classes", "options")


class Reading(NamedTuple):
    """`tokens` and `words` have the same keys, and 0 pads both. An env of sites has more keys, and only `words`.

    `label`, `placeholder`, `heading` and `content` are [..., E, K]; `row_key` and `row_value` are [..., R, K].
    """

    role: Array  # [..., E] uint8 Role
    tokens: dict[str, Array]  # int32 ids into this env's vocabulary
    words: dict[str, Array]  # uint32 hashes of those words, the same in every env and release


class PageTables(struct.PyTreeNode):
    """An env adds tables of its own, which hold the answers."""

    strings: Strings
    looks: Looks

    def visible(self) -> "PageTables":
        return PageTables(self.strings, self.looks)

    def recorded(self) -> dict[str, PyTree]:
        return {"strings": self.strings, "looks": self.looks}

    def without_words(self) -> Self:
        """For an ablation. Numbers stay, and so does whether two strings are the same."""
        strings, looks = (jax.tree.map(jnp.zeros_like, part) for part in (self.strings, self.looks))
        looks = self.looks.replace(grams=looks.grams, signatures=looks.signatures)
        return self.replace(strings=strings.replace(numbers=self.strings.numbers), looks=looks)

    def read(self, observation: Observation) -> Reading:
        texts = take(self.looks.texts, observation["look"])
        ids = {name: texts[..., i] for i, name in enumerate(TEXTS)}
        ids |= {name: observation[name] for name in ("content", "row_key", "row_value", "instruction")}
        words = {name: take(self.strings.words, strings) for name, strings in ids.items()}
        return Reading(take(self.looks.role, observation["look"]), {}, words)


class TrainingTables(PageTables):
    """What a network is handed in training."""

    salt: Table  # [] uint32, another in each update, for noise that acting and learning must share


def read_observation(observation: Observation, params: Any) -> Reading:
    """For a compact observation with any batch axes. `params` may also be `params.tables`.

    It gives `role` [..., E], and the dicts `tokens` and `words` of [..., E, K] and [..., R, K] ids and hashes of
    words.

    Example:
        labels = gwob_jax.read_observation(observation, params).words["label"]
    """
    return getattr(params, "tables", params).read(observation)
