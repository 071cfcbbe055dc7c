"""What the learning studies share: train several seeds of each variant, then tabulate and plot them."""

import argparse
import json
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

import gwob_jax
from gwob_jax.cli.shared import use_a_cpu_device_per_core
from gwob_jax.render.plots import draw_curve

Panels = Mapping[str, Mapping[str, Mapping[str, Any]]]  # panel title -> variant name -> settings


def run_study(description: str, panels: Panels, metric: str, test_options: Mapping[str, Any]) -> None:
    """Plot `metric` over training, and print each seed's final success in the env that `test_options` give."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--out", type=Path, required=True, help="the picture")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies the number of steps")
    options = parser.parse_args()
    use_a_cpu_device_per_core()

    figure = Figure(figsize=(5 * len(panels), 3.6), layout="constrained")
    for axes, (title, variants) in zip(figure.subplots(1, len(panels)), panels.items(), strict=True):
        for name, settings in variants.items():
            scaled = {**settings, "steps": int(settings["steps"] * options.scale), "seeds": options.seeds}
            with tempfile.TemporaryDirectory() as folder:
                run = gwob_jax.train_policy(folder, progress=False, pictures=False, **scaled)
                draw_curve(axes, run.metrics, metric, name)
            env, params = run.policy.make_env(**test_options)
            rates = [gwob_jax.evaluate(policy, env, params).success_rate for policy in run.policies]
            print(
                json.dumps({"study": title, "variant": name, "steps": run.policy.step, "success": rates}),
                flush=True,
            )
        axes.set(title=title)
        axes.legend()
    figure.savefig(options.out, dpi=100)
