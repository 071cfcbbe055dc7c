"""The compact observation, built from what was read off a live page."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from gwob_jax.classic.dom.library import NO_CLASS
from gwob_jax.classic.dom.tables import Flag, RowFlag
from gwob_jax.classic.dom.world import DomWorld
from gwob_jax.classic.shop.pages import places_of
from gwob_jax.core.rows import RowKind
from gwob_jax.core.state import Observation
from gwob_jax.core.strings import split_into_rows
from gwob_jax.errors import RunError, brief
from gwob_jax.files.values import as_cents
from gwob_jax.shop.catalog.phrases import contains, phrase_of, words_of
from gwob_jax.shop.places import TITLE_ROWS

Read = dict[str, Any]  # one element, as read_dom.js describes it

_STATE_CLASSES = ("visited", "selected", "collapsed")
_PER_ELEMENT = ("look", "heading", "content", "flags", "price", "overlap", "element_mask")


class DomObserver:
    """One episode's. The requirement rows are the task's; everything else comes from the page."""

    def __init__(self, world: DomWorld, first: Observation) -> None:
        self._library, self._config, self._first = world.library, world.config, first
        labels = world.library.labels.strings
        self._looks: dict[tuple[str, ...], int] = {}
        for look, id in world.library.looks.items():
            self._looks.setdefault(tuple(labels[label] for label in look.labels[:4]), id)
        is_phrase = np.isin(first["row_kind"], (RowKind.KIND, RowKind.ATTRIBUTE, RowKind.OPTION))
        texts = world.library.texts.strings
        self._phrases = {int(row): phrase_of(texts[first["row_value"][row]]) for row in np.flatnonzero(is_phrase)}
        self._seen: dict[str, int] = {}
        self.searched = 0  # a bit for each row
        self.sources: dict[int, int] = {}  # element of the observation -> its place among those read

    def observe(self, page: dict[str, Any], time: int, limit: int) -> Observation:
        self._out: dict[str, Any] = {name: np.zeros_like(self._first[name]) for name in _PER_ELEMENT}
        self.sources = {}
        seen = 0
        if page["screen"] == "form":
            for index, element in enumerate(page["elements"]):
                if element["shown"]:
                    marks = Flag.TAMPERED * element["clicked"] | Flag.NEW * element["isNew"]
                    self._put(index, index, element, element["name"], element["value"], marks=marks)
            seen = self._seen.get("", 0)
        else:
            self._place_shop(page["elements"], page["screen"])
            if page["product"]:
                seen = self._seen.get(page["product"], 0) | int(np.bitwise_or.reduce(self._out["overlap"]))
                self._seen[page["product"]] = self._seen[""] = seen  # a checkout goes on with the last product
        row_flags = [
            RowFlag.SEEN * (seen >> row & 1) | RowFlag.SEARCHED * (self.searched >> row & 1)
            for row in range(self._config.rows)
        ]
        time_step = 1 if time >= limit else time * (1 / np.float32(limit))
        changing: dict[str, Any] = {
            "row_flags": np.array(row_flags, np.uint8),
            "time_step": np.array([time_step], np.float32),
        }
        return self._first | self._out | changing

    def _put(
        self,
        index: int,
        source: int,
        element: Read,
        name: str = "",
        content: str = "",
        marks: int = 0,
        **numbers: int,
    ) -> None:
        classes = element["classes"]
        plain = " ".join(name for name in classes if name not in _STATE_CLASSES and name != "paragraph")
        reading = (element["tag"], name, element["placeholder"], plain or NO_CLASS)
        if reading not in self._looks or content not in self._library.texts.ids:
            raise RunError(f"the page shows something that the env has no id for: {brief((*reading, content))}")
        marks |= Flag.VISITED * ("visited" in classes) | Flag.RESTYLED * (
            "selected" in classes or "collapsed" in classes
        )
        heading, text = self._library.labels.ids[element["heading"]], self._library.texts.ids[content]
        values = {
            "look": self._looks[reading],
            "heading": heading,
            "content": text,
            "flags": marks,
            "element_mask": 1,
        }
        for part, value in (values | numbers).items():
            self._out[part][index] = value
        self.sources[index] = source

    def _overlap(self, texts: Iterable[str], exact: bool = False) -> int:
        words = [phrase_of(text) if exact else words_of(text) for text in texts]
        hits = (
            row
            for row, phrase in self._phrases.items()
            if any(phrase == w if exact else contains(w, phrase) for w in words)
        )
        return sum(1 << row for row in hits)

    def _rows(self, texts: list[str]) -> list[str]:
        return [row for text in texts for row in split_into_rows(text, self._config.element_tokens)]

    def _place_shop(self, elements: list[Read], screen: str) -> None:
        places = places_of(self._config)
        named = places.buttons | {"box": places.box}
        card, option = places.link_of(-1), places.first_option
        for source, element in enumerate(elements):
            text, classes = element["name"], element["classes"]
            if element["id"]:
                self._put(named[element["id"]], source, element, text)
            elif "option" in classes:
                self._put(option, source, element, content=text, overlap=self._overlap([text], exact=True))
                option += 1
            elif "price" in classes:
                index = card + places.card_rows if screen == "results" else places.price
                self._put(index, source, element, content=text, price=as_cents(text))
                self._out["price"][card if screen == "results" else index] = as_cents(text)
            elif "paragraph" not in classes:
                card += places.card_size
                start, room = (card, places.card_rows) if screen == "results" else (places.title, TITLE_ROWS)
                for i, row in enumerate(self._rows([text])[:room] or [""]):
                    piece = element | {"tag": "h4", "classes": ["title"]} if i else element
                    self._put(start + i, -1 if i else source, piece, content=row, overlap=self._overlap([text]))
        paragraphs = [element for element in elements if "paragraph" in element["classes"]]
        texts = [element["name"] for element in paragraphs]
        overlap = self._overlap(texts)
        for i, row in enumerate(self._rows(texts)[: places.text_rows]):
            self._put(places.text + i, -1, paragraphs[0], content=row, overlap=overlap)
