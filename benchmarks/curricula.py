"""A fixed bank, domain randomization, level replay and a learned adversary, on CoDE's 20 test sites."""

import runpy
from pathlib import Path

from studies import run_study

from gwob_jax.cli.shared import use_a_cpu_device_per_core

if __name__ == "__main__":
    use_a_cpu_device_per_core()  # before the adversary's arrays start JAX
    adversary = runpy.run_path(str(Path(__file__).parent.parent / "examples" / "adversary.py"))["Adversary"]
    curricula = {
        "fixed bank": {"curriculum": "bank"},
        "domain randomization": {"curriculum": "random"},
        "level replay": {"curriculum": "replay"},
        "learned adversary": {"generator": adversary.create()},
    }
    panels = {
        f"{reward} reward": {
            name: {**curriculum, "steps": 500_000, "eval_every": 32_768, "shaping_weight": weight}
            for name, curriculum in curricula.items()
        }
        for reward, weight in (("shaped", 1), ("sparse", 0))
    }
    run_study(__doc__, panels, "test_success_rate", {"designs": "code"})
