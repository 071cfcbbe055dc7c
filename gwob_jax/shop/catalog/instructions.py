"""Instructions to requirements, in the catalogue's own words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.errors import InputError, brief
from gwob_jax.files.values import as_cents, as_text
from gwob_jax.shop.catalog.phrases import Lexicon, Phrase, phrase_of, words_of
from gwob_jax.shop.catalog.products import Goal, Product

COLOURS = """
    beige black blue brown gold gray green navy orange pink purple red silver tan teal white yellow
""".split()
MATERIALS = """
    bamboo canvas ceramic copper cork cotton denim enamel felt fleece glass hemp jute leather linen mesh neoprene
    nylon plastic polyester satin silk steel suede velvet wool
""".split()
FILLER = frozenset(
    words_of(
        "a also am an and any are be buy but can color find flavor for get has have hello i in is it like looking "
        "m me my need of on one or order pair please should show size some that the them to want which with would"
    )
)

_AMOUNT = r"\d{1,3}(?:[,.]\d{3})+(?:[.,]\d\d?)?|\d+(?:[.,]\d+)?"
_BUDGET = re.compile(
    r"(?P<lead>(?:\b(?:and|with|at|a|the|its|is|that)\s){0,3}\b(?:priced?|cost(?:s|ing)?|budget):?\s(?:is\s|of\s)?)?"
    r"(?:\b(?:(?:lower|less|cheaper)\sthan|under|below)|<)\s?(?P<sign>[$€£]\s?)?"
    rf"(?P<amount>{_AMOUNT})(?![.,]?\d)(?P<unit>\s?(?:dollars?\b|usd\b|bucks\b|euros?\b|[$€£]))?",
    re.IGNORECASE,
)
_MEASURE = re.compile(
    r"\s?(?:%|\"|(?:oz|ounces?|lbs?|pounds?|kg|g|grams?|ml|l|cm|mm|inch(?:es)?|ft|feet|calories|years?)\b)",
    re.I,
)
_OPTION_LEAD = re.compile(r"(?:\bwith\s|,\sand\s|,\s|\band\s)((?:(?!with\b|and\b)[^\s:,]{1,30}\s?){1,4}):\s", re.I)


class ParsedInstruction(NamedTuple):
    goal: Goal
    unplaced: tuple[str, ...]  # words that became no requirement, in their standard spelling


def split_budget(text: str) -> tuple[str, int | None]:
    """The instruction without its budget, and the budget in cents. 'under 5 lbs' is no budget."""
    limits.check("characters in an instruction", len(text), limits.INSTRUCTION_CHARACTERS)
    text = " ".join(text.split())
    found = [
        (bool(match["lead"] or match["sign"] or match["unit"]), match.start(), match)
        for match in _BUDGET.finditer(text)
        if match["sign"] or match["unit"] or not _MEASURE.match(text, match.end())
    ]
    if not found:
        return text, None
    match = max(found, key=lambda candidate: candidate[:2])[2]
    before, after = text[: match.start()].rstrip(" ,"), text[match.end() :].strip(" ,.")
    cents = as_cents(match["amount"], mark="." if "," in match["amount"] else None)
    return (f"{before}; {after}" if after else before), cents


def split_options(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text before any 'with color: navy, and size: small', and those (group, value) pairs."""
    leads = list(_OPTION_LEAD.finditer(text))
    if not leads:
        return text, []
    ends = [lead.start() for lead in leads[1:]] + [len(text)]
    pairs = [(lead[1].strip().lower(), text[lead.end() : end]) for lead, end in zip(leads, ends, strict=True)]
    last, _, after = pairs[-1][1].partition("; ")
    pairs[-1] = (pairs[-1][0], last)
    return f"{text[: leads[0].start()]} {after}".strip(), [(g, v.strip(" ,")) for g, v in pairs if v.strip(" ,")]


class InstructionParser:
    """Reads instructions for one catalogue: `InstructionParser(catalog.products).parse(text)`."""

    def __init__(self, products: Sequence[Product]) -> None:
        self._lexicon = Lexicon()
        self._products = products
        self._kinds = self._named([product.kind for product in products])
        self._attributes = self._named([*MATERIALS, *(label for product in products for label in product.labels)])
        self._options = self._named([*COLOURS, *(value for product in products for _, value in product.buttons())])

    def _named(self, texts: list[str]) -> dict[int, str]:
        named = {self._lexicon.add(text): text for text in reversed(dict.fromkeys(texts))}
        return {id: text for id, text in named.items() if not FILLER.issuperset(phrase_of(text))}

    def parse(self, instruction: str) -> ParsedInstruction:
        instruction = as_text(instruction, "an instruction")
        text, budget = split_budget(instruction)
        text, options = split_options(text)
        words = words_of(text)
        spans = self._best_cover(words)
        kinds = [span for span in spans if span[2] in self._kinds]
        kind_span = max(kinds, key=lambda s: (s[2] not in self._attributes, s[1] - s[0]), default=None)
        kind = self._kinds[kind_span[2]] if kind_span else ""
        attributes, placed = [], set[int]()
        for span in spans:
            start, end, id = span
            if span == kind_span:
                pass
            elif id in self._attributes and not (id in self._options and words[start] in COLOURS and end == start + 1):
                attributes.append(self._attributes[id])
            elif id in self._options:
                options.append(("", self._options[id]))
            else:
                continue
            placed.update(range(start, end))
        unplaced = [word for i, word in enumerate(words) if i not in placed and word not in FILLER]
        if not kind and (kind := self._title_word(unplaced)):
            unplaced.remove(kind)
        if not (kind or attributes or options or budget is not None):
            raise InputError(f"the instruction {brief(instruction)} asks for nothing that the catalogue knows")
        goal = Goal(instruction, kind, tuple(dict.fromkeys(attributes)), tuple(dict.fromkeys(options)), budget)
        return ParsedInstruction(goal, tuple(unplaced))

    def _best_cover(self, words: Phrase) -> list[tuple[int, int, int]]:
        """The phrases that cover the most words without overlapping; among equals, the fewest."""
        ending: dict[int, list[tuple[int, int, int]]] = {}
        for span in self._lexicon.spans(words):
            if span[2] in self._kinds or span[2] in self._attributes or span[2] in self._options:
                ending.setdefault(span[1], []).append(span)
        best: list[tuple[float, list[tuple[int, int, int]]]] = [(0, [])]
        for end in range(1, len(words) + 1):
            choices = [best[-1]]
            for span in ending.get(end, ()):
                score, chosen = best[span[0]]
                cost = 0.1 if span[2] in self._kinds or span[2] in self._attributes else 0.3
                choices.append((score + end - span[0] - cost, [*chosen, span]))
            best.append(max(choices, key=lambda choice: choice[0]))
        return best[-1][1]

    def _title_word(self, words: list[str]) -> str:
        """Where no kind is named, the word that the most titles have stands for it."""
        counts = dict.fromkeys((word for word in reversed(words) if word.isalpha()), 0)
        for product in self._products if counts else ():
            for word in counts.keys() & words_of(product.title):
                counts[word] += 1
        return max(counts, key=counts.__getitem__) if any(counts.values()) else ""
