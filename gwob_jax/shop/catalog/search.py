"""BM25 search over a catalogue, set up as WebShop sets up Lucene."""

import functools
import logging
from collections.abc import Sequence

import numpy as np
import regex
import Stemmer

from gwob_jax.shop.catalog.phrases import STOP_WORDS, UNSPACED, fold
from gwob_jax.shop.catalog.products import Product

_PART = rf"[\w--[{UNSPACED}]]+"
# Like Unicode's word breaking, this keeps "10.5", "1,200" and "o'clock" whole.
_TOKEN = regex.compile(
    rf"[{UNSPACED}]|{_PART}(?:(?:(?<=\d)[.,](?=\d)|(?<=\p{{L}})[.'’](?=\p{{L}})){_PART})*", regex.VERSION1
)
_STEMMER = Stemmer.Stemmer("porter")


@functools.lru_cache(maxsize=1 << 18)
def _chunk_stems(chunk: str) -> tuple[str, ...]:
    words = (word.removesuffix("'s").removesuffix("’s") for word in _TOKEN.findall(fold(chunk)))
    return tuple(_STEMMER.stemWord(word) if len(word) > 2 else word for word in words if word not in STOP_WORDS)


def stems(text: str) -> list[str]:
    return [stem for chunk in text.split() for stem in _chunk_stems(chunk)]


def indexed_text(product: Product) -> str:
    options = ", and ".join(f"{group}: {', '.join(values)}" for group, values in product.options.items())
    return " ".join((product.title, product.description, *product.features[:1], options))


class SearchEngine:
    def __init__(self, products: Sequence[Product]) -> None:
        import bm25s  # here, since importing it starts JAX's backend, on the default device

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # it sets its own logger to DEBUG
        self._vocabulary: dict[str, int] = {"": 0}
        documents = [
            [self._vocabulary.setdefault(stem, len(self._vocabulary)) for stem in stems(indexed_text(product))] or [0]
            for product in products
        ]
        self._index = bm25s.BM25(k1=0.9, b=0.4, method="lucene", dtype="float64")
        self._index.index((documents, self._vocabulary), show_progress=False)

    def __call__(self, query: str, limit: int) -> np.ndarray:
        """Positions of the best matches, best first; ties go to the earlier product."""
        ids = [self._vocabulary[stem] for stem in stems(query) if stem in self._vocabulary]
        if not ids:
            return np.zeros(0, np.int32)
        scores = self._index.get_scores_from_ids(ids)
        hits = np.flatnonzero(scores > 0)
        # Rounding keeps the order in which equal terms were added from breaking a tie.
        scores = np.rint(scores[hits] * 1e6)
        best = np.flatnonzero(scores >= np.partition(scores, -limit)[-limit]) if len(hits) > limit else slice(None)
        return hits[best][np.argsort(-scores[best], kind="stable")[:limit]].astype(np.int32)
