import json

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import SMALL_ENVS, made, take_the_other_branches

import gwob_jax
from gwob_jax import InputError, Part, Site
from gwob_jax.cli import main
from gwob_jax.networks import lexicon, percepts
from gwob_jax.networks.interface import Agent, forget
from gwob_jax.page.tables import TrainingTables
from gwob_jax.train.parts import tables_of
from gwob_jax.train.settings import make_settings

KEY = jax.random.key(0)


@pytest.mark.parametrize("platform", ["cpu", "other"])
def test_the_lexicon_equals_the_plain_sum(platform, monkeypatch):
    if platform == "other":
        take_the_other_branches(monkeypatch)
    strings = made("MiniWoB-v0", **SMALL_ENVS["MiniWoB-v0"])[1].tables.strings
    strings = strings, lexicon.Dropout(0.3, jnp.uint32(5))
    ids = jax.random.randint(KEY, (40, 9), 0, 3000).at[:, 0].set(0)  # more distinct ones than a chunk holds
    table = lexicon.first_table(KEY, 512, 4)

    def plain(table):
        rows = lexicon.grams_of_strings(strings, ids.ravel()) % len(table)
        sums = (table[rows] * (rows > 0)[..., None]).sum(axis=1)
        return (8 * sums / jnp.sqrt(1 + (rows > 0).sum(axis=1, keepdims=True))).reshape(*ids.shape, -1)

    def ours(table):
        return lexicon.vectors_of(lexicon.grams_of_strings, strings, [ids], table)[0]

    def results(read):
        return jax.jit(lambda table: (read(table), jax.grad(lambda table: (read(table) ** 2).sum())(table)))(table)

    (vectors, gradient), (plain_vectors, plain_gradient) = results(ours), results(plain)
    np.testing.assert_allclose(vectors, plain_vectors, atol=1e-5)
    np.testing.assert_allclose(gradient, plain_gradient, rtol=1e-3, atol=1e-5)


def test_dropout_hides_its_share_and_other_grams_with_each_salt():
    ids = jnp.arange(2000)
    grams = jax.random.randint(KEY, (2000, 12), 1, 2**15)
    first, second = (lexicon.Dropout(0.25, jnp.uint32(salt)).thinned(grams, ids) == 0 for salt in (1, 2))
    assert (first.mean(), (first & second).mean()) == pytest.approx((0.25, 0.25**2), abs=0.02)
    assert first.all(axis=1).any()
    assert lexicon.Dropout(0.25, None).thinned(grams, ids).all()


def test_learning_sees_what_acting_saw():
    env, params = made("MiniWoB-v0", **SMALL_ENVS["MiniWoB-v0"])
    agent, weights = Agent(gwob_jax.PageNetwork(32, 16, 16, word_dropout=0.3)), gwob_jax.load_policy("miniwob").weights
    keys = jax.random.split(KEY, (6, 8))

    @jax.jit
    def both(params):
        def act(carry, keys):
            seen, states, memory = carry
            uniform = jax.random.uniform(keys[0], (len(keys), 2))
            decision, memory = agent.decide(weights, seen, tables, memory, uniform=uniform)
            after, states, _, ends, *_ = jax.vmap(env.step, (0, 0, 0, None))(keys, states, decision.action, params)
            return (after, states, forget(memory, ends)), (seen, decision, ends)

        tables = TrainingTables(**vars(tables_of(params)), salt=jnp.uint32(5))
        seen, states = jax.vmap(env.reset, (0, None))(keys[0], params)
        memory = agent.first_memory(weights, seen, tables)
        seen, acted, ends = jax.lax.scan(act, (seen, states, memory), keys)[1]
        seen, acted = jax.tree.map(lambda x: x.reshape(-1, *x.shape[2:]), (seen, acted))
        judged = agent.decide(weights, seen, tables, memory, action=acted.action, ends=ends, percept=acted.percept)[0]
        return acted, judged, ends

    acted, judged, ends = both(params)
    assert ends[:-1].any() and not ends.all()
    for name in ("log_probability", "value"):
        np.testing.assert_allclose(getattr(judged, name), getattr(acted, name), atol=1e-3)


def read_elements(observation, params, tokens):
    """[..., E] bool"""
    flat = jax.tree.map(lambda x: x.reshape(-1, x.shape[-1]), observation)
    percept = percepts.perceive(flat, tables_of(params), percepts.blank_trail(flat), tokens)
    return np.asarray(percept.place_of < tokens).reshape(observation["look"].shape)


@pytest.mark.parametrize("env_id", ["MiniWoB-v0", "Sites-v0", "Shop-v1"])
def test_what_the_expert_acts_on_is_nearly_always_read(env_id):
    env, params = made(env_id, **SMALL_ENVS[env_id])
    steps = gwob_jax.record_trajectories("expert", env, params, episodes=256)
    seen = {name.removeprefix("observation/"): x for name, x in steps.items() if name.startswith("observation/")}
    is_read = read_elements(seen, params, make_settings({"env": env_id}).tokens)
    assert is_read[np.arange(len(is_read)), steps["action"] % env.config.elements].mean() > 0.97


def test_on_a_page_of_500_elements_it_reads_the_one_that_is_asked_for():
    links = [Part(type="link", label=f"Entry number {i}") for i in range(500)]
    links[400] = Part(type="link", label="Marguerite")
    site = Site(profile={"who": "Marguerite"}, content=[*links, Part(type="button", label="Save")])
    env, params = gwob_jax.make("Sites-v0", designs=site)
    observation = env.reset(KEY, params)[0]
    assert read_elements(observation, params, 16)[400]
    assert (gwob_jax.load_policy("miniwob").element_probabilities(observation, params)[:501] > 0).all()


@pytest.mark.learns
def test_a_mix_is_fine_tuned_from_a_shipped_policy(tmp_path, capsys):
    options = {"tasks": "login-user,click-checkboxes", "instances": 4, "designs": "level1:4"}
    settings = {"steps": 160 * 512, "num_envs": 32, "eval_every": 512, "progress": False, "pictures": False}
    settings["word_dropout"] = 0.0  # the rates below are those of training, where it would hide captions
    run = gwob_jax.train_policy(tmp_path, env="MiniWoB-v0,Sites-v0", start_from="miniwob", **options, **settings)
    first, last = (run.metrics[i]["success_by_task"] for i in (0, -1))
    assert min(first["MiniWoB-v0: login-user"], last["MiniWoB-v0: login-user"]) > 0.8
    assert first["Sites-v0: level 1"] < 0.2 < 0.5 < last["Sites-v0: level 1"]
    assert main(["eval", str(tmp_path), "--designs", "level1:4", "--episodes", "104", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["tasks"].keys() == last.keys()


def test_weights_that_do_not_fit_are_refused_before_anything_is_written(tmp_path):
    with pytest.raises(InputError, match="cannot start from miniwob: its weights do not fit"):
        gwob_jax.train_policy(tmp_path / "run", start_from="miniwob", width=16, tasks="click-test", instances=1)
    assert not (tmp_path / "run").exists()
