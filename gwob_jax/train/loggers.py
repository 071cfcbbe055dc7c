"""Callbacks that show a run's metrics as they come."""

import sys
import time
from collections.abc import Mapping
from typing import Any

from gwob_jax.errors import InputError, needs_extra

_SECONDS_BETWEEN_LINES = 3


class Progress:
    def __init__(self, total_steps: int, seed: int) -> None:
        self._total, self._seed, self._printed_at = total_steps, seed, float("-inf")
        self._over_tasks: float | None = None

    def __call__(self, metrics: Mapping[str, Any]) -> None:
        if metrics["seed"] != self._seed:
            return
        tested, self._over_tasks = metrics.get("test_success_rate"), metrics.get("mean_task_success", self._over_tasks)
        is_due = time.monotonic() - self._printed_at >= _SECONDS_BETWEEN_LINES or metrics["step"] >= self._total
        if not is_due and tested is None:
            return
        self._printed_at = time.monotonic()
        parts = [f"{metrics['step']:>12,} steps {min(metrics['step'] / self._total, 1):4.0%}"]
        if metrics["episodes"]:
            parts.append(f"success {metrics['success_rate']:6.1%}  return {metrics['mean_return']:6.2f}")
        parts.append(f"{metrics['steps_per_second']:>9,.0f} steps/s")
        if self._over_tasks is not None:
            parts.append(f"mean over tasks {self._over_tasks:.1%}")
        if tested is not None:
            parts.append(f"test sites {tested:.1%}")
        print("  ".join(parts), file=sys.stdout, flush=True)


class TensorBoard:
    def __init__(self, folder: Any) -> None:
        try:
            from tensorboardX import SummaryWriter
        except ImportError:
            raise InputError(needs_extra("logging to TensorBoard", "tensorboard")) from None
        self._new_writer, self._folder = SummaryWriter, folder
        self._writers: dict[int, Any] = {}

    def __call__(self, metrics: Mapping[str, Any]) -> None:
        seed, step = metrics["seed"], metrics["step"]
        if seed not in self._writers:
            self._writers[seed] = self._new_writer(str(self._folder / f"seed-{seed}"), purge_step=step)
        by_task = {f"success_by_task/{task}": rate for task, rate in metrics.get("success_by_task", {}).items()}
        for name, value in {**metrics, **by_task}.items():
            if value is not None and name not in ("seed", "step", "success_by_task"):
                self._writers[seed].add_scalar(name, value, step)

    def close(self) -> None:
        for writer in self._writers.values():
            writer.close()
