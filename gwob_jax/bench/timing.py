"""One way to time everything: leave out the first call, and give the median with its spread."""

import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

_ROUNDS = 5


@dataclass(frozen=True)
class Workload:
    case: str
    envs: int
    call: Callable[[], object]  # it must wait for its own result
    steps: int  # in one call
    compile_seconds: float | None = None  # if it was compiled ahead of the first call
    memory_bytes: int | None = None
    observation_bytes: int | None = None
    compiled: Any = None  # the program, for a profile to read


@dataclass(frozen=True)
class Measurement:
    case: str
    envs: int
    steps_per_second: float  # the median
    slowest: float
    fastest: float
    compile_seconds: float  # or what the first call took beyond a later one
    memory_bytes: int | None = None  # XLA's arguments, outputs and scratch, over all devices
    observation_bytes: int | None = None  # of one env's step


def _duration(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def _summary(work: Workload, first: float, timed: list[float]) -> Measurement:
    median = statistics.median(timed)
    rate, slowest, fastest = (work.steps / duration for duration in (median, max(timed), min(timed)))
    compile_seconds = max(first - median, 0) if work.compile_seconds is None else work.compile_seconds
    sizes = work.memory_bytes, work.observation_bytes
    return Measurement(work.case, work.envs, rate, slowest, fastest, compile_seconds, *sizes)


def time_in_turns(workloads: Sequence[Workload], seconds: float = 1.0) -> list[Measurement]:
    """Each gets `seconds`, over five rounds, so that a machine whose speed drifts still gives fair ratios."""
    firsts = [_duration(work.call) for work in workloads]
    timed: list[list[float]] = [[] for _ in workloads]
    for _ in range(_ROUNDS):
        for work, durations in zip(workloads, timed, strict=True):
            end = time.perf_counter() + seconds / _ROUNDS
            durations.append(_duration(work.call))
            while time.perf_counter() < end:
                durations.append(_duration(work.call))
    return list(map(_summary, workloads, firsts, timed))


def measure(workload: Workload, seconds: float = 1.0) -> Measurement:
    return time_in_turns([workload], seconds)[0]
