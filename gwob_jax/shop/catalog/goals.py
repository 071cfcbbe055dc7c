"""Writing goals for products, and reading goals that users wrote."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError
from gwob_jax.files.values import as_cents, as_list, as_text, dollars, fields_of, warn_of_unread
from gwob_jax.shop.catalog.products import Goal, Product

NO_BUDGET_DOLLARS = 1_000_000  # how WebShop writes a goal without one

_ALIASES = {
    "asin": "product",
    "instruction_text": "instruction",
    "goal_options": "options",
    "price_upper": "budget",
}
# WebShop's goals also copy some keys of their product, and have a weight.
_KEYS = (*_ALIASES.values(), "kind", "query", "attributes", "name", "category", "product_category", "weight")


def draw_budget(cents: int, rng: random.Random) -> int | None:
    """WebShop's rule: the larger of two draws among the next four multiples of 10 dollars, up to 990."""
    first = cents // 1000 + 1
    choices = range(first * 1000, min(first + 4, 100) * 1000, 1000)
    return max(rng.sample(choices, 2)) if len(choices) >= 2 else None


def worded(request: str, options: Sequence[tuple[str, str]], budget: int | None) -> str:
    """The request, followed by its options and budget in WebShop's wording."""
    if options:
        request += " with " + ", and ".join(f"{group}: {value}" for group, value in options)
    return request if budget is None else f"{request}, and price lower than {dollars(budget)} dollars"


def goal_for(product: Product, rng: random.Random) -> Goal:
    """A goal for a catalogue that brings none."""
    kind = product.kind or product.title
    attributes = tuple(rng.sample(product.labels, min(2, len(product.labels))))
    options = tuple((group, rng.choice(values)) for group, values in sorted(product.options.items()))
    budget = draw_budget(product.cents, rng)
    request = f"Find me {kind}" + (f" with {', '.join(attributes)}" if attributes else "")
    return Goal(worded(request, options, budget), kind, attributes, options, budget, product.id)


def goal_from(record: Any) -> Goal:
    """A goal from the plain format or from WebShop's. It may hold no more than an instruction."""
    fields = fields_of(record, _ALIASES)
    warn_of_unread(fields, _KEYS)
    if "instruction" not in fields:
        raise InputError("has no instruction")
    instruction = as_text(fields["instruction"], "the instruction")
    limits.check("characters in an instruction", len(instruction), limits.INSTRUCTION_CHARACTERS)
    options = fields.get("options", {})
    pairs = options.items() if isinstance(options, Mapping) else (("", value) for value in as_list(options, "options"))
    budget = fields.get("budget")
    cents = None if budget is None else as_cents(round(budget, 2) if isinstance(budget, float) else budget)
    return Goal(
        instruction,
        as_text(fields.get("kind", fields.get("query", "")), "kind"),
        tuple(as_text(value, "an attribute") for value in as_list(fields.get("attributes", []), "attributes")),
        tuple((as_text(group, "a group").lower(), as_text(value, "an option")) for group, value in pairs),
        None if cents == NO_BUDGET_DOLLARS * 100 else cents,
        as_text(fields.get("product", ""), "product"),
    )
