"""The catalogue of Shop-v1, whose listings have to be read.

Every product is drawn in the same way, and has as many goals as any other, so nothing in a listing tells that it is
wanted. Near misses arise by themselves, since the products of a kind share a few materials and features.
"""

import functools
import itertools
import random
import tomllib
from typing import Any

from gwob_jax.core.chance import sometimes
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.shop.catalog.products import Catalog, Goal, Product

NAME = "worded"

_OF_A_KIND, _GOALS_OF_A_PRODUCT, _HELD_OUT_ONE_IN = 20, 3, 5
_REWORDED, _NEWLY_WORDED = 0.4, 0.25  # of requirements; and of those, in held-out requests
_STATING = ("{}", "Comes with {}", "Highlight: {}", "You get {}")
_DENYING = ("No {}", "Comes without {}", "Note: no {}")
_MADE_OF = ("Made of {}", "Material: {}", "Crafted from {}")
_OPENINGS = ("Find me", "I need", "I am looking for", "I would like", "Please get me", "Show me")

Department = dict[str, Any]


@functools.cache
def _words() -> dict[str, Any]:
    return tomllib.loads((DATA_DIR / "shop-words.toml").read_text(encoding="utf-8"))


def _some(rng: random.Random, choices: Any, count: int) -> list[str]:
    """In the order in which they are listed."""
    listed = choices.split("|") if isinstance(choices, str) else list(choices)
    return sorted(rng.sample(listed, count), key=listed.index)


def _product(rng: random.Random, id: str, name: str, brand: str, kind: str, split: str) -> Product:
    words = _words()
    department = words["departments"][name]
    (material,), (*features, lacked) = _some(rng, department["materials"], 1), rng.sample([*department["features"]], 4)
    in_title = [rng.random() < 0.4, rng.random() < 0.3]
    title = [brand, *[material] * in_title[0], kind + f", {features[0]}" * in_title[1]]
    claims = [rng.choice(_STATING).format(feature) for feature in features[in_title[1] :]]
    made_of = rng.choice(_MADE_OF).format(material)
    if not in_title[0]:
        claims.append(made_of)
    claims += sometimes(rng, 0.5, rng.choice(_DENYING).format(lacked))
    tabs = [[line] for line in rng.sample(words["padding"].split("|"), 2)]
    for claim in claims:
        tab = rng.choice(tabs)
        tab.insert(rng.randint(0, len(tab)), claim[0].upper() + claim[1:])
    return Product(
        id=id,
        title=" ".join(title).title(),
        cents=100 * rng.randrange(*department["dollars"]) + rng.choice((0, 49, 50, 95, 99)),
        kind=kind,
        description=" ".join(f"{line}." for line in tabs[0]),
        features=tuple(tabs[1]),
        reviews=tuple(_some(rng, words["reviews"], rng.randint(0, 2))),
        labels=(material, *features),
        options={"color": tuple(_some(rng, words["colors"], 4)), "size": tuple(_some(rng, department["sizes"], 3))},
        rating=("★" * rng.randint(3, 5)).ljust(5, "☆"),
        category=f"Shop › {name} › {kind.title()}",
        split=split,
    )


def _prices(rng: random.Random, cents: int) -> tuple[int | None, int, str]:
    """The floor, the budget, and their words."""
    top, low = cents // 500 * 5 + 5 * rng.randint(1, 4), cents // 500 * 5 - 5 * rng.randint(0, 4)
    if low > 0 and rng.random() < 0.4:
        return 100 * low, 100 * top + 1, rng.choice((f"between ${low} and ${top}", f"from {low} to {top} dollars"))
    if rng.random() < 0.5:
        return None, 100 * top + 1, rng.choice((f"at most ${top}", f"no more than {top} dollars", f"${top} max"))
    return None, 100 * top, rng.choice((f"under ${top}", f"less than {top} dollars"))


def _goal(rng: random.Random, product: Product, department: Department) -> Goal:
    (material, *features), colours = product.labels, product.options["color"]
    wordings: dict[str, str] = {}
    alternatives: list[tuple[str, str]] = []

    def said(value: str, among: dict[str, str]) -> str:
        *usual, new = among[value].split("|")
        if rng.random() < _REWORDED:
            wordings[value] = new if product.held_out and rng.random() < _NEWLY_WORDED else rng.choice(usual)
        return wordings.get(value, value)

    def or_another(value: str, among: dict[str, str]) -> tuple[str, str]:
        """The requirement's first choice, and its words. Either choice may be the product's."""
        choices = [value, rng.choice([other for other in among if other != value])][: 1 + (rng.random() < 0.25)]
        rng.shuffle(choices)
        alternatives.extend((choices[0], other) for other in choices[1:])
        return choices[0], " or ".join(said(choice, among) for choice in choices)

    material, made_of = or_another(material, department["materials"])
    wanted = rng.sample(features, rng.randint(1, 2))
    lacked = [feature for feature in department["features"] if feature not in features]
    unwanted = rng.sample(lacked, rng.random() < 0.5)
    parts = [f"{made_of} {product.kind} with " + " and ".join(said(each, department["features"]) for each in wanted)]
    parts += [f"{rng.choice(('without', 'no'))} {said(each, department['features'])}" for each in unwanted]
    options, colour = [("size", rng.choice(product.options["size"]))], rng.choice(colours)
    if rng.random() < 0.15:
        unwanted.append(colour)
        parts.append(f"in any color but {said(colour, _words()['colors'])}")
    else:
        colour, words = or_another(colour, _words()["colors"])
        options.insert(0, ("color", colour))
        parts.append(f"in {words}")
    floor, budget, price = _prices(rng, product.cents)
    singular = "an" if made_of[0] in "aeiou" else "a"
    article = "some" if product.kind.endswith("s") else singular
    text = f"{rng.choice(_OPENINGS)} {article} {', '.join(parts)}, size {options[-1][1]}, {price}"
    return Goal(
        text, product.kind, (material, *wanted), tuple(options), budget, product.id,
        floor, tuple(unwanted), tuple(alternatives), tuple(wordings.items()),
    )  # fmt: skip


@functools.cache
def worded_catalog(seed: int = 0) -> Catalog:
    """A kind is a use and a noun. One kind in five is held out, with all its products."""
    rng, products, goals = random.Random(f"{NAME} {seed}"), list[Product](), list[Goal]()
    numbers = iter(rng.sample(range(10**7), 10**4))
    for name, department in _words()["departments"].items():
        kinds = itertools.product(department["uses"].split("|"), department["nouns"].split("|"))
        for i, kind in enumerate(map(" ".join, kinds), 1):
            for brand in _some(rng, _words()["brands"], _OF_A_KIND):
                split = "train" if i % _HELD_OUT_ONE_IN else "test"
                products.append(product := _product(rng, f"W{next(numbers):07d}", name, brand, kind, split))
                goals += [_goal(rng, product, department) for _ in range(_GOALS_OF_A_PRODUCT)]
    return Catalog(tuple(sorted(products, key=lambda product: product.id)), tuple(goals), NAME)
