import functools
import re

import chex
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import made, site

from gwob_jax import evaluate, train_policy
from gwob_jax.networks import layers
from gwob_jax.networks.classic import narrowing
from gwob_jax.networks.classic.encoder import ObservationEncoder
from gwob_jax.networks.classic.pointer import PointerNetwork, RecurrentNetwork
from gwob_jax.networks.classic.transformer import TransformerNetwork
from gwob_jax.networks.interface import Agent
from gwob_jax.train import rollout as rollouts
from gwob_jax.train.losses import advantages_of
from gwob_jax.train.parts import Parts
from gwob_jax.train.ppo import PPO
from gwob_jax.train.results import Evaluation
from gwob_jax.train.settings import make_settings

KEY = jax.random.key(0)


def test_gae_bootstraps_through_truncation_but_not_termination():
    one, ends = jnp.ones((3, 2)), jnp.array([[0, 0], [1, 1], [0, 0]], bool)
    terminated, truncated = ends & jnp.array([[True, False]]), ends & jnp.array([[False, True]])
    advantages = advantages_of(one, 0 * one, 10 * one, terminated, truncated, gamma=0.5, gae_lambda=0.5)
    np.testing.assert_allclose(advantages, [[6.25, 7.5], [1, 6], [6, 6]])


@pytest.mark.parametrize("network", ["pointer", "recurrent"])
def test_a_time_out_is_valued_at_its_final_state(network):
    settings = make_settings({"num_envs": 4, "step_limit": 2, "network": network, "designs": [site(*["city"] * 9)]})
    parts = Parts.of(settings)
    env, params, agent = parts.env, parts.env.default_params, parts.agent

    @jax.jit
    def collect():
        state, keys, uniforms = (
            PPO(settings, parts).init(0, params),
            jax.random.split(KEY, (8, 4)),
            jnp.zeros((8, 4, 2)),
        )
        draws = rollouts.Draws(keys, uniforms, None, None)
        _, rollout, next_value = rollouts.collect_with_final_values(
            parts, state.weights, state.actors, params, params.tables, draws
        )
        seen, states, memory = state.actors.observations, state.actors.states, None
        for actions in rollout.decision.action[:2]:
            _, memory = agent.decide(state.weights, seen, params.tables, memory)
            seen, states, *_ = jax.vmap(lambda s, a: env.step_without_reset(None, s, a, params))(states, actions)
        return rollout, next_value, agent.decide(state.weights, seen, params.tables, memory)[0].value

    rollout, next_value, final_value = collect()
    assert rollout.truncated[1::2].all()
    np.testing.assert_allclose(next_value[1], final_value, atol=1e-5)
    assert np.abs(next_value[1] - rollout.decision.value[2]).min() > 1e-4


def test_without_that_a_time_out_is_worth_nothing_and_the_rollout_is_the_same():
    settings = make_settings({"num_envs": 4, "step_limit": 3, "designs": [site(*["city"] * 9)]})
    parts = Parts.of(settings)

    @jax.jit
    def both(params):
        state = PPO(settings, parts).init(0, params)
        draws = rollouts.Draws(jax.random.split(KEY, (4, 4)), jnp.zeros((4, 4, 2)), None, None)
        plays = rollouts.collect, rollouts.collect_with_final_values
        return [play(parts, state.weights, state.actors, params, params.tables, draws) for play in plays]

    (actors, rollout, next_value), (same_actors, same_rollout, bootstrapped) = both(parts.env.default_params)
    chex.assert_trees_all_equal((actors, rollout.reward), (same_actors, same_rollout.reward))
    assert rollout.truncated[2].all() and bootstrapped[2].all()
    np.testing.assert_allclose(next_value, bootstrapped.at[2].set(0), atol=1e-6)


class FlatLogits(nn.Module):
    @nn.compact
    def __call__(self, observation, tables):
        return nn.Dense(25 * 64)(observation["element_mask"].astype(float)), observation["time_step"]


def batch_of_one(env, params):
    return jax.vmap(env.reset, (0, None))(KEY[None], params)[0]


@pytest.mark.parametrize("network", [PointerNetwork(), FlatLogits()])
def test_sampled_actions_respect_the_mask_and_their_probabilities(network):
    env, params = made("Forms-v0", designs="login:3")
    observation = jax.tree.map(lambda x: jnp.broadcast_to(x, (4000, *x.shape)), env.reset(KEY, params)[0])
    agent = Agent(network)
    weights, _ = jax.jit(agent.init)(KEY, observation, params.tables)
    uniform = jax.random.uniform(KEY, (4000, 2)).at[0].set(0).at[1].set(1 - 2**-24)
    decision, _ = jax.jit(agent.decide)(weights, observation, params.tables, uniform=uniform)
    assert env.action_mask(observation)[0][decision.action].all()
    _, first, counts = np.unique(decision.action, return_index=True, return_counts=True)
    np.testing.assert_allclose(counts / 4000, np.exp(decision.log_probability[first]), atol=0.015)


@pytest.mark.parametrize("network", [PointerNetwork(), RecurrentNetwork(), TransformerNetwork()])
def test_no_weight_depends_on_the_env(network):
    def shapes(env_id, **options):
        env, params = made(env_id, **options)
        weights = jax.eval_shape(lambda: Agent(network).init(KEY, batch_of_one(env, params), params.tables))
        return jax.tree.map(jnp.shape, weights)

    assert shapes("Forms-v0") == shapes("Checkout-v0") == shapes("Forms-v0", designs="hard", max_elements=99)


def judged(agent, weights, observation, env):
    """A decision on valid actions, and the gradient of what PPO uses of it."""
    action = jax.vmap(env.random_action)(jax.random.split(KEY, len(observation["look"])), observation)

    def total(weights):
        decision, _ = agent.decide(weights, observation, env.default_params.tables, action=action)
        return (decision.log_probability + decision.entropy + decision.value).mean(), decision

    return jax.jit(jax.grad(total, has_aux=True))(weights)


def test_encoding_only_the_rows_in_use_gives_the_same_result_and_gradient(monkeypatch):
    env, params = made("Forms-v0", designs="hard")
    observation, agent = jax.vmap(env.reset, (0, None))(jax.random.split(KEY, 8), params)[0], Agent(PointerNetwork())
    weights, _ = jax.jit(agent.init)(KEY, observation, params.tables)
    whole = judged(agent, weights, observation, env)
    monkeypatch.setattr(layers, "_SMALL_TABLE", 0)
    monkeypatch.setattr(narrowing, "_CHEAPER_WHOLE", 0)
    monkeypatch.setattr(narrowing, "_SIZES", (16, 128))
    assert 16 < narrowing.narrowed(observation, params.tables).used <= 128 < len(params.tables.words.labels)
    chex.assert_trees_all_close(judged(agent, weights, observation, env), whole, atol=1e-4)


@pytest.mark.parametrize(("env_id", "options"), [("Forms-v0", {"elements": "all"}), ("Checkout-v0", {})])
def test_training_leaves_out_only_the_tables_padding(env_id, options):
    env, params = made(env_id, **options)
    cut, whole = jax.eval_shape(Parts(env, params, Agent(PointerNetwork())).network_tables, params, 0.0), params.tables
    (looks, _), (labels, words) = cut.looks.labels.shape, cut.words.labels.shape
    assert cut.looks.labels.size + cut.words.labels.size < whole.looks.labels.size + whole.words.labels.size
    assert max(whole.nodes.look.max(), whole.pages.look.max()) < looks
    assert max(whole.looks.labels.max(), whole.pages.heading.max(), len(env.world.library.labels) - 1) < labels
    assert not whole.words.labels[:, words:].any()


def test_a_larger_bank_adds_no_arithmetic():
    def flops(function, rows):
        env, params = made("Forms-v0", designs="code")
        observation, agent = batch_of_one(env, params), Agent(PointerNetwork())
        grown = jax.tree.map(lambda x: jax.ShapeDtypeStruct((rows, *x.shape[1:]), x.dtype), params.tables)
        tables = params.tables.replace(looks=grown.looks, words=params.tables.words.replace(labels=grown.words.labels))
        weights, _ = jax.eval_shape(agent.init, KEY, observation, tables)
        text = jax.jit(functools.partial(function, agent)).lower(weights, observation, tables).as_text()
        return sum(
            int(np.prod(list(map(int, shape.split("x"))))) for shape in re.findall(r"-> tensor<([\dx]+)xf32>", text)
        )

    def encode(agent, weights, *arguments):
        return ObservationEncoder().apply({"params": weights["params"]["encoder"]}, *arguments)

    for function in (Agent.decide, encode):
        assert flops(function, 60_000) == flops(function, 2_000) > 0


@pytest.mark.parametrize("network", [PointerNetwork, TransformerNetwork])
def test_bfloat16_gradients_are_near_those_of_float32(network):
    env, params = made("Forms-v0", designs="code")
    observation, _ = jax.vmap(env.reset, (0, None))(jax.random.split(KEY, 512), params)
    weights, _ = jax.jit(Agent(network()).init)(KEY, observation, params.tables)
    exact, rough = (
        jax.tree.leaves(judged(Agent(network(dtype=dtype)), weights, observation, env)[0])
        for dtype in (jnp.float32, jnp.bfloat16)
    )
    pairs = [(a, b) for a, b in zip(exact, rough, strict=True) if np.linalg.norm(a) > 1e-5]
    assert len(pairs) > 15 and max(np.linalg.norm(a - b) / np.linalg.norm(a) for a, b in pairs) < 0.05


def test_wilsons_interval():
    outcomes = np.array([1] * 8 + [6] * 2)
    assert Evaluation(*[outcomes] * 4).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


@pytest.mark.learns
def test_it_learns_unseen_sites_by_reading_them(tmp_path):
    seen = []
    run = train_policy(tmp_path, steps=500_000, tensorboard=True, callback=seen.append, progress=False)
    env, params = run.policy.make_env()
    assert evaluate(run.policy, env, params).success_rate >= 0.97
    assert evaluate(run.policy, env, params, ablate="labels").success_rate < 0.2
    assert evaluate("random", env, params).success_rate < 0.05
    assert run.metrics[-1]["test_success_rate"] >= 0.95 and len(seen) == len(run.metrics) == 62
    assert {"config.json", "learning_curve.png", "episode.gif", "checkpoints"} <= {
        path.name for path in tmp_path.iterdir()
    }
    assert list(tmp_path.glob("tensorboard/seed-0/events*"))


@pytest.mark.learns
def test_several_seeds_learn_from_replayed_levels(tmp_path):
    quiet = {"progress": False, "pictures": False, "eval_every": 0}
    run = train_policy(tmp_path, steps=120_000, num_envs=64, seeds=2, curriculum="replay", buffer_size=64, **quiet)
    env, params = made("Forms-v0", designs="code")
    assert all(evaluate(policy, env, params, 200).success_rate > 0.5 for policy in run.policies)
    assert len({line["policy_loss"] for line in run.metrics[-2:]}) == 2


@pytest.mark.parametrize(("env", "steps"), [("Forms-v0", 3_000_000), ("Checkout-v0", 8_000_000)])
def test_hard_designs_keep_each_envs_own_length(env, steps):
    settings = make_settings({"env": env, "designs": "hard"})
    assert (settings.network, settings.steps) == ("matching", steps)
