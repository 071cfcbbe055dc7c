"""How a task is worded, and how the wordings of several are joined."""

import functools
import re
import tomllib
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

from gwob_jax.files.bundled import DATA_DIR

STYLES = ("original", "varied", "held-out")
_ORIGINAL_SHARE = 0.5  # of varied wordings

_VERBS = """
    answer book buy check choose click close copy dismiss draw enter expand fill find flag focus follow forward
    generate give hit locate log look make mark move name navigate open paste pick press put remove reply say search
    select send set show sign star submit switch tick trash turn type use verify write delete erase respond
""".split()
_DOUBLED = ("flag", "hit", "log", "put", "set", "star", "submit")
_VERB = re.compile(rf""""[^"]*"|(?:^|(?<=and )|(?<=then )|(?<=[,.] ))((?i:{"|".join(_VERBS)}))\b""")

_NEXT = (", and then ", ", and then ", ", then ", ", and ", ", ", " and ", ", next ", " and then ")
_HELD_OUT_NEXT = (", and later ", "; having done that, ", ", and afterwards ")


class Wording(NamedTuple):
    action: str
    ending: str = ""  # a last clause that can be left out, such as " and click Submit."


@functools.cache
def _templates() -> dict[str, list[str]]:
    return tomllib.loads((DATA_DIR / "miniwob-wordings.toml").read_text(encoding="utf-8"))


def say(name: str, /, **values: object) -> list[Wording]:
    """All the wordings of that name, with these values in them."""
    return [Wording(*(part.format_map(values) for part in each.split("|"))) for each in _templates()[name]]


def drawn(wordings: Sequence[Wording], style: str, rng: Random) -> Wording:
    if style == "held-out":
        return wordings[-1]
    if style == "original" or len(wordings) < 3 or rng.random() < _ORIGINAL_SHARE:
        return wordings[0]
    return rng.choice(wordings[1:-1])


def _as_clause(sentence: str) -> str:
    """A name that begins it keeps its capital."""
    first, space, rest = sentence.removesuffix(".").partition(" ")
    return (first.lower() if first.lower() in (*_VERBS, "for", "please", "the") else first) + space + rest


def _with_gerunds(clause: str) -> str | None:
    """None unless it begins with a verb that is known here."""

    def gerund(match: re.Match[str]) -> str:
        if not (verb := match[1]) or (verb[0].isupper() and clause[max(match.start() - 2, 0)] != "."):
            return match[0]
        return (verb + verb[-1] if verb.lower() in _DOUBLED else verb.removesuffix("e")) + "ing"

    return _VERB.sub(gerund, clause) if clause.partition(" ")[0] in _VERBS else None


def _in_order(clauses: Sequence[str], style: str, rng: Random) -> str:
    text = clauses[0]
    for place, clause in enumerate(clauses[1:], 2):
        is_listed = place < len(clauses) and rng.random() < 0.6
        text += (", " if is_listed else rng.choice(_HELD_OUT_NEXT if style == "held-out" else _NEXT)) + clause
    return text


def joined(sentences: Sequence[str], named_last: int, style: str, rng: Random) -> str:
    """One instruction for these steps. The first `named_last` of them are named after the others."""
    clauses = [_as_clause(sentence) for sentence in sentences]
    text = _in_order(clauses[named_last:], style, rng)
    if first := clauses[:named_last]:
        gerunds = [each for each in map(_with_gerunds, first) if each]
        if style == "held-out":
            text += ", once you " + ", and ".join(first)
        elif len(gerunds) == len(first) and rng.random() < 0.8:
            text += ", after " + rng.choice((", and ", ", ", ", then ")).join(gerunds)
        else:
            text += rng.choice((", after you ", ", but first ")) + ", and ".join(first)
    return text[0].upper() + text[1:] + "."
