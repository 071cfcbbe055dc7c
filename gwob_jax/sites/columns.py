"""Tables that grow while a bank is compiled."""

from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np

from gwob_jax.core.strings import capacity


class Numbering(dict[Any, int]):
    """A key that is new gets the next number."""

    def __missing__(self, key: Any) -> int:
        self[key] = len(self)
        return self[key]


class Rows:
    """A table that grows by rows of any length, and is padded once its width is known."""

    def __init__(self) -> None:
        self.values, self.lengths = array("q"), array("i")

    def __len__(self) -> int:
        return len(self.lengths)

    def add(self, row: Sequence[int]) -> None:
        self.values.extend(row)
        self.lengths.append(len(row))

    def table(self, width: int, least: int, dtype: Any = np.int32, fill: int = 0) -> np.ndarray:
        table = np.full((capacity(len(self), least), width), fill, dtype)
        table[: len(self)][np.arange(width) < np.asarray(self.lengths)[:, None]] = self.values
        return table
