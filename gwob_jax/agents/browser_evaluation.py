"""A trained policy on real pages."""

import numpy as np

from gwob_jax.browser.env import BrowserEnv
from gwob_jax.core.env import Env
from gwob_jax.core.state import Params
from gwob_jax.train.evaluation import episode_starts
from gwob_jax.train.policy import Policy
from gwob_jax.train.results import Evaluation


def evaluate_in_browser(policy: Policy, env: Env, params: Params, episodes: int = 100, seed: int = 0) -> Evaluation:
    """The episodes that `evaluate` plays with this seed, greedily. Returns are the final rewards alone."""
    tasks, keys = episode_starts(env, params, episodes, seed)
    played = []
    with BrowserEnv(env, params) as browser:
        for task, key in zip(tasks, keys, strict=True):
            _, state = env.reset(key, params.replace(task=task))
            observation, done, length = browser.reset(state), False, 0
            act = policy.for_one_episode(params)
            while not done:
                observation, reward, terminated, truncated, info = browser.step(act(observation))
                done, length = terminated or truncated, length + 1
            played.append((info["outcome"], reward, length))
    return Evaluation(tasks, *map(np.array, zip(*played, strict=True)))
