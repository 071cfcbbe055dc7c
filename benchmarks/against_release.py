"""Today's step and PPO rates over those of the released commit, timed in turns. Run it in a git checkout."""

import contextlib
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

RELEASE = "88fdb4e"
ROOT = Path(__file__).resolve().parent.parent
ROUNDS, SECONDS = 15, 0.4

# It runs under either version, and times a case whenever its name arrives.
WORKER = """
import inspect, json, sys, time
from gwob_jax.cli.shared import use_a_cpu_device_per_core
use_a_cpu_device_per_core()
import gwob_jax
from gwob_jax.bench.steps import env_workload, ppo_workload
from gwob_jax.train.settings import make_settings

def own_labels(count):
    def site(i):
        boxes = {f"box{k}": dict(type="text", label=f"l{i}x{k}", key=f"l{i}x{k}", values=["a"]) for k in range(4)}
        return dict(action=list(boxes), action_page=[0] * 4, primitives=boxes)
    return [site(i) for i in range(count // 4)]

def workload(kind, env_id, options):
    if "own_labels" in options:
        options = dict(designs=own_labels(options["own_labels"]))
    if kind == "step":
        return env_workload("", *gwob_jax.make(env_id, **options), 2048)
    settings = make_settings(dict(env=env_id, **options))
    needs_env = "env" in inspect.signature(ppo_workload).parameters
    return ppo_workload("", settings, *([gwob_jax.make(env_id, **settings.env_options())[0]] if needs_env else []))

made = {}
for line in sys.stdin:
    *case, seconds = json.loads(line)
    if line not in made:
        made = {line: workload(*case)}
        made[line].call()
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < seconds:
        made[line].call()
        calls += 1
    print(calls * made[line].steps / (time.perf_counter() - start), flush=True)
"""

CASES = {
    "Forms-v0": ("step", "Forms-v0", {"difficulty": 3}),
    "Shop-v0": ("step", "Shop-v0", {}),
    "Checkout-v0": ("step", "Checkout-v0", {}),
    "PPO on Forms-v0": ("ppo", "Forms-v0", {}),
    "PPO on Shop-v0": ("ppo", "Shop-v0", {}),
    "PPO on Checkout-v0": ("ppo", "Checkout-v0", {}),
    "PPO on replayed levels": ("ppo", "Forms-v0", {"curriculum": "replay"}),
    "PPO on 4,000 labels": ("ppo", "Forms-v0", {"own_labels": 4_000}),
    "PPO on 16,000 labels": ("ppo", "Forms-v0", {"own_labels": 16_000}),
}


def unpack_release(folder: Path) -> None:
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def start_worker(source: Path) -> subprocess.Popen[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    return subprocess.Popen([sys.executable, "-c", WORKER], cwd=source, **pipes)


def compare(workers: list[subprocess.Popen[str]], name: str) -> None:
    request = json.dumps([*CASES[name], SECONDS])
    for worker in workers:  # both compile at once, and that round is left out
        print(request, file=worker.stdin)
    for worker in workers:
        worker.stdout.readline()

    def rate(worker: subprocess.Popen[str]) -> float:
        print(request, file=worker.stdin)
        return float(worker.stdout.readline())

    rounds = [list(map(rate, workers)) for _ in range(ROUNDS)]
    released, today = map(statistics.median, zip(*rounds, strict=True))
    ratio = statistics.median(now / then for then, now in rounds)
    print(f"{name}: {today:,.0f} steps/s, {ratio:.2f} of the release's {released:,.0f}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
        unpack_release(Path(folder))
        workers = [stack.enter_context(start_worker(source)) for source in (Path(folder), ROOT)]
        for name in sys.argv[1:] or CASES:
            compare(workers, name)
