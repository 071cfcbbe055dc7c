"""gwob bench"""

import argparse
import json
import sys
from typing import Any

from gwob_jax import limits
from gwob_jax.cli.shared import Commands, add_command, refuse_to_overwrite, use_a_cpu_device_per_core
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import write_text

_GROUPS = ("forms", "dense", "shop", "sites", "yardsticks", "ppo", "adapters", "browser")
_SIZES, _ACCELERATOR_SIZES = (32, 512, 2048, 8192), (1024, 16_384, 65_536, 262_144, 1_048_576)


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "bench", _bench, "measure steps per second beside Breakout-MinAtar")
    parser.set_defaults(no_cache=True)  # it reports how long compiling takes
    parser.add_argument("--only", nargs="+", choices=_GROUPS, default=_GROUPS, help="Breakout is always measured")
    parser.add_argument(
        "--envs", nargs="+", type=int, metavar="N", help=f"default: {_SIZES}, and more on an accelerator"
    )
    parser.add_argument("--seconds", type=float, default=0.5, help="the least time spent on a figure (default: 0.5)")
    parser.add_argument("--out", metavar="DIR", help="for the table, its JSON and a plot (default: a new one in runs/)")
    parser.add_argument("--force", action="store_true", help="replace the files of an earlier run in --out")
    parser.add_argument("--json", action="store_true", help="print JSON in place of the table")


def _bench(options: argparse.Namespace) -> None:
    if min(options.envs or _SIZES) < 1 or not 0 <= options.seconds <= 3600:
        raise InputError("--envs must be at least 1, and --seconds from 0 to 3600")
    limits.check("envs", max(options.envs or _SIZES), limits.ENVS)
    use_a_cpu_device_per_core()

    import jax

    from gwob_jax.bench.suite import CASES, run_benchmark
    from gwob_jax.render.plots import plot_throughput
    from gwob_jax.train.folder import default_folder

    folder = local_path(options.out) if options.out else default_folder("bench")
    for name in ("bench.json", "bench.md", "throughput.png"):
        refuse_to_overwrite(folder / name, options.force)
    folder.mkdir(parents=True, exist_ok=True)

    def show(result: Any) -> None:
        print(
            f"{result.case}, {result.envs:,} envs: {result.steps_per_second:,.0f} steps/s",
            file=sys.stderr,
            flush=True,
        )

    sizes = options.envs or (_SIZES if jax.default_backend() == "cpu" else _ACCELERATOR_SIZES)
    report = run_benchmark(options.only, sorted(set(sizes)), options.seconds, show)
    curves: dict[str, list[tuple[int, float]]] = {}
    for result in report["results"]:
        if result["case"] in CASES and CASES[result["case"]].actions == "random":
            curves.setdefault(result["case"], []).append((result["envs"], result["steps_per_second"]))
    machine = report["machine"]
    title = f"{machine['device']}, {machine['devices']} {machine['platform']} device(s), jax {machine['jax']}"
    write_text(folder / "bench.json", json.dumps(report, indent=2) + "\n")
    write_text(folder / "bench.md", text := _page(report))
    plot_throughput(curves, title, folder / "throughput.png")
    print(json.dumps(report, indent=2) if options.json else f"{text}\nThis page, JSON and a plot: {folder}")


def _page(report: dict[str, Any]) -> str:
    """Markdown that can be published as it is."""
    machine = dict(report["machine"])
    about = f"{machine.pop('device')}, {machine.pop('devices')} {machine.pop('platform')} device(s); "
    rows = [["At its best size", "Envs", "Steps/s", "Spread", "x Breakout", "Observation", "Compile", "Memory"]]
    for case, row in report["best"].items():
        rates = f"{row['steps_per_second']:,.0f}", f"{row['slowest']:,.0f} to {row['fastest']:,.0f}"
        ratio = f"{row['ratio_to_breakout']:.2g}" if row["ratio_to_breakout"] else ""
        size = f"{row['observation_bytes']:,} B" if row["observation_bytes"] else ""
        memory = f"{row['memory_bytes'] / 1e6:,.0f} MB" if row["memory_bytes"] else ""
        rows.append([case, f"{row['envs']:,}", *rates, ratio, size, f"{row['compile_seconds']:.1f} s", memory])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    rows.insert(1, ["-" * width for width in widths])
    table = "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)
    peak = f", and its peak was {report['peak_memory_bytes'] / 1e9:.1f} GB" if report["peak_memory_bytes"] else ""
    about += ", ".join(f"{name} {value}" for name, value in machine.items())
    fill = f"Memory fills at {report['fill_bytes_per_second'] / 1e9:.1f} GB/s{peak}."
    return f"{about}\n\n{table}\n\nA rate is summed over all the envs of its row. {fill}\n"
