"""The generated sets of sites that ship in designs/."""

import functools

from gwob_jax.classic.forms.design.generator import LEVELS, checkout_site, distinct_sites, standard_site
from gwob_jax.classic.forms.design.hard import hard_site
from gwob_jax.classic.forms.design.reading import load_designs
from gwob_jax.classic.forms.design.site import Design


def generate_sets(seed: int = 0, count: int = 1000) -> dict[str, list[Design]]:
    """Sets by file name: `count` sites for each training set, and a tenth as many for each held-out one."""
    held_out = max(count // 10, 1)
    test_sites = load_designs("code")
    sets: dict[str, list[Design]] = {"heldout": []}
    for level in LEVELS:
        draw = functools.partial(standard_site, difficulty=level)
        sites = distinct_sites(draw, count + held_out, f"{seed} {level}", avoid=test_sites)
        sets[f"{level:02d}"] = sites[held_out:]
        sets["heldout"] += sites[:held_out]
    checkouts = distinct_sites(checkout_site, count + held_out, f"{seed} checkout")
    sets["checkout"], sets["checkout-heldout"] = checkouts[held_out:], checkouts[:held_out]
    sets["hard"] = distinct_sites(functools.partial(hard_site, held_out=False), count, f"{seed} hard")
    sets["hard-heldout"] = distinct_sites(
        functools.partial(hard_site, held_out=True), 2 * held_out, f"{seed} hard test", avoid=sets["hard"]
    )
    return sets
