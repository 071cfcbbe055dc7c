"""Exported sites in Chromium, whose own controls judge formats, against the simulator."""

import jax
import numpy as np
import pytest
from helpers import SIGNUP, assert_trees_equal, part

import gwob_jax
from gwob_jax import BrowserEnv, Role
from gwob_jax.browser.chromium import why_no_browser

pytestmark = pytest.mark.skipif(why_no_browser() is not None, reason=str(why_no_browser()))

MARKUP = '</script><img src=x onerror="document.title=1">&amp;\'"'
HOSTILE = {
    "name": MARKUP,
    "profile": {MARKUP: MARKUP, "count": "7", "site": "https://example.org"},
    "content": [
        part("text", MARKUP, id="outcome", name=MARKUP, placeholder=MARKUP, near=MARKUP, answer=MARKUP),
        part("select", "Pick", id="task", options=[MARKUP, "07"], answer="count"),
        part("number", "Count", min=1, max=5),
        part("url", "Site", answer="site", error=MARKUP),
        part("button", MARKUP),
    ],
}


def test_page_and_simulator_agree_at_every_step():
    env, params = gwob_jax.make("Sites-v0", designs=[SIGNUP, HOSTILE] * 2 + ["heldout:12", "hardest:4"], step_limit=30)
    rng, outcomes, flags = np.random.default_rng(0), set(), 0
    with BrowserEnv(env, params) as browser:
        for site in range(env.num_tasks()):
            expected, state = env.reset_to(jax.random.key(0), params, site=site)
            observation, done = browser.reset(state), False
            while not done:
                assert_trees_equal(observation, expected)
                action, flags = env.expert_action(state, params), flags | np.bitwise_or.reduce(observation["flags"])
                if rng.random() < (0.5, 0.8, 0, 0.8, 1)[site % 5]:
                    allowed = np.array(env.action_mask(expected)).reshape(-1, env.config.elements)
                    allowed[:, params.tables.looks.role[expected["look"]] == Role.LINK] &= site % 5 == 4
                    action = np.int32(rng.choice(np.flatnonzero(allowed)))
                expected, state, _, terminated, truncated, info = env.step_without_reset(None, state, action, params)
                observation, _, *ending, page_info = browser.step(action)
                assert (ending, page_info["outcome"]) == ([terminated, truncated], info["outcome"])
                done = any(ending)
            outcomes.add(page_info["outcome"].name)
            assert browser.page.locator("img").count() == 0
    assert outcomes >= {"SUCCESS", "WRONG_FIELD", "LEFT_SITE"}
    assert flags == sum(gwob_jax.SiteFlag)
