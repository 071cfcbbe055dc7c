"""Tables of distinct strings, each stored once as a row of token ids."""

import copy
from collections.abc import Iterable
from typing import Self

import numpy as np

from gwob_jax.core.vocabulary import Vocabulary, tokenize

_LARGEST_STEP = 1 << 14


def capacity(count: int, least: int = 16) -> int:
    """`count`, rounded up so that similar banks have one shape and so share a trace."""
    if count > _LARGEST_STEP:
        return -(-count // _LARGEST_STEP) * _LARGEST_STEP
    return max(least, 1 << (count - 1).bit_length())


def padded(values: np.ndarray, least: int = 16, fill: int = 0) -> np.ndarray:
    """`values` with its first axis filled up to `capacity`."""
    missing = capacity(len(values), least) - len(values)
    return np.pad(values, [(0, missing)] + [(0, 0)] * (values.ndim - 1), constant_values=fill)


def ragged(
    rows: Iterable[Iterable[int]], width: int | None = None, fill: int = 0, dtype: type = np.int32
) -> np.ndarray:
    """[rows, width], filled on the right. By default the width is the least power of two that fits."""
    lists = [list(row) for row in rows]
    lengths = np.fromiter(map(len, lists), np.int64, len(lists))
    width = capacity(int(lengths.max(initial=1)), least=1) if width is None else width
    table: np.ndarray = np.full((len(lists), width), fill, dtype)
    table[np.arange(width) < lengths[:, None]] = [value for row in lists for value in row]
    return table


class Strings:
    """Gives each distinct string the next id. The empty string is 0."""

    def __init__(self, width: int, least: int) -> None:
        self.width, self._least = width, least
        self.ids: dict[str, int] = {"": 0}
        self.strings = [""]
        self._rows = np.zeros((0, width), np.int32)

    def __len__(self) -> int:
        return len(self.strings)

    def copy(self) -> Self:
        twin = copy.copy(self)
        twin.ids, twin.strings = self.ids.copy(), self.strings.copy()
        return twin

    def add(self, text: str) -> int:
        id = self.ids.get(text)
        if id is None:
            id = self.ids[text] = len(self.strings)
            self.strings.append(text)
        return id

    def tokens(self, vocabulary: Vocabulary) -> np.ndarray:
        """[capacity, width] int32. A row keeps the first `width` tokens, as the original's does."""
        if new := [tokenize(text)[: self.width] for text in self.strings[len(self._rows) :]]:
            vocabulary.add({word for row in new for word in row})
            rows = ragged((map(vocabulary.ids.__getitem__, row) for row in new), self.width)
            self._rows = np.concatenate([self._rows, rows])
        return padded(self._rows, self._least)


def split_into_rows(text: str, width: int) -> list[str]:
    """A long text as strings of at most `width` tokens each."""
    tokens = tokenize(text)
    return [" ".join(tokens[start : start + width]) for start in range(0, len(tokens), width)]
