"""What a network can read off a string, worked out once at compile time. Nothing here depends on a vocabulary."""

import functools
import unicodedata
import zlib
from collections.abc import Iterable

import regex

from gwob_jax.core.vocabulary import tokenize, word_hash

BUCKETS = 2**15  # of grams; 0 pads
WORDS, STRING_GRAMS, SIGNATURE_BITS, NUMBERS = 12, 12, 256, 3

_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\p{Thai}ー"
_WORD = regex.compile(
    rf"(?V1)[{_UNSPACED}]+|\p{{Lu}}+(?!\p{{Ll}})|\p{{Lu}}?[\p{{L}}\p{{M}}--[\p{{Lu}}{_UNSPACED}]]+|\d+|[@*?]"
)
_IS_UNSPACED = regex.compile(rf"[{_UNSPACED}]")
MONTHS = "January February March April May June July August September October November December".split()
_NUMBER = regex.compile(rf"(?:(?<!\w)-)?[0-9]{{1,9}}(?:\.[0-9]{{1,6}})?|\b(?:{'|'.join(MONTHS)})\b")


@functools.lru_cache(maxsize=1 << 16)
def words_of(text: str) -> tuple[str, ...]:
    """In lower case, with 'txtFirstName2' as four words. A text of marks alone, such as an arrow, is one word."""
    text = unicodedata.normalize("NFKC", text[:300])
    return tuple(word.casefold() for word in _WORD.findall(text)) or tuple(text.split()[:1])


def _pieces(word: str, length: int) -> list[str]:
    if _IS_UNSPACED.match(word):
        return [word[i : i + 2] for i in range(len(word) - 1)]
    marked = f"<{word}>"
    return [marked[i : i + length] for i in range(len(marked) - length + 1)]


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


@functools.lru_cache(maxsize=1 << 17)
def _grams_of_word(word: str, group: str) -> tuple[int, ...]:
    """The word, and then its runs of four letters."""
    pieces = _pieces(word, 4) if len(word) > 2 and not word.isdecimal() else []
    return tuple(1 + _hash(group + piece) % (BUCKETS - 1) for piece in (f" {word}", *pieces))


def grams_of(words: Iterable[str], most: int, group: str = "", whole: bool = False) -> list[int]:
    """Whole words come first, so that a long text keeps those. A word means something else in each `group`."""
    grams = [_grams_of_word(word, group) for word in words]
    pieces = [] if whole else [piece for word in grams for piece in word[1:]]
    return list(dict.fromkeys([word[0] for word in grams] + pieces))[:most]


@functools.lru_cache(maxsize=1 << 17)
def _signature_of_word(word: str) -> int:
    return sum({1 << _hash(piece) % SIGNATURE_BITS for piece in _pieces(word, 3) or [word]})


def signature_of(words: Iterable[str]) -> bytes:
    """A bit for each run of three letters. Texts that are spelt alike share bits, whether or not they are known."""
    bits = 0
    for word in words:
        bits |= _signature_of_word(word)
    return bits.to_bytes(SIGNATURE_BITS // 8, "little")


def numbers_of(text: str) -> list[float]:
    """The first few. A month's name counts as its number."""
    found = _NUMBER.findall(text[:300])[:NUMBERS]
    numbers = [MONTHS.index(part) + 1.0 if part in MONTHS else float(part) for part in found]
    return numbers + [float("nan")] * (NUMBERS - len(numbers))


def ends_of(text: str) -> tuple[int, int, int]:
    """Its first four bytes, its last four backwards, and a mask of as many as it has."""
    data = text.lower().encode(errors="replace")
    first, last = (int.from_bytes(part, "little") for part in (data[:4], data[:-5:-1]))
    return first, last, (1 << 8 * min(len(data), 4)) - 1


def word_hashes(text: str) -> list[int]:
    """As the other envs hash their words."""
    return [word_hash(word) for word in tokenize(text[:300])[:WORDS]]
