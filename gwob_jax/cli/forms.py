"""What gwob designs does for the replicas"""

import argparse
from typing import Any

from PIL.Image import Image

from gwob_jax import limits
from gwob_jax.cli.shared import refuse_to_overwrite, write_new
from gwob_jax.envs import CHECKOUT, ENVS, FORMS, SHOP
from gwob_jax.errors import InputError, located
from gwob_jax.files.bundled import DATA_DIR
from gwob_jax.files.paths import local_path


def check(options: argparse.Namespace) -> None:
    from gwob_jax.classic.forms.design.difficulty import measure
    from gwob_jax.classic.forms.design.reading import load_designs

    designs = load_designs(options.file, options.encoding)

    from gwob_jax.classic.forms.bank import check_fit, sizes_needed
    from gwob_jax.classic.forms.library import FormLibrary
    from gwob_jax.classic.making import config_for
    from gwob_jax.core.options import reward_settings

    given = {name: value for name, value in vars(options).items() if value is not None}
    library, limit = FormLibrary(config_for(given)), reward_settings(ENVS[FORMS].rewards, given)["max_steps_in_episode"]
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


def generate(options: argparse.Namespace) -> None:
    from gwob_jax.classic.forms.design.sets import generate_sets
    from gwob_jax.classic.forms.design.writing import design_file_text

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
    from gwob_jax.classic.forms.design.reading import load_designs

    designs = load_designs(source, encoding)
    if not 0 <= index < len(designs):
        raise InputError(f"{source}: has no site {index}; it has {len(designs)}, from 0")
    return designs[index]


def html(source: str | None, options: argparse.Namespace) -> str:
    import jax

    from gwob_jax.classic.shop.world import ShopWorld
    from gwob_jax.envs import make_env

    sells = options.catalog or options.goal
    env_id = options.env or FORMS
    if sells and not options.env:
        env_id = CHECKOUT if source else SHOP
    chosen: dict[str, Any] = {"catalog": options.catalog, "encoding": options.encoding}
    if source or "designs" in ENVS[env_id].options:
        site = _site(
            source or ("checkout" if "catalog" in ENVS[env_id].options else "heldout"), options.site, options.encoding
        )
        chosen |= {"designs": [site], "grow_to_fit": True}
    env = make_env(env_id, **chosen)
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


def picture(options: argparse.Namespace) -> Image:
    return _site(options.file, options.site, options.encoding).picture()


def schema() -> str:
    return (DATA_DIR / "schema.json").read_text(encoding="utf-8")
