"""Curricula over an env's own tasks, success by task, and what a network is handed."""

import json

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import SMALL_ENVS, assert_trees_equal, made

import gwob_jax
from gwob_jax import GwobWarning, InputError
from gwob_jax.cli import main
from gwob_jax.train import checkpoints
from gwob_jax.train.parts import tables_of
from gwob_jax.train.settings import make_settings
from gwob_jax.train.tasks import Tally, Tasks

TASKS = {"env": "MiniWoB-v0", "tasks": "click-test,login-user", "instances": 2}
QUIET = {"steps": 12 * 256, "num_envs": 16, "minibatches": 1, "eval_every": 1024, "progress": False, "pictures": False}


class FourthElement(nn.Module):
    """It wins click-test, and lets login-user time out."""

    @nn.compact
    def __call__(self, observation, tables):
        assert not hasattr(tables, "plans") and not hasattr(tables, "cells")
        logits = jnp.zeros(observation["look"].shape).at[:, 3].set(50)
        sources = jnp.zeros((len(logits), 144))
        return gwob_jax.Pointer(logits, lambda _: sources), nn.Dense(1)(observation["time_step"])[:, 0]


def trained(folder, **more):
    return gwob_jax.train_policy(folder, network=FourthElement(), **TASKS | QUIET | more)


@pytest.mark.parametrize("env_id", SMALL_ENVS)
def test_a_network_is_handed_only_words_and_looks(env_id):
    tables = tables_of(made(env_id, **SMALL_ENVS[env_id])[1])
    handed = {name for name, part in vars(tables).items() if jax.tree.leaves(part) and name != "has_shop"}
    assert handed in ({"strings", "looks"}, {"words", "looks", "roles", "known"})


def test_what_is_lost_is_drawn_most_and_what_is_won_still_comes_up():
    tasks = Tasks(["won", "lost", "won", "lost", "new"], np.array([1, 1, 1, 1, 2], np.float32))
    episodes = jnp.array([99.0, 99.0, 0.0])
    draw = tasks.unlearned(Tally(episodes, jnp.array([99.0, 0.0, 0.0]), episodes))
    keys = jax.random.split(jax.random.key(0), 4000)
    shares = np.bincount(jax.vmap(draw)(keys)) / len(keys)
    assert shares == pytest.approx([0.01, 0.245, 0.01, 0.245, 0.49], abs=0.025) and shares.all()
    assert set(jax.vmap(tasks.another_like, (0, None))(keys[:50], 2).tolist()) == {0, 2}


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("run"), tensorboard=True)


def test_the_default_run_spends_its_batch_on_what_it_loses(run):
    assert run.metrics[-1]["success_by_task"] == {"click-test": 1, "login-user": 0}
    assert run.metrics[-1]["mean_task_success"] == 0.5
    late = [line for line in run.metrics[4:] if line["episodes"]]
    assert np.average([line["success_rate"] for line in late], weights=[line["episodes"] for line in late]) < 0.3


def test_success_by_task_is_plotted(run, tmp_path):
    assert main(["plot", str(run.folder), "--metric", "success_by_task", "--out", str(tmp_path / "tasks.svg")]) == 0
    assert "login-user" in (tmp_path / "tasks.svg").read_text()


def test_a_generator_gives_the_index_of_a_task(tmp_path):
    run = trained(tmp_path / "run", generator=lambda key: jax.random.randint(key, (), 0, 2), curriculum="replay",
                  mutator=lambda key, task: 1 - task, buffer_size=16)  # fmt: skip
    assert run.metrics[-1]["success_by_task"] == {"click-test": 1}
    with pytest.raises(InputError, match="the generator must give one integer"):
        trained(tmp_path / "other", generator=gwob_jax.sample_level)
    env, params = made("MiniWoB-v0", **SMALL_ENVS["MiniWoB-v0"])
    with pytest.raises(InputError, match="has no levels"):
        env.reset_to_level(jax.random.key(0), 3, params)


def test_a_run_of_format_2_resumes_on_the_corrected_tasks(tmp_path):
    before = trained(tmp_path, curriculum="bank")
    (path,) = tmp_path.glob("checkpoints/*/meta/metadata")

    def store(**changes):
        meta = json.loads(path.read_text()) | changes
        path.write_text(json.dumps(meta | {"checksum": checkpoints._meta_checksum(meta)}))

    store(fingerprint=1)
    with pytest.raises(InputError, match="changed since"):
        trained(tmp_path, curriculum="bank", resume=True)
    store(version=2)
    with pytest.warns(GwobWarning, match="generates other pages.*episodes in progress start again"):
        assert_trees_equal(trained(tmp_path, curriculum="bank", resume=True).policy.weights, before.policy.weights)


def test_ppo_alone_with_one_network_is_the_default():
    for env_id in ("MiniWoB-v0", "Sites-v0", "Shop-v1", "Checkout-v1", "sites-v0, miniwob-v0"):
        settings = make_settings({"env": env_id})
        assert (settings.network, settings.imitation, settings.curriculum) == ("page", "none", "unlearned")
    assert settings.env == "Sites-v0,MiniWoB-v0" and make_settings({}).env == "Forms-v0"
    assert make_settings({"env": "Sites-v0", "num_envs": 12}, devices=2).minibatches == 2
