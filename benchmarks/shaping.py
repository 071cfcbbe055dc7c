"""Learning by PPO with and without the verifier's shaping, by steps and by seconds.

    python benchmarks/shaping.py --out shaping.png
    python benchmarks/shaping.py Shop-v0 Checkout-v0 --steps 4000000 --out shops.png

Every task is drawn as often as any other, so that the two curves count the same episodes. The seconds leave out
compiling, which is the same for both.
"""

import argparse
import itertools
import tempfile
from pathlib import Path

from matplotlib.figure import Figure

import gwob_jax
from gwob_jax.cli.shared import use_a_cpu_device_per_core
from gwob_jax.render.plots import draw_curve
from gwob_jax.train.settings import make_settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("envs", nargs="*", default=["MiniWoB-v0", "Sites-v0", "Shop-v1"])
    parser.add_argument("--out", type=Path, required=True, help="the picture")
    parser.add_argument("--steps", type=int, default=500_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    use_a_cpu_device_per_core()

    figure = Figure(figsize=(4 * len(options.envs), 6), layout="constrained")
    columns = figure.subplots(2, len(options.envs), squeeze=False).T
    for env_id, (by_steps, by_seconds) in zip(options.envs, columns, strict=True):
        settings = make_settings({"env": env_id, "steps": options.steps, "seed": options.seed, "curriculum": "bank"})
        for name, weight in (("shaped", 1), ("sparse", 0)):
            lines: list[dict] = []
            with tempfile.TemporaryDirectory() as folder:
                given = settings.to_json() | {"shaping_weight": weight}
                run = gwob_jax.train_policy(folder, callback=lines.append, progress=False, pictures=False, **given)
            seconds = itertools.accumulate(settings.steps_per_update / line["steps_per_second"] for line in lines[1:])
            timed = [line | {"step": time} for line, time in zip(lines[1:], seconds, strict=True)]
            draw_curve(by_steps, lines, "success_rate", name)
            draw_curve(by_seconds, timed, "success_rate", name)
            rate = gwob_jax.evaluate(run.policy, *run.policy.make_env()).success_rate
            print(f"{env_id}, {name}: {rate:.1%} of held-out episodes after {timed[-1]['step']:.0f} s", flush=True)
        by_steps.set(title=env_id)
        by_steps.legend()
        by_seconds.set(xlabel="seconds")
    figure.savefig(options.out, dpi=90)


if __name__ == "__main__":
    main()
