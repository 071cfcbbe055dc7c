"""Plots, drawn without pyplot so that they need no display and leave no global state."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

_MOST_POINTS = 2000


def plot_learning_curve(metrics: Iterable[Mapping[str, Any]], updates: int, title: str, path: Any) -> None:
    stride = max(updates // _MOST_POINTS, 1)
    curves: dict[tuple[str, int], list[tuple[int, float]]] = {}
    counts: dict[int, int] = {}
    for line in metrics:
        counts[line["seed"]] = count = counts.get(line["seed"], -1) + 1
        for name in ("success_rate", "mean_return", "test_success_rate"):
            if line.get(name) is not None and (count % stride == 0 or name == "test_success_rate"):
                curves.setdefault((name, line["seed"]), []).append((line["step"], line[name]))

    figure = Figure(figsize=(9, 3.4), layout="constrained")
    success, returns = figure.subplots(1, 2)
    for (name, seed), points in curves.items():
        is_test = name == "test_success_rate"
        axes = returns if name == "mean_return" else success
        label = ("test sites" if is_test else "training") if seed == min(counts) else None
        axes.plot(*zip(*points, strict=True), "o" if is_test else "-", color="C1" if is_test else "C0", label=label)
    success.set(ylabel="success rate", ylim=(-0.02, 1.02))
    returns.set(ylabel="mean return")
    for axes in (success, returns):
        axes.set(xlabel="env steps")
        axes.xaxis.set_major_formatter(EngFormatter())
        axes.grid(alpha=0.3)
    if curves:
        success.legend(loc="lower right")
    figure.suptitle(title)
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
