"""A trained policy on real pages."""

import numpy as np

from gwob_jax.adapters.browser import BrowserEnv
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.state import Params
from gwob_jax.train.evaluation import Evaluation, episode_starts
from gwob_jax.train.policy import Policy


def evaluate_in_browser(policy: Policy, env: WebEnv, params: Params, episodes: int = 100, seed: int = 0) -> Evaluation:
    """The episodes that `evaluate` plays with this seed, greedily. Returns are the final rewards alone."""
    tasks, keys = episode_starts(env, episodes, seed)
    played = []
    with BrowserEnv(env, params) as browser:
        for task, key in zip(tasks, keys, strict=True):
            _, state = env.reset_to(key, params, **{"goal" if env.config.shop else "site": task})
            observation, done, length = browser.reset(state), False, 0
            while not done:
                observation, reward, terminated, truncated, info = browser.step(policy.act(observation, params))
                done, length = terminated or truncated, length + 1
            played.append((info["outcome"], reward, length))
    return Evaluation(tasks, *map(np.array, zip(*played, strict=True)))
