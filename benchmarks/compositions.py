"""Wins against the number of joined tasks, for PPO on joined and on single tasks, with and without shaping.

    python benchmarks/compositions.py --out compositions.png --keep runs

No expert helps. `--keep` stores the four runs, so that `gwob eval --browser --pages` can play them.
"""

import argparse
import statistics
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

import gwob_jax

MOST_PARTS = 6
PPO = {"env": "MiniWoB-v0", "fields": False, "instances": 20, "imitation": "none", "minibatches": 8}
PPO |= {"learning_rate": 4e-3, "value_weight": 0.5}


def wins_by_parts(policy: object, env: object, params: object) -> list[float]:
    names = env.task_names(params)
    by_name = gwob_jax.evaluate(policy, env, params, episodes=len(names)).grouped(names)
    joined = [by_name.pop(f"{parts} parts").success_rate for parts in range(2, MOST_PARTS + 1)]
    return [statistics.fmean(each.success_rate for each in by_name.values()), *joined]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, required=True, help="the picture")
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--keep", type=Path, metavar="FOLDER")
    options = parser.parse_args()
    env, params = gwob_jax.make("MiniWoB-v0", tasks="all", fields=False, parts=MOST_PARTS, instances=4, split="test")
    policies = {"shipped: imitation, longer": gwob_jax.load_policy("miniwob-words")}
    with tempfile.TemporaryDirectory() as scratch:
        for tasks, parts in (("joined", MOST_PARTS), ("single", 1)):
            for reward, weight in (("shaped", 1), ("sparse", 0)):
                folder = (options.keep or Path(scratch)) / f"{tasks}-{reward}"
                settings = PPO | {"parts": parts, "shaping_weight": weight, "steps": options.steps}
                policies[f"PPO, {tasks}, {reward}"] = gwob_jax.train_policy(folder, pictures=False, **settings).policy

    figure = Figure(figsize=(6, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, policy in policies.items():
        rates = wins_by_parts(policy, env, params)
        print(f"{name}: {', '.join(f'{rate:.1%}' for rate in rates)}", flush=True)
        axes.plot(range(1, MOST_PARTS + 1), rates, "o--" if "sparse" in name else "o-", label=name)
    axes.set(xlabel="tasks that are joined", ylabel="held-out episodes won", ylim=(0, 1))
    axes.legend()
    figure.savefig(options.out, dpi=100)


if __name__ == "__main__":
    main()
