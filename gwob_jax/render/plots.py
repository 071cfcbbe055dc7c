"""Plots, drawn without pyplot so that they need no display and leave no global state."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from gwob_jax.files.writing import replacing

Lines = Iterable[Mapping[str, Any]]  # of metrics.jsonl

_POINTS = 80


def _save(figure: Figure, path: Any) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=path.suffix[1:].lower(), dpi=110)


def draw_curve(axes: Axes, lines: Lines, metric: str, label: str | None, style: str = "-") -> None:
    """The mean over seeds, in a band from the lowest to the highest. Each seed is first averaged over short spans."""
    by_seed: dict[int, list[tuple[int, float]]] = {}
    for line in lines:
        if line.get(metric) is not None:
            by_seed.setdefault(line["seed"], []).append((line["step"], line[metric]))
    curves = [
        np.array([part.mean(axis=0) for part in np.array_split(np.array(points), min(len(points), _POINTS))]).T
        for points in by_seed.values()
    ]
    if curves:
        steps = min(curves, key=lambda curve: curve[0, -1])[0]
        values = np.array([np.interp(steps, *curve) for curve in curves])
        label = f"{label}, {len(curves)} seeds" if label and len(curves) > 1 else label
        (mean,) = axes.plot(steps, values.mean(axis=0), style, label=label and label.replace("$", r"\$").lstrip("_"))
        axes.fill_between(steps, values.min(axis=0), values.max(axis=0), color=mean.get_color(), alpha=0.2, linewidth=0)
    axes.set(xlabel="env steps", ylabel=metric.replace("_", " "), ylim=(-0.02, 1.02) if "success" in metric else None)
    axes.xaxis.set_major_formatter(EngFormatter())
    axes.grid(visible=True, alpha=0.3)


def plot_learning_curve(metrics: Lines, title: str, path: Any) -> None:
    figure, lines = Figure(figsize=(9, 3.4), layout="constrained"), list(metrics)
    success, returns = figure.subplots(1, 2)
    draw_curve(success, lines, "success_rate", "training")
    draw_curve(success, lines, "mean_task_success", "mean over tasks")
    draw_curve(success, lines, "test_success_rate", "test sites", "o")
    draw_curve(returns, lines, "mean_return", None)
    success.set(ylabel="success rate")
    if success.lines:
        success.legend(loc="lower right")
    figure.suptitle(title)
    _save(figure, path)


def plot_curves(runs: Mapping[str, Lines], metric: str, path: Any) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for label, lines in runs.items():
        draw_curve(axes, lines, metric, label)
    axes.legend()
    _save(figure, path)


def plot_tasks(runs: Mapping[str, Lines], path: Any) -> None:
    """A panel for each run, with a strip for each task that shows its success over training. The hardest are last."""
    tables = {label: _success_by_task(lines) for label, lines in runs.items()}
    most_tasks = max(len(names) for _, names, _ in tables.values())
    figure = Figure(figsize=(7 * len(tables), 1.5 + 0.14 * most_tasks), layout="constrained")
    panels = figure.subplots(1, len(tables), squeeze=False)[0]
    for axes, (label, (steps, names, rates)) in zip(panels, tables.items(), strict=True):
        strips = axes.pcolormesh([0, *steps], np.arange(len(names) + 1), rates, vmin=0, vmax=1)
        axes.set_yticks(np.arange(len(names)) + 0.5, names, fontsize=7, parse_math=False)
        axes.set_title(label, parse_math=False)
        axes.set(xlabel="env steps")
        axes.xaxis.set_major_formatter(EngFormatter())
    figure.colorbar(strips, label="success rate", fraction=0.04, aspect=30)
    _save(figure, path)


def _success_by_task(lines: Lines) -> tuple[list[int], list[str], np.ndarray]:
    """The steps, the tasks from the hardest up, and their [tasks, steps] means over seeds. NaN is not yet played."""
    rates: dict[str, dict[int, list[float]]] = {}
    for line in lines:
        for name, rate in line.get("success_by_task", {}).items():
            rates.setdefault(name, {}).setdefault(line["step"], []).append(rate)
    steps = sorted({step for by_step in rates.values() for step in by_step})
    strips = {name: [np.mean(by_step.get(step, np.nan)) for step in steps] for name, by_step in rates.items()}
    names = sorted(strips, key=lambda name: np.nanmean(strips[name]))
    return steps, names, np.array([strips[name] for name in names]).reshape(len(names), len(steps))


def plot_throughput(curves: Mapping[str, Sequence[tuple[int, float]]], title: str, path: Any) -> None:
    """Steps per second against the number of envs, a line for each case."""
    figure = Figure(figsize=(10, 5.5), layout="constrained")
    axes = figure.subplots()
    for i, (name, points) in enumerate(curves.items()):
        axes.plot(
            *zip(*points, strict=True),
            marker="os^"[i // 10 % 3],
            linestyle=("-", "--", ":")[i // 10 % 3],
            markersize=4,
            label=name,
        )
    axes.set(xscale="log", yscale="log", xlabel="envs", ylabel="steps per second", title=title)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right center", fontsize=8)
    _save(figure, path)
