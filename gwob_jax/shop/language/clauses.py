"""Which clause of a request names the thing, which add requirements, and which are chatter."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gwob_jax.shop.catalog.phrases import words_of
from gwob_jax.shop.language.prices import PRICE_MARK
from gwob_jax.shop.language.words import FILLER, OPTION_GROUPS, is_adjective


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


_REACH, _MOST_ADJECTIVES = 240, 8  # how far a thing's name is looked for, which keeps a long request's time linear
_SUBJECT = r"(?:i|we|my|our|he|she|they|it|his|her|there|you)\b"
_CLAUSE_BREAK = _pattern(
    rf"[;!?]|\.(?= |$)|:(?= )| [-–—]+ |—|,? (?:so|because|since|although|though)\b|, as (?={_SUBJECT})|"
    rf"(?:,| but| and|, but|, and| now) (?={_SUBJECT}|(?:now |please |also )?(?:need|want|would|am|find|get|show|make|"
    r"could|can|do you|looking)\b)|(?<=\w) (?=(?:i|we) (?:\w+ ){0,3}(?:need|want)\b(?! (?:is|it|to)\b))"
)
_ASKING = _pattern(
    r"\b(?:(?:look(?:ing)?|search(?:ing)?|shop(?:ping)?|hunt(?:ing)?|hoping|"
    r"asking|asked|order|market|time|lookout) for|"
    r"in (?:need|search) of|interested in|(?<=m )after|(?<=re )after|could (?:really )?(?:use|do with)|"
    r"you (?:have|sell|carry|stock)|have you got|(?:need|want|after|for) is|(?:pay|spend) (?:on|for)|"
    r"got any|is there|are there|(?:how|what) about|pick (?:up|out)|"
    r"(?:d|ll|would|will) (?:really )?(?:like|love|prefer|take)|(?:run|ran|am|are|re|m) out of|"
    r"(?<!-)(?:find|get|buy|order|show|give|fetch|bring|send|grab|recommend|suggest)(?:ing|ting)?"
    r"(?: (?:me|us|him|her|them|myself|my \w+(?= an? | some )))?|needs?|needed|wants?|wanted|require|purchase|seeking|"
    rf"looking|add)\b|{PRICE_MARK} (?:to spend )?(?:on|for)\b"
)
_REFUSING = _pattern(r"(?:\bnot|\bnever|n['’]t|\bdont) (?:\w+ ){0,3}$|\b(?:after|since|before|from|just) $")
_NO_THING = _pattern(rf"(?:to|for|my|our|your|his|her|it|them|this|that|you|rid|in|out|{PRICE_MARK} (?:on|for))\b|$")
_VAGUE = set(words_of("something anything gift present replacement help advice idea suggestion recommendation thing"))
_STATEMENT = _pattern(
    rf"(?:(?:and|but|well|also|hi|hello|hey),? )*(?:{_SUBJECT}|(?:im|its|ive|this|that|when|if|after|last|today|"
    r"tomorrow|yesterday|next|every|just|going|thanks?|sorry)\b|(?:the )?\w+(?: \w+){0,2} "
    r"(?:is (?:coming|here|over|next|near|gone|broken)|was|were|broke|died|keeps?|has been|went|got|starts?)\b)"
)
_DESIRING = _pattern(
    r"\b(?:wants?|needs?|likes?|loves?|prefers?|should\w*|must\w*|ha(?:s|ve) to|can['’]?t|cannot|wears?|"
    r"take|size|hates?|dislikes?|allergic|avoid|favou?rite|rather|had better)\b"
)
_OF_THE_PAST = _pattern(r"\b(?:last|old|previous|current|already|used to)\b")
_GREETING = _pattern(
    r"^(?:(?:hi|hello|hey|ok|okay|well|please|just|maybe|and|but|also|now|then|i think|i guess)\b,? ?)+"
)
_ARTICLE = _pattern(r"(?:either )?(?:an?|some|one|another)\b")
_PREDICATE = _pattern(r"\b(?:would|should|will|might|could) (?:really )?(?:be|help|do|work|come|make|solve|fix)\b")
THING_END = _pattern(
    rf"\b(?<!-)(?:with|without|for|that|which|who|whose|where|in|to|from|made|(?<!no )not|"
    r"except|(?<!cheap )but|other than|minus|"
    r"excluding|(?:less|more|larger|smaller|bigger|longer|shorter|lighter|heavier) than|weighing|up to|between|around|"
    r"would|will|should|must|might|could|is|are|isn['’]t|aren['’]t|has|have|having|featuring|containing|costing|"
    r"priced|at|by|under|over|like|please|if|as|when|i|we|sized?(?= \w+(?:\.5)?(?: wide| narrow)? ?(?:$|[,¤])))\b(?!-)|"
    rf"{PRICE_MARK}"
)


class Clauses(NamedTuple):
    thing: str  # from the words that describe the thing to the end of their clause
    demands: list[str]
    chatter: list[str]


def _names_a_thing(text: str) -> bool:
    """'A blue one' does not, nor 'something for my dad'."""
    opening = THING_END.split(text.lstrip(f"{PRICE_MARK} ").removeprefix("the "), maxsplit=1)[0]
    return any(map(_is_a_noun_phrase, opening.split(",")[:_MOST_ADJECTIVES]))


def _is_a_noun_phrase(opening: str) -> bool:
    words = [word for word in words_of(re.sub(r"^\W*(?:no|not|nothing)\b(?!-).*", "", opening)) if word not in FILLER]
    last = words_of(opening)[-1:]
    is_option = bool(last) and (last[0] in OPTION_GROUPS or last[0] in ("one", "version"))
    return bool(words) and words[-1] not in _VAGUE and not all(map(is_adjective, words)) and not is_option


def _things(clauses: list[str]) -> Iterator[tuple[int, int, int]]:
    """(how surely, clause, start) of whatever may be the thing asked for."""
    for number, clause in enumerate(clauses):
        for asking in _ASKING.finditer(clause):
            start = asking.end() + clause[asking.end() :].startswith(" ")
            before = clause[max(asking.start() - _REACH, 0) : asking.start()]
            is_asked = not _REFUSING.search(before) and not _NO_THING.match(clause, start)
            if is_asked and not _ASKING.match(clause, start) and _names_a_thing(clause[start : start + _REACH]):
                # After 'a kettle', 'it needs a whistle' adds a requirement.
                yield (
                    2 - (2 if re.match(r"(?i)(?:it|they)\b|.*\b(?:that|which) $", before) else 0),
                    number,
                    start,
                )
        for start in [0, *(comma.end() for comma in re.finditer(", ", clause))]:
            start += greeting.end() if (greeting := _GREETING.match(clause[start : start + _REACH])) else 0
            rest = clause[start : start + _REACH]
            if _names_a_thing(rest) and not _STATEMENT.match(rest) and not _ASKING.match(rest):
                is_offered = bool(_ARTICLE.match(rest) and _PREDICATE.search(rest))
                yield bool(_ARTICLE.match(rest)) + is_offered, number, start
        if _PREDICATE.search(clause) and (article := re.search(r"(?i)\b(?:an?|some) ", clause)):
            yield 1, number, article.start()


def _is_chatter(clause: str, is_before_the_thing: bool) -> bool:
    if _OF_THE_PAST.search(clause):
        return True
    if is_before_the_thing:
        return not re.search(r"(?i)\b(?:size|allergic|hates?|favou?rite|no|not|nothing|anything but)\b", clause)
    return bool(_STATEMENT.match(clause)) and not _DESIRING.search(clause)


def read_clauses(text: str) -> Clauses:
    clauses = [clause for piece in _CLAUSE_BREAK.split(text) if (clause := piece.strip(" ,"))]
    _, number, start = min(((-surely, *place) for surely, *place in _things(clauses)), default=(0, -1, 0))
    demands, chatter = list[str](), list[str]()
    for i, clause in enumerate(clauses):
        if i == number:
            chatter.append(_ASKING.sub("", clause[:start]))
        else:
            (chatter if _is_chatter(clause, i < number) else demands).append(clause)
    return Clauses(clauses[number][start:] if number >= 0 else "", demands, chatter)
