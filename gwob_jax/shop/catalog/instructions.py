"""Instructions to requirements, in the catalogue's own words."""

import functools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from gwob_jax.errors import InputError, brief
from gwob_jax.files.values import as_text
from gwob_jax.shop.catalog.phrases import Lexicon, Phrase, contains, phrase_of, words_of
from gwob_jax.shop.catalog.products import Goal, Product
from gwob_jax.shop.language.listings import claims_of, names, plain_values
from gwob_jax.shop.language.requests import Sort, Wish, read_request
from gwob_jax.shop.language.words import COLOURS, FILLER, MATERIALS, is_colour, is_size, other_forms

Span = tuple[int, int, int]  # start, end, phrase


class ParsedInstruction(NamedTuple):
    goal: Goal
    unplaced: tuple[str, ...]  # words that became no requirement, in their standard spelling


def is_a(product: Product, kind: Phrase) -> bool:
    """A product that declares its kind is not made another by what its description mentions."""
    if product.kind and (phrase_of(product.kind) == kind or names(product.kind, kind)):
        return True
    is_in_title = contains(words_of(product.title), kind)
    texts = (product.title,) if product.kind or is_in_title else product.judged_texts
    return kind in map(phrase_of, product.labels) or any(names(text, kind) for text in texts)


@dataclass
class _Draft:
    kind: str = ""
    attributes: list[str] = field(default_factory=list)
    options: list[tuple[str, str]] = field(default_factory=list)
    unwanted: list[str] = field(default_factory=list)
    alternatives: list[tuple[str, str]] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)


class InstructionParser:
    """Reads instructions for one catalogue: `InstructionParser(catalog.products).parse(text)`.

    `parse` gives the goal, and the words that became no requirement.

    Example:
        products = gwob_jax.load_catalog().products
        goal, unplaced = gwob_jax.InstructionParser(products).parse("a red or green mug, $20 at most")
    """

    def __init__(self, products: Sequence[Product]) -> None:
        self._lexicon = Lexicon()
        self._products = products
        values = [value for product in products for _, value in product.buttons()]
        plain = [value for product in products for value in plain_values([value for _, value in product.buttons()])]
        self._kinds = self._named([product.kind for product in products])
        self._attributes = self._named([*MATERIALS, *(label for product in products for label in product.labels)])
        self._options = self._named([*COLOURS, *values, *plain])

    def _named(self, texts: list[str]) -> dict[int, str]:
        named = {self._lexicon.add(text): text for text in reversed(dict.fromkeys(texts))}
        return {id: text for id, text in named.items() if not FILLER.issuperset(phrase_of(text))}

    @functools.cached_property
    def _by_word(self) -> dict[str, list[Product]]:
        index = defaultdict(list)
        for product in self._products:
            for word in set(words_of(" ".join((product.kind, *product.judged_texts)))):
                index[word].append(product)
        return index

    def _with_words(self, phrase: Phrase) -> list[Product]:
        return min((self._by_word.get(word, []) for word in phrase if word not in ("free", "no")), key=len, default=[])

    def _is_printed(self, text: str) -> bool:
        phrase = phrase_of(text)
        texts = (text for product in self._with_words(phrase) for text in product.judged_texts)
        return any(claims_of(text).states(phrase) for text in texts)

    def _id(self, text: str) -> int:
        return self._lexicon.ids.get(phrase_of(text), 0)

    def parse(self, instruction: str) -> ParsedInstruction:
        instruction = as_text(instruction, "an instruction")
        request, draft = read_request(instruction), _Draft()
        kind = next((wish for wish in request.wishes if wish.sort == Sort.KIND), None)
        is_known = bool(kind and self._place_kind(kind, words_of(instruction), draft))
        for wish in self._with_runs_joined(request.wishes, phrase_of(draft.kind)):
            self._place(wish, draft)
        has_price = request.budget is not None or request.floor is not None
        if not (is_known or draft.attributes or draft.options or draft.unwanted or has_price):
            raise InputError(f"the instruction {brief(instruction)} asks for nothing that the catalogue knows")
        goal = Goal(
            instruction, draft.kind, tuple(dict.fromkeys(draft.attributes)), tuple(dict.fromkeys(draft.options)),
            request.budget, "", request.floor, tuple(dict.fromkeys(draft.unwanted)), tuple(draft.alternatives),
        )  # fmt: skip
        unplaced = [*draft.unplaced, *words_of(request.chatter)]
        return ParsedInstruction(goal, tuple(word for word in unplaced if word not in FILLER))

    def _place_kind(self, wish: Wish, words: Phrase, draft: _Draft) -> bool:
        """The longest of the catalogue's kinds that has the noun, or else the noun. Whether any product is one."""
        kinds = []
        for choice, noun in zip(wish.choices, wish.phrases, strict=True):
            spans = [span for span in self._lexicon.spans(words) if span[2] in self._kinds]
            spans = [span for span in spans if contains(words[span[0] : span[1]], noun)]
            # 'Guitar strap' has the noun 'guitar' too, so a kind must end with it unless it is a list of nouns.
            spans = [span for span in spans if names(self._kinds[span[2]], noun)]
            longest = max(spans, key=lambda span: span[1] - span[0], default=None)
            kinds.append(self._kinds[longest[2]] if longest else choice.lower())
        draft.kind, draft.alternatives = kinds[0], [(kinds[0], other) for other in kinds[1:]]
        is_known = any(is_a(product, kind) for kind in map(phrase_of, kinds) for product in self._with_words(kind))
        draft.unplaced += [] if is_known else phrase_of(kinds[0])
        return is_known

    def _with_runs_joined(self, wishes: Sequence[Wish], kind: Phrase) -> Iterator[Wish]:
        """Words that stood together are looked up together, since they may be one of the catalogue's phrases."""
        runs: dict[tuple[str, ...], list[str]] = defaultdict(list)
        wishes = [w for w in wishes if w.sort not in (Sort.WORD, Sort.PHRASE) or not contains(kind, w.phrases[0])]
        for wish in wishes:
            if wish.sort == Sort.WORD:
                runs[wish.run].append(wish.text)
        for wish in wishes:
            if wish.sort == Sort.WORD and wish.run:
                if words := runs.pop(wish.run, None):
                    yield Wish(Sort.WORD, (" ".join(words),), run=tuple(words))
            elif wish.sort != Sort.KIND:
                yield wish

    def _is_an_option(self, text: str) -> bool:
        id, phrase = self._id(text), phrase_of(text)
        return is_colour(phrase) or (id not in self._attributes and (id in self._options or is_size(phrase)))

    def _spelt(self, text: str) -> str:
        id = self._id(text)
        return self._attributes.get(id) or self._options.get(id) or text.lower()

    def _place(self, wish: Wish, draft: _Draft) -> None:
        if wish.sort == Sort.UNWANTED:
            forms = [form for form in other_forms(wish.text) if self._is_printed(form)]
            draft.unwanted += map(self._spelt, [wish.text, *forms])
            return
        if len(wish.choices) == 1 and wish.sort != Sort.OPTION:
            self._place_words(wish, draft)
            return
        # 'Woody scent' may be a button's whole name, and 'reversible pattern' an attribute's.
        whole = f"{wish.text} {wish.group}"
        if wish.group and self._id(whole) in self._attributes and not self._is_an_option(wish.text):
            draft.attributes.append(self._spelt(whole))
            return
        first = whole if self._id(whole) in self._options and not self._id(wish.text) else wish.text
        if wish.sort == Sort.OPTION and len(wish.choices) == 1:
            draft.options.append((wish.group, first))
            return
        first, *others = map(self._spelt, wish.choices)
        draft.alternatives += [(first, other) for other in others]
        if wish.sort == Sort.OPTION or any(map(self._is_an_option, wish.choices)):
            draft.options.append((wish.group, first))
        else:
            draft.attributes.append(first)

    def _place_words(self, wish: Wish, draft: _Draft) -> None:
        """First the catalogue's own phrases, and then whatever else some product's pages print."""
        claims, placed = claims_of(wish.text), set[str]()
        for start, end, id in self._best_cover(claims.words):
            if claims.affirms(start, end):
                placed.update(claims.words[start:end])
                text = self._attributes.get(id) or self._options[id]
                if self._is_an_option(text):
                    draft.options.append(("", self._options.get(id, text)))
                else:
                    draft.attributes.append(text)
        for unit in wish.run or wish.choices:
            words = phrase_of(unit)
            if placed.issuperset(words):
                continue
            if placed.isdisjoint(words) and self._is_an_option(unit):
                draft.options.append(("", unit.lower()))
            elif self._is_printed(unit):
                draft.attributes.append(unit.lower())
            elif words[-1] == "free" and len(words) > 1 and self._is_printed(refused := " ".join(words[:-1])):
                draft.unwanted.append(refused)
            else:
                draft.unplaced += [word for word in words if word not in placed]

    def _best_cover(self, words: Phrase) -> list[Span]:
        """The phrases that cover the most words without overlapping; among equals, the fewest."""
        ending: dict[int, list[Span]] = {}
        for span in self._lexicon.spans(words):
            if span[2] in self._attributes or span[2] in self._options:
                ending.setdefault(span[1], []).append(span)
        best: list[tuple[float, list[Span]]] = [(0, [])]
        for end in range(1, len(words) + 1):
            choices = [best[-1]]
            for span in ending.get(end, ()):
                score, chosen = best[span[0]]
                cost = 0.1 if span[2] in self._attributes else 0.3
                choices.append((score + end - span[0] - cost, [*chosen, span]))
            best.append(max(choices, key=lambda choice: choice[0]))
        return best[-1][1]
