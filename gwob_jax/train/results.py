"""What a batch of episodes came to."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gwob_jax.core.state import Outcome

_Z = 1.959964  # of a 95% interval


def wilson_interval(wins: int, count: int) -> tuple[float, float]:
    rate, spread = wins / count, _Z**2 / count
    centre, half = rate + spread / 2, math.sqrt(spread * rate * (1 - rate) + spread**2 / 4)
    return max((centre - half) / (1 + spread), 0.0), min((centre + half) / (1 + spread), 1.0)


@dataclass(frozen=True)
class Evaluation:
    """Each is [episodes]."""

    tasks: np.ndarray  # the index of the site, or in a shop of the goal
    outcomes: np.ndarray
    returns: np.ndarray
    lengths: np.ndarray

    @property
    def success_rate(self) -> float:
        return float((self.outcomes == Outcome.SUCCESS).mean())

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval of the success rate."""
        return wilson_interval(int((self.outcomes == Outcome.SUCCESS).sum()), len(self.outcomes))

    def grouped(self, names: Sequence[str]) -> dict[str, "Evaluation"]:
        """Split by the name that `names` gives each task."""
        episodes: dict[str, list[int]] = {}
        for i in np.argsort(self.tasks, kind="stable"):
            episodes.setdefault(names[self.tasks[i]], []).append(i)
        return {name: Evaluation(*(column[rows] for column in vars(self).values())) for name, rows in episodes.items()}

    def summary(self) -> dict[str, Any]:
        names = ["timed_out", *(outcome.name.lower() for outcome in list(Outcome)[1:])]
        return {
            "success_rate": self.success_rate,
            "interval": self.interval,
            "mean_return": float(self.returns.mean()),
            "mean_length": float(self.lengths.mean()),
            "episodes": len(self.outcomes),
            "outcomes": {names[code]: int(n) for code, n in enumerate(np.bincount(self.outcomes)) if n},
        }
