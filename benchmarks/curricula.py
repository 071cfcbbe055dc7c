"""A fixed bank, domain randomization and level replay, with shaped and sparse rewards, on CoDE's 20 test sites."""

from studies import run_study

CURRICULA = {"fixed bank": "bank", "domain randomization": "random", "level replay": "replay"}
PANELS = {
    f"{reward} reward": {
        name: {"curriculum": curriculum, "steps": 500_000, "eval_every": 32_768, "shaping_weight": weight}
        for name, curriculum in CURRICULA.items()
    }
    for reward, weight in (("shaped", 1), ("sparse", 0))
}

if __name__ == "__main__":
    run_study(__doc__, PANELS, "test_success_rate", {"designs": "code"})
