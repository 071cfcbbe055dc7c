"""Which goals the compiled searches can reach."""

import functools
from collections.abc import Callable
from operator import itemgetter
from typing import Any

import jax
import numpy as np

from gwob_jax.core.arrays import Table
from gwob_jax.shop.tables import ABSENT, Offer, Requirements, Task
from gwob_jax.shop.verifier import Advice, verify

_PAIRS_PER_CALL = 4096

_verify = jax.jit(jax.vmap(verify))


def _follow_advice(wanted: Requirements, offer: Offer) -> np.ndarray:
    """[pairs] bool: whether selecting what the verifier asks for leads it to say BUY."""
    selected = np.zeros(offer.option_term.shape, bool)
    while True:
        _, advice, option = jax.device_get(_verify(wanted, offer, selected))
        if not (selecting := advice == Advice.SELECT).any():
            return advice == Advice.BUY
        selected[selecting, option[selecting]] = True


def for_pairs(
    judge: Callable[[Requirements, Offer], Any], wanted: Requirements, offers: Offer, goals: np.ndarray, products: Table
) -> np.ndarray:
    """`judge`, which takes a batch, on each (goal, product) pair. All batches have one size, and so one trace."""
    answers = []
    for start in range(0, max(len(goals), 1), _PAIRS_PER_CALL):
        goal, product = (np.resize(ids[start : start + _PAIRS_PER_CALL], _PAIRS_PER_CALL) for ids in (goals, products))
        answers.append(judge(jax.tree.map(itemgetter(goal), wanted), jax.tree.map(itemgetter(product), offers)))
    return np.concatenate(answers)[: len(goals)]


# For each (goal, product) pair, whether the product can meet every requirement.
can_be_bought = functools.partial(for_pairs, _follow_advice)


def find_targets(tasks: Task, queries: Table, offers: Offer, results: np.ndarray) -> np.ndarray:
    """[goals] a right product that one of each goal's `queries` finds: its own if possible; else ABSENT."""
    everyone = np.arange(len(queries))
    is_found = np.array([(results[row] == own).any() for row, own in zip(queries, tasks.target, strict=True)])
    is_right = can_be_bought(tasks.wanted, offers, everyone, tasks.target)
    targets = np.where(is_found & is_right, tasks.target, ABSENT).astype(np.int32)

    lost = everyone[targets == ABSENT]
    candidates = [np.setdiff1d(results[queries[goal]], [ABSENT]) for goal in lost]
    goals = np.repeat(lost, [len(products) for products in candidates])
    products = np.concatenate([np.zeros(0, np.int32), *candidates])
    right = can_be_bought(tasks.wanted, offers, goals, products)
    targets[goals[right]] = products[right]
    return targets
