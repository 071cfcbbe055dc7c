"""Digests of seeded episodes, by public names only. fixtures/released-episodes.json pins them.

Those of the replicas are commit 88fdb4e's. The other envs' ids are not promised, so their digests are of what the ids
stand for.
"""

import zlib

import jax
import jax.numpy as jnp
import numpy as np

import gwob_jax

CASES = {
    "forms": ("Forms-v0", {"designs": "hard"}),
    "forms, dense with quirks": (
        "Forms-v0",
        {"designs": "code", "observation": "dense", "elements": "all", "a2perf_quirks": True, "step_limit": 12},
    ),
    "forms, conceptual": ("Forms-v0", {"designs": "heldout", "elements": "all", "use_conceptual": True}),
    "levels": ("Forms-v0", {"designs": "code", "step_limit": 20, "step_limit_reward": -2}, True),
    "shop": ("Shop-v0", {"step_limit": 20, "cyclic_action_penalty": 0.1}),
    "shop, dense": ("Shop-v0", {"observation": "dense", "elements": "all", "option_weight": 2}),
    "checkout": ("Checkout-v0", {"cyclic_action_penalty": 0.1}),
    "checkout, all elements": ("Checkout-v0", {"elements": "all", "split": "test"}),
    "sites": ("Sites-v0", {"designs": "level1:8,hardest:8"}),
    "miniwob": ("MiniWoB-v0", {"instances": 12}),
    "shop-v1": ("Shop-v1", {"split": "test"}),
    "checkout-v1": ("Checkout-v1", {"split": "test"}),
}


def digest(env_id, options, on_levels=False):
    """A checksum of each part of 32 runs of 80 steps, under expert, valid and arbitrary actions."""
    env, params = gwob_jax.make(env_id, **options)

    def run(key, params):
        def step(carry, key):
            observation, state = carry
            wild = jax.random.randint(key, (), -64, env.num_actions + 64)
            choices = jnp.stack([wild, env.random_action(key, observation), *[env.expert_action(state, params)] * 6])
            action = choices[jax.random.randint(jax.random.fold_in(key, 1), (), 0, 8)]
            observation, state, reward, _, _, info = env.step(key, state, action, params)
            return (observation, state), {"action": action, "observation": observation, "reward": reward, "info": info}

        start = env.reset_to_level(key, gwob_jax.sample_level(key), params) if on_levels else env.reset(key, params)
        return jax.lax.scan(step, start, jax.random.split(key, 80))[1]

    played = jax.jit(jax.vmap(run, (0, None)))(jax.random.split(jax.random.key(0), 32), params)
    if hasattr(params.tables, "strings"):
        for seen in (played["observation"], played["info"]["final_observation"]):
            seen |= _meanings(seen, jax.device_get(params.tables))
    return {
        jax.tree_util.keystr(path, simple=True, separator="."): _checksum(np.asarray(part))
        for path, part in jax.tree.leaves_with_path(played)
    }


def _meanings(observation, tables):
    strings = np.array([zlib.crc32(row.tobytes()) for row in np.hstack([tables.strings.words, tables.strings.ends])])
    looks = np.column_stack([strings[tables.looks.texts], tables.looks.role, tables.looks.depth])
    meanings = {name: strings[observation[name]] for name in ("content", "row_key", "row_value", "instruction")}
    return meanings | {"look": np.array([zlib.crc32(row.tobytes()) for row in looks])[observation["look"]]}


def _checksum(part):
    """A float's last bit depends on the processor, so floats give a weighted mean in place of a hash."""
    if part.dtype.kind != "f":
        return zlib.crc32(part.tobytes())
    return float(np.average(part.ravel().astype(float), weights=1 + np.arange(part.size) % 101))
