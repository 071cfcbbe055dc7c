"""gwob catalog check and generate"""

import argparse

from gwob_jax.cli.shared import Commands, add_command, add_encoding, refuse_to_overwrite, seed, write_new
from gwob_jax.files.paths import local_path


def add_commands(commands: Commands) -> None:
    group = commands.add_parser("catalog", help="check or generate a shop's catalogue")
    actions = group.add_subparsers(required=True, metavar="ACTION")

    check = add_command(actions, "check", _check, "read a catalogue and print it as it was understood")
    check.add_argument("file", metavar="FILE")
    add_encoding(check)
    check.add_argument("--json", action="store_true", help="print it in the plain JSON format")

    generate = add_command(actions, "generate", _generate, "write a catalogue with near misses, and its goals")
    generate.add_argument("--out", metavar="FILE", default="catalog.json", help="default: catalog.json")
    generate.add_argument("--products", type=int, default=1800, metavar="N")
    generate.add_argument("--goals", type=int, metavar="N", help="at most; default: two for every three products")
    generate.add_argument("--seed", type=seed, default=0, help="0 gives the bundled catalogue")
    generate.add_argument("--force", action="store_true", help="replace a file that exists")


def _check(options: argparse.Namespace) -> None:
    from gwob_jax.shop.catalog.plain_files import catalog_file_text
    from gwob_jax.shop.catalog.reading import load_catalog

    catalog = load_catalog(options.file, encoding=options.encoding)
    if options.json:
        print(catalog_file_text(catalog), end="")
        return
    for product in catalog.products:
        groups = "".join(f"; {group}: {' | '.join(values)}" for group, values in product.options.items())
        print(f"{product.id}: {product.title}; {product.price}{groups}")
    held_out = len(catalog.goals_of("test"))
    print(f"{len(catalog.products):,} products, {len(catalog.goals):,} goals, {held_out:,} of them held out")


def _generate(options: argparse.Namespace) -> None:
    from gwob_jax.shop.catalog.generator import generate_catalog
    from gwob_jax.shop.catalog.plain_files import catalog_file_text

    refuse_to_overwrite(local_path(options.out), options.force)
    catalog = generate_catalog(options.products, options.seed, options.goals)
    write_new(local_path(options.out), catalog_file_text(catalog), options.force)
    print(f"{options.out}: {len(catalog.products):,} products, {len(catalog.goals):,} goals")
