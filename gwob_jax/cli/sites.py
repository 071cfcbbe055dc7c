"""gwob fill, and what gwob designs does for Sites-v0"""

import argparse
import json
import sys
from typing import Any

from gwob_jax.cli.shared import add_command, add_encoding, refuse_to_overwrite, write_new
from gwob_jax.errors import InputError, located, warn
from gwob_jax.files.paths import local_path
from gwob_jax.ids import SITES


def add_commands(commands: Any) -> None:
    parser = add_command(commands, "fill", _fill, "let a policy fill in a saved page, and draw the result")
    parser.add_argument("page", metavar="PAGE")
    parser.add_argument("--profile", metavar="FILE", required=True, help="JSON or YAML, with a value for each key")
    parser.add_argument("--policy", metavar="DIR", help="a run's folder or a policy file (default: the shipped one)")
    parser.add_argument("--out", metavar="FILE", default="filled.png", help="a .png, or a .gif of each step")
    parser.add_argument("--force", action="store_true", help="replace a file that exists")
    parser.add_argument("--json", action="store_true", help="print {control index: profile key}")
    add_encoding(parser)


def _fill(options: argparse.Namespace) -> None:
    from gwob_jax.files.documents import read_document
    from gwob_jax.sites.html.files import read_page_file, texts_by_key

    if (out := local_path(options.out)).suffix.lower() not in (".png", ".gif"):
        raise InputError(f"{out}: the picture must be a .png or a .gif")
    refuse_to_overwrite(out, options.force or options.out == "filled.png")
    with located(options.profile):
        profile = texts_by_key(read_document(local_path(options.profile), options.encoding, True), "the profile")
    page = read_page_file(local_path(options.page), options.encoding)

    from gwob_jax.train.filling import play_page

    with located(options.page):
        filled, episode = play_page(page, profile, options.policy)
    lines = [f"{index:>3}  {caption[:40]:<40}  {key} = {profile[key]}" for index, caption, key, _ in filled]
    print(
        json.dumps({each.control: each.key for each in filled}) if options.json else "\n".join(lines) or "Nothing fits."
    )
    for index, _, key, objection in filled:
        if objection:
            warn(f"control {index} would not take {profile[key]!r} as it is spelt: it {objection}")
    world: Any = episode.env.world
    pictures = world.pages(episode.states if out.suffix.lower() == ".gif" else episode.states[-1:])
    pictures[0].save(out, append_images=pictures[1:], save_all=len(pictures) > 1, duration=700, loop=0)
    print(f"Wrote {out}.", file=sys.stderr if options.json else sys.stdout)


def import_pages(options: argparse.Namespace) -> None:
    from gwob_jax.registry import make_env
    from gwob_jax.sites.design.lowering import lower
    from gwob_jax.sites.design.parts import all_parts
    from gwob_jax.sites.html.files import import_page, is_page
    from gwob_jax.sites.sets import files_of, site_file_text

    source = local_path(options.page)
    pages = [path for path in files_of(source) if is_page(path) or path == source]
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
    from gwob_jax.registry import make_env
    from gwob_jax.sites.layout import lay_out
    from gwob_jax.sites.proof import expert_steps

    names = ("encoding", "max_elements", "max_fields", "max_decoys", "step_limit")
    env: Any = make_env(SITES, designs=options.file, **{name: getattr(options, name) for name in names})
    steps = expert_steps(env.family, env.default_params, range(len(env.world.sites)))
    for i, site in enumerate(env.world.sites):
        layout, name = lay_out(site.body), f" ({' '.join(site.name.split())})" * bool(site.name)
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
    from gwob_jax.registry import make_env
    from gwob_jax.render.episodes import record_episode
    from gwob_jax.sites.sets import load_sites

    sites = load_sites(source, options.encoding)
    if not 0 <= options.site < len(sites):
        raise InputError(f"{source}: has no site {options.site}; it has {len(sites)}, from 0")
    return record_episode(make_env(SITES, designs=[sites[options.site]], step_limit=1000))


def show(options: argparse.Namespace) -> None:
    """Each view that the expert passes through, side by side."""
    from gwob_jax.render.canvas import side_by_side

    episode = episode_on(options.file, options)
    views = {observation["look"].tobytes(): i for i, observation in reversed(list(enumerate(episode.observations)))}
    side_by_side(episode.env.world.pages([episode.states[i] for i in sorted(views.values())])).save(options.out, "PNG")
