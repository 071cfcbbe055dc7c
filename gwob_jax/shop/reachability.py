"""Which goals the compiled searches can reach."""

import jax
import numpy as np

from gwob_jax.core.arrays import Table
from gwob_jax.dom import tables
from gwob_jax.shop.tables import Offer, Requirements, Task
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


def can_be_bought(wanted: Requirements, offers: Offer, goals: np.ndarray, products: Table) -> np.ndarray:
    """For each (goal, product) pair, whether the product can meet every requirement."""
    answers = [np.zeros(0, bool)]
    for start in range(0, len(goals), _PAIRS_PER_CALL):
        goal, product = (np.resize(ids[start : start + _PAIRS_PER_CALL], _PAIRS_PER_CALL) for ids in (goals, products))
        rows = jax.tree.map(lambda x, i=goal: x[i], wanted), jax.tree.map(lambda x, i=product: x[i], offers)
        answers.append(_follow_advice(*rows))
    return np.concatenate(answers)[: len(goals)]


def find_targets(tasks: Task, queries: Table, offers: Offer, results: np.ndarray) -> np.ndarray:
    """[goals] a right product that one of each goal's `queries` finds: its own if possible; else ABSENT."""
    everyone = np.arange(len(queries))
    is_found = np.array([(results[row] == own).any() for row, own in zip(queries, tasks.target, strict=True)])
    is_right = can_be_bought(tasks.wanted, offers, everyone, tasks.target)
    targets = np.where(is_found & is_right, tasks.target, tables.ABSENT).astype(np.int32)

    lost = everyone[targets == tables.ABSENT]
    candidates = [np.setdiff1d(results[queries[goal]], [tables.ABSENT]) for goal in lost]
    goals = np.repeat(lost, [len(products) for products in candidates])
    products = np.concatenate([np.zeros(0, np.int32), *candidates])
    right = can_be_bought(tasks.wanted, offers, goals, products)
    targets[goals[right]] = products[right]
    return targets
