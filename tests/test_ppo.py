import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import made, site

from gwob_jax import evaluate, make, train_policy
from gwob_jax.train import encoder
from gwob_jax.train.evaluation import Evaluation
from gwob_jax.train.network import ActorCritic
from gwob_jax.train.ppo import PPO, advantages_of
from gwob_jax.train.settings import make_settings

KEY = jax.random.key(0)


def test_gae_bootstraps_through_truncation_but_not_termination():
    one, ends = jnp.ones((3, 2)), jnp.array([[0, 0], [1, 1], [0, 0]], bool)
    terminated, truncated = ends & jnp.array([[True, False]]), ends & jnp.array([[False, True]])
    advantages = advantages_of(one, 0 * one, 10 * one, terminated, truncated, gamma=0.5, gae_lambda=0.5)
    np.testing.assert_allclose(advantages, [[6.25, 7.5], [1, 6], [6, 6]])


def test_a_time_out_is_valued_at_its_final_state():
    settings = make_settings({"num_envs": 4, "rollout_steps": 8, "step_limit": 2})
    env, params = make("Forms-v0", designs=[site(*["city"] * 9)], step_limit=2)
    ppo, keys = PPO(settings, env.config, 2), jax.random.split(KEY, 4)

    @jax.jit
    def collect():
        state = ppo.init(0, params)
        _, rollout, next_value = ppo._collect(state.weights, state.actors, keys, keys, params)
        states = state.actors.states
        for actions in rollout.decision.action[:2]:
            seen, states, *_ = jax.vmap(lambda s, a: env.step_without_reset(None, s, a, params))(states, actions)
        return rollout, next_value, ppo.network.apply(state.weights, seen, params.tables).value

    rollout, next_value, final_value = collect()
    assert rollout.truncated[1::2].all()
    np.testing.assert_allclose(next_value[1], final_value, atol=1e-5)
    assert np.abs(next_value[1] - rollout.decision.value[2]).min() > 1e-4


def test_sampled_actions_respect_the_mask_and_their_probabilities():
    env, params = made("Forms-v0", designs="login:3")
    observation = jax.tree.map(lambda x: jnp.broadcast_to(x, (4000, *x.shape)), env.reset(KEY, params)[0])
    network = ActorCritic()
    weights = jax.jit(network.init)(KEY, observation, params.tables)
    uniform = jax.random.uniform(KEY, (4000, 2)).at[0].set(0).at[1].set(1 - 2**-24)
    decision = jax.jit(network.apply)(weights, observation, params.tables, uniform=uniform)
    assert env.action_mask(observation)[0][decision.action].all()
    _, first, counts = np.unique(decision.action, return_index=True, return_counts=True)
    np.testing.assert_allclose(counts / 4000, np.exp(decision.log_probability[first]), atol=0.015)


def test_no_weight_depends_on_the_env():
    def shapes(env_id, **options):
        env, params = made(env_id, **options)
        weights = jax.eval_shape(lambda: ActorCritic().init(KEY, env.reset(KEY, params)[0], params.tables))
        return jax.tree.map(jnp.shape, weights)

    assert shapes("Forms-v0") == shapes("Checkout-v0") == shapes("Forms-v0", designs="hard", max_elements=99)


def test_large_tables_are_gathered_with_the_same_result(monkeypatch):
    env, params = made("Forms-v0", designs="hard")
    observation, network = env.reset(KEY, params)[0], ActorCritic()
    weights = jax.jit(network.init)(KEY, observation, params.tables)
    small = jax.jit(lambda: network.apply(weights, observation, params.tables, 0))()
    monkeypatch.setattr(encoder, "_SMALL_TABLE", 0)
    np.testing.assert_allclose(
        jax.jit(lambda: network.apply(weights, observation, params.tables, 0))(), small, atol=1e-4
    )


def test_wilsons_interval():
    outcomes = np.array([1] * 8 + [6] * 2)
    assert Evaluation(*[outcomes] * 4).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)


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


def test_several_seeds_learn_from_replayed_levels(tmp_path):
    quiet = {"progress": False, "pictures": False, "eval_every": 0}
    run = train_policy(tmp_path, steps=120_000, num_envs=64, seeds=2, curriculum="replay", buffer_size=64, **quiet)
    env, params = made("Forms-v0", designs="code")
    assert all(evaluate(policy, env, params, 200).success_rate > 0.5 for policy in run.policies)
    assert len({line["policy_loss"] for line in run.metrics[-2:]}) == 2
