"""The host's side of MiniWoB-v0."""

from typing import Any

from gwob_jax import limits
from gwob_jax.core.options import size_option
from gwob_jax.core.state import State
from gwob_jax.errors import InputError, counted, unknown
from gwob_jax.files.values import as_int
from gwob_jax.miniwob.looks import LOOK_GRAMS, SIZES
from gwob_jax.miniwob.tasks import TIERS, instances, task_names
from gwob_jax.miniwob.words import POOLS
from gwob_jax.page.library import Library
from gwob_jax.sites.world import SiteWorld


class MiniWoBWorld(SiteWorld):
    """It takes the options of `make`."""

    tiers = TIERS

    def __init__(self, tasks: Any = None, split: str = "train", seed: int = 0, **options: Any) -> None:
        if split not in ("train", "test"):
            raise unknown("split", split, ("train", "test"))
        count = size_option(options, "instances", 50, limits.SITES)
        sites = instances(task_names(tasks), count, f"{split} {as_int(seed, 'seed')}")
        super().__init__(sites, SIZES, library=Library(POOLS, LOOK_GRAMS))

    def contents(self) -> list[str]:
        return [counted(len(set(self.names)), "task"), counted(len(self.sites), "page")]

    def export_html(self, state: State) -> str:
        raise InputError("these tasks have real pages of their own; gwob eval --browser plays those")
