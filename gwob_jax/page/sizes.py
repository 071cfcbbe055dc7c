"""What a site needs, and the size class that holds it."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from gwob_jax import limits
from gwob_jax.core.strings import capacity
from gwob_jax.page.spans import LONGEST_SPAN
from gwob_jax.page.tables import SiteFlag


@dataclass(frozen=True)
class Sizes:
    """The static half of an env of pages. Equal sizes share one trace."""

    elements: int = 64
    cells: int = 32
    rows: int = 24  # row 0 is empty, and stands for a plain click
    words: int = 16
    copying: bool = False  # whether an action can enter another element's content
    in_words: bool = False  # whether the rows are the instruction's words, of which an action can enter a span
    boxes: bool = False
    flags: int = sum(SiteFlag)  # those that are observed
    pools: int = 0

    @property
    def first_span(self) -> int:
        """The sources of an action are the rows, then the elements, and then the spans."""
        return self.rows + (self.elements if self.copying else 0)

    @property
    def spans(self) -> int:
        return (LONGEST_SPAN - 1) * self.rows if self.in_words else 0

    @property
    def sources(self) -> int:
        return self.first_span + self.spans


class Needs(NamedTuple):
    elements: int
    cells: int
    rows: int
    words: int


MOST = Needs(limits.SITE_ELEMENTS, limits.SITE_CELLS, limits.ROWS, limits.TOKENS)
_NAMES = ("elements on a page", "controls and other cells", "rows, or words to type from", "words of the instruction")


def check_needs(needs: Needs, most: Iterable[int] = MOST) -> None:
    for name, needed, limit in zip(_NAMES, needs, most, strict=True):
        limits.check(name, needed, limit)


def size_class(needs: Needs, least: Sizes) -> Sizes:
    """`least`, with each size that is too small doubled until it is not."""
    grown = {}
    for name, needed, limit in zip(Needs._fields, needs, MOST, strict=True):
        size = getattr(least, name)
        grown[name] = min(size * capacity(-(-needed // size), 1), limit) if needed > size else size
    return replace(least, **grown)  # type: ignore[arg-type]
