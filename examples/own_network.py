"""Train a network of your own, with a memory, your own optimizer and a loss term of your own."""

import sys
import tempfile
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

import gwob_jax


class PairScorer(nn.Module):
    """A logit for each pair of a row and an element. Leave out `memory` for a network without one."""

    width: int = 32

    @nn.compact
    def __call__(self, observation: dict[str, jax.Array], tables: Any, memory: Any) -> tuple[jax.Array, jax.Array]:
        encoding = gwob_jax.ObservationEncoder(self.width)(observation, tables)
        summary = memory(nn.GRUCell(self.width), encoding.summary)
        elements = nn.relu(nn.Dense(self.width)(encoding.elements) + summary[:, None])
        queries = nn.Dense(self.width, kernel_init=nn.initializers.zeros)(elements)
        logits = jnp.einsum("brw,bew->bre", encoding.rows, queries) + nn.Dense(1)(elements)[:, None, :, 0]
        return logits, nn.Dense(1)(summary)[:, 0]


def small_weights(weights: Any, batch: Any, decision: Any, params: Any) -> jax.Array:
    return 1e-7 * optax.tree.norm(weights, squared=True)


def main(steps: int = 200_000) -> float:
    parts = {
        "network": PairScorer(),
        "optimizer": optax.chain(optax.clip_by_global_norm(0.5), optax.adam(3e-3)),
        "extra_loss": small_weights,
    }
    with tempfile.TemporaryDirectory() as folder:
        sizes = {"difficulty": 1, "max_elements": 24, "max_fields": 4, "num_envs": 128, "rollout_steps": 16}
        gwob_jax.train_policy(folder, steps=steps, eval_every=0, pictures=False, **sizes, **parts)
        policy = gwob_jax.load_policy(folder, network=PairScorer())  # a run stores the name, and never the code
    env, params = policy.make_env(designs=gwob_jax.load_designs("heldout")[:100])
    return gwob_jax.evaluate(policy, env, params).success_rate


if __name__ == "__main__":
    print(f"It wins {main(*map(int, sys.argv[1:])):.1%} of the held-out episodes.")
