"""When two wordings mean the same, and which known phrases a text contains."""

import functools
import unicodedata
from collections.abc import Iterator

import regex

Phrase = tuple[str, ...]

# Lucene's English stop words.
STOP_WORDS = frozenset(
    "a an and are as at be but by for if in into is it no not of on or such that the their then there these they "
    "this to was will with".split()
)

# Scripts written without spaces count a character as a word, so that a phrase is found inside a run.
UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"\d+(?:\.\d+)?|[{UNSPACED}]|[[\p{{L}}\p{{M}}]--[{UNSPACED}]]+(?:['’]s\b)?", regex.VERSION1)
_LATIN_ACCENT = regex.compile(r"(?<=\p{Latin})\p{Mn}+")
_SPELLINGS = {
    "grey": "gray", "colour": "color", "ounce": "oz", "pound": "lb", "lbs": "lb", "milliliter": "ml",
    "millilitre": "ml", "litre": "liter", "inche": "inch", "pk": "pack", "aluminium": "aluminum",
}  # fmt: skip
_COUNTS = {
    word: str(number)
    for number, word in enumerate(
        ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"], 1
    )
}
_SIZE_LETTER = {"large": "l", "small": "s"}
_RUN_HEADS = {"x", "xx", "xxx", "extra", "pack", "xl", "xs", "xlarge", "xsmall", "xxlarge"}


def fold(text: str) -> str:
    """Without case, compatibility forms or accents on Latin letters."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", _LATIN_ACCENT.sub("", unicodedata.normalize("NFKD", text))).casefold()


def _singular(word: str) -> str:
    if word.endswith(("'s", "’s")):
        return word[:-2]
    if len(word) <= 3 or not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith(("sses", "shes", "ches", "xes")):
        return word[:-2]
    return word[:-1]


@functools.lru_cache(maxsize=1 << 18)
def _chunk_words(chunk: str) -> Phrase:
    words = []
    for word in map(_singular, _WORD.findall(fold(chunk))):
        if len(word) > 3 and word.endswith("ie"):  # 'accessories' and 'accessory' meet here
            word = word[:-2] + "y"
        elif word[0].isdigit() and "." in word:
            word = word.rstrip("0").rstrip(".")
        words.append(_SPELLINGS.get(word, word))
    return tuple(words)


def _join_runs(words: list[str]) -> list[str]:
    """Give sizes and pack counts one spelling: 'extra large' is 'xl', 'pack of two' is '2 pack'."""
    joined: list[str] = []
    i = 0
    while i < len(words):
        word, following = words[i], words[i + 1 : i + 3]
        i += 1
        if word in ("xlarge", "xsmall", "xxlarge"):
            word = word[:-4]
        elif word in ("x", "xx", "xxx", "extra") and following and following[0] in _SIZE_LETTER:
            word, i = word.replace("extra", "x") + _SIZE_LETTER[following[0]], i + 1
        elif word == "pack" and len(following) == 2 and following[0] == "of":
            count = _COUNTS.get(following[1], following[1])
            if count.isdigit():
                joined.append(count)
                i += 2
        elif word == "pack" and joined:
            joined[-1] = _COUNTS.get(joined[-1], joined[-1])
        if word in ("xl", "xs") and joined and joined[-1] in ("2", "3", "4", "5", "6", "extra"):
            repeats = joined.pop()
            word = "x" * (2 if repeats == "extra" else int(repeats)) + word[1]
        joined.append(word)
    return joined


def words_of(text: str) -> Phrase:
    """The words of `text` in their standard spelling. Two wordings mean the same when these are equal."""
    words = [word for chunk in text.split() for word in _chunk_words(chunk)]
    return tuple(words if _RUN_HEADS.isdisjoint(words) else _join_runs(words))


@functools.lru_cache(maxsize=1 << 16)
def phrase_of(text: str) -> Phrase:
    """Like `words_of`, but an option such as '★' that has no word still equals itself."""
    return words_of(text) or tuple(text.split())


def contains(words: Phrase, phrase: Phrase) -> bool:
    return bool(phrase) and f" {' '.join(phrase)} " in f" {' '.join(words)} "


class Lexicon:
    """Numbers phrases from 1 up, and finds them in texts. 0 stands for no phrase."""

    def __init__(self) -> None:
        self.ids: dict[Phrase, int] = {(): 0}
        self._prefixes: set[Phrase] = set()

    def add(self, text: str) -> int:
        phrase = phrase_of(text)
        if phrase not in self.ids:
            self.ids[phrase] = len(self.ids)
            self._prefixes.update(phrase[:length] for length in range(1, len(phrase) + 1))
        return self.ids[phrase]

    def spans(self, words: Phrase) -> Iterator[tuple[int, int, int]]:
        """(start, end, id) of every known phrase in `words`."""
        for start in range(len(words)):
            end = start + 1
            while end <= len(words) and (run := words[start:end]) in self._prefixes:
                if run in self.ids:
                    yield start, end, self.ids[run]
                end += 1
