"""A compact observation in words."""

import numpy as np

from gwob_jax.classic.dom.library import Library
from gwob_jax.classic.dom.nodes import Effect
from gwob_jax.classic.dom.tables import Flag, check_compact
from gwob_jax.core.state import Observation
from gwob_jax.page.tables import Role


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
        notes = [f'holds "{content}"'] if bool(content) and f'"{content}"' not in name else []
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
