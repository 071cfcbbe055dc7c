"""A learned adversary builds the levels: Flexible PAIRED, as in CoDE (Gur et al., 2021).

The run's seeds are the population. A level's regret is the best agent's return less the mean return, so it is high
where one agent can do what the others cannot yet. The adversary climbs it by REINFORCE.
"""

import sys
import tempfile
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import optax
from flax import struct

import gwob_jax

PRIMITIVES, PAGES, ENTRIES, LEVELS_TRIED = 40, 5, 32, 32
OPTIMIZER = optax.adam(0.05)


class Adversary(struct.PyTreeNode):
    """It draws how many entries and pages a site has, and then each entry's primitive.

    Its arrays are traced, and are saved with the run. The trainer calls `updated` after each of its own updates.
    """

    logits: dict[str, jax.Array]
    moments: Any

    @classmethod
    def create(cls) -> "Adversary":
        logits = {"entries": jnp.zeros(ENTRIES), "pages": jnp.zeros(PAGES), "primitive": jnp.zeros(PRIMITIVES)}
        return cls(logits, OPTIMIZER.init(logits))

    def _draw(self, key: jax.Array) -> tuple[gwob_jax.Level, jax.Array]:
        """A level, and the log-probability of the choices that made it."""
        keys, chances = jax.random.split(key, 4), jax.tree.map(jax.nn.log_softmax, self.logits)
        entries, pages = (
            jax.random.categorical(keys[0], chances["entries"]),
            jax.random.categorical(keys[1], chances["pages"]),
        )
        primitive = jax.random.categorical(keys[2], chances["primitive"], shape=(ENTRIES,))
        page, is_used = jax.random.randint(keys[3], (ENTRIES,), 0, pages + 1), jnp.arange(ENTRIES) <= entries
        level = gwob_jax.Level(*((column * is_used).astype(jnp.int8) for column in (primitive + 1, page)))
        return level, chances["entries"][entries] + chances["pages"][pages] + chances["primitive"][primitive] @ is_used

    def __call__(self, key: jax.Array) -> gwob_jax.Level:
        return self._draw(key)[0]

    def updated(self, key: jax.Array, play: Callable[..., Any]) -> "Adversary":
        playing, keys = jax.random.fold_in(key, LEVELS_TRIED), jax.random.split(key, LEVELS_TRIED)
        returns = play(playing, jax.vmap(lambda key: self(key))(keys)).returns  # [seeds, levels]
        regret = returns.max(axis=0) - returns.mean(axis=0)
        advantage = (regret - regret.mean()) / (regret.std() + 1e-6)

        def loss(logits: dict[str, jax.Array]) -> jax.Array:
            log_probabilities = jax.vmap(lambda key: self.replace(logits=logits)._draw(key)[1])(keys)
            entropy = sum(-jax.nn.softmax(part) @ jax.nn.log_softmax(part) for part in logits.values())
            return -(advantage * log_probabilities).mean() - 0.1 * entropy

        updates, moments = OPTIMIZER.update(jax.grad(loss)(self.logits), self.moments)
        return Adversary(optax.apply_updates(self.logits, updates), moments)


def main(steps: int = 200_000) -> float:
    with tempfile.TemporaryDirectory() as folder:
        settings = {"steps": steps, "seeds": 2, "num_envs": 64, "eval_every": 0, "pictures": False}
        run = gwob_jax.train_policy(folder, generator=Adversary.create(), **settings)
    return gwob_jax.evaluate(run.policy, *gwob_jax.make("Forms-v0", designs="code"), episodes=200).success_rate


if __name__ == "__main__":
    print(f"It wins {main(*map(int, sys.argv[1:])):.1%} of the episodes on CoDE's test sites.")
