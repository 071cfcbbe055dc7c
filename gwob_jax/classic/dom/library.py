"""Blocks to the tables of nodes and looks that all the sites of a bank share."""

import copy
import re
from typing import Any, NamedTuple, Self

import numpy as np

from gwob_jax import limits
from gwob_jax.classic.dom import tables
from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.dom.nodes import CONTROLS, FALSE_TEXT, TRUE_TEXT, Anchor, Block, Content, Effect, Field, Node
from gwob_jax.classic.dom.tables import Looks, Nodes, Trait, Words
from gwob_jax.core.strings import Strings, padded, ragged
from gwob_jax.core.vocabulary import Vocabulary
from gwob_jax.page.tables import Role

ATTRIBUTES = ("tag", "value", "text", "placeholder", "classes")
NO_CLASS = "NO_CLASS"
NUMBER = re.compile(r"-?([0-9]+(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]+)?")  # what a number box accepts

_ROLES = {
    **dict.fromkeys(("p", "span", "small", "strong", "label"), Role.TEXT),
    **dict.fromkeys(("h4", "h5", "h6"), Role.HEADING),
    "a": Role.LINK,
    "img": Role.IMAGE,
    "button": Role.BUTTON,
    "input_text": Role.TEXT_BOX,
    "input_password": Role.PASSWORD_BOX,
    "input_number": Role.NUMBER_BOX,
    "select": Role.SELECT,
    "input_radio": Role.RADIO,
    "input_checkbox": Role.CHECKBOX,
    "": Role.NONE,
}
_WIRED = (*CONTROLS, Effect.FOCUS_TOGGLE, Effect.NEXT, Effect.FINISH)


class Compiled(NamedTuple):
    """A block's nodes have the ids first to first + size - 1."""

    first: int
    size: int
    field: int  # row of Fields, 0 if the profile does not ask for it
    heading: int  # the label that it gives the controls after it, or 0
    is_decoy: bool


class Source(NamedTuple):
    """Where a node id came from."""

    block: Block
    node: Node


class _Look(NamedTuple):
    labels: tuple[int, ...]  # tag, text, placeholder, then the classes when plain, visited and restyled
    content_attribute: int
    is_div: bool
    depth: int
    anchor: int
    box: tuple[tuple[float, ...], ...]
    growth: float
    starts_block: bool
    block_height: tuple[float, float]
    block_growth: float
    margins: tuple[float, float]
    in_form: bool


_NO_LOOK = _Look((0,) * 6, 0, False, 0, Anchor.WINDOW, ((0,) * 4,) * 2, 0, False, (0, 0), 0, (0, 0), False)
_DTYPES = {"content_attribute": np.uint8, "depth": np.uint8, "anchor": np.uint8, "labels": np.uint16,
           "is_div": bool, "starts_block": bool, "in_form": bool}  # fmt: skip


class Library:
    """Grows as blocks and texts are added. Ids never change."""

    def __init__(self, config: Config) -> None:
        self.config = config
        width = max(config.element_tokens, config.profile_tokens)
        self.labels, self.texts = Strings(width, least=256), Strings(width, least=4096)
        for text in (FALSE_TEXT, TRUE_TEXT):
            self.texts.add(text)
        self.origins: list[Source | None] = [None]
        self.looks = {_NO_LOOK: 0}
        self._nodes: list[tuple[Any, ...]] = [(0, 0, 0, 0, False, (0, 1, 0), 0)]
        self._choices: dict[tuple[int, ...], int] = {(): 0}
        self._blocks: dict[tuple[Block, bool], Compiled] = {}
        self._traits = np.zeros(0, np.uint8)
        self.vocabulary = Vocabulary()

    def fork(self) -> Self:
        """A library that grows apart from this one, but for the vocabulary, which they share."""
        twin = copy.copy(self)
        for name, part in vars(self).items():
            if isinstance(part, list | dict | Strings):
                setattr(twin, name, part.copy())
        return twin

    def add(self, block: Block, dead: bool = False) -> Compiled:
        """`dead` is the original's repeat of a block on a later page, whose ids without a page do nothing."""
        compiled = self._blocks.get((block, dead))
        if compiled is None:
            compiled = self._blocks[block, dead] = self._compile(block, dead)
        return compiled

    def _root(self, block: Block) -> Node:
        return block.root

    def _add_field(self, field: Field) -> int:
        """Its row in the family's table of fields."""
        return 0

    def _compile(self, block: Block, dead: bool) -> Compiled:
        config, first = self.config, len(self._nodes)
        root = self._root(block)
        shown = [(node, depth) for node, depth in root.walk() if node.name is not None or not config.actionable]
        radios = [i for i, (node, _) in enumerate(shown) if node.effect == Effect.CHOOSE]
        control = next((i for i, (node, _) in enumerate(shown) if node.effect in CONTROLS), 0)
        options = tuple(self.texts.add(option) for option in (block.field.options if block.field else ()))
        for i, (node, depth) in enumerate(shown):
            effect, content_kind, option = node.effect, node.content_kind, node.option
            if block.field and content_kind == Content.VALUE:
                option = block.field.initial
            if dead and "{p}" not in node.id:
                effect, content_kind = Effect.NONE, Content.FIXED
            if config.quirks and node.tag == "select":
                content_kind, option = Content.FIXED, ""
            if config.quirks and content_kind == Content.CHECKED:
                content_kind = Content.CHECKED_HERE
            reach = (0, 1, 0)
            if effect == Effect.CHOOSE:
                reach = (radios[0] - i, radios[1] - radios[0] if len(radios) > 1 else 1, len(radios))
            elif effect in (Effect.FOCUS, Effect.FOCUS_TOGGLE):
                reach = (control - i, 1, 1)
            look = self.looks.setdefault(self._look(block, node, depth, first=i == 0), len(self.looks))
            choices = self._choices.setdefault(options, len(self._choices))
            self._nodes.append((look, content_kind, self.texts.add(option), effect, effect in _WIRED, reach, choices))
            self.origins.append(Source(block, node))
        limits.check("different elements in one bank", len(self._nodes), limits.BANK_IDS)

        field = self._add_field(block.field) if block.field and block.field.key else 0
        # In the original's conceptual mode a radio never counts, which makes it a decoy.
        is_decoy = block.field is not None and (not field or bool(radios and config.quirks and config.conceptual))
        heading = next((node.text for node, _ in shown if node.is_heading and config.actionable), "")
        limits.check("different values and options in one bank", len(self.texts) if options else 0, limits.BANK_IDS)
        return Compiled(first, len(shown), field, self.labels.add(heading), is_decoy)

    def _look(self, block: Block, node: Node, depth: int, first: bool) -> _Look:
        root = block.root
        visited = f"{node.classes} visited".strip()
        texts = (
            node.tag,
            (node.name or "") if self.config.actionable else node.text,
            "" if self.config.quirks else node.placeholder,
            node.classes or NO_CLASS,
            visited,
            node.restyled or visited,
        )
        anchor = Anchor.MENU if root.anchor == Anchor.MENU else node.anchor
        starts = first and anchor == Anchor.BLOCK
        root_depth = 8 if block.in_form else 4
        if root.tag == "body" or anchor == Anchor.MENU:
            root_depth = 0 if root.tag == "body" else 6
        return _Look(
            labels=tuple(map(self.labels.add, texts)),
            content_attribute=ATTRIBUTES.index("text" if node.content_kind == Content.TEXT else "value"),
            is_div=node.tag == "div",
            depth=0 if self.config.actionable else root_depth + depth,
            anchor=anchor,
            box=(node.box, tuple(a + b for a, b in zip(node.box, node.narrowing, strict=True))),
            growth=node.growth,
            starts_block=starts,
            block_height=(root.box[3], root.box[3] + root.narrowing[3]) if starts else (0, 0),
            block_growth=root.growth if starts else 0,
            margins=block.margins if starts else (0, 0),
            in_form=starts and block.in_form,
        )

    def words(self) -> Words:
        limits.check("different labels in one bank", len(self.labels), limits.BANK_IDS)
        new = [
            Trait.NUMBER * bool(NUMBER.fullmatch(text)) | Trait.TRUTHY * (text in (TRUE_TEXT, "1"))
            for text in self.texts.strings[len(self._traits) :]
        ]
        self._traits = np.concatenate([self._traits, np.array(new, np.uint8)])
        labels, texts = self.labels.tokens(self.vocabulary), self.texts.tokens(self.vocabulary)
        return Words(labels, texts, padded(self._traits, len(texts)), self.vocabulary.hashes())

    def look_table(self, words: Words) -> Looks:
        columns = {
            name: padded(np.array(column, _DTYPES.get(name, np.float32)), least=128)
            for name, column in zip(_Look._fields, zip(*self.looks, strict=True), strict=True)
        }
        labels = columns.pop("labels")
        tag, text, placeholder = (np.repeat(labels[:, i : i + 1], 3, axis=1) for i in range(3))
        attributes = np.stack([tag, np.zeros_like(tag), text, placeholder, labels[:, 3:]], axis=-1)
        tokens = words.labels[attributes][..., : self.config.element_tokens]
        return Looks(labels=labels[:, :4], tokens=tokens, **columns)

    def role_table(self) -> np.ndarray:
        roles = [_ROLES.get(self.labels.strings[look.labels[0]], Role.OTHER) for look in self.looks]
        return padded(np.array(roles, np.uint8), least=128)

    def node_table(self) -> Nodes:
        dtypes = (np.uint16, np.uint8, np.uint16, np.uint8, bool, np.int16, np.int32)
        columns = zip(zip(*self._nodes, strict=True), dtypes, strict=True)
        choices = padded(ragged(self._choices, fill=tables.ABSENT), fill=tables.ABSENT)
        return Nodes(*(padded(np.array(column, dtype), least=512) for column, dtype in columns), choices=choices)  # type: ignore[misc]
