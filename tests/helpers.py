import functools
import os
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np

import gwob_jax
from gwob_jax.envs import ENVS

ROOT = Path(__file__).resolve().parent.parent
FIXTURES = ROOT / "tests" / "fixtures"
ENV_IDS = tuple(ENVS)
CLASSIC_IDS = tuple(env_id for env_id in ENVS if not ENVS[env_id].has_page_format)

SMALL_ENVS = {
    "Forms-v0": {"designs": "code"},
    "Shop-v0": {"split": "test"},
    "Checkout-v0": {"split": "test"},
    "Sites-v0": {"designs": "level1:8,hardest:8"},
    "MiniWoB-v0": {"instances": 12},
    "Shop-v1": {"split": "test"},
    "Checkout-v1": {"split": "test"},
    "Apps-v0": {"instances": 4},
}

made = functools.cache(gwob_jax.make)


def usual_options(env_id):
    """For the tests that every id takes. The replicas' banks are quick to make whole."""
    return {} if env_id in CLASSIC_IDS else SMALL_ENVS[env_id]


def usual(env_id):
    return made(env_id, **usual_options(env_id))


def site(*pages, **more):
    """A design from one string of names for each page."""
    entries = [(name, number) for number, page in enumerate(pages) for name in page.split()]
    return {"action": [name for name, _ in entries], "action_page": [page for _, page in entries], **more}


def assert_trees_equal(a, b):
    assert jax.tree.structure(a) == jax.tree.structure(b)
    for (path, x), y in zip(jax.tree.leaves_with_path(a), jax.tree.leaves(b), strict=True):
        np.testing.assert_array_equal(x, y, err_msg=jax.tree_util.keystr(path))


def expert_wins(env):
    """The expert's success rate with one episode of every site, or in a shop of every goal."""
    tasks = len(env.world.goals if env.config.shop else env.world.designs)
    episodes = -(-tasks // 1024) * 1024
    return gwob_jax.evaluate("expert", env, episodes=episodes).success_rate


def mostly_expert(env, params, key, observation, state, share):
    """The expert's action with the chance `share`, and else a random valid one."""
    is_expert = jax.random.bernoulli(key, share)
    return jax.numpy.where(is_expert, env.expert_action(state, params), env.random_action(key, observation))


class Player:
    """Plays one episode by naming elements and rows."""

    def __init__(self, env, seed=0, params=None, **start):
        self.env, self.params = env, params or env.default_params
        self.observation, self.state = env.reset_to(jax.random.key(seed), self.params, **start)

    @property
    def elements(self):
        return self.env.world.snapshot(self.state, self.params).elements

    def find(self, name, nth=0):
        return [e for e in self.elements if name in (e.id, e.text, e.placeholder)][nth]

    def step(self, action):
        step = self.env.step_without_reset(None, self.state, np.int32(action), self.params)
        self.observation, self.state, reward, self.terminated, self.truncated, self.info = step
        return float(reward)

    def act(self, name, key=None, nth=0):
        rows = {row.key: row.index for row in self.env.world.snapshot(self.state, self.params).rows}
        return self.step(self.find(name, nth).index + self.env.config.elements * (rows[key] if key else 0))

    def verdicts(self):
        return {row.value: row.verdict.name for row in self.env.world.snapshot(self.state, self.params).rows}


def python(*arguments, cwd=None, **environment):
    """Run Python to its end, and give what it printed."""
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


WALLETS = [
    {
        "id": "RIGHT",
        "title": "Genuine Leather Bifold Wallet - Multiple Colors",
        "price": "35.99",
        "color": "black|brown|tan",
    },
    {"id": "DEAR", "title": "Leather Wallet", "price": "40.00", "color": "black|brown"},
    {"id": "BROWN", "title": "Leather Wallet", "price": "20.00", "color": "brown|tan"},
    {"id": "CANVAS", "title": "Canvas Wallet", "price": "20.00", "color": "black"},
    {
        "id": "HIDDEN",
        "title": "Slim Wallet",
        "price": "39.99",
        "color": "black",
        "description": "Made of leather.",
    },
]
WALLET_INSTRUCTION = "find a black leather wallet, price lower than 40.00 dollars"
WALLET_SHOP = {
    "products": [product | {"kind": "wallet"} for product in WALLETS],
    "goals": [{"instruction": WALLET_INSTRUCTION, "product": "RIGHT"}],
}


SIGNUP = ROOT / "designs" / "signup.yaml"


def part(type, label="", **more):
    return {"type": type, "label": label, **more}


def text_env(designs, **options):
    """Sites-v0, played by the names of its elements."""
    return gwob_jax.FormTextEnv(env_id="Sites-v0", designs=designs, **options)


def replies(env, *actions):
    """The last step's page, reward, ending and info. Each action must be understood."""
    for action in actions:
        step = env.step(action)
        assert step[3]["error"] is None, step[3]["error"]
    return step


def take_the_other_branches(monkeypatch):
    """Whatever is traced from now on is what a GPU or a TPU would get."""
    monkeypatch.setattr("gwob_jax.core.cpu.only_on_a_cpu", lambda trick, plain, *arguments: plain(*arguments))
