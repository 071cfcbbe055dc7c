"""gwob fill"""

import argparse
import json
import sys

from gwob_jax.cli.shared import Commands, add_command, add_encoding, add_output, output_path
from gwob_jax.errors import InputError, located, warn
from gwob_jax.files.paths import local_path
from gwob_jax.files.writing import replacing


def add_commands(commands: Commands) -> None:
    parser = add_command(commands, "fill", _fill, "let a policy fill in a saved page, and draw the result")
    parser.add_argument("page", metavar="PAGE")
    parser.add_argument("--profile", metavar="FILE", required=True, help="JSON or YAML, with a value for each key")
    parser.add_argument("--policy", metavar="DIR", help="a run's folder or a policy file (default: the shipped one)")
    add_output(parser, "filled.png", "a .png, or a .gif of each step")
    parser.add_argument("--json", action="store_true", help="print {control index: profile key}")
    add_encoding(parser)


def _fill(options: argparse.Namespace) -> None:
    from gwob_jax.page.secrets import masked, secrets_of
    from gwob_jax.sites.html.files import read_page_file, read_profile

    out = output_path(options)
    if (kind := out.suffix.lower()) not in (".png", ".gif"):
        raise InputError(f"{out}: the picture must be a .png or a .gif")
    profile = read_profile(local_path(options.profile))
    page = read_page_file(local_path(options.page), options.encoding)

    from gwob_jax.agents.filling import PageToFill

    with located(options.page):
        to_fill = PageToFill(page, profile)
        filled, _, notes = to_fill.fill(options.policy)
    secrets = secrets_of(profile.items())
    lines = [
        f"{control:>3}  {masked(caption, secrets)[:40]:<40}  {key} = {masked(value, secrets)}"
        for control, caption, key, value in filled
    ]
    print(
        json.dumps({each.control: each.key for each in filled}) if options.json else "\n".join(lines) or "Nothing fits."
    )
    for note in notes:
        warn(note)
    pictures = to_fill.pictures(filled)
    first, *later = pictures if kind == ".gif" else pictures[-1:]
    with replacing(out) as file:
        first.save(file, kind[1:], append_images=later, save_all=bool(later), duration=700, loop=0)
    print(f"Wrote {out}.", file=sys.stderr if options.json else sys.stdout)
