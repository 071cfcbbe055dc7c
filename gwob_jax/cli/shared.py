"""What several subcommands need."""

import argparse
import contextlib
import itertools
import math
import os
import platform
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import platformdirs

from gwob_jax.envs import ENVS, SITES
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import write_text

TEXT_MODES = ("text", "text_rich", "react", "react_paper", "verifier")
_MOST_CPU_DEVICES = 16

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"


def add_command(
    commands: Commands, name: str, run: Callable[[argparse.Namespace], int | None], help: str
) -> argparse.ArgumentParser:
    parser = commands.add_parser(name, help=help, description=help[0].upper() + help[1:] + ".")
    parser.set_defaults(run=run)
    parser.add_argument("--no-cache", action="store_true", help="compile afresh, and keep no compiled program")
    return parser


def seed(text: str) -> int:
    if not 0 <= int(text) < 2**31:
        raise argparse.ArgumentTypeError("must be from 0 to 2147483647")
    return int(text)


def add_task_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--env", choices=ENVS)
    parser.add_argument("--designs", metavar="FILE", help="a design file, or a bundled name such as code or login:3")
    parser.add_argument("--catalog", metavar="FILE", help="a catalogue")
    add_encoding(parser)
    parser.add_argument("--seed", type=seed, default=0)


def add_text_env_options(parser: argparse.ArgumentParser, about: str) -> None:
    """For `text_env_options`, which also reads --designs, --catalog, --encoding, --split and --step-limit."""
    parser.add_argument("--env", choices=ENVS, help=f"the env {about}")
    parser.add_argument("--tasks", nargs="+", metavar="NAME", help="of MiniWoB++, parted by spaces or commas")
    parser.add_argument("--instances", type=int, metavar="N", help="pages for each of those, or applications")
    parser.add_argument("--parts", type=int, metavar="N", help="also join up to this many of those tasks")
    parser.add_argument(
        "--no-fields", dest="fields", action="store_false", default=None, help="and word them variously"
    )


def text_env_options(options: argparse.Namespace) -> dict[str, Any]:
    names = ("instances", "parts", "fields", "designs", "catalog", "encoding", "split", "step_limit")
    return {name: getattr(options, name) for name in names} | {"tasks": options.tasks and ",".join(options.tasks)}


def env_for(designs: str | None, options: argparse.Namespace) -> str | None:
    """--env, or else Sites-v0 for designs that only it reads."""
    if options.env or not designs:
        return options.env
    from gwob_jax.sites.sets import is_for_sites

    return SITES if is_for_sites(designs, options.encoding) else None


def add_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of a page, design or catalogue that is not UTF-8")


def keep_compiled_programs(wanted: bool) -> None:
    """JAX reads these when it is imported, so a program that already has it keeps its own settings."""
    if "jax" in sys.modules:
        return
    if not wanted:
        os.environ["JAX_ENABLE_COMPILATION_CACHE"] = "false"
    # Code for one CPU may not run on another, and machines can share a home.
    folder = platformdirs.user_cache_path("gwob_jax") / platform.node()
    with contextlib.suppress(OSError):
        if wanted and "JAX_COMPILATION_CACHE_DIR" not in os.environ:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.environ["JAX_COMPILATION_CACHE_DIR"] = str(folder)


def use_a_cpu_device_per_core(must_divide: int = 0) -> None:
    """XLA keeps cores busier with a device each than with threads. A count that the user set stands."""
    if "JAX_NUM_CPU_DEVICES" in os.environ or "host_platform_device_count" in os.environ.get("XLA_FLAGS", ""):
        return
    import jax

    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    devices = math.gcd(1 << (min(cores, _MOST_CPU_DEVICES).bit_length() - 1), must_divide)
    try:
        jax.config.update("jax_num_cpu_devices", devices)
    except RuntimeError:  # JAX is already running, as when a program calls main()
        return


def add_output(parser: argparse.ArgumentParser, default: str, about: str) -> None:
    """For `output_path`."""
    parser.add_argument("--out", metavar="FILE", help=f"{about} (default: {default}, or the next free name)")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")
    parser.set_defaults(default_out=default)


def output_path(options: argparse.Namespace) -> Path:
    """Of a picture, which a command is often run again for. With no name given, it goes beside the earlier ones."""
    if options.out or options.force:
        refuse_to_overwrite(path := local_path(options.out or options.default_out), options.force)
        return path
    first = Path(options.default_out)
    names = itertools.chain([first], (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2)))
    return next(path for path in names if not os.path.lexists(path))


def write_new(path: Path, text: str, force: bool) -> None:
    refuse_to_overwrite(path, force)
    write_text(path, text)


def refuse_to_overwrite(path: Path, force: bool) -> None:
    if path.is_dir():
        raise InputError(f"{path}: is a folder")
    if path.is_file() and path.stat().st_size and not force:
        raise InputError(f"{path}: already exists; pass --force to replace it")
