"""How long a bank of sites takes to build, and what it holds.

python benchmarks/site_banks.py train:100000
python benchmarks/site_banks.py FOLDER_OF_PAGES
"""

import resource
import sys
import time
import warnings

import gwob_jax
from gwob_jax.bench.steps import tree_bytes

if __name__ == "__main__":
    warnings.simplefilter("ignore", gwob_jax.GwobWarning)
    started = time.perf_counter()
    env, params = gwob_jax.make("Sites-v0", designs=sys.argv[1])
    seconds, peak = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    print(
        f"{env.num_tasks():,} sites of up to {env.config.elements} elements in {seconds:.0f} s; tables "
        f"{tree_bytes(params.tables) / 1e6:,.0f} MB, peak {peak:.1f} GB; the expert wins "
        f"{gwob_jax.evaluate('expert', env, params, env.num_tasks()).success_rate:.2%}"
    )
