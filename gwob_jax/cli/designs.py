"""gwob designs import, check, generate, export, show and schema"""

import argparse
import json
from typing import Any

from gwob_jax import limits
from gwob_jax.cli import sites
from gwob_jax.cli.shared import (
    add_command,
    add_encoding,
    add_task_options,
    env_for,
    refuse_to_overwrite,
    seed,
    write_new,
)
from gwob_jax.errors import InputError, located
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import replacing
from gwob_jax.ids import CHECKOUT, FORMS, SHOP, SITE_IDS, SITES


def add_commands(commands: Any) -> None:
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

    generate = add_command(actions, "generate", _generate, "write the training, held-out, hard and checkout sets")
    generate.add_argument("--out", metavar="DIR", default="designs", help="default: designs")
    generate.add_argument("--seed", type=seed, default=0, help="0 gives the bundled sets")
    generate.add_argument("--count", type=int, default=1000, metavar="N", help="sites in each training set")

    export = add_command(actions, "export", _export, "write a form, shop or checkout task as one HTML file")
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


def _check(options: argparse.Namespace) -> None:
    if env_for(options.file, options) == SITES:
        sites.check(options)
        return
    from gwob_jax.forms.design.difficulty import measure
    from gwob_jax.forms.design.reading import load_designs

    designs = load_designs(options.file, options.encoding)

    from gwob_jax.forms.bank import check_fit, sizes_needed
    from gwob_jax.forms.library import FormLibrary
    from gwob_jax.registry import config_for, reward_settings

    given = {name: value for name, value in vars(options).items() if value is not None}
    library, limit = FormLibrary(config_for(FORMS, given)), reward_settings(FORMS, given)["max_steps_in_episode"]
    problems = []
    for i, design in enumerate(designs):
        needed, verdict = sizes_needed(design, library), "fits"
        pages, fields, traps, steps = measure(design)
        try:
            check_fit(needed, library.config)
            if steps > limit:
                raise InputError(f"takes {steps} steps but the step limit is {limit}")
        except InputError as error:
            verdict = f"does not fit: {error}"
            problems.append(f"{design.source}: {error}")
        name = f"site {i}" + (f" ({' '.join(design.name.split())})" if design.name else "")
        print(
            f"{name}: {pages} pages, {fields} fields, {traps} traps, {needed.elements} elements, "
            f"shortest solution {steps} steps; {verdict}"
        )
    if problems:
        raise InputError(problems[0] + (f" (and {len(problems) - 1} more sites)" if problems[1:] else ""))


def _generate(options: argparse.Namespace) -> None:
    from gwob_jax.forms.design.sets import generate_sets
    from gwob_jax.forms.design.writing import design_file_text

    if options.count < 1:
        raise InputError("--count must be at least 1")
    limits.check("sites", options.count, limits.SITES)
    files = {
        local_path(options.out) / f"{name}.json": designs
        for name, designs in generate_sets(options.seed, options.count).items()
    }
    texts = {path: design_file_text(designs) for path, designs in sorted(files.items())}
    for path, text in texts.items():
        refuse_to_overwrite(path, options.force or (path.is_file() and path.read_bytes() == text.encode()))
    for path, text in texts.items():
        write_new(path, text, force=True)
        print(f"{path}: {len(files[path]):,} sites")


def _site(source: str, index: int, encoding: str | None) -> Any:
    from gwob_jax.forms.design.reading import load_designs

    designs = load_designs(source, encoding)
    if not 0 <= index < len(designs):
        raise InputError(f"{source}: has no site {index}; it has {len(designs)}, from 0")
    return designs[index]


def _export(options: argparse.Namespace) -> None:
    source, path = options.file or options.designs, local_path(options.out)
    path = path / "index.html" if path.is_dir() or not path.suffix else path
    refuse_to_overwrite(path, options.force)
    if env_for(source, options) in SITE_IDS:
        if options.catalog or options.goal or options.env not in (None, SITES):
            raise InputError("only a site of Sites-v0 can be exported from here, and it has no catalogue or goal")
        episode = sites.episode_on(source or "heldout", options)
        html = episode.env.world.export_html(episode.states[0])
    else:
        html = _form_or_shop(source, options)
    write_new(path, html, options.force)
    print(f"Wrote {path}. Open it in a browser.")


def _form_or_shop(source: str | None, options: argparse.Namespace) -> str:
    import jax

    from gwob_jax.forms.bank import sizes_to_fit
    from gwob_jax.registry import make_env
    from gwob_jax.shop.world import ShopWorld

    sells = options.catalog or options.goal
    env_id = options.env or ((CHECKOUT if source else SHOP) if sells else FORMS)
    chosen: dict[str, Any] = {"catalog": options.catalog, "encoding": options.encoding}
    if env_id != SHOP or source:
        site = _site(source or ("checkout" if env_id == CHECKOUT else "heldout"), options.site, options.encoding)
        chosen |= {"designs": [site], **sizes_to_fit([site])}
    env: Any = make_env(env_id, **chosen)
    goal = None
    if options.goal:
        if not isinstance(env.world, ShopWorld):
            raise InputError(f"{env_id} has no goals")
        with located("--goal"):
            goal = (
                int(options.goal)
                if options.goal.isdecimal()
                else env.world.encode_goal(env.world.goal_from(options.goal))
            )
    _, state = env.reset_to(jax.random.key(options.seed), goal=goal)
    return env.world.export_html(state)


def _show(options: argparse.Namespace) -> None:
    refuse_to_overwrite(path := local_path(options.out), options.force)
    if env_for(options.file, options) == SITES:
        picture = sites.picture_of_site(options)
    else:
        picture = _site(options.file, options.site, options.encoding).picture()
    with replacing(path) as file:
        picture.save(file, "PNG")
    print(f"Wrote {options.out}.")


def _schema(options: argparse.Namespace) -> None:
    if options.env == SITES:
        from gwob_jax.sites.design.parts import json_schema

        print(json.dumps(json_schema(), indent=2))
        return
    print((DATA_DIR / "schema.json").read_text(encoding="utf-8"), end="")
