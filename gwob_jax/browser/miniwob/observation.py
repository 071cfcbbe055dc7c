"""An observation of the real MiniWoB++ as one of MiniWoB-v0, with tables of its own."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import jax.numpy as jnp
import numpy as np

from gwob_jax.core.state import Observation, Params
from gwob_jax.errors import InputError
from gwob_jax.miniwob.looks import LOOK_GRAMS, SIZES, WORD_SIZES, look_for
from gwob_jax.page.library import Library
from gwob_jax.page.seen import Element, Seen, observation_of_page
from gwob_jax.page.sizes import Needs, check_needs, size_class
from gwob_jax.page.spans import instruction_words, rows_of
from gwob_jax.page.tables import PageTables, SiteFlag


class Translation(NamedTuple):
    """Element i is the real observation's i-th, and row r its field or word r - 1."""

    observation: Observation
    params: Params  # its tables have only what a policy may read
    library: Library
    seen: Seen


def _packed(colour: Sequence[float]) -> int:
    return int.from_bytes(bytes(round(255 * float(part)) for part in colour))


def _element(slot: int, real: Mapping[str, Any], depth: int) -> Element:
    look = look_for(
        real["tag"], real["id"], real["classes"], _packed(real["bg_color"]), _packed(real["fg_color"]), depth
    )
    is_focused, was_clicked = real["flags"][:2]
    flags = SiteFlag.TOUCHED if was_clicked else SiteFlag(0)
    if is_focused and depth > 0:  # the body has the focus when nothing else does
        flags |= SiteFlag.FOCUSED
    box = tuple(np.asarray(real[side]).item() for side in ("left", "top", "width", "height"))
    return Element(slot, look, real["value"] or real["text"], flags, box)


def check_observation(real: Any) -> None:
    if not isinstance(real, Mapping) or not {"utterance", "fields", "dom_elements"} <= real.keys():
        raise InputError("expected an observation of MiniWoB++, with utterance, fields and dom_elements")


def translate(real: Mapping[str, Any], time_step: float = 0.0, in_words: bool = False) -> Translation:
    """With `in_words`, its fields are not read."""
    elements, words = real["dom_elements"], instruction_words(real["utterance"])
    fields = rows_of(real["utterance"]) if in_words else real["fields"]
    check_needs(needs := Needs(len(elements), 1, 1 + len(fields), len(words)))
    sizes = size_class(needs, WORD_SIZES if in_words else SIZES)
    library, depths, page = Library(look_grams=LOOK_GRAMS), {0: -1}, []
    for slot, element in enumerate(elements):
        depths[element["ref"]] = depths[element["parent"]] + 1
        page.append(_element(slot, element, depths[element["ref"]]))
    seen = Seen(words, dict(enumerate(fields, 1)), page, sizes.elements, sizes.rows, in_words)
    observation = observation_of_page(seen, sizes, library) | {"time_step": jnp.array([time_step], jnp.float32)}
    return Translation(observation, Params(tables=PageTables(*library.tables(4 * sizes.elements))), library, seen)
