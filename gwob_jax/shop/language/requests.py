"""A request's requirements, read from its words alone. The shop's parser and the agent both start here."""

import functools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from gwob_jax.shop.catalog.phrases import Phrase, phrase_of, words_of
from gwob_jax.shop.language.clauses import THING_END, read_clauses
from gwob_jax.shop.language.prices import PRICE_MARK, read_prices, split_webshops_budget
from gwob_jax.shop.language.words import (
    FILLER,
    HUES,
    OPTION_GROUPS,
    SHADES,
    UNITS,
    class_of,
    is_adjective,
    is_measure,
    is_size,
)

# Each pattern looks a bounded way from where it starts, so that a request is read in linear time.
_OPTION_LEAD = re.compile(r"(?:\bwith\s|,\sand\s|,\s|\band\s)((?:(?!with\b|and\b)[^\s:,]{1,30}\s?){1,4}):\s", re.I)
_NO_GROUP = re.compile(r"\b(?:budget|price|need|want|is|this|thing|note|for|one)$", re.IGNORECASE)
_CONTAINER = re.compile(
    r"\b(?:pairs?|sets?|bags?|box(?:es)?|bottles?|jars?|cans?|tins?|tubes?|tubs?|rolls?|cases?|packets?|cartons?|"
    r"bunch|couple|kind|sort|type|bars?|packs?|pieces?) of (?!\d)",
    re.IGNORECASE,
)
_REFUSAL = re.compile(
    r"\b(?:(?:any|every)(?:thing| \w+)?,? (?:is fine |will do )?(?:but|except|besides|other than|apart from|bar)|"
    r"except|excluding|other than|apart from|rather than|instead of|without|minus|free (?:of|from)|allergic to|"
    r"avoid(?:ing)?|skip|hates?|dislikes?|neither|nothing|never|cannot|dont|\w+n['’]t|not|no)\b"
    r"(?!-)(?: stand\b| for\b)?",
    re.IGNORECASE,
)
_NAME_OF_A_FEATURE = re.compile(r"(?i)\b(no) (?=(?:show|slip|pull|drill|tie|iron|bake|sew) (?!(?:and|or|please)\b)\w)")
_REFUSED_AFTER = re.compile(
    r"([\w -]{1,100}?) (?:won't (?:do|work)|(?:is|are) (?:out|no good|a no\b|not (?:ok\w*|an option|wanted))|"
    r"isn't (?:ok\w*|an option))",
    re.IGNORECASE,
)
_INDIFFERENCE = re.compile(
    r"(?:\b[\w ]{1,100} )?(?:(?:do|does)(?: not|n['’]?t) (?:matter|care|mind|have to|need to)|"
    r"no (?:preference|rush|matter)|"
    r"not (?:fussy|picky|sure|too|very|important))[^,]*|\bany (?:colou?r|size|brand)\b(?!,? (?:but|except|besides|"
    r"other|apart|bar|is|will))",
    re.IGNORECASE,
)
_JOINT = re.compile(
    rf",|{PRICE_MARK}|[()]|\b(?<!-)(?:with|for|that|which|and|but|plus|as well as|along with|as long as|in|"
    r"(?:made|out) (?:of|from)|(?<!up )to(?! \d))\b(?!-)",
    re.IGNORECASE,
)
_LIST = re.compile(
    r"(?<![\w-])((?:[\w-]++(?: [\w-]++)?, ){1,20})(?:(?=n?or )|(?=[\w-]+(?: [\w-]+)? n?or ))", re.IGNORECASE
)
_OR = re.compile(
    r" (?:n?or|and/or) (?:(?:else|maybe|perhaps|even|possibly|in|with) )*|(?<=[a-z]{3})/(?=[a-z]{3})", re.I
)
_GROUP_IN_OTHER_WORDS = re.compile(
    r"\b(?:(flavou?r|scent|colou?r|size)e?d(?= one|\s*$)|shade(?: of)?)\b", re.IGNORECASE
)
_SUFFIXES = {"free", "proof", "safe", "resistant", "friendly"}
_PREFIXES = {"non", "anti", "no", "faux", "extra", "stainless", "x", "xx"}


class Sort(Enum):
    KIND = auto()
    WORD = auto()  # one of a run of words, which may be an attribute, or part of one or of an option
    PHRASE = auto()
    OPTION = auto()
    UNWANTED = auto()


@dataclass(frozen=True)
class Wish:
    sort: Sort
    choices: tuple[str, ...]  # any one will do
    group: str = ""  # of an option
    run: tuple[str, ...] = ()  # the words that a WORD or a KIND stood among
    is_labelled: bool = False  # as in 'scent: fig', which can only be an option

    @property
    def text(self) -> str:
        return self.choices[0]

    @functools.cached_property
    def phrases(self) -> list[Phrase]:
        return list(map(phrase_of, self.choices))

    def __str__(self) -> str:
        group = f"{self.group}: " if self.group else ""
        lead = "not " if self.sort == Sort.UNWANTED else group
        return lead + " or ".join(self.choices)


@dataclass(frozen=True)
class Request:
    wishes: tuple[Wish, ...] = ()
    floor: int | None = None  # in cents, as in `Prices`
    budget: int | None = None
    chatter: str = ""
    is_generated: bool = False  # by WebShop's template, whose kind is a category that titles need not name


def split_options(text: str) -> tuple[str, list[tuple[str, str]]]:
    """The text around WebShop's 'with color: navy, and size: small', and those (group, value) pairs."""
    leads = [lead for lead in _OPTION_LEAD.finditer(text) if not _NO_GROUP.search(lead[1].strip())]
    if not leads:
        return text, []
    ends = [lead.start() for lead in leads[1:]] + [len(text)]
    pairs = [(lead[1].strip().lower(), text[lead.end() : end]) for lead, end in zip(leads, ends, strict=True)]
    last, _, after = re.split(rf"(; |,? ?(?:and )?(?:price )?(?={PRICE_MARK})|$)", pairs[-1][1], maxsplit=1)
    pairs[-1] = (pairs[-1][0], last)
    return f"{text[: leads[0].start()]}; {after}", [(g, v.strip(" ,")) for g, v in pairs if v.strip(" ,")]


def _is_filler(token: str) -> bool:
    return FILLER.issuperset(words_of(token)) and not token.lower().startswith("no-")


def _belong_together(left: str, right: str) -> bool:
    first, second = words_of(left), words_of(right)
    if not first or not second:
        return False
    is_counted = first[0][0].isdigit() and UNITS.issuperset(first[1:]) and second[0] in UNITS
    is_shade = first[-1] in SHADES and second[0] in HUES
    is_one_word = len(words_of(f"{left} {right}")) < len(first) + len(second) or is_measure(words_of(f"{left} {right}"))
    return (
        is_counted or is_shade or is_one_word or second[0] in _SUFFIXES or (first[-1] in _PREFIXES and len(first) == 1)
    )


def _units(text: str) -> list[str]:
    """Its words, but 'light blue', '16 ounce' and 'nut free' are one each."""
    units: list[str] = []
    for token in re.findall(r"(?i)pack of \w+|[^\s,;\"“”]+", text):
        if units and not _is_filler(token) and not _is_filler(units[-1]) and _belong_together(units[-1], token):
            token = f"{units.pop()} {token}"
        units.append(token.strip(".!?()"))
    return [unit for unit in units if words_of(unit)]


def _trimmed(text: str) -> str:
    tokens = text.split()
    kept = [i for i, token in enumerate(tokens) if not _is_filler(token)]
    return " ".join(tokens[kept[0] : kept[-1] + 1]).strip('.,!?"') if kept else ""


def _with_lists_joined(text: str) -> str:
    """'red, blue or green' has an 'or' for its comma. 'a mug, red or blue' keeps it."""

    def joined(match: re.Match[str]) -> str:
        *items, _ = match[1].split(", ")
        following = words_of(text[match.end() :].removeprefix("or ").partition(" or ")[0])[:2]
        result = ""
        for item in reversed(items):
            last = words_of(item)[-1:]
            is_alike = bool(last) and any(class_of(last) == class_of((word,)) for word in following)
            is_refused = bool(_REFUSAL.match(item)) and not class_of(following)
            is_joined = is_alike and (class_of(last) or is_refused or " " not in item) and ", " not in result
            result = f"{item} or {result}" if is_joined else f"{item}, {result}"
        return result

    return _LIST.sub(joined, text).replace(" or or ", " or ")


def _word(choices: Sequence[str], run: Sequence[str]) -> Wish:
    """'non-leather' refuses, where 'non-slip' is a feature's name."""
    words = words_of(choices[0])
    if words[0] == "non" and class_of(words[1:]):
        return Wish(Sort.UNWANTED, (choices[0][4:],))
    return Wish(Sort.WORD, tuple(choices), run=tuple(run) if len(choices) == 1 else ())


def _run_of_words(units: list[str]) -> Iterator[Wish]:
    """Words before a noun. One beside 'size' or 'color' is an option of that group."""
    choices: list[list[str]] = []
    units = [unit for unit in units if unit.lower() not in ("a", "an", "the")]
    for before, unit in zip(["", *units], units, strict=False):
        if unit.lower() == "or":
            continue
        if before.lower() == "or" and choices:
            choices[-1].append(unit)
        elif words_of(unit) == ("size",) or not _is_filler(unit):
            choices.append([unit])
    run = [each[0] for each in choices if not _is_filler(each[0])]
    for earlier, each in zip([[""], *choices], choices, strict=False):
        if words_of(earlier[0]) == ("size",) and (
            each[0][0].isdigit() or len(each[0]) == 1 or is_size(words_of(each[0]))
        ):
            yield Wish(Sort.OPTION, tuple(each), "size")
        elif not _is_filler(each[0]) and words_of(each[0])[0] not in OPTION_GROUPS:
            yield _word(each, run)


def _shared_tail(choices: list[str]) -> list[str]:
    """'12 or 16 ounce' is two measures."""
    tail = choices[-1].partition(" ")[2]
    return [f"{choice} {tail}".strip() if re.fullmatch(r"[\d.]+", choice) else choice for choice in choices]


def _wishes_of_part(part: str) -> Iterator[Wish]:
    part = _GROUP_IN_OTHER_WORDS.sub(lambda match: match[1] or "color", part)
    units = _units(part)
    groups = [(i, words[0]) for i, words in enumerate(map(words_of, units)) if words[0] in OPTION_GROUPS]
    content = [unit for unit in units if not _is_filler(unit) and words_of(unit)[0] not in OPTION_GROUPS]
    if content and all(class_of(words_of(unit)) for unit in content) and (len(content) > 1 or not groups):
        if len(content) > 1 and not _OR.search(part):
            yield from _run_of_words(units)
            return
    elif len(groups) > 1 or (groups and 0 < groups[0][0] < len(units) - 1 and units[groups[0][0] - 1] in content):
        yield from _run_of_words(units)
        return
    if groups:
        part = " ".join(unit for i, unit in enumerate(units) if i != groups[0][0])
    choices = [choice for piece in _OR.split(part) if (choice := _trimmed(piece) or _size_letter(piece, groups))]
    if choices and groups:
        yield Wish(Sort.OPTION, tuple(_shared_tail(choices)), groups[0][1].replace("flavour", "flavor"))
    elif choices:
        wish = _word(_shared_tail(choices), ())
        yield wish if wish.sort == Sort.UNWANTED else replace(wish, sort=Sort.PHRASE)


def _size_letter(text: str, groups: list[tuple[int, str]]) -> str:
    letter = re.search(r"(?i)(?:^| )([sm])$", text.strip())
    return letter[1] if letter and groups and groups[0][1] == "size" else ""


def _refused(text: str) -> Iterator[Wish]:
    for piece in _OR.split(text):
        units = [unit for unit in _units(piece) if not _is_filler(unit) and words_of(unit)[0] not in OPTION_GROUPS]
        known = [unit for unit in units if class_of(words_of(unit))]
        yield from (Wish(Sort.UNWANTED, (choice,)) for choice in known[:1] or [" ".join(units)] if choice)


def _demands(text: str) -> Iterator[Wish]:
    """A refusal covers what follows it, up to the next joint."""
    text = _with_lists_joined(_INDIFFERENCE.sub(",", _REFUSED_AFTER.sub(r"not \1,", text)))
    wanted, *refusals = _REFUSAL.split(text)
    for part in _JOINT.split(re.sub(r"(?i)\bor in\b|\bor with\b", "or", wanted)):
        yield from _wishes_of_part(part)
    for refusal in refusals:
        first_word = next((word.start() for word in re.finditer(r"\S+", refusal) if not _is_filler(word[0])), None)
        joints = (
            j for j in _JOINT.finditer(refusal) if j[0] in ",¤" or (first_word is not None and first_word < j.start())
        )
        end = next((joint.start() for joint in joints), len(refusal))
        yield from _refused(refusal[:end])
        yield from _demands(refusal[end:])


def _ends_in_a_noun(part: str) -> bool:
    words = words_of(part)
    is_option = bool(words) and not OPTION_GROUPS.isdisjoint((words[0], words[-1]))
    is_counted = bool(words) and words[0][0].isdigit() and (len(words) < 3 or "or" in words or is_measure(words))
    is_refusal = bool(_REFUSAL.search(part)) or words[-1:] in (("one",), ("out",), ("anything",))
    return bool(_trimmed(part)) and not (is_adjective(words[-1]) or is_option or is_refusal or is_counted)


def _thing(text: str) -> Iterator[Wish]:
    """From 'a soft, red or blue wool scarf, no fringe': the kind, and each word before it."""
    text = re.sub(r"(?i)(?<=\d)([ -]pack|[ -]piece) of ", r"\1 ", text)
    text = _CONTAINER.sub("", _with_lists_joined(re.sub(rf"(?i)^((?:an?|the|some) )?{PRICE_MARK} ", r"\1", text)))
    end = match.start() if (match := THING_END.search(text)) else len(text)
    before, comma, last = text[:end].rpartition(",")
    end = len(before) if comma and not _ends_in_a_noun(last) else end  # as in 'a beanie, anything but black'
    parts = re.split(r",|\band (?=no\b)", text[:end])
    nouns = [i for i, part in enumerate(parts) if _ends_in_a_noun(part)] or [0]
    head = nouns[0] if re.match(r"(?i)(?:either |an?|the|some|one)\b", text) else nouns[-1]
    for part in parts[:head]:
        yield from _wishes_of_part(part)
    things = [units for piece in _OR.split(parts[head]) if (units := _units(re.sub(r"(?i)\bone\b", "", piece)))]
    are_things = len(things) > 1 and all(not is_adjective(words_of(units[-1])[-1]) for units in things)
    # 'A mug or a tumbler' and 'a mug or tumbler' are two things, but 'vanilla or mocha protein powder' is one.
    are_things = are_things and (
        len(things[-1]) == 1 or _is_filler(things[-1][0]) or len(_trimmed(" ".join(things[0])).split()) > 1
    )
    units = things[0] if are_things else _units(_OR.sub(" or ", parts[head]))
    trailing: list[str] = []
    while len(units) > 1 and (_is_filler(units[-1]) or class_of(words_of(units[-1])) in ("color", "size", "measure")):
        trailing.insert(0, units.pop())
    if units:
        kinds = [each[-1] for each in things] if are_things else units[-1:]
        if not are_things or all(class_of(words_of(unit)) or _is_filler(unit) for unit in units[:-1]):
            yield from _run_of_words(units[:-1])
        run = () if are_things else tuple(unit for unit in units if not _is_filler(unit))
        yield Wish(Sort.KIND, tuple(kinds), run=run)
    yield from _run_of_words(trailing)
    yield from _demands(",".join(parts[head + 1 :]) + " " + text[end:])


def _as_a_feature(wish: Wish) -> Wish:
    return Wish(Sort.PHRASE, tuple(f"{choice} {wish.group}" for choice in wish.choices))


@functools.lru_cache(maxsize=1 << 12)
def read_request(instruction: str) -> Request:
    text, judged = split_webshops_budget(instruction)
    if judged is None:
        text, floor, budget = read_prices(text)
        text, options = split_options(text)
    else:  # an option's value may look like a price
        text, options = split_options(text)
        (text, floor, _), budget = read_prices(text), judged
    thing, demands, chatter = read_clauses(_NAME_OF_A_FEATURE.sub(r"\1-", text.replace("’", "'")))
    wishes = [*_thing(thing), *(wish for clause in demands for wish in _demands(clause))]
    # Beside 'color: navy', a 'contrast color' or a 'solid color' is a feature.
    labelled = {phrase_of(group) for group, _ in options}
    wishes = [_as_a_feature(wish) if wish.group and phrase_of(wish.group) in labelled else wish for wish in wishes]
    wishes += [Wish(Sort.OPTION, (value,), group, is_labelled=True) for group, value in options]
    is_generated = bool(re.match(r"Find me (?!an? |some |the )", instruction))
    return Request(tuple(dict.fromkeys(wishes)), floor, budget, " ".join(chatter), is_generated)
