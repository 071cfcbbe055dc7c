"""What has been seen of a product, and what that says of each requirement."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum

from gwob_jax.compat.webshop.agent.page_reader import Price
from gwob_jax.shop.catalog.phrases import Phrase, contains, phrase_of, words_of
from gwob_jax.shop.language.listings import SHORT_TITLE, claims_of, hue_of, names, plain_values
from gwob_jax.shop.language.requests import Request, Sort, Wish
from gwob_jax.shop.language.words import STUFFS, class_of, other_forms


class Finding(Enum):
    MET = "is met"
    SELECT = "is offered and not selected yet"
    NOT_STATED = "is not stated"
    NOT_CHECKED = "is not checked on every tab"
    NOT_OFFERED = "is not among this product's options"
    OTHER_MATERIAL = "fails: the title names another material"
    OTHER_COLOUR = "fails: the title names another colour"
    OTHER_THING = "fails: this is another kind of thing"
    DENIED = "fails: the listing denies it"
    PRESENT = "fails: the listing has it"

    @property
    def fails(self) -> bool:
        return self not in (Finding.MET, Finding.SELECT, Finding.NOT_STATED, Finding.NOT_CHECKED)


def _runs(wish: Wish) -> Iterator[Phrase]:
    """What a button may say to stand for the wish, the longest first. 'sea' is met by 'sea salt', if that was asked."""
    if wish.sort == Sort.WORD and wish.text in wish.run:
        at = wish.run.index(wish.text)
        spans = [(start, end) for start in range(max(at - 4, 0), at + 1) for end in range(at + 1, at + 6)]
        yield from (phrase_of(" ".join(wish.run[start:end])) for start, end in sorted(spans, key=lambda s: s[0] - s[1]))
    yield from wish.phrases
    yield from (phrase_of(f"{choice} {wish.group}") for choice in wish.choices if wish.group)


@dataclass(eq=False)
class Candidate:
    request: Request
    id: str
    title: str
    price: Price
    query: str = ""
    results_page: int = 0
    options: list[tuple[str, str]] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # of the tabs that were read
    unread: list[str] = field(default_factory=list)
    opened: bool = False
    _buttons_for: dict[Wish, str | None] = field(default_factory=dict)

    def _buttons(self, wish: Wish) -> list[tuple[str, str]]:
        """Those of its group, or else of the groups that no other wish names."""
        named = [button for button in self.options if wish.group and phrase_of(button[0]) == phrase_of(wish.group)]
        taken = {phrase_of(other.group) for other in self.request.wishes if other.group}
        return named or [button for button in self.options if phrase_of(button[0]) not in taken]

    def _is_refused(self, value: str, wishes: Sequence[Wish]) -> bool:
        said = {phrase_of(value), phrase_of(plain_values([value])[0]), phrase_of(hue_of(value))}
        return any(wish.sort == Sort.UNWANTED and wish.phrases[0] in said for wish in wishes)

    def _ways_round(self, wish: Wish) -> list[str] | None:
        """The buttons that replace one that the wish refuses, or None if it refuses none."""
        groups = {group for group, value in self.options if self._is_refused(value, [wish])}
        others = [v for group, v in self.options if group in groups and not self._is_refused(v, self.request.wishes)]
        return others if groups else None

    def button_for(self, wish: Wish) -> str | None:
        if wish.sort == Sort.KIND or not self.options:
            return None
        if wish not in self._buttons_for:
            self._buttons_for[wish] = self._find_button(wish)
        return self._buttons_for[wish]

    def _find_button(self, wish: Wish) -> str | None:
        if wish.sort == Sort.UNWANTED:
            return next(iter(self._ways_round(wish) or ()), None)
        values = [value for _, value in self._buttons(wish)]
        if wish.group and (same := [value for value in values if value.lower() == wish.text.lower()]):
            return same[0]
        by_phrase = {phrase_of(said): value for said, value in [*zip(plain_values(values), values, strict=True)][::-1]}
        by_phrase |= {phrase_of(value): value for value in reversed(values)}
        return next((by_phrase[run] for run in _runs(wish) if run in by_phrase), None)

    def states(self, wish: Wish) -> bool:
        texts, phrases = [self.title, *self.texts], wish.phrases
        if wish.sort == Sort.KIND and not self.request.is_generated:
            return any(names(text, kind) for kind in phrases for text in texts[: 1 if self._mentions(kind) else None])
        if wish.sort == Sort.UNWANTED:
            phrases = [*phrases, *map(phrase_of, other_forms(wish.text))]
        return any(claims_of(text).states(phrase) for text in texts for phrase in phrases)

    def _mentions(self, kind: Phrase) -> bool:
        return contains(words_of(self.title), kind)

    def finding(self, wish: Wish, selected: Sequence[str] = ()) -> Finding:
        if wish.sort == Sort.UNWANTED:
            if (others := self._ways_round(wish)) is not None:
                if set(others) & set(selected):
                    return Finding.MET
                return Finding.SELECT if others else Finding.PRESENT
            is_checked = self.opened and not self.unread
            if self.states(wish):
                return Finding.PRESENT
            return Finding.MET if is_checked else Finding.NOT_CHECKED
        if (button := self.button_for(wish)) is not None:
            return Finding.MET if button in selected else Finding.SELECT
        if self._has_rival_buttons(wish):
            return Finding.NOT_OFFERED
        return Finding.MET if self.states(wish) else self._why_unstated(wish)

    def _has_rival_buttons(self, wish: Wish) -> bool:
        """A page that offers x-large and xx-large does not offer large, whatever its title says."""
        if wish.group and any(phrase_of(group) == phrase_of(wish.group) for group, _ in self.options):
            return True
        sort, values = class_of(wish.phrases[0]), [value for _, value in self._buttons(wish)]
        offered = [phrase for phrase in map(phrase_of, plain_values(values)) if class_of(phrase) == sort]
        is_comparable = any(sort != "measure" or phrase[-1] == wish.phrases[0][-1] for phrase in offered)
        return wish.sort != Sort.KIND and sort in ("color", "size", "measure") and is_comparable

    def _why_unstated(self, wish: Wish) -> Finding:
        title, is_read = claims_of(self.title), self.opened and not self.unread
        if wish.sort == Sort.KIND:
            is_plain = len(title.words) <= SHORT_TITLE and is_read
            is_other = not self.request.is_generated and (is_plain or any(map(self._mentions, wish.phrases)))
            return Finding.OTHER_THING if is_other else Finding.NOT_STATED
        if wish.group:  # 'a reversible pattern' reads like an option, and may be a feature on a tab
            is_a_choice = wish.is_labelled or wish.group in ("color", "size")
            return Finding.NOT_OFFERED if is_read or (self.opened and is_a_choice) else Finding.NOT_STATED
        if self.request.is_generated and len(title.words) > SHORT_TITLE:  # its attributes need not be printed at all
            return Finding.NOT_STATED
        if all(any(claims_of(text).denies(phrase) for text in (self.title, *self.texts)) for phrase in wish.phrases):
            return Finding.DENIED
        *what, last = wish.phrases[0]
        if last == "free" and any(claims_of(text).states(tuple(what)) for text in (self.title, *self.texts)):
            return Finding.DENIED
        sort = class_of(wish.phrases[0])
        if sort == "stuff" and len(wish.phrases[0]) == 1 and any(title.states((word,)) for word in STUFFS):
            return Finding.OTHER_MATERIAL
        return Finding.OTHER_COLOUR if sort == "color" and is_read and hue_of(self.title) else Finding.NOT_STATED

    def support(self, wishes: Sequence[Wish] = ()) -> float:
        """From 0 to 1: a requirement counts in full if stated or offered, and else by the words that appear."""
        seen = {word for text in (self.title, *self.texts) for word in claims_of(text).words}
        scores = [
            1.0
            if self.states(wish) or self.button_for(wish)
            else 0.5 * len(seen.intersection(wish.phrases[0])) / len(wish.phrases[0])
            for wish in wishes or self.request.wishes
            if wish.sort != Sort.UNWANTED
        ]
        return sum(scores) / max(len(scores), 1)
