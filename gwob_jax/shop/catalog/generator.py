"""A seeded catalogue of any size, built so that search alone does not find the right product.

Products come in families: one that meets a request, and near misses that each fail one requirement.
The near misses advertise more, so they tend to rank first.
"""

import random
from dataclasses import dataclass, replace
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.errors import InputError
from gwob_jax.files.values import dollars
from gwob_jax.shop.catalog.goals import worded
from gwob_jax.shop.catalog.products import Catalog, Goal, Product


class _Department(NamedTuple):
    name: str
    kinds: list[str]
    materials: list[str]
    features: list[str]
    sizes: list[str]
    budgets: range  # dollars


def _department(name: str, lists: str, budgets: range) -> _Department:
    kinds, materials, features, sizes = (part.strip().split(", ") for part in " ".join(lists.split()).split(";"))
    return _Department(name, kinds, materials, features, sizes, budgets)


_DEPARTMENTS = (
    _department(
        "Bags",
        """wallet, backpack, tote, satchel, duffel, briefcase; leather, canvas, nylon, suede, cork, felt;
        rfid blocking, zip pocket, water resistant, padded strap, magnetic clasp, key ring, hidden compartment,
        reinforced corners, luggage sleeve, hand stitched; mini, small, medium, large, x-large""",
        range(30, 130, 10),
    ),
    _department(
        "Clothing",
        """jacket, sweater, shirt, hoodie, cardigan, vest; cotton, wool, linen, denim, fleece, silk;
        machine washable, slim fit, quick drying, wrinkle free, long sleeve, chest pocket, tagless collar,
        ribbed cuffs, reflective trim, drawstring hem; x-small, small, medium, large, x-large, xx-large""",
        range(20, 110, 10),
    ),
    _department(
        "Footwear",
        """sneakers, boots, sandals, loafers, slippers, clogs; leather, suede, mesh, canvas, neoprene, hemp;
        arch support, memory foam, slip resistant, wide toe, removable insole, shock absorbing, pull tab,
        odor control, cushioned heel, vegan glue; 8, 8.5, 9, 9.5, 10, 10.5, 11""",
        range(40, 150, 10),
    ),
    _department(
        "Kitchen",
        """mug, teapot, tumbler, pitcher, flask, carafe; ceramic, glass, steel, copper, bamboo, enamel;
        dishwasher safe, double walled, leak proof, wide mouth, stackable design, cool grip, gift boxed,
        scratch resistant, drip free, locking lid; 120ml, 250ml, 350ml, 500ml, 750ml, 1200ml""",
        range(20, 70, 10),
    ),
    _department(
        "Home",
        """blanket, towel, curtain, rug, pillowcase, tablecloth; cotton, linen, velvet, jute, wool, satin;
        fade resistant, machine washable, hand woven, fringed edge, reversible pattern, stain repellent,
        hanging loop, low lint, pre shrunk, allergy friendly; single, pack of 2, pack of 4, pack of 6, pack of 12""",
        range(20, 100, 10),
    ),
)
_COLOURS = "black, brown, tan, gray, white, red, green, olive, light blue, navy blue, purple, orange".split(", ")
_BRANDS = "Alderwick Brambleton Corvane Dunmarrow Elderglen Fennworth Galloway Hartsmere Isleford Junipero".split()
_LINES = "Classic Everyday Heritage Metro Nomad Signature Studio Trail Urban Weekend".split()
_OPENINGS = (
    "Built for daily use.",
    "A customer favorite.",
    "New this season.",
    "Designed in our own workshop.",
)
_ASSURANCES = (
    "Ships within two days",
    "One-year warranty",
    "Free returns for a month",
    "Checked before packing",
)
_REVIEWS = (
    "Just as pictured.",
    "Arrived early.",
    "Good value.",
    "Would order again.",
    "Decent, not amazing.",
)
_GOALS_PER_FAMILY = 4
_HELD_OUT_ONE_IN = 5


@dataclass(frozen=True)
class _Spec:
    kind: str
    material: str
    features: tuple[str, ...]
    colours: tuple[str, ...]
    sizes: tuple[str, ...]
    cents: int


def generate_catalog(products: int = 1800, seed: int = 0, goals: int | None = None) -> Catalog:
    """`products` products, and up to `goals` goals; by default four for each family of six.

    It is a catalogue like Shop-v0's, and `seed` fixes it.

    Example:
        catalog = gwob_jax.generate_catalog(products=60, seed=1)
    """
    if products < 1 or (goals is not None and goals < 1):
        raise InputError("a catalogue needs at least one product and one goal")
    limits.check("products", products, limits.PRODUCTS)
    rng = random.Random(seed)
    numbers = rng.sample(range(10**7), products)  # ids say nothing of a product's place in its family
    made: list[Product] = []
    wishes: list[Goal] = []
    family = 0
    while len(made) < products:
        family += 1
        department = rng.choice(_DEPARTMENTS)
        specs, budget = _family(rng, department)
        wishes += _goals(rng, specs[0], budget, f"G{numbers[len(made)]:07d}")
        for i, spec in enumerate(specs[: products - len(made)]):
            product = _product(rng, department, spec, f"G{numbers[len(made)]:07d}", advertised=i > 0)
            made.append(replace(product, split="train" if family % _HELD_OUT_ONE_IN else "test"))
    if goals is not None and goals < len(wishes):
        wishes = rng.sample(wishes, goals)
    return Catalog(tuple(sorted(made, key=lambda product: product.id)), tuple(wishes), "generated catalogue")


def _family(rng: random.Random, department: _Department) -> tuple[list[_Spec], int]:
    """The right product, then its near misses. Goals ask for one of its first two colours and sizes."""
    budget = 100 * rng.choice(department.budgets)
    material, wrong_material = rng.sample(department.materials, 2)
    *features, wrong_feature = rng.sample(department.features, rng.randint(2, 4))
    colours, sizes = rng.sample(_COLOURS, 7), rng.sample(department.sizes, 5)

    def affordable() -> int:
        return budget - 1 - rng.choice((0, 100 * rng.randrange(budget // 200), 100 * rng.randrange(budget // 200)))

    right = _Spec(rng.choice(department.kinds), material, tuple(features), tuple(colours[:4]), tuple(sizes[:3]), 0)
    specs = [
        right,
        replace(right, colours=tuple(colours[3:])),
        replace(right, sizes=tuple(sizes[2:])),
        replace(right, material=wrong_material),
        replace(right, features=(*features[1:], wrong_feature)),
    ]
    return [replace(spec, cents=affordable()) for spec in specs] + [replace(right, cents=budget)], budget


def _product(rng: random.Random, department: _Department, spec: _Spec, id: str, advertised: bool) -> Product:
    title = [rng.choice(_BRANDS), rng.choice(_LINES), spec.kind.title()]
    description = [rng.choice(_OPENINGS)]
    if advertised and rng.random() < 0.5:
        description.append(f"Our best-selling {spec.kind}.")
    bullets = rng.sample(_ASSURANCES, 2)
    for attribute in (spec.material, *spec.features):
        is_material = attribute == spec.material
        place = rng.choices(("title", "description", "features"), (2, 2, 1) if advertised else (1, 1, 1))[0]
        if place == "title":
            title.insert(2, attribute.title()) if is_material else title.append(f"- {attribute.title()}")
        elif place == "description":
            description.append(f"Made of {attribute}." if is_material else f"Highlight: {attribute}.")
        else:
            bullet = f"Material: {attribute}" if is_material else attribute.capitalize()
            bullets.insert(rng.choice((0, 0, 0, len(bullets))), bullet)  # search reads the first bullet only
    return Product(
        id=id,
        title=" ".join(title),
        cents=spec.cents,
        kind=spec.kind,
        description=" ".join(description),
        features=tuple(bullets),
        reviews=tuple(rng.sample(_REVIEWS, rng.randint(0, 2))),
        labels=(spec.material, *spec.features),
        options={
            "color": tuple(sorted(spec.colours)),
            "size": tuple(sorted(spec.sizes, key=department.sizes.index)),
        },
        rating=("★" * rng.randint(3, 5)).ljust(5, "☆"),
        category=f"Shop › {department.name} › {spec.kind.title()}",
    )


def _goals(rng: random.Random, spec: _Spec, budget: int, id: str) -> list[Goal]:
    goals = []
    for i in range(_GOALS_PER_FAMILY):
        options = (("color", spec.colours[i % 2]), ("size", spec.sizes[i // 2]))
        request = f"{spec.material} {spec.kind} with {', '.join(spec.features)}"
        text = rng.choice(
            (
                worded(f"Find me {request}", options, budget),
                worded(f"I need {request}", options, None) + f", under ${budget // 100}",
                worded(f"Looking for {request}", options, None) + f", less than {dollars(budget)} dollars",
            )
        )
        goals.append(Goal(text, spec.kind, (spec.material, *spec.features), options, budget, id))
    return goals
