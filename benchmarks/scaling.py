"""How start-up, compiling, stepping and training grow with the input. Each figure comes from a fresh process."""

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from gwob_jax.classic.forms.design.generator import standard_site
from gwob_jax.classic.forms.design.writing import design_file_text
from gwob_jax.shop.catalog.generator import generate_catalog
from gwob_jax.shop.catalog.plain_files import catalog_file_text

FIRST_STEP = """
import jax, gwob_jax
env, params = gwob_jax.make("Forms-v0", difficulty=3)
keys = jax.random.split(jax.random.key(0), 1024)
_, states = jax.jit(jax.vmap(env.reset, (0, None)))(keys, params)
jax.block_until_ready(jax.jit(jax.vmap(env.step, (0, 0, 0, None)))(keys, states, states.time, params))
"""

ON_EVERY_CORE = """
from gwob_jax.cli.shared import use_a_cpu_device_per_core
use_a_cpu_device_per_core()
from gwob_jax.bench.steps import env_workload
from gwob_jax.bench.steps import ppo_workload
from gwob_jax.bench.suite import peak_memory
from gwob_jax.bench.timing import measure
from gwob_jax.bench.timing import time_in_turns
from gwob_jax.train.settings import CURRICULA
from gwob_jax.train.settings import make_settings
"""

COMPILE_AND_STEP = f"""{ON_EVERY_CORE}
import json, sys, time
env_id, option, path = sys.argv[1:]
start = time.perf_counter()
env = make_env(env_id, **{{option: path}})
params = env.default_params
figures = dict(compile_seconds=time.perf_counter() - start, peak_gigabytes=peak_memory() / 1e9)
usual = make_env(env_id, difficulty=3 if option == "designs" else None)
cases = dict(steps_per_second=(env, params), bundled=(usual, usual.default_params))
if option == "designs":  # the same tables and arithmetic, on rows that stay in the cache
    few = params.tables.replace(num_sites=params.tables.num_sites.clip(max=1000))
    cases["drawing_1000_sites"] = env, params.replace(tables=few)
workloads = [env_workload(name, *case, envs) for name, case in cases.items() for envs in (512, 2048)]
for result in time_in_turns(workloads, 3):
    figures[result.case] = max(result.steps_per_second, figures.get(result.case, 0))
if option == "catalog":
    settings = make_settings(dict(env=env_id, catalog=path))
    figures["ppo_steps_per_second"] = measure(ppo_workload("", settings)).steps_per_second
print(json.dumps({{name: round(value, 2) for name, value in figures.items()}}))
"""

CURRICULA = f"""{ON_EVERY_CORE}
workloads = [ppo_workload(name, make_settings(dict(curriculum=name))) for name in CURRICULA]
print({{result.case: round(result.steps_per_second) for result in time_in_turns(workloads, 3)}})
"""

LONG_RUN = """
import sys, gwob_jax
from gwob_jax.bench.suite import peak_memory
def note(line):
    if line["step"] // 128 in (500, 5000): print(f"{peak_memory() / 1e9:.3f} GB after {line['step'] // 128} updates")
small = dict(designs="code", num_envs=16, rollout_steps=8, checkpoint_every=128 * 100, eval_every=0)
gwob_jax.train_policy(sys.argv[1], steps=128 * 5000, callback=note, progress=False, pictures=False, **small)
"""

TEXT_SESSIONS = """
from gwob_jax.bench.interfaces import text_sessions
from gwob_jax.bench.suite import peak_memory
from gwob_jax.bench.timing import measure
print(f"{measure(text_sessions(256)).steps_per_second:,.0f} steps/s in {peak_memory() / 1e9:.2f} GB")
"""


def run(script: str, *arguments: str, **environment: str) -> str:
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, env=os.environ | environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def start_up(folder: Path) -> None:
    cache = {"JAX_COMPILATION_CACHE_DIR": str(folder / "cache"), "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0"}
    for name in ("cold", "warm"):
        start = time.perf_counter()
        run(FIRST_STEP, **cache)
        print(f"first batched step, {name} cache: {time.perf_counter() - start:.1f} s", flush=True)


def designs(folder: Path) -> None:
    rng, path = random.Random(0), folder / "designs.json"
    for count in (1_000, 10_000, 100_000):
        path.write_text(design_file_text([standard_site(rng, 3) for _ in range(count)]))
        print(f"{count:,} designs:", run(COMPILE_AND_STEP, "Forms-v0", "designs", str(path)), end="", flush=True)


def catalogues(folder: Path) -> None:
    path = folder / "catalog.json"
    for count in (10_000, 100_000):
        path.write_text(catalog_file_text(generate_catalog(count, goals=count // 10)), encoding="utf-8")
        print(f"{count:,} products:", run(COMPILE_AND_STEP, "Shop-v0", "catalog", str(path)), end="", flush=True)


def curricula(folder: Path) -> None:
    print("PPO steps/s by curriculum:", run(CURRICULA), end="", flush=True)


def memory(folder: Path) -> None:
    print("peak memory of a run:", run(LONG_RUN, str(folder / "run")), end="", flush=True)
    print("256 text sessions:", run(TEXT_SESSIONS), end="", flush=True)


if __name__ == "__main__":
    studies = {study.__name__: study for study in (start_up, designs, catalogues, curricula, memory)}
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or studies:
            studies[name](Path(scratch))
