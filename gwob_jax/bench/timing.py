"""One way to time everything: leave out the first call, and give the median with its spread."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Measurement:
    case: str
    envs: int
    steps_per_second: float  # the median
    slowest: float
    fastest: float
    compile_seconds: float  # of the first call, beyond what a later one takes
    memory_bytes: int | None = None  # XLA's arguments, outputs and scratch, over all devices
    observation_bytes: int | None = None  # of one env's step


def time_calls(case: str, envs: int, call: Callable[[], object], steps: int, seconds: float = 1.0) -> Measurement:
    """`call` must wait for its own result, and makes `steps` steps. It is timed at least five times."""
    durations: list[float] = []
    while len(durations) < 6 or sum(durations[1:]) < seconds:
        start = time.perf_counter()
        call()
        durations.append(time.perf_counter() - start)
    first, *timed = durations
    median = statistics.median(timed)
    return Measurement(case, envs, steps / median, steps / max(timed), steps / min(timed), max(first - median, 0))
