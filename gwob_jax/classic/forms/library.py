"""The library of a bank of forms: the bundled primitives first, and the fields that profiles are drawn for."""

import numpy as np

from gwob_jax import limits
from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.library import NO_CLASS, Library
from gwob_jax.classic.dom.nodes import Block, Field, Node
from gwob_jax.classic.forms.design.controls import without_choice
from gwob_jax.classic.forms.design.frames import FRAMES
from gwob_jax.classic.forms.design.primitives import NUMBERED_BLOCKS, PRIMITIVES
from gwob_jax.classic.forms.design.profile_values import CART_TOTALS
from gwob_jax.classic.forms.tables import POOL_SIZE_BITS, Fields, Recipes
from gwob_jax.core.rows import DUMMY_KEY
from gwob_jax.core.strings import padded
from gwob_jax.core.vocabulary import tokenize

DUMMY_FIELD = 1

_MENU = PRIMITIVES["navbar"].menu
assert _MENU is not None
# Recipes has a row for '#none#', each numbered primitive, and then these.
EXTRA_BLOCKS = (*FRAMES, _MENU)
_BUNDLED = (*NUMBERED_BLOCKS.values(), *EXTRA_BLOCKS)


class FormLibrary(Library):
    """The numbered primitives have the same ids in every bank. Any other block is added once a site uses it."""

    def __init__(self, config: Config) -> None:
        super().__init__(config)
        for text in CART_TOTALS:
            self.texts.add(text)
        self.fields: dict[Field, int] = {Field(None): 0, Field(DUMMY_KEY): DUMMY_FIELD}
        for field in sorted((b.field for b in _BUNDLED if b.field and b.field.key), key=lambda f: f.key or ""):
            self._add_field(field)
        self.labels.add(DUMMY_KEY)
        self._bundled = [self.add(block) for block in _BUNDLED]
        self.vocabulary.add(_bundled_words(self.texts.strings))

    def _root(self, block: Block) -> Node:
        return without_choice(block).root if self.config.quirks and block is PRIMITIVES["cc"] else block.root

    def _add_field(self, field: Field) -> int:
        if field not in self.fields:
            self.fields[field] = len(self.fields)
            self.labels.add(field.key or "")
            for text in (*field.values, field.initial, field.constant or ""):
                self.texts.add(text)
        return self.fields[field]

    def field_table(self) -> tuple[Fields, np.ndarray]:
        """The fields, and the pool of their values."""
        pools = [
            (field.constant,) if self.config.quirks and field.constant else field.values or ("",)
            for field in self.fields
        ]
        sizes = np.array([len(pool) for pool in pools], np.uint32)
        limits.check("profile values in one bank", int(sizes.sum()), 2 ** (32 - POOL_SIZE_BITS))
        keys = np.array([self.labels.add(field.key or "") for field in self.fields], np.uint16)
        initials = np.array([self.texts.add(field.initial) for field in self.fields], np.uint16)
        spans = (np.cumsum(sizes, dtype=np.uint32) - sizes) << POOL_SIZE_BITS | sizes
        values = np.array([self.texts.add(text) for pool in pools for text in pool], np.int32)
        return Fields(*(padded(column, 32) for column in (keys, initials, spans))), padded(values, 256)

    def recipes(self) -> Recipes:
        rows = [
            (compiled.first, compiled.size, block.in_form, block.exit or 0, compiled.field,
             compiled.is_decoy, compiled.heading)
            for block, compiled in zip(_BUNDLED, self._bundled, strict=True)
        ]  # fmt: skip
        first, size, in_form, exit, field, is_decoy, heading = np.array([(0,) * 7, *rows], np.int32).T
        return Recipes(first, size, in_form > 0, exit, field, is_decoy > 0, heading)


def _bundled_words(texts: list[str]) -> set[str]:
    """Every word that a bundled primitive can show, in any view and under either rules."""
    strings = [*texts, DUMMY_KEY, NO_CLASS, "visited"]
    for block in _BUNDLED:
        strings.append(block.field.key or "" if block.field else "")
        for node, _ in block.root.walk():
            strings += (node.tag, node.text, node.name or "", node.placeholder, node.classes, node.restyled)
    return {word for string in strings for word in tokenize(string)}
