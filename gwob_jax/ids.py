"""The package's version and the envs' ids. A deliberate change of an env's rules gets a new id."""

VERSION = "0.2.0"

ENV_IDS = ("Forms-v0", "Shop-v0", "Checkout-v0", "Sites-v0", "MiniWoB-v0", "Shop-v1", "Checkout-v1")
FORMS, SHOP, CHECKOUT, SITES, MINIWOB, SHOP_V1, CHECKOUT_V1 = ENV_IDS
READING_IDS = (SHOP_V1, CHECKOUT_V1)  # the shops that mark nothing
SITE_IDS = (SITES, MINIWOB)  # those of the general engine

SHOP_GAMMA = 0.995  # the shops shape their reward with the learner's discount, so both default to this
