"""The exported pages, whose script knows nothing of the simulator's tables, against the simulator."""

import asyncio
import json

import jax
import numpy as np
import pytest
from helpers import FIXTURES, assert_trees_equal, made, site

from gwob_jax import BrowserEnv, evaluate, load_policy, make
from gwob_jax.agents.browser_evaluation import evaluate_in_browser
from gwob_jax.browser.chromium import why_no_browser
from gwob_jax.classic.dom.nodes import Effect
from gwob_jax.cli import main
from gwob_jax.train.parts import agent_for
from gwob_jax.train.policy import Policy
from gwob_jax.train.settings import make_settings

pytestmark = pytest.mark.skipif(why_no_browser() is not None, reason=str(why_no_browser()))


def read(observation, params):
    """Two looks that differ only in their boxes read the same."""
    observation = jax.device_get(observation)
    return observation | {"look": np.asarray(params.tables.looks.labels)[observation["look"]]}


@pytest.mark.parametrize(
    ("env_id", "designs", "tasks"),
    [
        ("Forms-v0", "heldout", 15),
        pytest.param("Forms-v0", "heldout", 100, marks=pytest.mark.slow),
        pytest.param("Forms-v0", "hard-heldout", 30, marks=pytest.mark.slow),
        pytest.param("Shop-v0", None, 50, marks=pytest.mark.slow),
        pytest.param("Checkout-v0", None, 20, marks=pytest.mark.slow),
    ],
)
def test_page_and_simulator_agree_at_every_step(env_id, designs, tasks):
    env, params = made(env_id, designs=designs, step_limit=30)
    rng, outcomes = np.random.default_rng(0), set()
    with BrowserEnv(env, params) as browser:
        for task in range(tasks):
            expected, state = env.reset(jax.random.key(task), params)
            observation, done = browser.reset(state), False
            while not done:
                assert_trees_equal(read(observation, params), read(expected, params))
                action = env.expert_action(state, params)
                if rng.random() < (0, 0.3, 1, 0.7)[task % 4]:
                    allowed = np.array(env.action_mask(expected)).reshape(-1, env.config.elements)
                    if task % 4 == 3:  # stay on the site, so that wrong forms get submitted too
                        traps = [
                            e.index for e in env.world.snapshot(state).elements if e.origin.node.effect == Effect.LOSE
                        ]
                        allowed[:, traps] = False
                    action = np.int32(rng.choice(np.flatnonzero(allowed)))
                expected, state, _, terminated, truncated, info = env.step_without_reset(None, state, action, params)
                observation, _, *ending, page_info = browser.step(action)
                assert (ending, page_info["outcome"]) == ([terminated, truncated], info["outcome"])
                done = any(ending)
            outcomes.add(page_info["outcome"].name)
    assert "SUCCESS" in outcomes and len(outcomes) >= 3


@pytest.mark.slow
def test_a_policy_trained_in_jax_wins_on_the_real_shop():
    policy = load_policy(FIXTURES / "checkout-format-1")
    env, params = policy.make_env("Shop-v0", step_limit=100)  # the limit that it was trained with
    real, simulated = evaluate_in_browser(policy, env, params, 12), evaluate(policy, env, params, 12)
    assert real.outcomes.tolist() == simulated.outcomes.tolist() and real.success_rate > 0.7


@pytest.mark.slow
def test_eval_in_a_browser(capsys):
    arguments = [
        "--env",
        "Forms-v0",
        "--designs",
        "checkout-heldout",
        "--episodes",
        "8",
        "--browser",
        "--json",
    ]
    assert main(["eval", str(FIXTURES / "checkout-format-1"), *arguments]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["browser"] and report["success_rate"] == report["simulated"]["success_rate"] > 0.5


@pytest.mark.parametrize("text", ["</script><script>alert(1)</script>", '"><img src=x>'])
def test_users_text_stays_text(text):
    own = {
        kind: {"type": kind, "label": text, "key": text + kind, "values": [text]}
        for kind in ("text", "select", "radio")
    }
    product = {"id": text, "title": text, "price": 1, "description": text, "options": {text: [text]}}
    env, params = make("Checkout-v0", designs=[site("text select radio", name=text, primitives=own)], catalog=[product])
    _, state = env.reset(jax.random.key(0), params)
    with BrowserEnv(env, params) as browser:
        browser.reset(state)
        done = False
        while not done:
            assert text in browser.page.inner_text("main") or state.time == 0
            assert (browser.page.locator("script").count(), browser.page.locator("img").count()) == (2, 0)
            action = env.expert_action(state, params)
            state = env.step_without_reset(None, state, action, params)[1]
            _, _, done, _, info = browser.step(action)
        assert info["success"] and browser.page.title() == text


@pytest.mark.slow
def test_it_works_inside_a_running_event_loop_and_keeps_a_memory():
    env, params = made("Forms-v0", designs="login:1", step_limit=6)
    settings = make_settings({"network": "recurrent"})
    seen = jax.vmap(env.reset)(jax.random.key(0)[None])[0]
    weights, _ = jax.jit(agent_for(settings).init)(jax.random.key(0), seen, params.tables)
    policy = Policy(settings, jax.tree.map(lambda weight: 5 * weight, weights))

    async def as_in_a_notebook():
        return evaluate_in_browser(policy, env, params, 3)

    real, simulated = asyncio.run(as_in_a_notebook()), evaluate(policy, env, params, 3)
    assert (real.outcomes.tolist(), real.lengths.tolist()) == (simulated.outcomes.tolist(), simulated.lengths.tolist())
