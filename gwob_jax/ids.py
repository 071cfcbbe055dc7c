"""The package's version and the envs' ids. A deliberate change of an env's rules gets a new id."""

from gwob_jax.errors import InputError, unknown

VERSION = "0.3.0"

ENV_IDS = ("Forms-v0", "Shop-v0", "Checkout-v0", "Sites-v0", "MiniWoB-v0", "Shop-v1", "Checkout-v1")
FORMS, SHOP, CHECKOUT, SITES, MINIWOB, SHOP_V1, CHECKOUT_V1 = ENV_IDS
READING_IDS = (SHOP_V1, CHECKOUT_V1)  # the shops that mark nothing
SITE_IDS = (SITES, MINIWOB)  # those of the general engine
PAGE_IDS = (*SITE_IDS, *READING_IDS)  # those with the one page format, which can be mixed

SHOP_GAMMA = 0.995  # the shops shape their reward with the learner's discount, so both default to this


def ids_in(env_id: str) -> list[str]:
    """One id, or those of a mix, which has commas between them."""
    ids = list(dict.fromkeys(part.strip() for part in str(env_id).split(",")))
    for each in ids:
        if each not in ENV_IDS:
            raise unknown("env", each, ENV_IDS)
        if len(ids) > 1 and each not in PAGE_IDS:
            raise InputError(f"{each} has pages of another format; only {', '.join(PAGE_IDS)} can be mixed")
    return ids
