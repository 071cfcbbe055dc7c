"""PPO in one file, for those who want to change everything. Only the env and the encoder are ours."""

import sys
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

import gwob_jax

ENVS, ROLLOUT, MINIBATCHES = 128, 16, 8
GAMMA, LAMBDA, CLIP = 0.97, 0.8, 0.2
SIZES = {"max_elements": 24, "max_fields": 4}

env, params = gwob_jax.make("Forms-v0", difficulty=1, **SIZES)
optimizer = optax.chain(optax.clip_by_global_norm(0.5), optax.adam(3e-3))


class Network(nn.Module):
    @nn.compact
    def __call__(self, observation: dict[str, jax.Array], params: Any) -> tuple[jax.Array, jax.Array]:
        """[..., actions] log-probabilities and [...] values."""
        encoding = gwob_jax.ObservationEncoder()(observation, params.tables)
        elements = nn.relu(nn.Dense(32)(encoding.elements))
        queries = nn.Dense(32, kernel_init=nn.initializers.zeros)(elements)
        pairs = jnp.einsum("...rw,...ew->...re", encoding.rows, queries) + nn.Dense(1)(elements)[..., None, :, 0]
        logits = jnp.where(env.action_mask(observation), pairs.reshape(*pairs.shape[:-2], -1), -1e9)
        return nn.log_softmax(logits), nn.Dense(1)(encoding.summary)[..., 0]


def chosen(log_probabilities: jax.Array, action: jax.Array) -> jax.Array:
    return jnp.take_along_axis(log_probabilities, action[:, None], axis=1)[:, 0]


def loss(weights: Any, batch: dict[str, Any], params: Any) -> jax.Array:
    log_probabilities, value = Network().apply(weights, batch["observation"], params)
    ratio = jnp.exp(chosen(log_probabilities, batch["action"]) - batch["log_probability"])
    advantage = (batch["advantage"] - batch["advantage"].mean()) / (batch["advantage"].std() + 1e-8)
    gain = jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * advantage)
    entropy = -(jnp.exp(log_probabilities) * log_probabilities).sum(axis=1)
    return (0.25 * (value - batch["target"]) ** 2 - gain - 0.02 * entropy).mean()


@jax.jit
def update(learner: tuple[Any, Any], playing: tuple[Any, Any], key: jax.Array, params: Any) -> tuple[Any, Any]:
    def act(playing: tuple[Any, Any], key: jax.Array) -> tuple[Any, dict[str, Any]]:
        (observation, state), keys = playing, jax.random.split(key, ENVS + 1)
        log_probabilities, value = Network().apply(learner[0], observation, params)
        action = jax.random.categorical(keys[0], log_probabilities)
        *playing, reward, terminated, truncated, info = jax.vmap(env.step, (0, 0, 0, None))(
            keys[1:], state, action, params
        )
        next_value = Network().apply(learner[0], info["final_observation"], params)[1]  # before any reset
        step = {"observation": observation, "action": action, "log_probability": chosen(log_probabilities, action)}
        error = reward + GAMMA * next_value * ~terminated - value
        return tuple(playing), step | {"value": value, "error": error, "done": terminated | truncated}

    def look_back(later: jax.Array, step: dict[str, Any]) -> tuple[jax.Array, jax.Array]:
        advantage = step["error"] + GAMMA * LAMBDA * later * ~step["done"]
        return advantage, advantage

    def descend(learner: tuple[Any, Any], minibatch: dict[str, Any]) -> tuple[Any, None]:
        updates, moments = optimizer.update(jax.grad(loss)(learner[0], minibatch, params), learner[1])
        return (optax.apply_updates(learner[0], updates), moments), None

    acting, shuffling = jax.random.split(key)
    playing, steps = jax.lax.scan(act, playing, jax.random.split(acting, ROLLOUT))
    _, advantage = jax.lax.scan(look_back, jnp.zeros(ENVS), steps, reverse=True)
    steps |= {"advantage": advantage, "target": advantage + steps["value"]}
    order = jax.random.permutation(shuffling, ROLLOUT * ENVS).reshape(MINIBATCHES, -1)
    return jax.lax.scan(descend, learner, jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:])[order], steps))[0], playing


def main(steps: int = 200_000) -> float:
    playing = jax.vmap(env.reset, (0, None))(jax.random.split(jax.random.key(0), ENVS), params)
    weights = jax.jit(Network().init)(jax.random.key(1), playing[0], params)
    learner = weights, optimizer.init(weights)
    for key in jax.random.split(jax.random.key(2), steps // (ENVS * ROLLOUT)):
        learner, playing = update(learner, playing, key, params)

    def act(observation: dict[str, jax.Array], params: Any, key: jax.Array) -> jax.Array:
        return Network().apply(learner[0], observation, params)[0].argmax()

    held_out = gwob_jax.make("Forms-v0", designs=gwob_jax.load_designs("heldout")[:100], **SIZES)
    return gwob_jax.evaluate(act, *held_out).success_rate


if __name__ == "__main__":
    print(f"It wins {main(*map(int, sys.argv[1:])):.1%} of the held-out episodes.")
