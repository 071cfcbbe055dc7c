"""The `gwob` command. Each subcommand parses, calls and prints, and imports JAX only once it runs."""

import argparse
import os
import runpy
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from gwob_jax.cli import bench, browse, catalog, designs, evaluate, fill, plot, record, serve, text, train
from gwob_jax.cli.shared import keep_compiled_programs
from gwob_jax.errors import GwobError, GwobWarning
from gwob_jax.version import VERSION


def _add_import(parser: argparse.ArgumentParser) -> argparse.ArgumentParser:
    parser.add_argument(
        "--import", dest="envs_file", metavar="FILE", help="a Python file that registers envs of your own"
    )
    return parser


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="gwob", description="Web-navigation reinforcement learning in JAX.")
    parser.add_argument("--version", action="version", version=f"gwob_jax {VERSION}")
    _add_import(parser)
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (train, evaluate, plot, fill, browse, record, designs, catalog, bench, text, serve):
        module.add_commands(commands)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    """The exit status: 0; 2 for something that the user can put right; 128 + N after signal N."""
    # The file must run before the commands list the envs.
    first, rest = _add_import(argparse.ArgumentParser("gwob", add_help=False, allow_abbrev=False)).parse_known_args(
        arguments
    )
    if first.envs_file and not os.path.isfile(first.envs_file):
        _parser().error(f"--import {first.envs_file}: there is no such file")
    if first.envs_file:
        runpy.run_path(first.envs_file)
    options = _parser().parse_args(rest)
    keep_compiled_programs(not options.no_cache)
    if hasattr(sys.stdout, "reconfigure"):
        # What goes to a file or a pipe is UTF-8 in any locale, so that it can be read back.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    with warnings.catch_warnings():
        show_others = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
            if issubclass(category, GwobWarning):
                print(f"gwob: warning: {message}", file=sys.stderr)
            else:
                show_others(message, category, *rest, **more)

        warnings.showwarning = show
        try:
            return options.run(options) or 0
        except BrokenPipeError:  # as after `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        except (GwobError, OSError) as error:
            print(f"gwob: error: {error}", file=sys.stderr)
            return 2
        except KeyboardInterrupt:
            return 130
