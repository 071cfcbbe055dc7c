"""Episodes that the original played in Chromium."""

import json
import lzma
import re

import numpy as np
import pytest
from helpers import FIXTURES

from gwob_jax import WebNavigationEnv

pytestmark = pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")


def frames(path):
    """(env, observation, recorded page) for every page, checking rewards and endings on the way."""
    envs = {}
    with lzma.open(path, "rt") as lines:
        for episode in map(json.loads, lines):
            name = str(episode["options"])
            if name not in envs:
                envs[name] = WebNavigationEnv(
                    0, num_websites=1, designs="login:1", a2perf_quirks=True, **episode["options"]
                )
            env = envs[name]
            observation, _ = env.reset(options={key: episode[key] for key in ("design", "profile")})
            yield env, observation, episode["first"]
            for step in episode["steps"]:
                observation, reward, *ending, _ = env.step(step["action"])
                assert reward == pytest.approx(step["reward"], abs=1e-4)
                assert ending == [step["terminated"], step["truncated"]]
                if step["page"]:
                    yield env, observation, step["page"]


def check(path):
    box_errors = []
    for env, observation, page in frames(path):
        recorded, ids = page["elements"], env.local_vocab.local_vocab
        assert observation["dom_elements_mask"].sum() == len(recorded)
        for tokens, element in zip(observation["dom_elements"].tolist(), recorded, strict=False):
            for row, text in zip(tokens, element["tokens"], strict=True):
                if element["tag"] == "strong" and re.fullmatch(r"\$ \d+", text):  # a cart's total is random
                    assert row[0] == ids["$"]
                else:
                    assert [id for id in row if id] == [ids[word] for word in text.split()]
        features = np.array([element["features"] for element in recorded])
        np.testing.assert_array_equal(observation["dom_features"][: len(recorded), :4], features[:, :4])
        if not page["scrolled"]:
            box_errors.append(np.abs(observation["dom_features"][: len(recorded), 4:] - features[:, 4:]))
    assert (np.concatenate(box_errors) <= 0.005).mean() >= 0.999


def test_the_committed_recording():
    check(FIXTURES / "forms.jsonl.xz")


@pytest.mark.slow
def test_the_recording_on_a2perfs_designs(reference):
    check(reference / "recordings" / "forms-a2perf.jsonl.xz")


def test_raw_state_has_the_recorded_tree():
    env = WebNavigationEnv(0, num_websites=1, designs="login:1", a2perf_quirks=True, raw_state=True, step_limit=40)
    with lzma.open(FIXTURES / "forms.jsonl.xz", "rt") as lines:
        episode = next(e for e in map(json.loads, lines) if e["group"] == "everything" and e["policy"] == "explorer")
    env.reset(options={key: episode[key] for key in ("design", "profile")})
    for step in episode["steps"]:
        state = env.step(step["action"])[0]
        if step["page"]:
            elements = sorted(state.dom_elements, key=lambda element: element.ref)
            got = [
                (e.id, e.tag, e.value, e.text, e.classes, e.parent and e.parent.ref - 1)
                for e in elements
                if e.tag != "strong"
            ]
            keys = ("id", "tag", "value", "text", "classes", "parent")
            assert got == [tuple(e[key] for key in keys) for e in step["page"]["elements"] if e["tag"] != "strong"]
