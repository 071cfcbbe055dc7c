"""gwob plot"""

import argparse
from pathlib import Path
from typing import Any

from gwob_jax.cli.shared import Commands, add_command, add_output, output_path
from gwob_jax.errors import InputError
from gwob_jax.files.paths import run_path

_METRICS = (
    "success_rate", "mean_task_success", "success_by_task", "test_success_rate", "mean_return", "mean_length",
    "entropy", "policy_loss", "value_loss",
)  # fmt: skip


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "plot", _plot, "compare the learning curves of runs")
    parser.add_argument("runs", nargs="+", metavar="RUN", help="folders; those that differ by seed alone share a curve")
    parser.add_argument("--metric", choices=_METRICS, default=_METRICS[0], help="default: %(default)s")
    add_output(parser, "curves.png", "PNG, SVG or PDF")


def _plot(options: argparse.Namespace) -> None:
    from gwob_jax.render.plots import plot_curves, plot_tasks
    from gwob_jax.train.folder import RunFolder

    if (path := output_path(options)).suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"{path}: a plot is written as .png, .svg or .pdf")
    labels: dict[str, str] = {}
    curves: dict[str, list[dict[str, Any]]] = {}
    names = [Path(run).resolve().name for run in options.runs]
    for run, name in zip(options.runs, names, strict=True):
        folder = RunFolder(run_path(run))
        if not (settings := folder.saved_settings()):
            raise InputError(f"{run}: is not a run's folder")
        if not (lines := [line for line in folder.read_metrics() if line.get(options.metric) is not None]):
            raise InputError(f"{run}: has no {options.metric} yet")
        label = labels.setdefault(repr(settings | {"seed": 0, "seeds": 0}), name if names.count(name) == 1 else run)
        curves.setdefault(label, []).extend(lines)
    if options.metric == "success_by_task":
        plot_tasks(curves, path)
    else:
        plot_curves(curves, options.metric, path)
    print(path)
