"""Where a step's time goes on a CPU, operation by operation, in the workloads of `gwob bench`.

    taskset -c 0 python benchmarks/profiles.py Shop-v0 Forms-v0:learner ppo --top 10

On one core the operations run one after another, so their times add up to the step's. Tracing adds a little to
each, so take rates from `gwob bench`.
"""

import argparse
import re
import tempfile
from collections import Counter
from pathlib import Path

import gymnax
import jax

from gwob_jax.bench.steps import env_workload, ppo_workload
from gwob_jax.bench.suite import CASES
from gwob_jax.bench.timing import Workload
from gwob_jax.train.settings import make_settings

USUAL = ("Forms-v0", "Shop-v0", "Checkout-v0", "Sites-v0", "MiniWoB-v0", "Shop-v1", "Checkout-v1", "ppo")
# A fused loop counts as the first of these that it holds.
KINDS = {"Products": "dot", "Look-ups": "gather|scatter", "Reductions": "reduce(-window)?", "The rest": r"\w+"}
_CALLS = 5


def workload(case: str, envs: int) -> Workload:
    if case == "ppo":
        return ppo_workload(case, make_settings(CASES["Forms-v0"].options))
    env_id, _, actions = case.partition(":")
    return env_workload(case, *gymnax.make(env_id, **CASES[env_id].options), envs, actions or "random")


def nanoseconds(work: Workload) -> Counter[str]:
    """For each compiled operation, its time for one step of one env. Loops and calls only hold others."""
    work.call()
    with tempfile.TemporaryDirectory() as folder:
        with jax.profiler.trace(folder):
            for _ in range(_CALLS):
                work.call()
        trace = jax.profiler.ProfileData.from_file(str(next(Path(folder).rglob("*.xplane.pb"))))
    spent: Counter[str] = Counter()
    for event in (event for plane in trace.planes for line in plane.lines for event in line.events):
        if (name := dict(event.stats).get("hlo_op")) and not re.match("while|call|cond", name):
            spent[name] += event.duration_ns / (_CALLS * work.steps)
    return spent


def described(program: str) -> dict[str, tuple[str, str]]:
    """The kind and the result's shape of each operation, from the program's text."""
    bodies = dict(re.findall(r"^%(\S+) \(.*?\{\n(.*?)^\}", program, re.MULTILINE | re.DOTALL))
    found = {}
    for name, line in re.findall(r"%(\S+) = (.*)", program):
        body = "".join(bodies.get(called, "") for called in re.findall(r"calls=%([\w.-]+)", line)) or f" {line}"
        kind = next(kind for kind, codes in KINDS.items() if re.search(rf"[ -](?:{codes})\(", body))
        found[name] = kind, re.split(r"[{ ]", line)[0]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=USUAL, help="ID, ID:valid, ID:learner, ID:expert or ppo")
    parser.add_argument("--envs", type=int, default=512)
    parser.add_argument("--top", type=int, default=0, help="also list this many of the slowest operations")
    options = parser.parse_args()
    print(f"| Case | ns a step | Operations | The largest | {' | '.join(KINDS)} |\n{'|---' * (4 + len(KINDS))}|")
    for case in options.cases:
        work = workload(case, options.envs)
        spent, about = nanoseconds(work), described(work.compiled.as_text())
        parts = [max(spent.values()), *(sum(t for op, t in spent.items() if about[op][0] == kind) for kind in KINDS)]
        shares = " | ".join(f"{part / spent.total():.0%}" for part in parts)
        print(f"| {case} | {spent.total():,.0f} | {len(spent)} | {shares} |", flush=True)
        for name, time in spent.most_common(options.top):
            print(f"    {time:7.1f} ns  {name}  {' '.join(about[name])}")


if __name__ == "__main__":
    main()
