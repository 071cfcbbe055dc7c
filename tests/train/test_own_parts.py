"""Runs with the caller's own env, network, optimizer, loss and levels; imitation; and any actor's episodes."""

import json
import os
import runpy
import signal

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax import struct
from helpers import ROOT, assert_trees_equal, made

from gwob_jax import InputError, Wrapper, evaluate, load_policy, make, record_trajectories, train_policy
from gwob_jax.cli import main
from gwob_jax.networks.interface import Agent, forget
from gwob_jax.train.settings import make_settings

EXAMPLE = runpy.run_path(str(ROOT / "examples" / "own_family.py"))
Switches, Remembering = EXAMPLE["Switches"], EXAMPLE["Remembering"]
UPDATE = 16 * 8
SMALL = {"num_envs": 16, "rollout_steps": 8, "minibatches": 2, "progress": False, "pictures": False}


class OnLevels(Switches):
    """A level is the wanted switches."""

    def start(self, key, params):
        return super().start(key, params)._replace(wanted=params.level)


class Counting(Wrapper):
    """In gymnax's style: `reset` and `step` alone, with a state of its own that holds a key."""

    def reset(self, key, params):
        observation, state = self.env.reset(key, params)
        return observation, (state, key)

    def step(self, key, state, action, params):
        observation, inner, _, *rest = self.env.step(key, state[0], action, params)
        return observation, (inner, key), jnp.float32(7), *rest


class Learning(struct.PyTreeNode):
    chance: jax.Array

    def __call__(self, key):
        return jax.random.bernoulli(key, self.chance, (3,))

    def updated(self, key, play):
        played = play(key, jnp.ones((5, 3), bool))
        assert played.returns.shape == (2, 5)
        return Learning(0.9 * self.chance + 0.01 * played.lengths.mean())


def test_every_part_of_the_callers_resumes_exactly_over_seeds(tmp_path):
    def parts():
        return {
            "env": Counting(make(OnLevels(), step_limit=4)[0]),
            "network": Remembering(),
            "optimizer": optax.adamw(optax.linear_schedule(1e-2, 0, 100)),
            "extra_loss": lambda weights, batch, decision, params: (decision.value**2).mean(),
            "generator": Learning(jnp.float32(0.5)),
            "mutator": lambda key, level: ~level,
        }

    def interrupt(line):
        return line["step"] == 3 * UPDATE and line["seed"] == 0 and os.kill(os.getpid(), signal.SIGINT)

    settings = {"steps": 10 * UPDATE, "seeds": 2, "curriculum": "replay", "buffer_size": 8, **SMALL}
    whole = train_policy(tmp_path / "whole", **parts(), **settings)
    assert train_policy(tmp_path / "broken", callback=interrupt, **parts(), **settings).stopped_by == signal.SIGINT
    for missing in ("env", "optimizer"):
        with pytest.raises(InputError, match=f"started with the {missing}"):
            train_policy(tmp_path / "broken", resume=True, **parts() | {missing: None}, **SMALL)
    resumed = train_policy(tmp_path / "broken", resume=True, **parts(), **SMALL)
    assert resumed.metrics == whole.metrics and whole.metrics[-1]["extra_loss"] > 0
    assert_trees_equal(load_policy(resumed.folder, 1, Remembering()).weights, jax.device_put(whole.policies[1].weights))
    assert all(line["mean_return"] == pytest.approx(7 * line["mean_length"]) for line in whole.metrics)

    with pytest.raises(InputError, match=r"trained with the network Remembering\(\); pass it"):
        load_policy(resumed.folder)
    assert main(["train", "--config", str(resumed.folder / "config.json"), "--out", str(tmp_path / "again")]) == 2


def test_a_wrapper_whose_rules_step_would_skip_is_refused(tmp_path):
    class Forwarding:
        def __getattr__(self, name):
            return getattr(make(Switches())[0], name)

        def step_without_reset(self, *arguments):
            raise AssertionError("`step` is the wrapped env's")

    for call in (lambda: train_policy(tmp_path, env=Forwarding()), lambda: evaluate("random", Forwarding())):
        with pytest.raises(InputError, match="would skip its own rules"):
            call()


def test_a_memory_in_training_is_the_one_of_acting():
    env, params = make(Switches())
    agent, keys = Agent(Remembering()), jax.random.split(jax.random.key(0), (6, 4))
    seen = jax.vmap(jax.vmap(env.reset, (0, None)), (0, None))(keys, params)[0]
    ends = jax.random.bernoulli(keys[0, 0], 0.3, (6, 4))
    weights, start = agent.init(keys[0, 0], jax.tree.map(lambda x: x[0], seen), None)

    def act(memory, step):
        decision, memory = agent.decide(weights, step[0], None, memory)
        return forget(memory, step[1]), decision.value

    one_by_one = jax.lax.scan(act, start, (seen, ends))[1]
    flat = jax.tree.map(lambda x: x.reshape(24, -1), seen)
    together, never_ending = (agent.decide(weights, flat, None, start, ends=x)[0].value for x in (ends, ends & False))
    np.testing.assert_allclose(together, one_by_one.ravel(), atol=1e-6)
    assert np.abs(together - never_ending).max() > 1e-3


@pytest.mark.parametrize(("imitation", "network"), [("bc", "transformer"), ("dagger", "recurrent")])
@pytest.mark.learns
def test_imitation_alone_learns_from_the_command(imitation, network, tmp_path):
    flags = (
        "--difficulty 1 --max-elements 24 --max-fields 4 --num-envs 32 --rollout-steps 8 --steps 16000 --eval-every 0"
    )
    assert main(["train", *flags.split(), "--imitation", imitation, "--network", network, "--out", str(tmp_path)]) == 0
    policy = load_policy(tmp_path)
    env, params = policy.make_env(difficulty=1)
    assert evaluate(policy, env, params).success_rate > 0.9 and policy.rollout(env, params).success
    first = json.loads((tmp_path / "metrics.jsonl").read_text().splitlines()[0])
    assert first["success_rate"] == 1  # the expert takes the first steps


def test_phases_each_have_their_own_schedule():
    settings = make_settings({"steps": 6 * 8192, "imitation": "bc", "imitation_steps": 10_000})
    assert [settings.phase_at(update * 8192) for update in (0, 1, 2, 5)] == [
        (True, 0),
        (True, 0.5),
        (False, 0),
        (False, 0.75),
    ]


def test_a_function_is_evaluated_with_a_memory_or_without():
    env, params = make(Switches(), step_limit=8)

    def next_action(wanted, on):
        return jnp.append(on != wanted, True).argmax()

    def remembering(observation, params, key, memory):
        return next_action(memory | observation["request"], observation["on"]), memory | observation["request"]

    forgetful = evaluate(lambda seen, params, key: next_action(seen["request"], seen["on"]), env, params, 800)
    assert forgetful.success_rate == pytest.approx(1 / 8, abs=0.04)  # it wins only where nothing is wanted
    assert evaluate(remembering, env, params, memory=jnp.zeros(3, bool)).success_rate == 1
    with pytest.raises(InputError, match="one integer"):
        evaluate(lambda seen, params, key: seen["on"], env, params)


def test_a_function_is_traced_again_when_what_it_reads_has_changed():
    (env, params), held = make(Switches(), step_limit=8), [3]

    def act(*_):
        return jnp.int32(held[0])

    saves = evaluate(act, env, params, 4).lengths
    held[0] = 0
    assert (saves.tolist(), evaluate(act, env, params, 4).lengths.tolist()) == ([1] * 4, [8] * 4)


def test_recorded_trajectories_replay(tmp_path):
    path, (env, params) = tmp_path / "expert.npz", made("Forms-v0", designs="code")
    assert main(["record", "expert", "--designs", "code", "--episodes", "300", "--out", str(path)]) == 0
    data, scores = dict(np.load(path, allow_pickle=False)), evaluate("expert", env, params, 300)
    assert data["version"] == 1 and data["success"].all() and data["tables/words/labels"].ndim == 2
    np.testing.assert_array_equal(np.bincount(data["episode"]), scores.lengths)
    np.testing.assert_allclose(np.bincount(data["episode"], data["reward"]), scores.returns, atol=1e-5)
    assert np.flatnonzero(data["terminated"]).tolist() == (np.cumsum(scores.lengths) - 1).tolist()
    observation, state = env.reset_to(jax.random.split(jax.random.key(0), 300)[299], params, site=data["task"][299])
    for step in np.flatnonzero(data["episode"] == 299):
        assert_trees_equal(observation, {name: data[f"observation/{name}"][step] for name in observation})
        observation, state, *_ = env.step_without_reset(None, state, data["action"][step], params)
    assert_trees_equal(observation, {name: data[f"final_observation/{name}"][299] for name in observation})
    assert record_trajectories("random", *make(Switches(), step_limit=2), episodes=50)["truncated"].any()
