"""An instruction's requirements, read without a catalogue, and checked against what pages say."""

import re
from dataclasses import dataclass, field
from enum import Enum

from gwob_jax.shop.catalog.instructions import COLOURS, FILLER, MATERIALS, split_budget, split_options
from gwob_jax.shop.catalog.phrases import Phrase, contains, phrase_of, words_of

_SEPARATORS = re.compile(r"[,;.]\s|\s(?:with|for|that is|that has|and)\s", re.IGNORECASE)
_MATERIAL_WORDS = frozenset(words_of(" ".join(MATERIALS)))


class Finding(Enum):
    MET = "is met"
    SELECT = "is offered and not selected yet"
    NOT_STATED = "is not stated"
    NOT_OFFERED = "is not among this product's options"
    CONTRADICTED = "fails: the title names another material"


@dataclass(frozen=True)
class Wish:
    text: str
    group: str | None = None  # set for an option that the instruction names, as in 'color: navy'
    loose: bool = False  # a word of the opening phrase, where kind and attributes run together

    @property
    def words(self) -> Phrase:
        return phrase_of(self.text)

    def __str__(self) -> str:
        return f"{self.group}: {self.text}" if self.group else self.text


@dataclass(frozen=True)
class Request:
    wishes: tuple[Wish, ...]
    budget: int | None


def _without_filler(text: str) -> list[str]:
    return [word for word in text.split() if not FILLER.issuperset(words_of(word))]


def read_request(instruction: str) -> Request:
    text, budget = split_budget(instruction)
    text, options = split_options(text)
    opening, *_ = re.split(r"\s(?:with|for|that)\s", re.sub(r"(?i)\blooking for\b", "", text), maxsplit=1)
    rest = text[text.rindex(opening.strip()) + len(opening.strip()) :] if opening.strip() in text else ""
    *leading, head = _SEPARATORS.split(opening)
    phrases = (" ".join(_without_filler(part)) for part in (*leading, *_SEPARATORS.split(f"{rest} ")))
    wishes = [Wish(word.strip(".,"), loose=True) for word in _joined_colours(_without_filler(head))]
    wishes += [Wish(phrase.strip(".,")) for phrase in phrases if phrase]
    wishes += [Wish(value, group) for group, value in options]
    return Request(tuple(dict.fromkeys(wishes)), budget)


def _joined_colours(words: list[str]) -> list[str]:
    """'light blue' and 'extra large' are one requirement each."""
    joined: list[str] = []
    for word in words:
        shade = joined and joined[-1].lower() in ("light", "dark", "navy") and words_of(word)[0] in COLOURS
        if shade or (joined and joined[-1].lower() == "extra"):
            word = f"{joined.pop()} {word}"
        joined.append(word)
    return joined


@dataclass(eq=False)
class Candidate:
    """What has been seen of one product."""

    id: str
    title: str
    cents: int | None
    query: str = ""
    results_page: int = 0
    options: list[tuple[str, str]] = field(default_factory=list)
    texts: list[Phrase] = field(default_factory=list)  # the title, then the tabs that were read
    unread: list[str] = field(default_factory=list)
    opened: bool = False

    def button_for(self, wish: Wish) -> str | None:
        return next((value for _, value in self._buttons(wish) if phrase_of(value) == wish.words), None)

    def _buttons(self, wish: Wish) -> list[tuple[str, str]]:
        named = [button for button in self.options if wish.group and phrase_of(button[0]) == phrase_of(wish.group)]
        return named or self.options

    def states(self, wish: Wish) -> bool:
        return any(contains(text, wish.words) for text in self.texts)

    def finding(self, wish: Wish, selected: list[str]) -> Finding:
        is_colour = wish.words[-1] in COLOURS and len(wish.words) <= 2 and wish.loose
        is_choice = wish.group is not None or is_colour
        if (button := self.button_for(wish)) is not None and (is_choice or not self.states(wish)):
            return Finding.MET if button in selected else Finding.SELECT
        if wish.group is not None:
            has_group = any(phrase_of(group) == phrase_of(wish.group) for group, _ in self.options)
            return Finding.MET if self.states(wish) and not has_group else Finding.NOT_OFFERED
        if self.states(wish):
            return Finding.MET
        other_colours = any(word in COLOURS for _, value in self.options for word in words_of(value))
        if is_colour and other_colours:
            return Finding.NOT_OFFERED
        other_material = wish.words[0] in _MATERIAL_WORDS and len(wish.words) == 1 and wish.loose
        if other_material and any(word in _MATERIAL_WORDS for word in self.texts[0]):
            return Finding.CONTRADICTED
        return Finding.NOT_STATED

    def support(self, wishes: tuple[Wish, ...]) -> float:
        """From 0 to 1: a requirement counts in full if stated or offered, and else by the words that appear."""
        seen = {word for text in self.texts for word in text}
        scores = [
            1.0
            if self.states(wish) or self.button_for(wish)
            else 0.5 * len(seen.intersection(wish.words)) / len(wish.words)
            for wish in wishes
        ]
        return sum(scores) / max(len(scores), 1)
