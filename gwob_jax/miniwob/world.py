"""The host's side of MiniWoB-v0."""

import re
from typing import Any

from gwob_jax import limits
from gwob_jax.core.options import size_option
from gwob_jax.core.state import State
from gwob_jax.errors import InputError, counted, unknown
from gwob_jax.files.values import as_bool, as_int
from gwob_jax.miniwob.banks import MOST_PARTS, bank, tasks_in
from gwob_jax.miniwob.looks import LOOK_GRAMS, SIZES, WORD_SIZES
from gwob_jax.miniwob.tasks import TIERS
from gwob_jax.miniwob.wordings import STYLES
from gwob_jax.miniwob.words import POOLS
from gwob_jax.page.library import Library
from gwob_jax.sites.proof import refuse_lost_sites
from gwob_jax.sites.world import SiteWorld

_SPLITS = ("train", "test", "unseen")


class MiniWoBWorld(SiteWorld):
    """It takes the options of `make`."""

    tiers = TIERS

    def __init__(self, step_limit: int, tasks: Any = None, split: str = "train", seed: int = 0, **options: Any) -> None:
        if split not in _SPLITS:
            raise unknown("split", split, _SPLITS)
        has_fields = as_bool(options.get("fields", True), "fields")
        style = "original" if has_fields else "varied"
        lengths = range(1, 1 + size_option(options, "parts", 1, MOST_PARTS))
        if split == "unseen":
            style, lengths = "held-out", range(MOST_PARTS - 1, MOST_PARTS + 1)
        if (style := options.get("wordings", style)) not in STYLES:
            raise unknown("wordings", style, STYLES)
        count = size_option(options, "instances", 50, limits.SITES)
        sites = bank(tasks_in(tasks), count, lengths, style, f"{split} {as_int(seed, 'seed')}")
        super().__init__(sites, SIZES if has_fields else WORD_SIZES, library=Library(POOLS, LOOK_GRAMS))
        refuse_lost_sites(self, sites, step_limit)

    def task_stages(self) -> list[int]:
        return [int(name.split()[0]) - 1 if re.fullmatch(r"\d parts", name) else 0 for name in self.names]

    def contents(self) -> list[str]:
        return [counted(len(set(self.names)), "task"), counted(len(self.sites), "page")]

    def export_html(self, state: State) -> str:
        raise InputError("these tasks have real pages of their own; gwob eval --browser plays those")
