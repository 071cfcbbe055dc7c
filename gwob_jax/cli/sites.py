"""What gwob designs does for Sites-v0"""

import argparse
import json
from typing import Any

from PIL.Image import Image

from gwob_jax.cli.shared import refuse_to_overwrite, write_new
from gwob_jax.envs import SITES
from gwob_jax.errors import InputError, warn
from gwob_jax.files.paths import local_path


def import_pages(options: argparse.Namespace) -> None:
    from gwob_jax.envs import make_env
    from gwob_jax.sites.design.lowering import lower
    from gwob_jax.sites.design.parts import all_parts
    from gwob_jax.sites.html.files import import_page, is_page
    from gwob_jax.sites.sets import files_of, site_file_text

    source = local_path(options.page)
    files = files_of(source, options.encoding)
    pages = [path for path in files if is_page(path) or path == source]
    if designs := [path.name for path in files if path not in pages]:
        warn(f"{source}: not imported, being designs already: {', '.join(designs)}")
    if not pages or (options.labels and len(pages) > 1):
        raise InputError(f"{source}: " + ("--labels is for one page" if pages else "holds no page"))
    out = local_path(options.out or f"{source.resolve().stem}.json")
    refuse_to_overwrite(out, options.force)
    sites = []
    for path in pages:
        site, notes = import_page(path, options.labels and local_path(options.labels), options.encoding)
        answers = [f"{part.source[0]} {part.answer}" for part in all_parts(site.content) if part.answer]
        print("\n  ".join([f"{path}: answers: {', '.join(answers) or 'none'}", *notes]))
        sites.append(site)
    make_env(SITES, designs=[lower(site, str(path)) for site, path in zip(sites, pages, strict=True)], step_limit=1000)
    write_new(out, site_file_text(sites, out), options.force)
    print(f"Wrote {out}. Next: gwob train --env {SITES} --designs {out}")


def check(options: argparse.Namespace) -> None:
    from gwob_jax.envs import make_env
    from gwob_jax.sites.layout import lay_out
    from gwob_jax.sites.proof import expert_steps

    names = ("encoding", "max_elements", "max_fields", "max_decoys", "step_limit")
    env: Any = make_env(SITES, designs=options.file, **{name: getattr(options, name) for name in names})
    steps = expert_steps(env.family, env.default_params, range(len(env.world.sites)))
    for i, site in enumerate(env.world.sites):
        layout, name = lay_out(site.body), f" ({' '.join(site.name.split())})" if site.name else ""
        answers = sum(goal.key is not None for goal in site.wanted.values())
        verdict = (
            f"the expert wins in {steps[i]} steps" if steps[i] else "the expert does not win within the step limit"
        )
        print(f"site {i}{name}: {layout.pages} pages, {answers} answers, {layout.elements} elements; {verdict}")
    print(
        f"They take {env.config.elements} elements, {env.config.cells - 1} controls and {env.config.rows - 1} fields."
    )


def episode_on(source: str, options: argparse.Namespace) -> Any:
    """The expert's, on the site that --site names."""
    from gwob_jax.envs import make_env
    from gwob_jax.render.episodes import record_episode
    from gwob_jax.sites.sets import load_sites

    sites = load_sites(source, options.encoding)
    if not 0 <= options.site < len(sites):
        raise InputError(f"{source}: has no site {options.site}; it has {len(sites)}, from 0")
    return record_episode(make_env(SITES, designs=[sites[options.site]], step_limit=1000))


def html(source: str | None, options: argparse.Namespace) -> str:
    if options.catalog or options.goal:
        raise InputError("a site has no catalogue or goal")
    episode = episode_on(source or "heldout", options)
    return episode.env.world.export_html(episode.states[0])


def schema() -> str:
    from gwob_jax.sites.design.parts import json_schema

    return json.dumps(json_schema(), indent=2)


def picture(options: argparse.Namespace) -> Image:
    """Each view that the expert passes through, side by side."""
    from gwob_jax.render.canvas import side_by_side

    episode = episode_on(options.file, options)
    views = {observation["look"].tobytes(): i for i, observation in reversed(list(enumerate(episode.observations)))}
    return side_by_side(episode.env.world.pages([episode.states[i] for i in sorted(views.values())]))
