"""An observation of the real MiniWoB++ as one of MiniWoB-v0, with tables of its own."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from gwob_jax.core.state import Observation, Params
from gwob_jax.errors import InputError
from gwob_jax.miniwob.looks import LOOK_GRAMS, SIZES, look_for
from gwob_jax.miniwob.words import instruction_words
from gwob_jax.sites.library import Library
from gwob_jax.sites.sizes import Needs, check_needs, size_class
from gwob_jax.sites.tables import Page, SiteFlag, Tables


class Translation(NamedTuple):
    """Element i is the real observation's i-th, and row r its field r - 1."""

    observation: Observation
    params: Params  # its tables have only what a policy may read
    library: Library


def _packed(colour: Sequence[float]) -> int:
    return int.from_bytes(bytes(round(255 * float(part)) for part in colour))


def _row(values: Sequence[int], size: int, dtype: type = np.int32) -> Any:
    return np.pad(np.array(values, dtype), (0, size - len(values)))


def check_observation(real: Any) -> None:
    if not isinstance(real, Mapping) or not {"utterance", "fields", "dom_elements"} <= real.keys():
        raise InputError("expected an observation of MiniWoB++, with utterance, fields and dom_elements")


def translate(real: Mapping[str, Any], time_step: float = 0.0) -> Translation:
    elements, fields, words = real["dom_elements"], real["fields"], instruction_words(real["utterance"])
    check_needs(needs := Needs(len(elements), 1, 1 + len(fields), len(words)))
    sizes, library, depths = size_class(needs, SIZES), Library(look_grams=LOOK_GRAMS), {0: -1}
    looks, contents, flags, boxes = [], [], [], []
    for element in elements:
        depths[element["ref"]] = depth = depths[element["parent"]] + 1
        names, colours = (
            (element[name] for name in ("tag", "id", "classes")),
            (element["bg_color"], element["fg_color"]),
        )
        looks.append(library.look(look_for(*names, *map(_packed, colours), depth)))  # type: ignore[call-arg]
        contents.append(library.string(element["value"] or element["text"]))
        focused, tampered = element["flags"][:2]
        flags.append(SiteFlag.FOCUSED * bool(focused and depth) + SiteFlag.TOUCHED * bool(tampered))
        boxes.append(Page.pack_box([np.asarray(element[side]).item() for side in ("left", "top", "width", "height")]))
    content = _row(contents, sizes.elements)
    observation = {
        "look": _row(looks, sizes.elements),
        "content": content,
        "flags": _row(flags, sizes.elements, np.uint8),
        "box": _row(boxes, sizes.elements, np.uint32),
        "element_mask": np.arange(sizes.elements) < len(elements),
        "copy_mask": content > 0,
        "row_key": _row([0, *(library.string(key) for key, _ in fields)], sizes.rows),
        "row_value": _row([0, *(library.string(value) for _, value in fields)], sizes.rows),
        "row_mask": np.arange(sizes.rows) <= len(fields),
        "instruction": _row([library.string(word) for word in words], sizes.words),
        "time_step": np.array([time_step], np.float32),
    }
    tables = Tables.of_words(*library.tables(4 * sizes.elements))
    return Translation(observation, Params(tables=tables), library)
