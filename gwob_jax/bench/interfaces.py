"""The workloads of the host-side interfaces, resets included."""

import itertools
import warnings
from collections.abc import Iterator

import jax
import numpy as np

from gwob_jax.bench.timing import Measurement, Workload, measure
from gwob_jax.browser.chromium import why_no_browser
from gwob_jax.browser.env import BrowserEnv
from gwob_jax.browser.miniwob.actions import NONE, RealActions
from gwob_jax.browser.miniwob.real import RealTask, why_no_miniwob
from gwob_jax.compat.a2perf.env import WebNavigationEnv
from gwob_jax.compat.gymnasium.vector import GymnasiumVectorEnv
from gwob_jax.compat.webshop.batch import BatchedTextEnv
from gwob_jax.envs import FORMS, make
from gwob_jax.errors import GwobWarning

_STEPS_PER_CALL = 200


def web_navigation() -> Workload:
    """Random valid actions, as the original's 18 steps a second were measured."""
    with warnings.catch_warnings(action="ignore", category=GwobWarning):
        env = WebNavigationEnv(0, num_websites=1000, difficulty=3)
    rng = np.random.default_rng(0)

    def call() -> None:
        done = True
        for element, row in rng.random((_STEPS_PER_CALL, 2)):
            if done:
                observation, _ = env.reset()
            shown, rows = observation["dom_elements_mask"].sum(), 1 + len(env.raw_profile)
            observation, _, terminated, truncated, _ = env.step(int(element * shown) + int(row * rows) * 250)
            done = terminated or truncated

    return Workload("WebNavigationEnv", 1, call, _STEPS_PER_CALL)


def vector_env(envs: int = 1024) -> Workload:
    env = GymnasiumVectorEnv(FORMS, envs, difficulty=3)
    env.reset(seed=0)
    actions = np.random.default_rng(0).integers(env.env.num_actions, size=(20, envs))
    return Workload("Gymnasium vector env", envs, lambda: list(map(env.step, actions)), actions.size)


def text_sessions(sessions: int) -> Workload:
    """Each episode resets, searches, opens a result, reads a tab, goes back, selects an option and buys."""
    env = BatchedTextEnv(sessions, "text")
    episodes = max(_STEPS_PER_CALL // (6 * sessions), 1)

    def last_clickables() -> list[str]:
        return [f"click[{choices['clickables'][-1]}]" for choices in env.get_available_actions()]

    def call() -> None:
        for _ in range(episodes):
            env.reset()
            env.step([f"search[{text}]" for text in env.instruction_texts])
            env.step(last_clickables())
            env.step(["click[Description]"] * sessions)
            env.step(["click[< Prev]"] * sessions)
            env.step(last_clickables())
            env.step(["click[Buy Now]"] * sessions)

    return Workload("text env" if sessions == 1 else "batched text env", sessions, call, 6 * episodes * sessions)


def chromium() -> Measurement:
    env, params = make(FORMS, difficulty=3)
    keys = map(jax.random.key, itertools.count())
    with BrowserEnv(env, params) as browser:
        observation = None

        def call() -> None:
            nonlocal observation
            for _ in range(20):
                observation = observation or browser.reset(env.reset(next(keys), params)[1])
                observation, _, terminated, truncated, _ = browser.step(env.random_action(next(keys), observation))
                observation = None if terminated or truncated else observation

        return measure(Workload("Chromium", 1, call, 20))


def real_miniwob() -> Measurement:
    """Bare steps that do nothing, without screenshots or waiting: the fastest that it goes."""
    with RealTask("click-button") as task:
        task.reset(0)
        nothing = RealActions(task.env).of(NONE)
        return measure(Workload("real MiniWoB++", 1, lambda: [task.env.step(nothing) for _ in range(10)], 10))


def adapter_workloads() -> Iterator[Workload]:
    yield web_navigation()
    yield vector_env()
    yield text_sessions(1)
    yield text_sessions(256)


def measure_browser() -> Iterator[Measurement]:
    for reason, case in ((why_no_browser(), chromium), (why_no_miniwob(), real_miniwob)):
        if reason:
            warnings.warn(f"no browser baseline: {reason}", GwobWarning, stacklevel=2)
        else:
            yield case()
