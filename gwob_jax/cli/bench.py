"""gwob bench"""

import argparse
import json
import sys
from typing import Any

from gwob_jax import limits
from gwob_jax.cli.shared import add_command, use_a_cpu_device_per_core
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path

_GROUPS = ("forms", "dense", "shop", "sites", "yardsticks", "ppo", "adapters", "browser")
_SIZES = (1, 32, 512, 2048, 8192, 65536)


def add_commands(commands: Any) -> None:
    parser = add_command(
        commands, "bench", _bench, "measure steps per second beside Breakout-MinAtar, in a few minutes"
    )
    parser.add_argument("--only", nargs="+", choices=_GROUPS, default=_GROUPS, help="Breakout is always measured")
    parser.add_argument("--envs", nargs="+", type=int, default=_SIZES, metavar="N", help=f"default: {_SIZES}")
    parser.add_argument("--seconds", type=float, default=0.5, help="the least time spent on a figure (default: 0.5)")
    parser.add_argument("--out", metavar="DIR", help="for bench.json and throughput.png (default: a new one in runs/)")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def _bench(options: argparse.Namespace) -> None:
    if min(options.envs) < 1 or not 0 <= options.seconds <= 3600:
        raise InputError("--envs must be at least 1, and --seconds from 0 to 3600")
    limits.check("envs", max(options.envs), limits.ENVS)
    use_a_cpu_device_per_core()

    from gwob_jax.bench.suite import CASES, run_benchmark
    from gwob_jax.render.plots import plot_throughput
    from gwob_jax.train.folder import default_folder

    folder = local_path(options.out) if options.out else default_folder("bench")
    folder.mkdir(parents=True, exist_ok=True)

    def show(result: Any) -> None:
        print(
            f"{result.case}, {result.envs:,} envs: {result.steps_per_second:,.0f} steps/s",
            file=sys.stderr,
            flush=True,
        )

    report = run_benchmark(options.only, sorted(set(options.envs)), options.seconds, show)
    curves: dict[str, list[tuple[int, float]]] = {}
    for result in report["results"]:
        if result["case"] in CASES:
            curves.setdefault(result["case"], []).append((result["envs"], result["steps_per_second"]))
    machine = report["machine"]
    title = f"{machine['device']}, {machine['devices']} {machine['platform']} device(s), jax {machine['jax']}"
    (folder / "bench.json").write_text(json.dumps(report, indent=2) + "\n")
    plot_throughput(curves, title, folder / "throughput.png")
    print(json.dumps(report, indent=2) if options.json else f"{title}\n{_table(report)}\nJSON and plot: {folder}")


def _table(report: dict[str, Any]) -> str:
    lines = [
        f"{'at its best size':<24}{'envs':>7}{'steps/s':>13}{'spread':>27}"
        f"{'x Breakout':>11}{'of fill':>9}{'compile':>9}{'memory':>10}"
    ]
    for case, row in report["best"].items():
        spread = f"{row['slowest']:,.0f} to {row['fastest']:,.0f}"
        ratio = f"{row['ratio_to_breakout']:.3g}" if row["ratio_to_breakout"] else ""
        fill = f"{row['share_of_fill_rate']:.0%}" if row["share_of_fill_rate"] else ""
        memory = f"{row['memory_bytes'] / 1e6:,.0f} MB" if row["memory_bytes"] else ""
        lines.append(
            f"{case:<24}{row['envs']:>7,}{row['steps_per_second']:>13,.0f}{spread:>27}{ratio:>11}{fill:>9}"
            f"{row['compile_seconds']:>7.1f} s{memory:>10}"
        )
    peak = f"; peak memory {report['peak_memory_bytes'] / 1e9:.1f} GB" if report["peak_memory_bytes"] else ""
    return "\n".join([*lines, f"Memory fills at {report['fill_bytes_per_second'] / 1e9:.1f} GB/s{peak}"])
