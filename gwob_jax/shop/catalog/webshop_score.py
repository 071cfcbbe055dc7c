"""WebShop's own score for a purchase, so that results compare with published ones."""

import re
from collections.abc import Iterable

from rapidfuzz import fuzz, utils

from gwob_jax.shop.catalog.phrases import STOP_WORDS
from gwob_jax.shop.catalog.products import Catalog, Goal, Product

_COLOURS = """
    alabaster apricot aqua ash asphalt azure banana beige black blue blush bordeaux bronze brown burgundy camel camo
    caramel champagne charcoal cheetah chestnut chocolate christmas coffee cognac copper coral cranberry cream
    crystal dark denim eggplant elephant espresso fuchsia gold granite grape graphite grass gray green grey heather
    indigo ivory ivy khaki lavender lemon leopard light lilac lime magenta maroon mauve merlot midnight mint mocha
    multicolor mushroom mustard natural navy nude olive orange peach pewter pink plum purple rainbow red rose royal
    rust sand sapphire seashell silver skull slate steel stone stonewash sunflower tan taupe teal tiger turquoise
    violet walnut wheat white wine yellow
""".split()
_MATCH_RATIO = 85


def _matches(wanted: str, offered: Iterable[str]) -> bool:
    ratios = (fuzz.token_set_ratio(wanted, text, processor=utils.default_process) for text in offered)
    return any(round(ratio) > _MATCH_RATIO for ratio in ratios)


def _plain_colour(value: str) -> str:
    return next((colour for colour in _COLOURS if colour in value), value)


def _title_words(title: str) -> list[str]:
    """WebShop keeps the nouns, with spaCy. Plain words need no model and nearly always score the same."""
    return [word for word in re.findall(r"[^\W\d_]{2,}", title.lower()) if word not in STOP_WORDS]


def _type_score(goal: Goal, own: Product | None, bought: Product) -> float:
    if own is None:  # an instruction written for no product has only its kind to go by
        return float(not goal.kind or any(_matches(k, (bought.kind, bought.title)) for k in goal.choices(goal.kind)))
    wanted = _title_words(own.title)
    share = len(set(wanted) & set(_title_words(bought.title))) / len(wanted) if wanted else 0.2
    if share < 0.1:
        return 0.1 if share else 0.0
    paths = [{name.strip() for name in product.category.split("›")} for product in (own, bought)]
    return 1.0 if share > 0.2 or own.kind == bought.kind or len(paths[0] & paths[1]) >= 2 else 0.5


def webshop_score(
    goal: Goal, catalog: Catalog, bought: Product, selected: Iterable[str]
) -> tuple[float, dict[str, float]]:
    """From 0 to 1, and its parts under WebShop's names: each share that is met, and its weight."""
    texts = [text.lower() for text in (bought.title, " ".join(bought.features), bought.description)]
    attributes = sum(
        any(
            _matches(each, bought.labels) or any(each.lower() in text for text in texts)
            for each in goal.choices(attribute)
        )
        for attribute in goal.attributes
    )
    chosen = [_plain_colour(value.lower()) for value in selected]
    options = sum(
        any(
            _matches(repr((group, each)) if group else _plain_colour(each.lower()), chosen)
            for each in goal.choices(value)
        )
        for group, value in goal.options
    )
    price = goal.budget_cents is None or bought.cents <= goal.budget_cents
    kind = _type_score(goal, catalog.product(goal.product) if goal.product else None, bought)
    total, parts = len(goal.attributes) + len(goal.options) + 1, {"r_type": kind}
    for name, met, asked in (
        ("att", attributes, len(goal.attributes)),
        ("option", options, len(goal.options)),
        ("price", price, 1),
    ):
        parts |= {f"r_{name}": met / asked, f"w_{name}": asked / total} if asked else {}
    return kind * ((attributes + options + price) / total), parts
