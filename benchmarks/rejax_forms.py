"""A learner that we did not write, rejax's PPO, on small forms, through the wrappers and the public encoder."""

from typing import Any

import distrax
import flax.linen as nn
import jax
import jax.numpy as jnp
import rejax
from rejax.networks import DiscretePolicy

import gwob_jax

SIZES = {"max_elements": 24, "max_fields": 4}
EPISODES = 1000


def success_rate(steps: int = 150_000, seed: int = 0) -> float:
    """Train on the sites of difficulty 1, and play the 100 held-out ones of that level."""
    env, params = gwob_jax.make("Forms-v0", difficulty=1, **SIZES)
    flat = gwob_jax.FlatObservation(gwob_jax.FiveValueStep(env))

    class Actor(DiscretePolicy):
        def setup(self) -> None:
            self.encoder = gwob_jax.ObservationEncoder()
            self.hidden, self.query, self.score = (
                nn.Dense(32),
                nn.Dense(32, kernel_init=nn.initializers.zeros),
                nn.Dense(1),
            )

        def _action_dist(self, array: Any) -> distrax.Categorical:
            observation = flat.unflatten(array)
            encoding = self.encoder(observation, params.tables)
            elements = nn.relu(self.hidden(encoding.elements))
            pairs = jnp.einsum("brw,bew->bre", encoding.rows, self.query(elements))
            logits = pairs + self.score(elements)[:, None, :, 0]
            return distrax.Categorical(jnp.where(env.action_mask(observation), logits.reshape(len(array), -1), -1e9))

    class Critic(nn.Module):
        @nn.compact
        def __call__(self, array: Any) -> Any:
            return nn.Dense(1)(gwob_jax.ObservationEncoder()(flat.unflatten(array), params.tables).summary)[:, 0]

    learner = rejax.PPO.create(
        env=flat, env_params=params, total_timesteps=steps, eval_freq=steps, num_envs=128, num_steps=16,
        num_epochs=2, num_minibatches=4, learning_rate=1e-3, gamma=0.97, gae_lambda=0.8, skip_initial_evaluation=True,
    )  # fmt: skip
    learner = learner.replace(actor=Actor(env.num_actions, (), nn.relu), critic=Critic(), eval_callback=lambda *_: ())
    trained, _ = jax.jit(learner.train)(jax.random.key(seed))
    act = learner.make_act(trained)
    _, held_out = gwob_jax.make("Forms-v0", designs=gwob_jax.load_designs("heldout")[:100], **SIZES)

    def wins(key: Any) -> Any:
        def step(carry: Any, key: Any) -> Any:
            observation, state, _, done, info = flat.step(key, carry[1], act(carry[0], key), held_out)
            return (observation, state), (done, info["success"])

        done, success = jax.lax.scan(step, flat.reset(key, held_out), jax.random.split(key, 50))[1]
        return success[done.argmax()]

    return float(jax.jit(jax.vmap(wins))(jax.random.split(jax.random.key(1), EPISODES)).mean())


if __name__ == "__main__":
    print(f"{success_rate():.1%} of {EPISODES} held-out episodes")
