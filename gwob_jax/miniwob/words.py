"""Invented words. Those of the three pools are drawn again at each reset, so a bank's pages seldom repeat."""

import functools
import itertools
import random
import string

from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.page.tables import POOL


def _invented(seed: int, count: int, *parts: str) -> list[str]:
    return random.Random(seed).sample(["".join(word) for word in itertools.product(*map(str.split, parts))], count)


def _codes() -> list[str]:
    """Each has a capital after a small letter, which no word of a page has."""
    rng = random.Random(0)
    codes: set[str] = set()
    while len(codes) < POOL:
        letters = rng.choices(string.ascii_letters + string.digits, k=rng.randint(0, 6))
        letters.insert(rng.randint(0, len(letters)), rng.choice(string.ascii_lowercase) + rng.choice("BGJKQVWXZ"))
        codes.add("".join(letters))
    return sorted(codes)


_STEMS = _invented(1, 512, "ve lo ma cu ti pe ra no su fa", "l rt nd st ct gn mp br", "us um is ae or ent ibus at")
NAMES = _invented(
    2,
    POOL,
    "Ad Bel Cor Del Em Fen Gal Hol Is Jor Kat Lor Mar Nor Ol Pen",
    "a e i o",
    "na lie ra n ssa ck tte lyn bert dine mund via nda ris mo th x",
)
CODES = _codes()
# The four spellings of a word stay together when they are drawn again, so look-alikes share a page.
LINKS = [form for stem in _STEMS[: POOL // 4] for form in (stem, stem.title(), f"{stem}.", f"{stem},")]
POOLS = (NAMES, CODES, LINKS)

_PROSE = [*_STEMS[POOL // 4 :], *"a ac et in id non sed ut mi".split()]
PLACES = _invented(
    3,
    900,
    "Al An Ba Bo Ca Ce Gu Ma Mo Ni Sa Se Tu Va Za",
    "r ld nt m v b",
    "ia ica land ova stan ama ey inia ador ura os",
)


def prose(rng: random.Random, least: int, most: int) -> str:
    return " ".join(rng.choices(_PROSE, k=rng.randint(least, most))).capitalize() + "."


def handle(rng: random.Random) -> str:
    return "@" + rng.choice(_PROSE[:-9] + NAMES[:256]).lower()


def place(rng: random.Random) -> str:
    return (
        rng.choice(["", "", "", "New ", "Saint "])
        + rng.choice(PLACES)
        + rng.choice(["", "", "", " Islands", " Republic"])
    )


def ordinal(number: int) -> str:
    return f"{number}{ {1: 'st', 2: 'nd', 3: 'rd'}.get(number, 'th') }"


@functools.cache
def synonyms() -> list[list[str]]:
    lines = (DATA_DIR / "miniwob-synonyms.txt").read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if not line.startswith("#")]
