"""What a listing's text claims, what thing it names, and what its option buttons mean."""

import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gwob_jax.shop.catalog.phrases import Phrase, phrase_of, words_of
from gwob_jax.shop.language.words import HUES, STUFFS, is_adjective, is_colour, is_size

_MAY_DENY = re.compile(
    r"\b(?:no|not|non|never|without|free|zero|faux|fake|imitation|synthetic|artificial|vegan|pu|mock|simulated|look|"
    r"effect|like|alternative|substitute)\b|n['’]t\b",
    re.IGNORECASE,
)
_PAUSE = re.compile(r"([;:!?()\[\]|\n]|[.,](?!\d)|\s[-–]\s)")
_IMITATING = {"faux", "fake", "imitation", "synthetic", "artificial", "vegan", "pu", "mock", "simulated"}
_RESEMBLING = {"look", "effect", "like", "alternative", "substitute"}
_DENYING = {"no", "not", "never", "without", "zero"}
_BEFORE_WHAT_IS_DENIED = set(
    words_of("a an any added real genuine contain have has made with of from be come include use the suitable for")
)
_NO_DENIAL = {"only", "just", "matter", "need", "more", "longer", "1", "doubt"}
_AFTER_FREE = set(words_of("shipping returns delivery gift trial size replacement of from"))
_ENDS_A_DENIAL = {"and", "with", "but", "just", "only", "for", "in", "to", "so", "or", "nor"}

_BREAK = re.compile(
    r"[;:!?()\[\]|/\n]|[.,](?!\d)|\s[-–—]\s|\b(for|with|w/|fits?|includes?|including|holds?|to)\b|\b(?:in|by|and|of)\b|&",
    re.IGNORECASE,
)
_ACCESSORIES = set(
    words_of(
        "accessory adapter bag battery blade bracket cable cap case charger cleaner clip cord cover decal filter "
        "hanger holder keychain lace lid liner mount organizer ornament pad part pick poster pouch protector rack "
        "refill replacement shade sleeve stand sticker strap string"
    )
)
# After a kind, these say again what it is: a polo shirt is a polo.
_BROADER = set(words_of("set kit bundle combo edition model pro plus hat shirt sweater jacket coat shoe pant top"))
_BAGS = set(words_of("tote duffel duffle satchel messenger backpack crossbody clutch"))
SHORT_TITLE = 8  # words; a longer one is a heap of keywords, in which the last noun need not be the thing

_CODE = re.compile(r"^(?:#?\d{1,3}|[a-z]\d{0,3})[-#_.:) ]+(?P<after>[a-z].*)$|^(?P<before>.*[a-z])[-#_ ]*\d{1,4}$")
_SURE_CODE = re.compile(r"(?:0\d+|[a-h]\d*)[-#_]")
_SIZE_LETTERS = {"s": "small", "m": "medium", "l": "large"}


class Claims(NamedTuple):
    words: Phrase
    denials: tuple[tuple[int, int], ...] = ()  # the place of a word that denies, and of one that it denies

    def affirms(self, start: int, end: int) -> bool:
        """A run that holds the denying word too, as 'faux leather' does, is a claim of its own."""
        return not any(start <= denied < end and not start <= marker < end for marker, denied in self.denials)

    @property
    def implied(self) -> list[Phrase]:
        """'Contains no nuts' also claims 'nut free'."""
        void = {place for _, place in self.denials}  # as the 'free' of 'not nut free' is
        void = {place for marker, place in self.denials if marker in void or self.words[marker] in _IMITATING}
        denied = [self.words[place] for _, place in self.denials if place not in void]
        return [phrase for word in denied for phrase in ((word, "free"), ("no", word), ("non", word))]

    def _places(self, phrase: Phrase) -> Iterator[tuple[int, int]]:
        if phrase and phrase[0] in self.words:
            size = len(phrase)
            yield from ((i, i + size) for i in range(len(self.words)) if self.words[i : i + size] == phrase)

    def states(self, phrase: Phrase) -> bool:
        return any(self.affirms(*place) for place in self._places(phrase)) or phrase in self.implied

    def denies(self, phrase: Phrase) -> bool:
        return any(not self.affirms(*place) for place in self._places(phrase))


def _scope(words: Sequence[str], start: int) -> Iterator[int]:
    """What 'no' covers: the next two words, or each item of a list that has 'or' or follows 'free of'."""
    rest = list(words[start : start + 14])
    rest = rest[: min((rest.index(stop) for stop in (".", "but", "with", "just") if stop in rest[2:]), default=14)]
    is_free_of = words[start - 1] in ("of", "from")
    joints = {",", "or", "nor"} | ({"and"} if is_free_of else set())
    is_list, left = is_free_of or not {"or", "nor"}.isdisjoint(rest), 2
    for place, word in enumerate(rest, start):
        if word in joints and is_list:
            left = 2
        elif left == 2 and word in _BEFORE_WHAT_IS_DENIED:
            continue
        elif word in (".", ",") or word in _ENDS_A_DENIAL or not left:
            return
        else:
            left -= 1
            yield place


def _denials(words: Sequence[str]) -> Iterator[tuple[int, int]]:
    """`words` has '.' and ',' for its pauses, and one at each end."""
    for i, word in enumerate(words[:-1]):
        before, after = words[i - 1], words[i + 1]
        if word == "non" or (word in _IMITATING and after in STUFFS):
            yield i, i + 1
        elif word == "free" and after in ("of", "from"):
            yield from ((i, place) for place in _scope(words, i + 2))
        elif (word == "free" and after not in _AFTER_FREE) or (word in _RESEMBLING and before in STUFFS):
            yield i, i - 1
        elif word in _DENYING and after not in _NO_DENIAL:
            yield from ((i, place) for place in _scope(words, i + 1))


@functools.lru_cache(maxsize=1 << 14)
def claims_of(text: str) -> Claims:
    if not _MAY_DENY.search(text):
        return Claims(words_of(text))
    marked = ["."]
    for i, piece in enumerate(_PAUSE.split(re.sub(r"(?i)n['’]t\b", " not", text))):
        mark = "," if piece == "," else "."
        marked += mark if i % 2 else words_of(piece)
    places = [i for i, word in enumerate(marked) if word not in (".", ",")]
    moved = {place: i for i, place in enumerate(places)}
    denials = ((moved[marker], moved[denied]) for marker, denied in _denials([*marked, "."]) if denied in moved)
    return Claims(tuple(marked[i] for i in places), tuple(denials))


def _is_still(kind: Phrase, following: Phrase, is_heap: bool) -> bool:
    """Whether the words that follow a kind leave it the thing that is sold."""
    unshaded = [word for i, word in enumerate(following) if not is_colour(following[i : i + 2])]  # as in 'dark red'
    nouns = [word for word in unshaded if not is_adjective(word) and word not in _BROADER]
    if not nouns or following[0][0].isdigit() or (kind[-1] in _BAGS and nouns == ["bag"]):
        return True
    return is_heap and (following[0] not in _ACCESSORIES or kind[-1] in _BAGS)


@functools.lru_cache(maxsize=1 << 14)
def names(text: str, kind: Phrase) -> bool:
    """Whether the text calls its product this. 'Guitar Strap' and 'Case for Guitar' name no guitar."""
    pieces, is_heap = _BREAK.split(text), len(words_of(text)) > SHORT_TITLE
    for link, piece in zip([None, *pieces[1::2]], pieces[::2], strict=True):
        words = words_of(piece)
        ends = [i + len(kind) for i in range(len(words)) if words[i : i + len(kind)] == kind]
        if any(_is_still(kind, words[end:], is_heap) and (not link or end > len(kind) + 3) for end in ends):
            return True
    is_broken_up = len(_BREAK.split(" ".join(kind))) > 1
    return is_broken_up and claims_of(text).states(kind)


@functools.lru_cache(maxsize=1 << 14)
def _without_code(value: str) -> str:
    value = re.sub(r"\s*\(pack of 1\)$", "", value.lower().strip())
    if not (match := _CODE.fullmatch(value)) or is_size(phrase_of(value)):
        return _SIZE_LETTERS.get(value, value)
    rest = match["after"] or match["before"]
    return rest if _SURE_CODE.match(value) or is_colour(phrase_of(rest)) else value


def plain_values(values: Sequence[str]) -> list[str]:
    """A product's buttons as a shopper would say them: '02-red' is red, unless another button says just that."""
    said = set(map(phrase_of, values))
    return [value if phrase_of(plain := _without_code(value)) in said else plain for value in values]


def hue_of(value: str) -> str:
    """The colour that a button is a shade of, or ''."""
    return next((word for word in reversed(words_of(value)) if word in HUES), "")
