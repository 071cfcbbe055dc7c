"""An env family of your own: a settings page whose wanted switches show on the first step only.

Core adds the ending, the reward, auto-reset and `info`. Only a network with a memory can win.
"""

import sys
import tempfile
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp

import gwob_jax


class Scene(NamedTuple):
    wanted: jax.Array  # [switches] bool
    on: jax.Array  # [switches] bool
    is_first_step: jax.Array  # [] bool


@dataclass(frozen=True)
class Switches(gwob_jax.Family):
    """An action flips a switch, and the last one saves."""

    switches: int = 3

    @property
    def num_actions(self) -> int:
        return self.switches + 1

    def start(self, key: jax.Array, params: Any) -> Scene:
        return Scene(jax.random.bernoulli(key, shape=(self.switches,)), jnp.zeros(self.switches, bool), jnp.bool_(True))

    def act(self, key: jax.Array, scene: Scene, action: jax.Array, params: Any) -> tuple[Scene, gwob_jax.Events]:
        flipped = jnp.arange(self.switches) == action
        after = Scene(scene.wanted, scene.on ^ flipped, jnp.bool_(False))
        return after, gwob_jax.Events(submitted=action == self.switches, changed=flipped.any())

    def verdicts(self, scene: Scene, params: Any) -> gwob_jax.Rows:
        return gwob_jax.Rows.of(met=scene.on == scene.wanted)

    def observe(self, scene: Scene, params: Any) -> dict[str, jax.Array]:
        return {"on": scene.on, "request": scene.wanted & scene.is_first_step}

    def expert(self, scene: Scene, params: Any) -> jax.Array:
        return jnp.append(scene.on != scene.wanted, True).argmax().astype(jnp.int32)


class Remembering(nn.Module):
    @nn.compact
    def __call__(self, observation: dict[str, jax.Array], tables: None, memory: Any) -> tuple[jax.Array, jax.Array]:
        inputs = jnp.concatenate([observation["on"], observation["request"]], axis=1).astype(jnp.float32)
        hidden = nn.relu(nn.Dense(64)(memory(nn.LSTMCell(32), nn.relu(nn.Dense(32)(inputs)))))
        return nn.Dense(observation["on"].shape[1] + 1)(hidden), nn.Dense(1)(hidden)[:, 0]


def main(steps: int = 200_000) -> float:
    env, params = gwob_jax.make(Switches(), step_limit=8)
    gwob_jax.check_env(env, params)
    with tempfile.TemporaryDirectory() as folder:
        run = gwob_jax.train_policy(
            folder, env=env, network=Remembering(), steps=steps, num_envs=64, rollout_steps=16,
            imitation="dagger", imitation_steps=steps // 2, pictures=False,
        )  # fmt: skip
    return gwob_jax.evaluate(run.policy, env, params).success_rate


if __name__ == "__main__":
    print(f"It wins {main(*map(int, sys.argv[1:])):.1%} of the episodes.")
