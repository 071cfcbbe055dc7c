"""What an observation's ids stand for: as arrays under `jit`, and as text on the host."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from jax import Array

from gwob_jax.core.arrays import take
from gwob_jax.core.state import Observation
from gwob_jax.dom.library import Library
from gwob_jax.dom.nodes import Effect
from gwob_jax.dom.tables import Flag, Role
from gwob_jax.errors import InputError


class Reading(NamedTuple):
    """`tokens` and `words` have the same keys, and 0 pads both. An env of sites has more keys, and only `words`.

    `label`, `placeholder`, `heading` and `content` are [..., E, K]; `row_key` and `row_value` are [..., R, K].
    """

    role: Array  # [..., E] uint8 Role
    tokens: dict[str, Array]  # int32 ids into this env's vocabulary
    words: dict[str, Array]  # uint32 hashes of those words, the same in every env and release


def check_compact(observation: Any, reader: str) -> None:
    if not isinstance(observation, Mapping) or "heading" not in observation:
        raise InputError(f"{reader} reads the compact observation of a form or a shop, not a dense, flat or other one")


def read_observation(observation: Observation, params: Any) -> Reading:
    """For a compact observation with any batch axes. `params` may also be `params.tables`.

    It gives `role` [..., E], and the dicts `tokens` and `words` of [..., E, K] and [..., R, K] ids and hashes of
    words.

    Example:
        labels = gwob_jax.read_observation(observation, params).words["label"]
    """
    tables = getattr(params, "tables", params)
    if hasattr(tables, "read"):
        return tables.read(observation)
    check_compact(observation, "read_observation")
    words, named = tables.words, take(tables.looks.labels, observation["look"])
    labels = {"label": named[..., 1], "placeholder": named[..., 2]} | {
        n: observation[n] for n in ("heading", "row_key")
    }
    tokens = {name: take(words.labels, ids) for name, ids in labels.items()}
    tokens |= {name: take(words.texts, observation[name]) for name in ("content", "row_value")}
    hashes = {name: take(words.hashes, ids) for name, ids in tokens.items()}
    return Reading(take(tables.roles, observation["look"]), tokens, hashes)


class Describer:
    """One compact observation, on the host."""

    def __init__(self, library: Library, observation: Observation) -> None:
        check_compact(observation, "describe")
        self._seen = {name: np.asarray(part).tolist() for name, part in observation.items()}
        self._config, self._labels, self._texts = library.config, library.labels.strings, library.texts.strings
        self._looks, self._roles = list(library.looks), library.role_table()
        nodes = library.node_table()
        self._searching = set(nodes.look[nodes.effect == Effect.SEARCH].tolist())

    def _name(self, element: int) -> str:
        look, content = self._seen["look"][element], self._texts[self._seen["content"][element]]
        _, label, placeholder, *_ = (self._labels[id] for id in self._looks[look].labels)
        name, role = label or placeholder or content, Role(self._roles[look]).name.lower().replace("_", " ")
        return f'{role} "{name}"' if name else role

    def _element(self, element: int) -> str:
        name, content = self._name(element), self._texts[self._seen["content"][element]]
        notes = [f'holds "{content}"'] * (bool(content) and f'"{content}"' not in name)
        if (heading := self._labels[self._seen["heading"][element]]) and f'"{heading}"' not in name:
            notes.append(f'under "{heading}"')
        notes += [str(flag.name).lower() for flag in Flag(self._seen["flags"][element])]
        return ", ".join([name, *notes])

    def _row(self, row: int) -> str:
        if row >= len(self._seen["row_kind"]) or not self._seen["row_kind"][row]:
            return "no value"
        return f'{self._labels[self._seen["row_key"][row]]} = "{self._texts[self._seen["row_value"][row]]}"'

    def observation(self) -> str:
        rows = (f"row {i}: {self._row(i)}" for i in np.flatnonzero(self._seen["row_kind"]).tolist())
        elements = (f"element {i}: {self._element(i)}" for i in np.flatnonzero(self._seen["element_mask"]).tolist())
        return "\n".join([*rows, *elements])

    def action(self, action: int) -> str:
        row, element = divmod(action, self._config.elements)
        if action < 0 or not self._seen["element_mask"][element]:
            return "do nothing"
        name, role = self._name(element), self._roles[self._seen["look"][element]]
        if role < Role.TEXT_BOX or self._config.conceptual:
            return f"click {name}"
        if self._seen["look"][element] in self._searching:
            return f"search for {self._row(row) if row else 'the whole request'}"
        return f"enter {self._row(row)} into {name}"
