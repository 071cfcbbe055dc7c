"""The objects that A2Perf's class hands out: its vocabulary and its raw state."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gwob_jax.classic.dom.snapshot import Element, Snapshot
from gwob_jax.core.rows import DUMMY_KEY
from gwob_jax.core.vocabulary import Vocabulary, tokenize


class LocalVocabulary:
    """`local_vocab` maps words to the ids in observations: our own, or those of a shared vocabulary."""

    def __init__(self, own: Vocabulary, shared: Any = None) -> None:
        self._own, self._shared = own, shared
        self._shared_ids: dict[str, int] = {}
        self._translation, self._translated_words = np.zeros(0, np.int32), 0

    @property
    def max_vocabulary_size(self) -> int:
        return self._own.size if self._shared is None else self._shared.max_vocabulary_size

    @property
    def local_vocab(self) -> dict[str, int]:
        if self._shared is None:
            return self._own.ids
        if self._translated_words != len(self._own.ids):
            self._shared_ids = dict(self._shared.add_to_vocabulary(list(self._own.ids)))
            self._translation = np.zeros(self._own.size, np.int32)
            self._translation[list(self._own.ids.values())] = [self._shared_ids[word] for word in self._own.ids]
            self._translated_words = len(self._own.ids)
        return self._shared_ids

    def add_to_vocabulary(self, words: Iterable[str]) -> dict[str, int]:
        self._own.add(words)
        return self.local_vocab

    def get_global_vocabulary(self) -> Any:
        return self._own.ids if self._shared is None else self._shared.get_global_vocabulary()

    def __getitem__(self, word: str) -> int:
        return self.local_vocab[word]

    def __contains__(self, word: str) -> bool:
        return word in self.local_vocab

    def __len__(self) -> int:
        return len(self.local_vocab)

    def translate(self, ids: np.ndarray) -> np.ndarray:
        return ids if self._shared is None or not self.local_vocab else self._translation[ids]


class ProfileFields:
    """The profile as strings, sorted by key after the dummy row, so that a position is an action's row."""

    def __init__(self, profile: Mapping[str, str | bool]) -> None:
        self._values = {DUMMY_KEY: "", **{key: str(value) for key, value in profile.items()}}
        self.keys, self.values = list(self._values), list(self._values.values())

    def __getitem__(self, key: str) -> str:
        return self._values[key]

    def __len__(self) -> int:
        return len(self._values)

    def __repr__(self) -> str:
        return f"ProfileFields({self._values})"


@dataclass(frozen=True)
class RawState:
    utterance: str
    fields: ProfileFields
    tokens: list[str]
    dom: Element
    dom_elements: list[Element]  # children before parents


def raw_state_of(shot: Snapshot, profile: Mapping[str, str | bool]) -> RawState:
    utterance, body = json.dumps(profile), shot.elements[0]
    return RawState(utterance, ProfileFields(profile), tokenize(utterance), body, list(body.children_first()))
