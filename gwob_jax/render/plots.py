"""Plots, drawn without pyplot so that they need no display and leave no global state."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

Lines = Iterable[Mapping[str, Any]]  # of metrics.jsonl

_POINTS = 80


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
    draw_curve(success, lines, "test_success_rate", "test sites", "o")
    draw_curve(returns, lines, "mean_return", None)
    success.set(ylabel="success rate")
    if success.lines:
        success.legend(loc="lower right")
    figure.suptitle(title)
    figure.savefig(path, dpi=110)


def plot_curves(runs: Mapping[str, Lines], metric: str, path: Any) -> None:
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for label, lines in runs.items():
        draw_curve(axes, lines, metric, label)
    axes.legend()
    figure.savefig(path, dpi=110)


def plot_throughput(curves: Mapping[str, Sequence[tuple[int, float]]], title: str, path: os.PathLike[str]) -> None:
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
    figure.savefig(path, dpi=110)
