"""A task is a list of requirement rows. Success is all of them, and the potential is their weighted share."""

import functools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax import limits
from gwob_jax.core import cpu
from gwob_jax.core.arrays import Code, is_one_of
from gwob_jax.core.state import Outcome, Params

DUMMY_KEY = "_dummy"  # of row 0, which asks for nothing
MOST_ROWS = 255  # each count takes a byte of one sum


class RowKind(Code):
    """What a requirement row asks for.

    Example:
        is_field = observation["row_kind"] == gwob_jax.RowKind.FIELD  # [R] bool
    """

    NONE = 0
    FIELD = 1
    KIND = 2
    ATTRIBUTE = 3
    OPTION = 4
    PRICE = 5
    FLOOR = 6  # the least price
    UNWANTED = 7
    EITHER = 8  # it does as well as the next row, which gets the verdict
    UNTOUCHED = 9  # that nothing else has changed


class Verdict(Code):
    """What the verifier finds of one requirement. `info["verdicts"]` has one for each.

    Example:
        assert gwob_jax.Verdict.MET == 1
    """

    NONE = 0  # the row asks for nothing
    MET = 1
    FAILED = 2
    PENDING = 3  # not selected yet, not filled yet, or no product is open


class Rows(NamedTuple):
    """The verifier's view of a scene. Each is [R].

    `Rows.of(met, pending, kind)` makes one from a bool for each requirement.

    Example:
        rows = gwob_jax.Rows.of(jax.numpy.array([True, False]))
    """

    kind: Array  # uint8 RowKind
    verdict: Array  # uint8 Verdict
    credited: Array  # bool: it counts toward the potential

    @classmethod
    def of(cls, met: Array, pending: ArrayLike = True, kind: ArrayLike = RowKind.FIELD) -> "Rows":
        """An unmet row has failed unless it is `pending`. A row of kind 0 is padding."""
        kind = jnp.broadcast_to(jnp.asarray(kind, jnp.uint8), met.shape)
        unmet = jnp.where(pending, jnp.uint8(Verdict.PENDING), jnp.uint8(Verdict.FAILED))
        verdict = jnp.where(met, jnp.uint8(Verdict.MET), unmet)
        return cls(kind, jnp.where(kind != RowKind.NONE, verdict, jnp.uint8(Verdict.NONE)), met)


# The kinds that are counted together, the setting that weighs them, and their mistake, from the least grave up.
_CLASSES = (
    ((RowKind.FIELD,), None, Outcome.WRONG_FIELD),
    ((RowKind.OPTION,), "option_weight", Outcome.OPTION_MISSED),
    ((RowKind.KIND, RowKind.ATTRIBUTE, RowKind.UNWANTED, RowKind.FLOOR), "attribute_weight", Outcome.WRONG_ATTRIBUTE),
    ((RowKind.PRICE,), "price_weight", Outcome.OVER_BUDGET),
    ((RowKind.UNTOUCHED,), None, Outcome.HARM),
)


def _counts(kind: Array, classes: Sequence[tuple[RowKind, ...]], *masks: ArrayLike) -> Iterator[list[Array]]:
    """For each mask, its rows in each class. A count takes a byte, and as many as fit share one sum."""
    one = sum(jnp.where(is_one_of(kind, *members), jnp.int32(1 << 8 * i), 0) for i, members in enumerate(classes))
    starts = range(0, 33 - 8 * len(classes), 8 * len(classes))
    for first in range(0, len(masks), len(starts)):
        together = list(zip(masks[first:], starts, strict=False))
        total = jnp.sum(sum(jnp.where(mask, one << start, 0) for mask, start in together), dtype=jnp.int32)
        yield from ([total >> start + 8 * i & 0xFF for i in range(len(classes))] for _, start in together)


def joined_rows(parts: Sequence[Rows]) -> Rows:
    return jax.tree.map(lambda *columns: functools.reduce(cpu.joined, columns), *parts)


def judge(parts: Sequence[Rows], kinds: Collection[RowKind], params: Params) -> tuple[Array, Array]:
    """The potential, and the Outcome that submitting now would have. `kinds` are those that the rows can have.

    A product at or over budget earns no potential at all.
    """
    limits.check("requirement rows", sum(len(rows.kind) for rows in parts), MOST_ROWS)
    classes = [each for each in _CLASSES if not set(each[0]).isdisjoint(kinds)]
    members = [each[0] for each in classes]
    by_part = (list(_counts(rows.kind, members, True, rows.verdict != Verdict.MET, rows.credited)) for rows in parts)
    counts = jax.tree.map(lambda first, *rest: sum(rest, first), *by_part)
    earned = most = jnp.float32(0)
    outcome = jnp.uint8(Outcome.SUCCESS)
    for (_, setting, mistake), asked, unmet, credited in zip(classes, *counts, strict=True):
        weight = jnp.asarray(getattr(params, setting) if setting else 1, jnp.float32)
        earned, most = earned + weight * credited, most + weight * asked
        outcome = jnp.where(unmet > 0, jnp.uint8(mistake), outcome)
    return jnp.where(outcome == Outcome.OVER_BUDGET, 0, earned) / jnp.maximum(most, 1e-9), outcome
