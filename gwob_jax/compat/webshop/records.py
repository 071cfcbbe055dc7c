"""Products and goals as the dicts that programs for WebShop read."""

from typing import Any

from gwob_jax.shop.catalog.goals import NO_BUDGET_DOLLARS, requirements_record
from gwob_jax.shop.catalog.products import Catalog, Goal, Product


def product_record(product: Product) -> dict[str, Any]:
    options = {group: list(values) for group, values in product.options.items()}
    return {
        "asin": product.id,
        **dict.fromkeys(("name", "Title"), product.title),
        **dict.fromkeys(("full_description", "Description"), product.description),
        **{name: list(product.features) for name in ("small_description", "BulletPoints")},
        "Attributes": list(product.labels),
        "Reviews": [{"body": review} for review in product.reviews],
        "Rating": product.rating or "N.A.",
        "Price": product.listed_price or product.price,
        "pricing": [product.cents / 100],
        "options": options,
        "customization_options": {group: [{"value": value} for value in values] for group, values in options.items()},
        "query": product.kind,
        **_categories(product),
    }


def _categories(product: Product) -> dict[str, str]:
    department = product.department or product.category.partition("›")[0].strip()
    return {"category": department, "product_category": product.category}


def goal_record(goal: Goal, catalog: Catalog, weight: float = 1) -> dict[str, Any]:
    product = catalog.product(goal.product) if goal.product else Product("", "", 0)
    stated = requirements_record(goal)
    return {
        "asin": goal.product,
        "name": product.title,
        **_categories(product),
        "query": stated.pop("kind"),
        "attributes": stated.pop("attributes"),
        "goal_options": stated.pop("options"),
        **stated,
        "price_upper": NO_BUDGET_DOLLARS if goal.budget_cents is None else goal.budget_cents / 100,
        "instruction_text": goal.instruction,
        "weight": weight,
    }
