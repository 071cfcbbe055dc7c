"""An id and its options to an env."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from gwob_jax import limits
from gwob_jax.checkout.family import Checkout
from gwob_jax.checkout.world import CheckoutWorld
from gwob_jax.core.env import Env
from gwob_jax.core.family import Family
from gwob_jax.core.state import Params
from gwob_jax.core.world import World
from gwob_jax.dom.config import ORIGINAL_ELEMENTS, Config, ShopSizes
from gwob_jax.errors import InputError, refuse_unknown_arguments, unknown
from gwob_jax.files.values import as_bool, as_float, as_int
from gwob_jax.forms.design.reading import difficulty_file, load_designs
from gwob_jax.forms.design.site import Design
from gwob_jax.forms.family import Forms, OriginalForms
from gwob_jax.forms.world import FormWorld
from gwob_jax.ids import CHECKOUT, CHECKOUT_V1, FORMS, MINIWOB, READING_IDS, SHOP, SHOP_GAMMA, SHOP_V1, SITES, ids_in
from gwob_jax.miniwob.looks import LOOK_GRAMS, SIZES
from gwob_jax.miniwob.tasks import instances, task_names
from gwob_jax.miniwob.words import POOLS
from gwob_jax.shop.catalog import worded
from gwob_jax.shop.catalog.products import Catalog, Goal
from gwob_jax.shop.catalog.reading import load_catalog
from gwob_jax.shop.design import load_shop_design
from gwob_jax.shop.family import Shop
from gwob_jax.shop.world import ShopWorld
from gwob_jax.shop_v1.world import ReadingWorld
from gwob_jax.sites.blueprint import Blueprint
from gwob_jax.sites.design.generator import LEVELS
from gwob_jax.sites.library import Library
from gwob_jax.sites.mix import MixedWorld
from gwob_jax.sites.proof import refuse_lost_sites
from gwob_jax.sites.sets import load_sites
from gwob_jax.sites.tables import Sizes
from gwob_jax.sites.world import SiteWorld

_REWARD_SETTINGS = [field.name for field in dataclasses.fields(Params) if field.default is not None]
_SHOP_REWARD = {
    "failure_reward": 0.0,
    "timestep_penalty": 0.0,
    "cyclic_action_penalty": 0.0,
    "shaping_gamma": SHOP_GAMMA,
    "terminal_potential": 0.0,
}
# Waiting never pays under these, whatever the discount. A failure costs nothing and forfeits no shaping, so there is
# nothing to put off, and every step costs a little.
_PAGE_REWARD = {"failure_reward": 0.0, "timestep_penalty": 0.002, "cyclic_action_penalty": 0.01}
DEFAULT_SETTINGS: dict[str, dict[str, Any]] = {
    FORMS: {},
    SHOP: _SHOP_REWARD,
    CHECKOUT: _SHOP_REWARD | {"max_steps_in_episode": 100},
    SITES: _PAGE_REWARD,
    MINIWOB: _PAGE_REWARD | {"max_steps_in_episode": 20},
    SHOP_V1: _PAGE_REWARD,
    CHECKOUT_V1: _PAGE_REWARD | {"max_steps_in_episode": 100},
}

_COMMON = ("observation", "elements", "use_conceptual", "max_elements", "step_limit", "encoding", *_REWARD_SETTINGS)
_FORM = ("designs", "difficulty", "max_fields", "max_decoys")
_SHOP = ("catalog", "shop", "split", "seed", "human_goals", "max_requirements")
_READING = ("catalog", "shop", "split", "seed", "human_goals", "step_limit", "encoding", *_REWARD_SETTINGS)
_CHECKOUT_SITES, _HELD_OUT_CHECKOUTS = 3000, 500
_INSTANCES = 50
_SITE_SIZES = {"max_elements": "elements", "max_controls": "cells", "max_fields": "rows"}
_OPTIONS = {
    FORMS: (*_COMMON, *_FORM, "a2perf_quirks"),
    SHOP: (*_COMMON, *_SHOP),
    CHECKOUT: (*_COMMON, *_FORM, *_SHOP),
    SITES: ("designs", "difficulty", "encoding", "copying", "step_limit", *_SITE_SIZES, *_REWARD_SETTINGS),
    MINIWOB: ("tasks", "instances", "split", "seed", "step_limit", *_REWARD_SETTINGS),
    SHOP_V1: _READING,
    CHECKOUT_V1: (*_READING, "designs"),
}


def make_env(env_id: str | Family, **options: Any) -> Env:
    """Without gymnax's base class, whose import takes seconds and starts JAX's backend."""
    if isinstance(env_id, Family):
        refuse_unknown_arguments(options, ("step_limit", *_REWARD_SETTINGS))
        return Env(type(env_id).__name__, World(env_id), reward_settings(FORMS, options))
    env_id, *others = ids = ids_in(env_id)
    if others:
        return _mixed_env(ids, options)
    options = _checked_options(env_id, options)
    settings = reward_settings(env_id, options)
    if env_id == FORMS:
        return Env(env_id, form_world(config_for(env_id, options), _designs(options, "train")), settings)
    if env_id == SITES:
        return _site_env(options, settings)
    if env_id == MINIWOB:
        return Env(env_id, _miniwob_world(options), settings)
    if env_id in READING_IDS:
        return _reading_env(env_id, options, settings)

    split, shop_design = options.get("split", "all"), load_shop_design(options.get("shop"), options.get("encoding"))
    sizes = ShopSizes(
        size_option(options, "max_requirements", ShopSizes.requirements, limits.REQUIREMENTS),
        shop_design.results_per_page,
        shop_design.max_results,
    )
    config = config_for(env_id, options, sizes)
    designs = _designs(options, "checkout-heldout" if split == "test" else "checkout") if env_id == CHECKOUT else []
    return Env(env_id, shop_world(config, designs, shop_design, *_catalog_and_goals(options)), settings)


def options_of_part(env_id: str, ids: Sequence[str], options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of a mix's options that go to one of its `ids`. Where Sites-v0 is among them, the designs are its alone."""
    names = set(_OPTIONS[env_id])
    if env_id != SITES and SITES in ids:
        names.discard("designs")
    return {name: value for name, value in options.items() if name in names}


def _mixed_env(ids: Sequence[str], options: Mapping[str, Any]) -> Env:
    """It has the longest of its parts' step limits."""
    given = {name: value for name, value in options.items() if value is not None}
    refuse_unknown_arguments(given, sorted({name for env_id in ids for name in _OPTIONS[env_id]}))
    envs = [make_env(env_id, **options_of_part(env_id, ids, given)) for env_id in ids]
    longest = max(envs, key=lambda env: env.settings["max_steps_in_episode"])
    return Env(",".join(ids), MixedWorld(envs), longest.settings)


def _catalog_and_goals(options: Mapping[str, Any]) -> tuple[Catalog, list[Goal]]:
    catalog = load_catalog(
        options.get("catalog"),
        seed=as_int(options.get("seed", 0), "seed"),
        human_goals=as_bool(options.get("human_goals", False), "human_goals"),
        encoding=options.get("encoding"),
    )
    if not (goals := catalog.goals_of(split := options.get("split", "all"))):
        raise InputError(f"{catalog.source}: has no goal in the split {split!r}")
    return catalog, goals


def _reading_env(env_id: str, options: Mapping[str, Any], settings: Mapping[str, Any]) -> Env:
    (catalog, goals), split = _catalog_and_goals({"catalog": worded.NAME, **options}), options.get("split")
    if split == "train":  # so that no search shows a held-out product
        catalog = dataclasses.replace(catalog, products=tuple(each for each in catalog.products if not each.held_out))
    sites: Sequence[Blueprint] = []
    if "designs" in options:
        sites = load_sites(options["designs"], options.get("encoding"))
        refuse_lost_sites(Env(SITES, SiteWorld(sites, Sizes()), DEFAULT_SETTINGS[SITES]), sites)
    elif env_id == CHECKOUT_V1:
        every = load_sites(f"level1:{_CHECKOUT_SITES}")
        sites = [every[i] for i in range(len(every)) if (i < _HELD_OUT_CHECKOUTS) == (split == "test")]
    steps_to_shop = settings["max_steps_in_episode"] // (2 if sites else 1)
    design = load_shop_design(options.get("shop"), options.get("encoding"))
    return Env(env_id, ReadingWorld(catalog, goals, design, sites, steps_to_shop), settings)


def _site_env(options: Mapping[str, Any], settings: Mapping[str, Any]) -> Env:
    if "difficulty" in options and "designs" in options:
        raise InputError("give designs or difficulty, not both")
    if (level := as_int(options.get("difficulty", 1), "difficulty")) not in LEVELS:
        raise InputError(f"difficulty must be from 1 to {LEVELS[-1]}, got {level}")
    source = options.get("designs", f"level{level}" if "difficulty" in options else "train")
    sites = load_sites(source, options.get("encoding"))
    most = {"elements": limits.SITE_ELEMENTS, "cells": limits.SITE_CELLS - 1, "rows": limits.ROWS - 1}
    # Cell 0 is the page, and row 0 the plain click.
    given: dict[str, Any] = {
        size: size_option(options, name, 0, most[size]) + (size != "elements")
        for name, size in _SITE_SIZES.items()
        if name in options
    }
    sizes = Sizes(**given, copying=as_bool(options.get("copying", False), "copying"))
    env = Env(SITES, SiteWorld(sites, sizes, given), settings)
    refuse_lost_sites(env, sites)
    return env


def _miniwob_world(options: Mapping[str, Any]) -> SiteWorld:
    if (split := options.get("split", "train")) not in ("train", "test"):
        raise unknown("split", split, ("train", "test"))
    count = size_option(options, "instances", _INSTANCES, limits.SITES)
    sites = instances(task_names(options.get("tasks")), count, f"{split} {as_int(options.get('seed', 0), 'seed')}")
    return SiteWorld(sites, SIZES, library=Library(POOLS, LOOK_GRAMS))


def form_world(config: Config, designs: Sequence[Design], least_pages: int = 64) -> FormWorld:
    return FormWorld((OriginalForms if config.quirks else Forms)(config), designs, least_pages)


def shop_world(config: Config, designs: Sequence[Design], *shop: Any, **options: Any) -> ShopWorld:
    """With `designs` it has a checkout. The other arguments are ShopWorld's."""
    if designs:
        return CheckoutWorld(Checkout(config), designs, *shop, **options)
    return ShopWorld(Shop(config), designs, *shop, **options)


def _checked_options(env_id: str, options: Mapping[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in options.items() if value is not None}
    for name in given.keys() - _OPTIONS[env_id]:
        if not any(name in names for names in _OPTIONS.values()):
            raise unknown("option", name, _OPTIONS[env_id])
        if given[name] is not False:
            raise InputError(f"{env_id} has no use for the option {name!r}")
    return given


def reward_settings(env_id: str, options: Mapping[str, Any]) -> dict[str, Any]:
    settings = DEFAULT_SETTINGS[env_id] | {
        name: as_float(options[name], name) for name in _REWARD_SETTINGS if name in options
    }
    limit = options.get("step_limit", settings.get("max_steps_in_episode", Params.max_steps_in_episode))
    return settings | {"max_steps_in_episode": size_option({"step_limit": limit}, "step_limit", 0, 2**31 - 1)}


def size_option(options: Mapping[str, Any], name: str, default: int, limit: int) -> int:
    size = as_int(options.get(name, default), name)
    if size < 1:
        raise InputError(f"{name} must be at least 1, got {size}")
    limits.check(name, size, limit)
    return size


def _is_second(options: Mapping[str, Any], name: str, choices: tuple[str, str]) -> bool:
    if (value := options.get(name, choices[0])) not in choices:
        raise InputError(f"{name} must be {choices[0]!r} or {choices[1]!r}, got {value!r}")
    return value == choices[1]


def config_for(env_id: str, options: Mapping[str, Any], shop: ShopSizes | None = None) -> Config:
    dense = _is_second(options, "observation", ("compact", "dense"))
    everything = _is_second(options, "elements", ("actionable", "all"))
    elements = ORIGINAL_ELEMENTS if dense or everything else Config.elements
    fields = Config.fields if env_id == FORMS else 16
    config = Config(
        elements=size_option(options, "max_elements", elements, limits.ELEMENTS),
        fields=0 if env_id == SHOP else size_option(options, "max_fields", fields, limits.ROWS),
        decoys=0 if env_id == SHOP else size_option(options, "max_decoys", Config.decoys, limits.ROWS),
        shop=shop,
        actionable=not everything,
        dense=dense,
        conceptual=as_bool(options.get("use_conceptual", False), "use_conceptual"),
        quirks=as_bool(options.get("a2perf_quirks", False), "a2perf_quirks"),
    )
    limits.check("rows and decoys together", config.cells, limits.CELLS)
    return config


def _designs(options: Mapping[str, Any], default: str) -> list[Design]:
    if "difficulty" not in options:
        return load_designs(options.get("designs", default), options.get("encoding"))
    if "designs" in options:
        raise InputError("give designs or difficulty, not both")
    return load_designs(difficulty_file(options["difficulty"]).stem)
