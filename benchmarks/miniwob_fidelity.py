"""One policy, which sees only the observation, plays each task in both worlds. Does each real action do what ours do?

    python benchmarks/miniwob_fidelity.py --seeds 20 --first-seed 1000

It prints each task's wins in both worlds, and each real effect that no simulated episode had. The real episodes are
those of `gwob eval miniwob --browser --seed 1000`.
"""

import argparse
import json
import time
from collections import Counter

import gwob_jax
from gwob_jax.agents.fidelity import real_effects, simulated_effects
from gwob_jax.agents.miniwob import RealEpisode, evaluate_in_miniwob
from gwob_jax.miniwob.banks import name_of, tasks_in
from gwob_jax.miniwob.tasks import TIERS

_INSTANCES = 30


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policy", default="miniwob")
    parser.add_argument("--tasks")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=1000)
    options = parser.parse_args()
    policy, names = gwob_jax.load_policy(options.policy), list(map(name_of, tasks_in(options.tasks)))
    env, params = gwob_jax.make("MiniWoB-v0", tasks=names, instances=_INSTANCES, split="test")
    rows = {}

    def compare(name: str, episodes: list[RealEpisode]) -> None:
        sites = range(names.index(name) * _INSTANCES, (names.index(name) + 1) * _INSTANCES)
        ours = [policy.rollout(env, params, seed=site, site=site) for site in sites]
        known = {effect for episode in ours for effect in simulated_effects(episode)}
        # A lost episode shows a mistake of the policy's, which it need not have made in the simulator.
        effects = Counter(effect for episode in episodes if episode.success for effect in real_effects(episode))
        rows[name] = {
            "simulated": sum(episode.success for episode in ours) / len(ours),
            "real": sum(episode.success for episode in episodes) / len(episodes),
            "actions": effects.total(),
            "alike": sum(count for effect, count in effects.items() if effect in known),
        }
        print(json.dumps({"task": name, **rows[name], "unlike": list(map(repr, effects.keys() - known))}), flush=True)

    started = time.perf_counter()
    evaluate_in_miniwob(policy, names, range(options.first_seed, options.first_seed + options.seeds), compare)
    for tier, members in (TIERS | {"all": rows}).items():
        if played := [row for name, row in rows.items() if name in members]:
            total = {column: sum(row[column] for row in played) for column in played[0]}
            print(
                f"{tier}, {len(played)} tasks: {total['simulated'] / len(played):.1%} simulated, "
                f"{total['real'] / len(played):.1%} real; {total['alike']:,} of {total['actions']:,} actions alike"
            )
    print(f"{time.perf_counter() - started:.0f} s")


if __name__ == "__main__":
    main()
