"""The host's side of a family of pages: its growing tables, and reading states back."""

import abc
import itertools
import zlib
from collections.abc import Collection
from typing import Any

import numpy as np

from gwob_jax.classic.dom.family import DomFamily
from gwob_jax.classic.dom.library import Library
from gwob_jax.classic.dom.reading import Describer
from gwob_jax.classic.dom.snapshot import Element, Snapshot, read_back
from gwob_jax.core.arrays import on_host
from gwob_jax.core.rows import RowKind
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.errors import InputError
from gwob_jax.page.pictured import PicturedWorld
from gwob_jax.page.website import Website


class DomWorld(PicturedWorld):
    family: DomFamily

    def __init__(self, family: DomFamily, library: Library) -> None:
        super().__init__(family)
        self.config, self.library = family.config, library
        self.fingerprint: int | None = None  # of the tables as first compiled
        self._host_tables: Any = None
        self._editions: dict[int, tuple[int, ...]] = {}  # the sizes at each fingerprint, oldest first

    @abc.abstractmethod
    def _compile(self) -> Any:
        """The tables, without `known` and `fingerprint`."""

    @abc.abstractmethod
    def _first_fingerprint(self, tables: Any) -> int: ...

    @abc.abstractmethod
    def _draw_page(self, shot: Snapshot) -> Any:
        """A PagePicture."""

    @abc.abstractmethod
    def website(self, state: State) -> Website: ...

    def _strings(self) -> tuple[Collection[Any], ...]:
        """All that can grow. The first four are counted in `Tables.known`."""
        return self.library.texts.strings, self.library.labels.strings, (), (), self.library.origins

    def _sizes(self) -> tuple[int, ...]:
        return tuple(map(len, self._strings()))

    @property
    def has_grown(self) -> bool:  # type: ignore[override]
        return bool(self._editions) and self._sizes() != next(iter(self._editions.values()))

    @property
    def host_tables(self) -> Any:
        """As NumPy arrays. They are built again only if a text, block or goal was added."""
        last, sizes = next(reversed(self._editions.items()), (0, ()))
        if sizes != self._sizes():
            built = self._compile()
            if self.fingerprint is None:
                self.fingerprint = fingerprint = self._first_fingerprint(built)
            else:
                added = [
                    list(itertools.islice(part, size, None))
                    for part, size in zip(self._strings()[:4], sizes, strict=False)
                ]
                fingerprint = zlib.crc32(ascii((added, self._sizes())).encode(), last)
            self._editions[fingerprint] = self._sizes()
            known = np.array(self._sizes()[:4], np.int32)
            self._host_tables = built.replace(known=known, fingerprint=np.uint32(fingerprint))
        return self._host_tables

    def can_draw(self, state: State, params: Params | None = None) -> bool:
        return np.asarray(state.fingerprint).item() in self._editions

    def snapshot(self, state: State, params: Params | None = None) -> Snapshot:
        """One env's state, read back into strings."""
        if not self.can_draw(state, params):
            raise InputError("this state has another env's words; draw it with the env whose params started it")
        # Older params may lack the state's words, and the world's own have them all.
        is_own = params is None or np.asarray(params.tables.fingerprint).item() in self._editions
        return read_back(self.family, self.library, state, Params(tables=self.tables) if is_own else params)  # type: ignore[arg-type]

    def _stays_marked(self, shot: Snapshot, element: Element) -> bool:
        return element.visited

    def _last_element(self, shot: Snapshot) -> int | None:
        """The element last acted on, unless that action led to another page."""
        if shot.state.last_action < 0:
            return None
        index = int(shot.state.last_action) % self.config.elements
        stayed = any(element.index == index and self._stays_marked(shot, element) for element in shot.elements)
        return index if stayed or shot.state.outcome != Outcome.RUNNING else None

    def _view(self, state: State, params: Params | None) -> tuple[Any, int | None]:
        from gwob_jax.page.window import View

        shot = self.snapshot(state, params)
        checks = [
            (f"price < {row.value}" if row.kind == RowKind.PRICE else f"{row.key}: {row.value}", row.verdict)
            for row in shot.rows
        ]
        return View(self._draw_page(shot), shot.state, checks, self.config.elements), self._last_element(shot)

    def export_html(self, state: State) -> str:
        """The website of the state's task, from its beginning."""
        if self.config.quirks or self.config.conceptual:
            raise InputError(
                "a real page follows the corrected rules, with values: turn off quirks and conceptual mode"
            )
        return self.website(on_host(state)).html()

    def describe(self, observation: Observation) -> str:
        return Describer(self.library, observation).observation()

    def describe_action(self, action: int, observation: Observation) -> str:
        return Describer(self.library, observation).action(action)
