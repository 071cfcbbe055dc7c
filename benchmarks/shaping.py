"""Learning with and without the verifier's shaping, in the shop and the checkout."""

from studies import run_study

PANELS = {
    env: {
        name: {"env": env, "steps": steps, "shaping_weight": weight, "checkpoint_every": steps}
        for name, weight in (("shaped", 1), ("sparse", 0))
    }
    for env, steps in (("Shop-v0", 4_000_000), ("Checkout-v0", 8_000_000))
}

if __name__ == "__main__":
    run_study(__doc__, PANELS, "success_rate", {})
