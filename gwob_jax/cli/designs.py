"""gwob designs import, check, generate, export, show and schema"""

import argparse
from types import ModuleType

from gwob_jax.cli import forms, sites
from gwob_jax.cli.shared import (
    Commands,
    add_command,
    add_encoding,
    add_task_options,
    env_for,
    refuse_to_overwrite,
    seed,
)
from gwob_jax.envs import ENVS, FORMS, SITES, make_env
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import replacing, write_text


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("designs", help="import, check, generate, export or draw sites")
    actions = group.add_subparsers(required=True, metavar="ACTION")

    pages = add_command(actions, "import", sites.import_pages, "turn a saved page, or a folder of them, into sites")
    pages.add_argument("page", metavar="PAGE")
    pages.add_argument("--labels", metavar="FILE", help="the key of each control (default: its autocomplete attribute)")
    pages.add_argument("--out", metavar="FILE", help="JSON or YAML (default: the page's name, with .json)")

    check = add_command(
        actions, "check", _check, "tell each site's pages, fields and shortest solution, and whether it fits"
    )
    check.add_argument("file", metavar="FILE")
    check.add_argument("--elements", choices=("actionable", "all"), default="actionable")
    for name in ("max-elements", "max-fields", "max-decoys", "step-limit"):
        check.add_argument(f"--{name}", type=int, metavar="N", help="default: that of the env")

    generate = add_command(actions, "generate", forms.generate, "write the training, held-out, hard and checkout sets")
    generate.add_argument("--out", metavar="DIR", default="designs", help="default: designs")
    generate.add_argument("--seed", type=seed, default=0, help="0 gives the bundled sets")
    generate.add_argument("--count", type=int, default=1000, metavar="N", help="sites in each training set")

    export = add_command(actions, "export", _export, "write a form, a shop or an application as one HTML file")
    export.add_argument("file", metavar="FILE", nargs="?", help="the same as --designs")
    add_task_options(export)
    export.add_argument("--site", type=int, default=0, metavar="I", help="which site of the file (default: 0)")
    export.add_argument("--goal", metavar="GOAL", help="a goal's index, or an instruction (default: drawn)")
    export.add_argument("--out", metavar="FILE", default="site.html", help="default: site.html")

    show = add_command(actions, "show", _show, "draw a site's pages as one picture")
    show.add_argument("file", metavar="FILE")
    show.add_argument("--site", type=int, default=0, metavar="I")
    show.add_argument("--out", metavar="FILE", default="site.png", help="default: site.png")
    schema = add_command(actions, "schema", _schema, "print the JSON Schema of design files")
    for parser in (check, show, schema):
        parser.add_argument("--env", choices=(FORMS, SITES), help="default: the one that the file is for")
    for parser in (pages, check, show):
        add_encoding(parser)
    for parser in (pages, generate, export, show):
        parser.add_argument("--force", action="store_true", help="replace files that exist")


def _tool(source: str | None, options: argparse.Namespace) -> ModuleType:
    """The module for the designs' format."""
    env_id = env_for(source, options) or FORMS
    if not (design_format := ENVS[env_id].design_format):
        raise InputError(f"{env_id} has no designs of its own, so none can be checked or drawn")
    return {"forms": forms, "sites": sites}[design_format]


def _check(options: argparse.Namespace) -> None:
    _tool(options.file, options).check(options)


def _html_of_a_task(source: str | None, options: argparse.Namespace) -> str:
    import jax

    env = make_env(options.env, designs=source, encoding=options.encoding, seed=options.seed)
    _, state = env.reset_to(jax.random.key(options.seed), **{env.world.task_noun: options.site})
    return env.world.export_html(state)


def _export(options: argparse.Namespace) -> None:
    source, path = options.file or options.designs, local_path(options.out)
    path = path / "index.html" if path.is_dir() or not path.suffix else path
    refuse_to_overwrite(path, options.force)
    if options.env and not ENVS[options.env].design_format:
        write_text(path, _html_of_a_task(source, options))
    else:
        write_text(path, _tool(source, options).html(source, options))
    print(f"Wrote {path}. Open it in a browser.")


def _show(options: argparse.Namespace) -> None:
    refuse_to_overwrite(path := local_path(options.out), options.force)
    picture = _tool(options.file, options).picture(options)
    with replacing(path) as file:
        picture.save(file, "PNG")
    print(f"Wrote {options.out}.")


def _schema(options: argparse.Namespace) -> None:
    print(_tool(None, options).schema().rstrip())
