"""An instruction as rows, where no fields are given. It is only split: nothing here knows what a word is for.

A row's value is one word, or all that stands between two quotes. Its key has the marks around it, with `_` for itself,
or `^` for a word with a capital. An action can type a row, or a span of up to LONGEST_SPAN rows.
"""

import re
from collections.abc import Mapping, Sequence

LONGEST_SPAN = 4

_QUOTED, _WORD = r"""["“](?P<quoted>[^"”]*)["”]""", r"""(?P<word>[^\s"“”,()]+?)(?=(?:['’]s)?[.:;!?]*(?:[\s"“”,()]|$))"""
_ROW = re.compile(rf"(?P<before>\(*)(?:{_QUOTED}|{_WORD})(?P<after>(?:['’]s\b)?[.,:;!?)]*)")
_TOKEN = re.compile(r""""|'s\b|[^\s"]+?(?=(?:[.,:?!]|'s)?(?:\s|$)|")|\S""")


def instruction_words(text: str) -> list[str]:
    """A closing mark is a word of its own, unless it is inside quotes."""
    return _TOKEN.findall(text)


def rows_of(instruction: str) -> list[tuple[str, str]]:
    """Each key and value."""
    rows = []
    for match in _ROW.finditer(instruction):
        place, value = ("_", match["word"]) if match["word"] else ('"_"', match["quoted"])
        if place == "_" and value[0].isupper():
            place = "^"
        rows.append((match["before"] + place + match["after"], value))
    return rows


def _text_of(rows: Sequence[tuple[str, str]]) -> str:
    """With the marks between them, but not those at either end."""
    rows = [(key.replace("^", "_"), value) for key, value in rows]
    written = " ".join(key.replace("_", value) for key, value in rows)
    return written[rows[0][0].index("_") : len(written) - len(rows[-1][0].partition("_")[2])]


def spans_of(rows: Mapping[int, tuple[str, str]], size: int) -> dict[int, str]:
    """The text of each span of several rows, by `(its length - 2) x size + its first row`."""
    return {
        (length - 2) * size + first: _text_of([rows[row] for row in range(first, first + length)])
        for length in range(2, LONGEST_SPAN + 1)
        for first in rows
        if first + length - 1 in rows
    }
