"""Writing goals for products, and reading goals that users wrote."""

import random
from collections.abc import Mapping, Sequence
from typing import Any

from gwob_jax import limits
from gwob_jax.errors import InputError, brief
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
_KEYS = (*_ALIASES.values(), "kind", "query", "attributes", "name", "category", "product_category", "weight",
         "without", "min_price", "max_price", "wordings")  # fmt: skip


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
    alternatives: list[tuple[str, str]] = []

    def first_of(value: Any, what: str) -> str:
        """In a list, any one will do."""
        first, *others = [as_text(each, what) for each in (value if isinstance(value, list | tuple) else [value])] or [
            ""
        ]
        alternatives.extend((first, other) for other in others)
        return first

    def cents(key: str) -> int | None:
        amount = fields.get(key)
        return None if amount is None else as_cents(round(amount, 2) if isinstance(amount, float) else amount)

    budgets = {cents("budget"), None if (most := cents("max_price")) is None else most + 1}
    wordings = fields.get("wordings", {})
    if not isinstance(wordings, Mapping):
        raise InputError(f"wordings must map requirements to the request's words, got {brief(wordings)}")
    return Goal(
        instruction,
        first_of(fields.get("kind", fields.get("query", "")), "kind"),
        tuple(first_of(value, "an attribute") for value in as_list(fields.get("attributes", []), "attributes")),
        tuple((as_text(group, "a group").lower(), first_of(value, "an option")) for group, value in pairs),
        min((budget for budget in budgets if budget not in (None, NO_BUDGET_DOLLARS * 100)), default=None),  # type: ignore[type-var]
        as_text(fields.get("product", ""), "product"),
        cents("min_price"),
        tuple(as_text(value, "what is unwanted") for value in as_list(fields.get("without", []), "without")),
        tuple(alternatives),
        tuple((as_text(value, "a requirement"), as_text(words, "a wording")) for value, words in wordings.items()),
    )


def requirements_record(goal: Goal) -> dict[str, Any]:
    """What `goal_from` reads, but for the budget. Keys that format 1 lacks are there only if they say something."""

    def stated(value: str) -> str | list[str]:
        return choices if len(choices := goal.choices(value)) > 1 else value

    options = [(group, stated(value)) for group, value in goal.options]
    is_named = all(group for group, _ in options) and len(dict(options)) == len(options)
    later = {
        "without": list(goal.unwanted),
        "min_price": None if goal.floor_cents is None else dollars(goal.floor_cents),
        "wordings": dict(goal.wordings),
    }
    return {
        "kind": stated(goal.kind),
        "attributes": list(map(stated, goal.attributes)),
        "options": dict(options) if is_named else [value for _, value in options],
    } | {key: value for key, value in later.items() if value}
