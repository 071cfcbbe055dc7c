"""The bounds on the price that a request sets."""

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

from text_to_num import text2num

from gwob_jax import limits
from gwob_jax.files.values import as_cents

PRICE_MARK = "¤"  # stands where a price was taken out of a request

_SMALL = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen|"
    r"(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:[ -](?:one|two|three|four|five|six|seven|eight|nine)\b)?)\b"
)
_HUNDREDS = rf"(?:(?:{_SMALL}|a)[ -])?hundred\b(?:[ -](?:and )?{_SMALL}(?![ -]hundred))?|{_SMALL}"
_IN_WORDS = rf"\b(?:(?:(?:{_HUNDREDS}|a)[ -])?thousand\b(?:[ -](?:and )?(?:{_HUNDREDS})(?! thousand))?|{_HUNDREDS})"
_IN_DIGITS = r"(?<![\w.])(?:\d{1,3}(?:[,.]\d{3})+(?:[.,]\d\d?)?|\d{1,12}(?:[.,]\d+)?)(?![.,]?\d)"
_REACH = 160  # characters of its clause that bear on a price, which keeps a long request's time linear
_CURRENCY = r"[$€£]|(?:usd|eur|gbp)\b"


def _amount(name: str) -> str:
    return (
        rf"(?P<{name}_sign>(?:\b(?:us|ca|au))?(?:{_CURRENCY}) ?)?(?P<{name}>{_IN_DIGITS}|{_IN_WORDS}|\ba(?= grand\b))"
        rf"(?P<{name}_half> and a half(?= grand| thousand))?(?P<{name}_times> ?k\b| grand\b| thousand\b)?"
        rf"(?P<{name}_unit>[ -]?(?:(?:us )?dollars?\b|bucks?\b|euros?\b|quid\b|cents\b|{_CURRENCY}))?"
        rf"(?: and (?P<{name}_cents>\d\d?|{_SMALL}) cents\b)?"
    )


_BELOW = r"(?:lower|less|cheaper|less expensive)\sthan|under(?:neath)?|below|beneath|south of|shy of|sub|<"
_ABOVE = (
    r"(?:more|higher|greater|dearer|pricier|more expensive)\sthan|over|above|exceed(?:s|ing)?|past|beyond|north of|"
    r"in excess of|>"
)
_AT_MOST = (
    r"at (?:the )?(?:very )?most|max(?:imum)?\.?(?: price)?(?: of| is|:)?|up ?to|within|as (?:much|high) as|"
    r"(?:spending |price )?capp?(?:ed)? (?:it )?(?:at|of|is)|(?:limit|ceiling)(?: of| is|:)?|"
    r"(?:less|lower) than or equal to|(?:at|equal to) or (?:below|under|less than)|<=|≤"
)
_AT_LEAST = (
    r"at least|min(?:imum)?\.?(?: price)?(?: of| is|:)?|start(?:s|ing)? (?:at|from)|upwards of|"
    r"(?:at|equal to) or (?:above|over|more than)|(?:more|greater) than or equal to|>=|≥"
)
_NOT = r"\b(?:no|not|never|nothing|none|without|cannot|avoid|\w+n['’]t|dont|cant|wont)\b"
_BETWEEN_NOT_AND_BOUND = (
    r"(?: (?:want|wanna|wish|like|to|spend|spending|pay|paying|go|going|be|cost|costs|costing|priced|it|that|"
    r"anything|any|afford|willing|able|prepared|really|a|penny|cent|dime|dollar|for|much|get|buy|show|me|looking|set|back|run|one|us|the|price|should|be|total|end|up)\b)*"
)
_PRICE = re.compile(
    rf"(?:(?P<range>\b(?:between|from) )?{_amount('low')}(?(range) ?(?:and|to|[-–]) ?| ?(?:to|[-–]) ?)|"
    rf"(?:(?P<no>{_NOT}){_BETWEEN_NOT_AND_BOUND} )?(?<![^\W\d])"
    rf"(?:(?P<at_most>{_AT_MOST})|(?P<at_least>{_AT_LEAST})|(?P<below>{_BELOW})|(?P<above>{_ABOVE}))"
    rf"[ -]?(?:(?:about|around|roughly|say|an?|my|our) (?=[$€£\d]))?)?{_amount('high')}"
    r"(?:,? ?(?:(?:is (?:my |the |our )?)?(?P<or_less>(?:or|and) (?:less|under|below|lower|cheaper)|max(?:imum)?|tops|"
    r"at (?:the )?(?:very )?most|limit|budget|cap|ceiling|(?:and )?no (?:more|higher))(?! (?:than|of)\b| ?[$€£\d])\b|"
    r"(?P<or_more>(?:or|and) (?:more|over|above|higher|up(?:wards?)?)\b|min(?:imum)?\b|at (?:the )?(?:very )?least\b|\+"
    r"|plus\b)(?! (?:than|of|to)\b| ?[$€£\d])))?",
    re.IGNORECASE,
)
_WEBSHOPS = re.compile(r",? (?:and )?price lower than (?P<amount>\d[\d.]*) dollars\s*$", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[;!?]|[.,](?= |$)|\b(?:but|so|because|and (?=i\b|we\b|my\b|now\b))", re.IGNORECASE)
_OF_MONEY = re.compile(r"\b(?:pric(?:e|ed|ier)|cost\w*|budget|spend\w*|pay\w*|cheaper|afford|expensive)\b", re.I)
_OF_OTHER_NUMBERS = re.compile(
    r"\b(?:kids?|child(?:ren)?|toddlers?|bab(?:y|ies)|boys?|girls?|teens?|adults?|seniors?|people|m[ae]n|wom[ae]n|"
    r"aged?s?|sizes?|weigh\w*|rat(?:ed|ing)|spf|seats?|sleeps|serves|holds|fits|temperatures?|length|height|width|"
    r"count|capacity|score|ph)\b(?: \w+){0,2}:? ?$",
    re.IGNORECASE,
)
_NO_UNIT_FOLLOWS = re.compile(r" ?(?:$|[,.;!?)]|(?:please|and|or|but|that|with|for|on|if|thanks|in [a-z]{3})\b)", re.I)
_ANECDOTE = re.compile(
    r"\b(?:(?:was|were)(?! (?:hoping|thinking|looking|wondering|planning|given))|paid|spent|used to|bought|saw|seen|"
    r"(?:last|old|previous|first) (?:one|pair|time|year|month|week)|usually|normally|worth of|saved? me|cost me)\b",
    re.IGNORECASE,
)
_NO_PRICE_FOLLOWS = re.compile(r" ?(?:off|discount|coupon|shipping|delivery)\b", re.IGNORECASE)
_SOFT = re.compile(r"\b(?:ideally|preferably|prefer|if possible|hopefully|rather)\b", re.IGNORECASE)
_REFUSED_AFTER = re.compile(r" (?:is|are|would be) (?:way |far |just )?(?:too\b[^.,;]*|out\b[^.,;]*|a no\b)", re.I)
_REFUSED_BEFORE = re.compile(
    r"\b(?:(?:do not|don['’]?t|won['’]?t|can['’]?t|cannot) (?=want|show|buy|afford|pay|spend)|^ ?no |skip |avoid )",
    re.I,
)
_FEW = 12  # with no sign of money, 'up to 4' counts something else


class Prices(NamedTuple):
    text: str  # the request, with PRICE_MARK for each price
    floor: int | None  # the least that it may cost, in cents
    budget: int | None  # it must cost less than this


class _Bound(NamedTuple):
    floor: int | None
    budget: int | None
    certainty: tuple[bool, ...]


def _number(text: str) -> str:
    """In digits."""
    if text[0].isdigit():
        return text
    words = re.sub(r"^(?:a\b ?|(?=hundred|thousand))", "one ", text.lower().replace("-", " "))
    return str(text2num(words.strip(), "en"))


def _cents(match: re.Match[str], name: str) -> int:
    digits = _number(match[name])
    if (match[f"{name}_unit"] or "").lower().endswith("cents"):
        return int(float(digits.replace(",", "")))
    cents = as_cents(digits, mark="." if "," in digits else None)
    if match[f"{name}_half"]:
        cents += 50
    return cents * (1000 if match[f"{name}_times"] else 1) + int(_number(match[f"{name}_cents"] or "0"))


def _bounds(match: re.Match[str], is_refused: bool) -> tuple[int | None, int | None]:
    """Budgets are strict and floors are not, so a cent moves where the words say otherwise."""
    cents = _cents(match, "high")
    if match["low"]:
        low = _cents(match, "low")
        low *= 1000 if match["high_times"] and low * 1000 <= cents else 1  # as in $1-2k
        return min(low, cents), max(low, cents) + 1
    if match["below"]:
        return (cents, None) if is_refused else (None, cents)
    if match["above"]:
        return (None, cents + 1) if is_refused else (cents + 1, None)
    if match["at_least"] or match["or_more"]:
        return (None, cents) if is_refused else (cents, None)
    return None, cents + 1


def _has_a_sign(match: re.Match[str]) -> bool:
    signs = [match[f"{name}_{part}"] for name in ("low", "high") for part in ("sign", "unit")]
    return any(signs) or (match["high_times"] or "").lower() == " grand"


def _is_a_price(match: re.Match[str], before: str, after: str) -> bool:
    if _has_a_sign(match):
        return not _NO_PRICE_FOLLOWS.match(after)
    if not _NO_UNIT_FOLLOWS.match(after) or _OF_OTHER_NUMBERS.search(before):
        return False
    if _OF_MONEY.search(" ".join([*before.split()[-4:], match[0]])):
        return match["high"].lower() != "one" or bool(match["below"])
    is_bounded = any(match[name] for name in ("range", "at_most", "at_least", "above", "or_less", "or_more"))
    return bool(match["below"]) or (is_bounded and _cents(match, "high") > 100 * _FEW)


def _prices_in(text: str) -> Iterator[tuple[_Bound | None, list[tuple[int, int]]]]:
    """Each with the spans that state it. What a request tells of other purchases sets no bound."""
    ends = [0, *(end.end() for end in _CLAUSE_END.finditer(text)), len(text)]
    for match in _PRICE.finditer(text):
        start = max(ends[bisect.bisect_right(ends, match.start()) - 1], match.start() - _REACH)
        end = min(ends[bisect.bisect_left(ends, match.end())], match.end() + _REACH)
        before, after = text[start : match.start()], text[match.end() :]
        if not _is_a_price(match, before, after):
            continue
        spans, is_refused = [match.span()], bool(match["no"])
        if refusal := _REFUSED_AFTER.match(after):
            spans, is_refused = [(match.start(), match.end() + refusal.end())], True
        elif match["above"] and not is_refused and (refusal := _REFUSED_BEFORE.search(before)):
            spans, is_refused = [(start + refusal.start(), start + refusal.end()), *spans], True
        is_bare = match.span() == (match.start("high_sign" if match["high_sign"] else "high"), match.end())
        is_worded = not is_bare or bool(match["or_less"] or _OF_MONEY.search(before))
        certainty = _has_a_sign(match) or bool(_OF_MONEY.search(before)), not _SOFT.search(text[start:end]), is_worded
        yield None if _ANECDOTE.search(before) else _Bound(*_bounds(match, is_refused), certainty), spans


def split_webshops_budget(text: str) -> tuple[str, int | None]:
    """WebShop ends an instruction with the budget that it judges, whatever the text before it says."""
    limits.check("characters in an instruction", len(text), limits.INSTRUCTION_CHARACTERS)
    text = " ".join(text.split())
    match = _WEBSHOPS.search(text)
    return (text[: match.start()], as_cents(match["amount"].rstrip("."), mark=".")) if match else (text, None)


def read_prices(text: str) -> Prices:
    """Of several bounds, the most certain count, and of those the tightest."""
    found = list(_prices_in(text))
    for _, (*others, (start, end)) in reversed(found):
        text = f"{text[:start]} {PRICE_MARK} {text[end:]}"
        for start, end in others:
            text = text[:start] + " " * (end - start) + text[end:]
    bounds = [bound for bound, _ in found if bound]
    floor = max(((b.certainty, b.floor) for b in bounds if b.floor is not None), default=((), None))[1]
    budget = max(((b.certainty, -b.budget) for b in bounds if b.budget is not None), default=None)
    return Prices(" ".join(text.split()), floor, -budget[1] if budget else None)
