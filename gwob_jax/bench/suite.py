"""What `gwob bench` measures, and its report."""

import dataclasses
import importlib.metadata
import os
import platform
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import gymnax
import jax

from gwob_jax.bench.interfaces import adapter_workloads, measure_browser
from gwob_jax.bench.steps import env_workload, fill_workload, ppo_workload, shapes_of, tree_bytes
from gwob_jax.bench.timing import Measurement, Workload, measure, time_in_turns
from gwob_jax.envs import APPS, CHECKOUT, CHECKOUT_V1, FORMS, MINIWOB, SHOP, SHOP_V1, SITES
from gwob_jax.errors import GwobWarning
from gwob_jax.train.settings import make_settings
from gwob_jax.version import VERSION

YARDSTICK = "Breakout-MinAtar"
_COPIES = 6  # of state and observation that a step may hold at once


class Case(NamedTuple):
    group: str
    env_id: str
    options: dict[str, Any]
    actions: str = "random"


def _with_each_actor(group: str, *env_ids: str, **options: Any) -> dict[str, Case]:
    cases = {}
    for env_id in env_ids:
        cases[env_id] = Case(group, env_id, options)
        cases |= {f"{env_id}, {actor}": Case(group, env_id, options, actor) for actor in ("valid", "expert", "learner")}
    return cases


_LEVEL = {"difficulty": 3}
CASES = {
    YARDSTICK: Case("yardsticks", YARDSTICK, {}),
    "CartPole-v1": Case("yardsticks", "CartPole-v1", {}),
    **_with_each_actor("forms", FORMS, **_LEVEL),
    "Forms-v0, all elements": Case("dense", FORMS, _LEVEL | {"elements": "all"}),
    "Forms-v0, dense": Case("dense", FORMS, _LEVEL | {"elements": "all", "observation": "dense"}),
    "Shop-v0, dense": Case("dense", SHOP, {"observation": "dense"}),
    **_with_each_actor("shop", SHOP, CHECKOUT, SHOP_V1, CHECKOUT_V1),
    **_with_each_actor("sites", SITES, MINIWOB, APPS),
    "MiniWoB-v0, joined": Case("sites", MINIWOB, {"fields": False, "parts": 6, "instances": 20}),
}


def _memory_budget() -> int:
    """Half of a device's memory for each device, or on a CPU a quarter of the machine's."""
    if limit := (jax.local_devices()[0].memory_stats() or {}).get("bytes_limit"):
        return limit // 2 * jax.local_device_count()
    return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 4 if hasattr(os, "sysconf") else 2**31


def _workloads(groups: Collection[str], sizes: Sequence[int], best_size: Callable[[str], int]) -> Iterator[Workload]:
    """An env's other actors are timed at the size that was best for it."""
    made: dict[str, Any] = {}
    for name, case in CASES.items():
        if case.group in groups or name == YARDSTICK:
            if case.actions != "random":
                if envs := best_size(case.env_id):
                    yield env_workload(name, made["env"], made["params"], envs, case.actions)
                continue
            made["env"], made["params"] = env, params = gymnax.make(case.env_id, **case.options)
            most = _memory_budget() // (_COPIES * tree_bytes(shapes_of(env, params)))
            fitting = [envs for envs in sizes if envs <= most]
            if left_out := sorted(set(sizes) - set(fitting)):
                warnings.warn(f"{name}: {left_out} envs would not fit in memory", GwobWarning, stacklevel=2)
            for envs in fitting:
                yield env_workload(name, env, params, envs)
    if "ppo" in groups:
        on_cpu, devices = jax.default_backend() == "cpu", jax.device_count()
        for per_device in (256,) if on_cpu else (4096, 16384):
            settings = make_settings({"num_envs": per_device * devices, **_LEVEL}, 0 if on_cpu else devices)
            yield ppo_workload("PPO on Forms-v0", settings)
        for network in ("page", "reader"):
            settings = make_settings({"env": MINIWOB, "network": network}, 0 if on_cpu else devices, devices)
            yield ppo_workload(f"PPO on {MINIWOB}, {network}", settings)
    if "adapters" in groups:
        yield from adapter_workloads()


def _processor() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    names = (
        (line for line in cpuinfo.read_text().splitlines() if line.startswith("model name")) if cpuinfo.exists() else ()
    )
    return next(iter(names), platform.processor()).rpartition(": ")[2]


def machine() -> dict[str, Any]:
    device = jax.local_devices()[0]
    return {
        "device": _processor() if device.platform == "cpu" else device.device_kind,
        "platform": device.platform,
        "devices": jax.local_device_count(),
        "cores": os.cpu_count(),
        "gwob_jax": VERSION,
        "runtime": " ".join(device.client.platform_version.split()),
        "python": platform.python_version(),
        **{name: importlib.metadata.version(name) for name in ("jax", "jaxlib", "gymnax", "flax", "numpy")},
    }


def peak_memory() -> int | None:
    """Bytes: the most that a device has held, or on a CPU this process."""
    if peak := (jax.local_devices()[0].memory_stats() or {}).get("peak_bytes_in_use"):
        return peak
    if sys.platform == "win32":
        return None
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def run_benchmark(
    groups: Collection[str], sizes: Sequence[int], seconds: float, on_result: Callable[[Measurement], None]
) -> dict[str, Any]:
    """Every measurement; then each case at its best number of envs again, in turns with the yardsticks."""
    results: list[Measurement] = []
    finalists: dict[str, tuple[float, Workload]] = {}
    for workload in _workloads(groups, sizes, lambda case: finalists[case][1].envs if case in finalists else 0):
        results.append(result := measure(workload, seconds))
        on_result(result)
        if result.steps_per_second > finalists.get(result.case, (0,))[0]:
            ready = dataclasses.replace(workload, compile_seconds=result.compile_seconds)
            finalists[result.case] = result.steps_per_second, ready
    fill, *finals = time_in_turns([fill_workload(), *(work for _, work in finalists.values())], 4 * seconds)
    for result in measure_browser() if "browser" in groups else ():
        on_result(result)
        results.append(result)
        finals.append(result)
    best, filled = {result.case: result for result in finals}, fill.steps_per_second

    def summary(result: Measurement) -> dict[str, Any]:
        share = result.steps_per_second * result.observation_bytes / filled if result.observation_bytes else None
        ratio = result.steps_per_second / best[YARDSTICK].steps_per_second if YARDSTICK in best else None
        return dataclasses.asdict(result) | {"ratio_to_breakout": ratio, "share_of_fill_rate": share}

    return {
        "machine": machine(),
        "fill_bytes_per_second": filled,
        "peak_memory_bytes": peak_memory(),
        "best": {case: summary(result) for case, result in best.items()},
        "results": [dataclasses.asdict(result) for result in results],
    }
