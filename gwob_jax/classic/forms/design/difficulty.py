"""How hard a design is."""

from typing import NamedTuple

from gwob_jax.classic.forms.design.site import Design


class Difficulty(NamedTuple):
    pages: int
    fields: int
    traps: int  # links that end the episode, over all pages
    steps: int  # the shortest solution, for a profile that matches no control's first value


def measure(design: Design) -> Difficulty:
    fields = len(design.fields())
    traps = sum(design.block(name).traps for page in design.pages for name in page)
    decoys_to_visit = sum(
        field is not None and field.key is None for field in (design.block(name).field for name in design.triggers())
    )
    return Difficulty(len(design.pages), fields, traps, fields + decoys_to_visit + len(design.pages))
