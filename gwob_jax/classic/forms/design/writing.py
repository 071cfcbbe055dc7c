"""Designs to design files."""

import json
from collections.abc import Sequence

from gwob_jax.classic.forms.design.reading import FORMAT_VERSION
from gwob_jax.classic.forms.design.site import Design


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def design_file_text(designs: Sequence[Design]) -> str:
    """One site a line. Without primitives of their own the file is a bare list, which A2Perf reads too."""
    records = [design.to_json() for design in designs]
    shared: dict[str, object] = {}
    for record in records:
        own = record.get("primitives", {})
        if all(shared.get(name, definition) == definition for name, definition in own.items()):
            shared |= record.pop("primitives", {})
    sites = "[\n" + ",\n".join(map(_compact, records)) + "\n]"
    if not shared:
        return sites + "\n"
    primitives = ",\n".join(f"{_compact(name)}:{_compact(shared[name])}" for name in sorted(shared))
    return f'{{"version":{FORMAT_VERSION},\n"primitives":{{\n{primitives}\n}},\n"sites":{sites}}}\n'
