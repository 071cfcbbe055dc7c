"""The distinct strings and looks of a bank, each with an id."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gwob_jax.core.strings import padded, ragged
from gwob_jax.page import words
from gwob_jax.page.tables import GARBLED, POOL, TEXTS, TICKED, Looks, Role, Strings
from gwob_jax.page.words import grams_of, signature_of, words_of

# A look's grams, in the order in which they are kept, with the most that each part takes.
_OWN, _NAMES, _NEAR, _HEADING, _OPTIONS, _CLASSES = 32, 20, 16, 8, 8, 12
LOOK_GRAMS = 80


class Look(NamedTuple):
    """All that can be seen of an element and never changes."""

    role: Role = Role.OTHER
    tag: str = ""
    label: str = ""
    placeholder: str = ""
    near: str = ""  # text beside it
    heading: str = ""
    name: str = ""
    id: str = ""
    classes: str = ""
    options: str = ""  # a few of a select's
    required: bool = False
    read_only: bool = False
    background: int = 0  # 0xRRGGBBAA
    colour: int = 0
    depth: int = 0  # in the tree; the compiler sets it


def _caption(look: Look) -> tuple[str, ...]:
    """Text beside a control stands in for a label. A placeholder does not, since it is often just an example.

    Of a number in an example, only the length tells anything.
    """
    example = ["9" * len(word) if word.isdecimal() and len(word) > 2 else word for word in words_of(look.placeholder)]
    return tuple(example[:5]) + words_of(look.label or look.near)


def _look_grams(look: Look) -> list[int]:
    """Names share their grams with captions."""
    grams = grams_of([look.tag], 1, "tag", whole=True) + grams_of(_caption(look), _OWN)
    grams += grams_of(words_of(look.name)[-4:] + words_of(look.id)[-4:], _NAMES)  # frameworks add long prefixes
    grams += grams_of(words_of(look.options), _OPTIONS, "option", whole=True)
    grams += grams_of(words_of(look.heading), _HEADING, "heading")
    grams += grams_of(words_of(look.classes), _CLASSES, "class", whole=True)
    return list(dict.fromkeys(grams + grams_of(words_of(look.near) if look.label else (), _NEAR, "near")))


def _look_signatures(look: Look) -> bytes:
    own = _caption(look)[:10] + words_of(look.name)[-3:] or words_of(look.classes)[:3]  # an icon has only its class
    return signature_of(own) + signature_of(words_of(look.heading)[:6])


class Library:
    """`pools` are lists of POOL distinct words. At each reset, every word of a pool stands for another of it."""

    def __init__(self, pools: Sequence[Sequence[str]] = (), look_grams: int = LOOK_GRAMS) -> None:
        self.strings = ["", TICKED, GARBLED]
        if pools:
            self.strings += [""] * (POOL - len(self.strings)) + [word for pool in pools for word in pool]
        self._string_ids = {text: id for id, text in reversed(list(enumerate(self.strings)))}
        self.looks = [Look()]
        self._look_ids: dict[Look | tuple[Look, Look], int] = {}
        self._look_grams = look_grams

    def string(self, text: str) -> int:
        id = self._string_ids.get(text)
        if id is None:
            id = self._string_ids[text] = len(self.strings)
            self.strings.append(text)
        return id

    def id_of(self, text: str) -> int | None:
        return self._string_ids.get(text)

    def value(self, value: str | int) -> int:
        return value if isinstance(value, int) else self.string(value)

    def look(self, look: Look, selected: Look | None = None) -> int:
        """The look that an element has while it is selected gets the next id."""
        key = (look, selected) if selected else look
        id = self._look_ids.get(key)
        if id is None:
            id = self._look_ids[key] = len(self.looks)
            self.looks += [look, selected] if selected else [look]
        return id

    def knows(self, look: Look, text: str) -> bool:
        return look in self._look_ids and text in self._string_ids

    def tables(self, least: int) -> tuple[Strings, Looks]:
        """Each has at least `least` rows."""
        looks, strings = self.looks, self.strings
        texts = np.array([[self.string(getattr(look, name)) for name in TEXTS] for look in looks], np.int32)
        colours = np.array([(look.background, look.colour) for look in looks], ">u4")
        look_columns = (
            np.array([0] + [look.role for look in looks[1:]], np.uint8),
            np.array([look.depth for look in looks], np.uint8),
            np.array([(look.required, look.read_only) for look in looks], bool),
            colours.view(np.uint8).reshape(-1, 2, 4),
            texts,
            ragged(
                [[], *(_look_grams(look)[: self._look_grams] for look in looks[1:])], self._look_grams, 0, np.uint16
            ),
            np.frombuffer(b"".join(map(_look_signatures, looks)), "<u4").reshape(len(looks), 2, -1),
        )
        string_columns = (
            ragged(map(words.word_hashes, strings), words.WORDS, 0, np.uint32),
            ragged((grams_of(words_of(s), words.STRING_GRAMS) for s in strings), words.STRING_GRAMS, 0, np.uint16),
            np.frombuffer(b"".join(signature_of(words_of(s)[:12]) for s in strings), "<u4").reshape(len(strings), -1),
            np.array([words.numbers_of(text) for text in strings], np.float32),
            np.array([words.ends_of(text) for text in strings], np.uint32),
        )
        return (
            Strings(*(padded(column, least) for column in string_columns)),
            Looks(*(padded(column, least) for column in look_columns)),
        )
