"""Words, their ids and their hashes."""

import functools
import hashlib
import re
from collections.abc import Iterable

import numpy as np

NULL = "NULL"  # id 0 pads; tokens are lower-case, so no word can be mistaken for it
ORIGINAL_SIZE = 15_000

_TOKEN = re.compile(r"\w+|[^\w\s]")


def tokenize(text: str) -> list[str]:
    """gMiniWoB's rule: full stops vanish, and other marks are tokens of their own."""
    return _TOKEN.findall(text.replace(".", " ").lower())


@functools.lru_cache(maxsize=1 << 16)
def word_hash(word: str) -> int:
    """32 bits that are the same in every process and release. Policies embed this, never the id."""
    return int.from_bytes(hashlib.blake2b(word.encode(errors="replace"), digest_size=4).digest(), "little")


class Vocabulary:
    """An invertible map from words to ids below `size`.

    An id is the word's hash, moved on past a taken place. The bundled words go in first and in
    sorted order, so they have the same ids in every bank; other words nearly always do.
    """

    def __init__(self) -> None:
        self.size = ORIGINAL_SIZE
        self.ids = {NULL: 0}
        self._taken = {0}

    def add(self, words: Iterable[str]) -> None:
        new = sorted(set(words) - self.ids.keys())
        while len(self.ids) + len(new) > 0.9 * self.size:
            self.size *= 2
        for word in new:
            id = word_hash(word) % self.size
            while id in self._taken:
                id = (id + 1) % self.size
            self._taken.add(id)
            self.ids[word] = id

    def hashes(self) -> np.ndarray:
        """[size] uint32, 0 where no word has the id."""
        table = np.zeros(self.size, np.uint32)
        table[list(self.ids.values())[1:]] = [word_hash(word) for word in list(self.ids)[1:]]
        return table
