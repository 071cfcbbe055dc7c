"""Seeded generators of designs from the 40 primitives."""

import random
from collections.abc import Callable, Iterable
from typing import NamedTuple

from gwob_jax.classic.dom.nodes import Effect
from gwob_jax.classic.forms.design.primitives import NUMBERED_BLOCKS
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.errors import InputError

FIELDS = [name for name, block in NUMBERED_BLOCKS.items() if block.field and block.field.key]
TRAPS = [name for name, block in NUMBERED_BLOCKS.items() if block.traps]
HARMLESS = [name for name in NUMBERED_BLOCKS if name not in FIELDS + TRAPS]
NEXT_BUTTONS = [name for name, block in NUMBERED_BLOCKS.items() if block.exit == Effect.NEXT]


class _Ranges(NamedTuple):
    """Inclusive ranges. The shortest solution takes fields + pages steps."""

    fields: tuple[int, int]
    pages: tuple[int, int]
    trap_blocks: tuple[int, int]  # on each page
    harmless: tuple[int, int]  # on each page
    repeats: tuple[int, int]  # fields that stand on a second page too


LEVELS = {
    1: _Ranges(fields=(1, 4), pages=(1, 1), trap_blocks=(0, 1), harmless=(0, 2), repeats=(0, 0)),
    2: _Ranges(fields=(5, 10), pages=(1, 3), trap_blocks=(1, 3), harmless=(0, 3), repeats=(0, 2)),
    3: _Ranges(fields=(12, 20), pages=(2, 5), trap_blocks=(2, 6), harmless=(1, 6), repeats=(0, 12)),
}


def standard_site(rng: random.Random, difficulty: int) -> Design:
    level = LEVELS[difficulty]
    pages: list[list[str]] = [[] for _ in range(rng.randint(*level.pages))]
    fields = rng.sample(FIELDS, rng.randint(*level.fields))
    weights = [rng.random() + 0.1 for _ in pages]  # some pages are crowded, some nearly empty
    for name in fields + rng.choices(fields, k=rng.randint(*level.repeats)):
        rng.choices(pages, weights)[0].append(name)
    for page in pages:
        page += rng.sample(TRAPS, rng.randint(*level.trap_blocks))
        page += rng.sample(HARMLESS, rng.randint(*level.harmless))
        rng.shuffle(page)
    if not pages[-1]:  # a file cannot say that its last page is empty
        pages[-1].append("submit")
    return Design(tuple(tuple(dict.fromkeys(page)) for page in pages))


_CHECKOUT_PAGES = (  # header, fields that are always asked, fields that may be
    ("header_login", ["username", "password"], ["rememberme", "captcha"]),
    ("header", ["addressline1", "city"], ["firstname", "lastname", "addressline2", "zipcode", "state"]),
    ("header_select_items", ["ccnumber"], ["cc", "fullname", "ccexpdate", "cccvv"]),
)


def checkout_site(rng: random.Random) -> Design:
    """Login, address and payment, each on a page."""
    pages = []
    for (header, always, maybe), button in zip(_CHECKOUT_PAGES, ("next_login", "next_checkout", "submit"), strict=True):
        fields = always + rng.sample(maybe, rng.randint(0, len(maybe)))
        rng.shuffle(fields)
        traps = rng.sample(["navbar", "footer1", "cart", "forgotpassowrd"], rng.randint(0, 2))
        pages.append((header, *traps, *fields, button))
    return Design(tuple(pages))


def distinct_sites(
    draw: Callable[[random.Random], Design], count: int, seed: int | str, avoid: Iterable[Design] = ()
) -> list[Design]:
    """`count` designs, no two alike and none like one in `avoid`, even in another order."""
    rng = random.Random(seed)
    seen = {design.identity() for design in avoid}
    designs: list[Design] = []
    for _ in range(50 * count + 1000):
        if len(designs) == count:
            return designs
        design = draw(rng)
        if design.identity() not in seen:
            seen.add(design.identity())
            designs.append(design)
    raise InputError(f"found only {len(designs):,} different sites of this kind; ask for fewer")
