"""A shop's screens, and the file that describes them."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gwob_jax import limits
from gwob_jax.core.arrays import Code
from gwob_jax.errors import InputError, located
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.files.documents import read_json
from gwob_jax.files.values import as_int, as_text, check_version, fields_of

FORMAT_VERSION = 1
TABS = ("description", "features", "reviews")
BUTTONS = ("search", "home", "back", "more", *TABS, "buy")


class Screen(Code):
    SEARCH = 0
    RESULTS = 1
    PRODUCT = 2
    TAB = 3
    FORM = 4  # the checkout


@dataclass(frozen=True)
class ShopDesign:
    name: str
    results_per_page: int
    max_results: int
    labels: Mapping[str, str]  # the text of each of BUTTONS

    def to_json(self) -> dict[str, Any]:
        return {"version": FORMAT_VERSION, **vars(self)}


def load_shop_design(source: Any = None, encoding: str | None = None) -> ShopDesign:
    """From a path or a dict. Whatever it leaves out is as in the bundled shop.json."""
    if isinstance(source, ShopDesign):
        return source
    fields = fields_of(read_json(DATA_DIR / "shop.json"))
    is_path = isinstance(source, str | os.PathLike)
    with located(str(source) if is_path else "shop"):
        own = fields_of(read_json(Path(source), encoding) if is_path else source or {}, allowed=fields)
        check_version(own, FORMAT_VERSION)
        labels = fields["labels"] | fields_of(own.get("labels", {}), allowed=BUTTONS)
        labels = {button: as_text(text, button) for button, text in labels.items()}
        if len({text.lower() for text in labels.values() if text}) < len(labels):
            raise InputError("every button needs a label of its own")
        fields |= own
        per_page, total = (as_int(fields[key], key) for key in ("results_per_page", "max_results"))
        if not 1 <= per_page <= total:
            raise InputError("results_per_page must be from 1 to max_results")
        limits.check("max_results", total, limits.OPTIONS)
        return ShopDesign(as_text(fields["name"], "name"), per_page, total, labels)
