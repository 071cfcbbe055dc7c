"""The programs lower for CUDA and TPU, which needs neither, and the branches that those take give the CPU's results."""

import re

import chex
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import ENV_IDS, WALLET_SHOP, made, take_the_other_branches

import gwob_jax
from gwob_jax.core import cpu
from gwob_jax.networks.layers import look_up, product, scores_against, sum_of_rows
from gwob_jax.train.parts import Parts
from gwob_jax.train.ppo import PPO
from gwob_jax.train.settings import make_settings

SMALL = {
    "Sites-v0": {"designs": "level3:8"},
    "MiniWoB-v0": {"tasks": "click-tab-2,copy-paste", "instances": 2},
    "Apps-v0": {"instances": 1},
    "Shop-v1": {"catalog": WALLET_SHOP},
    "Checkout-v1": {"catalog": WALLET_SHOP, "designs": "level1:4"},
}


def lowered(function, *arguments):
    text = jax.export.export(jax.jit(function), platforms=["cuda", "tpu"])(*arguments).mlir_module()
    assert not re.search(r"callback|infeed|outfeed", re.sub(r"loc\(.*\)", "", text))
    # Attributes such as a slice's bounds are i64 in StableHLO's own syntax; arrays that are computed must not be.
    computed = re.findall(r"(?:->|:) tensor<[^>]*>(?: loc|$)", text, re.MULTILINE)
    assert len(computed) > 20
    # JAX's own Threefry counts a key's draws in uint64, and splits the count at once.
    return text, [kind for kind in computed if re.search(r"[<x][fi]64>", kind)]


def small(env_id, **options):
    return gwob_jax.make(env_id, **SMALL[env_id]) if env_id in SMALL else made(env_id, **options)


@pytest.mark.parametrize(("env_id", "options"), [*((id, {}) for id in ENV_IDS), ("Forms-v0", {"observation": "dense"})])
@pytest.mark.slow
def test_reset_and_step(env_id, options):
    env, params = small(env_id, **options)
    keys = jax.ShapeDtypeStruct((8, 2), "uint32")
    reset, step = jax.vmap(env.reset, (0, None)), jax.vmap(env.step, (0, 0, 0, None))
    states, actions = jax.eval_shape(reset, keys, params)[1], jax.ShapeDtypeStruct((8,), "int32")
    leaves, structure = jax.tree.flatten((states, params))

    def both(keys, actions, *leaves):
        states, params = jax.tree.unflatten(structure, leaves)
        return jax.tree.leaves((reset(keys, params), step(keys, states, actions, params)))

    text, wide = lowered(both, keys, actions, *leaves)
    assert not wide and "xui64>" not in text
    assert "stablehlo.while" not in text


@pytest.mark.parametrize(
    "more",
    [
        {"env": "Checkout-v0", "bfloat16": True},
        {"curriculum": "replay", "read_text": True, "network": "recurrent"},
        {"env": "MiniWoB-v0", "instances": 1, "bfloat16": True},
    ],
)
@pytest.mark.slow
def test_the_ppo_update(more):
    settings = make_settings({"num_envs": 8, **more})
    parts = Parts.of(settings)
    ppo, params = PPO(settings, parts), parts.params
    leaves, structure = jax.tree.flatten((jax.eval_shape(ppo.init, 0, params, parts.generator), params))
    text, wide = lowered(
        lambda *leaves: jax.tree.leaves(ppo.update(*jax.tree.unflatten(structure, leaves), 0.5, parts.generator)),
        *leaves,
    )
    assert not wide
    assert ("xbf16>" in text) == settings.bfloat16


IDS = np.random.default_rng(0).integers(1, 7, (50, 2, 4))


@pytest.mark.parametrize("platform", ["cpu", "other"])
@pytest.mark.parametrize(
    ("ours", "plain"),
    [
        (lambda w: look_up(w, IDS), lambda w: w[IDS]),
        (lambda w: sum_of_rows(w, IDS), lambda w: w[IDS].sum(axis=2)),
        (lambda w: scores_against(w[IDS[..., 0]], w, IDS), lambda w: (w[IDS[..., :1]] * w[IDS]).sum(axis=-1)),
        (lambda w: product(w[IDS], w.T), lambda w: w[IDS] @ w.T),
        (lambda w: product(w[IDS] @ w.T, w), lambda w: w[IDS] @ w.T @ w),
        (lambda w: cpu.running_total(w), lambda w: w.cumsum(axis=1)),
    ],
)
def test_a_layer_and_its_derivatives_are_the_plain_ones(ours, plain, platform, monkeypatch):
    if platform == "other":
        take_the_other_branches(monkeypatch)
    weights = jnp.asarray(np.random.default_rng(1).uniform(size=(7, 3)), jnp.float32)

    def results(layer):
        return layer(weights), jax.jacfwd(layer)(weights), jax.grad(lambda w: (layer(w) ** 3).sum())(weights)

    chex.assert_trees_all_close(jax.jit(lambda: results(ours))(), jax.jit(lambda: results(plain))(), rtol=1e-5)


def test_defaults_follow_the_device():
    on_a_cpu, on_eight = (make_settings({"env": "Shop-v0"}, accelerators) for accelerators in (0, 8))
    assert (on_a_cpu.num_envs, on_eight.num_envs) == (256, 8 * 4096)
    assert on_eight.updates >= 100 and on_eight.minibatches > on_a_cpu.minibatches
    checkout = make_settings({"env": "Checkout-v0"}, accelerators=1)
    assert (checkout.num_envs, checkout.minibatches, checkout.steps) == (4096, 32, 42_598_400)
    assert checkout.learning_rate == 0.003 < on_eight.learning_rate
    chosen = make_settings({"num_envs": 64, "steps": 5000}, accelerators=8)
    assert (chosen.num_envs, chosen.steps) == (64, 5000)
