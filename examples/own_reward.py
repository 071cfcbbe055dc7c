"""Change the reward with a wrapper: here, a fine for every field that holds a wrong value."""

import sys
import tempfile
from typing import Any

import jax
import jax.numpy as jnp

import gwob_jax


class FineWrongValues(gwob_jax.Wrapper):
    def step_without_reset(self, key: jax.Array, state: Any, action: Any, params: Any = None) -> Any:
        """`step`, with its auto-reset, follows from this."""
        observation, after, reward, terminated, truncated, info = self.env.step_without_reset(
            key, state, action, params
        )
        fine = 0.1 * (info["verdicts"] == gwob_jax.Verdict.FAILED).sum()
        has_moved = after.time > state.time  # an episode that has ended stays as it is, and must pay 0
        return observation, after, reward - jnp.where(has_moved, fine, 0), terminated, truncated, info


def main(steps: int = 200_000) -> float:
    env, params = gwob_jax.make("Forms-v0", difficulty=1)
    env = FineWrongValues(env)
    gwob_jax.check_env(env, params)
    with tempfile.TemporaryDirectory() as folder:
        run = gwob_jax.train_policy(folder, env=env, params=params, steps=steps, num_envs=64, pictures=False)
    return gwob_jax.evaluate(run.policy, env, params).success_rate


if __name__ == "__main__":
    print(f"It wins {main(*map(int, sys.argv[1:])):.1%} of the episodes.")
