"""The replicas' worlds, from the options of `make`."""

from collections.abc import Mapping, Sequence
from typing import Any

from gwob_jax import limits
from gwob_jax.classic.checkout.family import Checkout
from gwob_jax.classic.checkout.world import CheckoutWorld
from gwob_jax.classic.dom.config import ORIGINAL_ELEMENTS, Config
from gwob_jax.classic.forms.bank import sizes_to_fit
from gwob_jax.classic.forms.design.reading import difficulty_file, load_designs
from gwob_jax.classic.forms.design.site import Design
from gwob_jax.classic.forms.family import Forms, OriginalForms
from gwob_jax.classic.forms.world import FormWorld
from gwob_jax.classic.shop.family import Shop
from gwob_jax.classic.shop.world import ShopWorld
from gwob_jax.core.options import size_option
from gwob_jax.errors import InputError
from gwob_jax.files.values import as_bool
from gwob_jax.shop.catalog.reading import catalog_and_goals
from gwob_jax.shop.design import load_shop_design
from gwob_jax.shop.places import ShopSizes

_CHECKOUT_FIELDS = 16


def forms(**options: Any) -> FormWorld:
    designs, options = _designs(options, "train")
    return form_world(config_for(options), designs)


def shop(**options: Any) -> ShopWorld:
    return _shop([], options)


def checkout(**options: Any) -> ShopWorld:
    return _shop(*_designs(options, "checkout-heldout" if options.get("split") == "test" else "checkout"))


def _shop(designs: Sequence[Design], options: Mapping[str, Any]) -> ShopWorld:
    design = load_shop_design(options.get("shop"), options.get("encoding"))
    requirements = size_option(options, "max_requirements", ShopSizes.requirements, limits.REQUIREMENTS)
    sizes = ShopSizes(requirements, design.results_per_page, design.max_results)
    return shop_world(config_for(options, sizes, has_forms=bool(designs)), designs, design, *catalog_and_goals(options))


def form_world(config: Config, designs: Sequence[Design], least_pages: int = 64) -> FormWorld:
    return FormWorld((OriginalForms if config.quirks else Forms)(config), designs, least_pages)


def shop_world(config: Config, designs: Sequence[Design], *shop: Any, **options: Any) -> ShopWorld:
    """With `designs` it has a checkout. The other arguments are ShopWorld's."""
    if designs:
        return CheckoutWorld(Checkout(config), designs, *shop, **options)
    return ShopWorld(Shop(config), designs, *shop, **options)


def _is_second(options: Mapping[str, Any], name: str, choices: tuple[str, str]) -> bool:
    if (value := options.get(name, choices[0])) not in choices:
        raise InputError(f"{name} must be {choices[0]!r} or {choices[1]!r}, got {value!r}")
    return value == choices[1]


def config_for(options: Mapping[str, Any], shop: ShopSizes | None = None, has_forms: bool = True) -> Config:
    dense = _is_second(options, "observation", ("compact", "dense"))
    everything = _is_second(options, "elements", ("actionable", "all"))
    elements = ORIGINAL_ELEMENTS if dense or everything else Config.elements
    fields = _CHECKOUT_FIELDS if shop else Config.fields
    config = Config(
        elements=size_option(options, "max_elements", elements, limits.ELEMENTS),
        fields=size_option(options, "max_fields", fields, limits.ROWS) if has_forms else 0,
        decoys=size_option(options, "max_decoys", Config.decoys, limits.ROWS) if has_forms else 0,
        shop=shop,
        actionable=not everything,
        dense=dense,
        conceptual=as_bool(options.get("use_conceptual", False), "use_conceptual"),
        quirks=as_bool(options.get("a2perf_quirks", False), "a2perf_quirks"),
    )
    limits.check("rows and decoys together", config.cells, limits.CELLS)
    return config


def _designs(options: dict[str, Any], default: str) -> tuple[list[Design], dict[str, Any]]:
    """Also the options, with sizes that hold those designs if `grow_to_fit` is among them."""
    source = difficulty_file(options["difficulty"]).stem if "difficulty" in options else options.get("designs", default)
    designs = load_designs(source, None if "difficulty" in options else options.get("encoding"))
    if options.get("grow_to_fit"):
        return designs, options | sizes_to_fit(designs, options.get("elements") != "all")
    return designs, options
