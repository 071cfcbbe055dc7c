"""Bytes and operations of a step by XLA's cost analysis, and what they project for an H100 and for many devices."""

import jax

import gwob_jax
from gwob_jax.bench.steps import shapes_of, tree_bytes
from gwob_jax.train.parts import Parts
from gwob_jax.train.ppo import PPO
from gwob_jax.train.settings import make_settings

H100_BYTES_PER_SECOND = 3.35e12  # the SXM card's memory bandwidth
ENVS = 65_536
CASES = {
    "Forms-v0": ("Forms-v0", {"difficulty": 3}),
    "Forms-v0, all elements": ("Forms-v0", {"difficulty": 3, "elements": "all"}),
    "Shop-v0": ("Shop-v0", {}),
    "Checkout-v0": ("Checkout-v0", {}),
}


def step_costs(name: str, env_id: str, options: dict[str, object]) -> None:
    env, params = gwob_jax.make(env_id, **options)
    keys = jax.ShapeDtypeStruct((ENVS, 2), "uint32")
    _, states = jax.eval_shape(jax.vmap(env.reset, (0, None)), keys, params)
    step = jax.jit(jax.vmap(lambda *arguments: env.step(*arguments)[:5], (0, 0, 0, None)))
    cost = step.lower(keys, states, states.time, params).compile().cost_analysis()
    observation, state = map(tree_bytes, shapes_of(env, params))
    accessed, least = cost["bytes accessed"] / ENVS, 2 * state + observation
    print(
        f"{name}: state {state} B, observation {observation} B, {cost['flops'] / ENVS:,.0f} operations, "
        f"{accessed:,.0f} B accessed; projected for an H100: {H100_BYTES_PER_SECOND / accessed / 1e6:,.0f} M steps/s, "
        f"and {H100_BYTES_PER_SECOND / least / 1e6:,.0f} M if fully fused"
    )


def gradient_traffic() -> None:
    settings = make_settings({})
    parts = Parts.of(settings)
    weights = tree_bytes(jax.eval_shape(PPO(settings, parts).init, 0, parts.params).weights)
    per_update = weights * settings.minibatches * settings.epochs
    print(f"gradient: {weights:,} B, {per_update:,} B in an update")
    for devices in (8, 256):
        print(f"a ring of {devices} devices sends {2 * (devices - 1) / devices * per_update / 1e6:.1f} MB from each")


if __name__ == "__main__":
    for name, case in CASES.items():
        step_costs(name, *case)
    gradient_traffic()
