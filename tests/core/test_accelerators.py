"""The programs lower for CUDA and TPU, which needs neither."""

import re

import jax
import pytest
from helpers import ENV_IDS, made

from gwob_jax.train.parts import Parts
from gwob_jax.train.ppo import PPO
from gwob_jax.train.settings import make_settings


def lowered(function, *arguments):
    text = jax.export.export(jax.jit(function), platforms=["cuda", "tpu"])(*arguments).mlir_module()
    assert not re.search(r"callback|infeed|outfeed", re.sub(r"loc\(.*\)", "", text))
    # Attributes such as a slice's bounds are i64 in StableHLO's own syntax; arrays that are computed must not be.
    computed = re.findall(r"(?:->|:) tensor<[^>]*>(?: loc|$)", text, re.MULTILINE)
    assert len(computed) > 20
    return text, [kind for kind in computed if re.search(r"[fi]64>", kind)]


@pytest.mark.parametrize(("env_id", "observation"), [*((id, "compact") for id in ENV_IDS), ("Forms-v0", "dense")])
def test_reset_and_step(env_id, observation):
    env, params = made(env_id, observation=observation)
    keys = jax.ShapeDtypeStruct((8, 2), "uint32")
    reset, step = jax.vmap(env.reset, (0, None)), jax.vmap(env.step, (0, 0, 0, None))
    states, actions = jax.eval_shape(reset, keys, params)[1], jax.ShapeDtypeStruct((8,), "int32")
    leaves, structure = jax.tree.flatten((states, params))

    def both(keys, actions, *leaves):
        states, params = jax.tree.unflatten(structure, leaves)
        return jax.tree.leaves((reset(keys, params), step(keys, states, actions, params)))

    text, wide = lowered(both, keys, actions, *leaves)
    assert not wide
    assert "stablehlo.while" not in text


@pytest.mark.parametrize(
    "more",
    [{"env": "Checkout-v0", "bfloat16": True}, {"curriculum": "replay", "read_text": True, "network": "recurrent"}],
)
def test_the_ppo_update(more):
    settings = make_settings({"num_envs": 8, **more})
    parts = Parts.of(settings)
    ppo, params = PPO(settings, parts), parts.params
    leaves, structure = jax.tree.flatten((jax.eval_shape(ppo.init, 0, params, parts.generator), params))
    # JAX counts a key's draws with 64-bit constants unless this is off; the arithmetic is 32-bit either way.
    with jax.threefry_partitionable(False):
        text, wide = lowered(
            lambda *leaves: jax.tree.leaves(ppo.update(*jax.tree.unflatten(structure, leaves), 0.5, parts.generator)),
            *leaves,
        )
    assert not wide
    assert ("xbf16>" in text) == settings.bfloat16
