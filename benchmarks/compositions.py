"""Wins against the number of joined tasks, for PPO on joined and on single tasks, with and without shaping.

    python benchmarks/compositions.py miniwob-words runs/single --out compositions.png

No expert helps those four runs. The policies that are named are scored beside them. Seven and eight parts are the split
`unseen`, whose lengths, pairs and wordings no training has.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

import gwob_jax
from gwob_jax.train.policy import Policy

MOST_PARTS, UNSEEN_PARTS = 6, (7, 8)
PPO = {"env": "MiniWoB-v0", "fields": False, "instances": 20, "imitation": "none", "minibatches": 8}
PPO |= {"learning_rate": 4e-3, "value_weight": 0.5}


def wins_by_parts(policy: Policy, envs: list[tuple]) -> list[float]:
    """Each task is played once. For one part, it is the mean over the tasks."""
    rates = {}
    for env, params in envs:
        names = env.task_names(params)
        by_name = gwob_jax.evaluate(policy, env, params, episodes=len(names)).grouped(names)
        rates |= {name: each.success_rate for name, each in by_name.items()}
    joined = [rates.pop(f"{parts} parts") for parts in (*range(2, MOST_PARTS + 1), *UNSEEN_PARTS)]
    return [statistics.fmean(rates.values()), *joined]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("policies", nargs="*", default=["miniwob-words"])
    parser.add_argument("--out", type=Path, required=True, help="the picture")
    parser.add_argument("--steps", type=int, default=300_000)
    options = parser.parse_args()
    held_out = {"tasks": "all", "fields": False, "instances": 4}
    envs = [
        gwob_jax.make("MiniWoB-v0", **held_out, split="test", parts=MOST_PARTS),
        gwob_jax.make("MiniWoB-v0", **held_out, split="unseen"),
    ]
    figure = Figure(figsize=(6.5, 4), layout="constrained")
    axes = figure.subplots()

    def score(name: str, policy: Policy, style: str) -> None:
        rates = wins_by_parts(policy, envs)
        print(f"{name}: {', '.join(f'{rate:.1%}' for rate in rates)}", flush=True)
        axes.plot(range(1, len(rates) + 1), rates, style, label=name)

    for policy in map(gwob_jax.load_policy, options.policies):
        teacher = "PPO" if policy.settings.imitation == "none" else "Imitation"
        tasks = "single" if policy.settings.parts == 1 else "joined"
        score(f"{teacher}, {tasks}, {policy.step / 1e6:.1f} M steps", policy, "s-")
    for tasks, parts in (("joined", MOST_PARTS), ("single", 1)):
        for reward, weight, style in (("shaped", 1, "o-"), ("sparse", 0, "o--")):
            settings = PPO | {"parts": parts, "shaping_weight": weight, "steps": options.steps}
            with tempfile.TemporaryDirectory() as folder:
                run = gwob_jax.train_policy(folder, pictures=False, progress=False, **settings)
            score(f"PPO, {tasks}, {reward}, {options.steps / 1e6:.1f} M steps", run.policy, style)
    axes.set(xlabel="tasks that are joined", ylabel="held-out episodes won", ylim=(0, 1))
    axes.legend(fontsize="small")
    figure.savefig(options.out, dpi=100)


if __name__ == "__main__":
    main()
