"""What holds for every env: purity, tracing, spaces and portability."""

import functools

import chex
import gymnax
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import ENV_IDS, assert_trees_equal, made, mostly_expert, python, site, usual

from gwob_jax import InputError, make
from gwob_jax.bench.steps import tree_bytes
from gwob_jax.core.state import Params

each_env = pytest.mark.parametrize("env_id", ENV_IDS)
ENVS, STEPS = 64, 60


@functools.cache
def trajectories(env_id):
    """[ENVS, STEPS] under a mix of expert actions, valid ones and arbitrary int32s."""
    env, params = usual(env_id)

    def run(key, params):
        def step(carry, key):
            observation, state = carry
            wild = jax.random.bits(key, (), jnp.uint32).astype(jnp.int32)
            choices = jnp.stack([wild, env.random_action(key, observation), *[env.expert_action(state, params)] * 2])
            action = choices[jax.random.randint(key, (), 0, 4)]
            observation, state, reward, terminated, truncated, _ = env.step(key, state, action, params)
            return (observation, state), (key, action, observation, reward, terminated | truncated)

        return jax.lax.scan(step, env.reset(key, params), jax.random.split(key, STEPS))[1]

    keys = jax.random.split(jax.random.key(0), ENVS)
    return keys, jax.jit(jax.vmap(run, (0, None)))(keys, params)


@each_env
def test_any_int32_gives_finite_rewards_and_observations_in_the_space(env_id):
    env, params = usual(env_id)
    _, (_, actions, observations, rewards, done) = trajectories(env_id)
    assert (actions < 0).any() and (actions > env.num_actions).any() and done.any()
    assert jnp.isfinite(rewards).all()
    spaces = env.observation_space(params).spaces
    assert spaces.keys() == observations.keys()
    for name, space in spaces.items():
        values = np.asarray(observations[name])
        assert (values.dtype, values.shape[2:]) == (space.dtype, space.shape)
        assert space.low <= values.min() and values.max() <= space.high, name


@each_env
def test_a_key_fixes_the_episode_and_single_runs_agree_with_vmapped_ones(env_id):
    env, params = usual(env_id)
    reset_keys, (keys, actions, observations, rewards, _) = trajectories(env_id)
    observations, actions, rewards = jax.device_get((observations, actions, rewards))
    _, state = env.reset(reset_keys[3], params)
    for t in range(STEPS):
        observation, state, reward, *_ = env.step(keys[3, t], state, actions[3, t], params)
        assert_trees_equal(observation, jax.tree.map(lambda x, t=t: x[3, t], observations))
        assert reward == pytest.approx(rewards[3, t], abs=1e-6)
    # A site or an application has its values fixed, so a small bank has few different beginnings.
    beginnings = min(ENVS, env.num_tasks(params)) if env_id in ("Sites-v0", "Apps-v0") else ENVS
    assert len(np.unique(observations["row_value"][:, 0], axis=0)) > beginnings // 2


def test_resets_draw_sites_and_values_evenly_and_independently():
    env, params = make("Forms-v0", designs=[site("rememberme stayloggedin")] * 5)
    _, states = jax.vmap(lambda seed: env.reset(jax.random.key(seed), params))(jnp.arange(20_000))
    _, counts = np.unique(np.column_stack([states.site, states.wanted[:, 1:3]]), axis=0, return_counts=True)
    assert len(counts) == 20
    assert ((counts - 1000) ** 2 / 1000).sum() < 44  # chi-squared with 19 degrees of freedom, at 0.1%


def test_no_cycle_of_actions_earns_reward():
    """Rewards less the change in potential are always negative, so every cycle's sum is."""
    env, params = made("Forms-v0", elements="all")

    def run(key):
        def step(carry, key):
            observation, state = carry
            action = mostly_expert(env, params, key, observation, state, 0.5)
            observation, after, reward, terminated, _, info = env.step(key, state, action, params)
            return (observation, after), (
                reward - (info["potential"] - state.potential),
                terminated,
                info["potential"],
            )

        return jax.lax.scan(step, env.reset(key, params), jax.random.split(key, 100))[1]

    rest, terminated, potential = jax.jit(jax.vmap(run))(jax.random.split(jax.random.key(1), 128))
    assert rest[~terminated].max() <= -0.05 + 1e-6
    assert (potential.min(), potential.max()) == (0, pytest.approx(1))


def test_one_trace_serves_other_banks_and_reward_settings():
    chex.clear_trace_counter()

    env, _ = made("Forms-v0", designs="code")

    @jax.jit
    @chex.assert_max_traces(1)
    def first_step(params):
        key = jax.random.key(0)
        return env.step(key, env.reset(key, params)[1], 0, params)[2]

    rewards = [
        first_step(make("Forms-v0", designs=[design], **options)[1])
        for design, options in [
            (site("city"), {}),
            (site("footer1", "state"), {}),
            (site("city"), {"timestep_penalty": 0.25}),
        ]
    ]
    assert rewards == pytest.approx([-0.05, -1, -0.25])


def test_a_trace_that_took_one_envs_own_params_serves_no_other():
    @functools.partial(jax.jit, static_argnums=0)
    def profile_rows(env):
        return env.reset(jax.random.key(0))[0]["row_mask"].sum()

    small, large = (make("Forms-v0", designs=[site(fields)])[0] for fields in ("city", "city state"))
    assert [profile_rows(env) for env in (small, large, small)] == [2, 3, 2]


def test_auto_reset_keeps_the_final_observation():
    env, params = make("Forms-v0", designs=[site("forgotusername")])
    key = jax.random.key(0)
    observation, state, _, terminated, _, info = env.step(key, env.reset(key, params)[1], 0, params)
    assert terminated and state.time == 0
    assert observation["time_step"][0] == 0 < info["final_observation"]["time_step"][0]


def test_a_long_site_pads_no_other():
    short = [site("city")] * 100
    _, params = make("Forms-v0", designs=[*short, site(*["city"] * 13)])
    assert len(params.tables.pages.node) == 128


def test_words_have_the_same_ids_in_every_bank():
    ours, theirs = (made("Forms-v0", designs=name)[0].world.library.vocabulary.ids for name in ("code", "hard"))
    assert len(ours) < len(theirs) and ours.items() <= theirs.items()


def test_the_dense_observation_has_the_originals_keys_and_follows_from_the_compact_one():
    dense, params = made("Forms-v0", designs="code", observation="dense", elements="all")
    compact, _ = made("Forms-v0", designs="code", elements="all")
    key = jax.random.key(0)
    observation, _ = dense.reset(key, params)
    assert {name: part.shape for name, part in observation.items()} == {
        **dict.fromkeys(("profile_key", "profile_value", "profile_key_mask", "profile_value_mask"), (25, 10)),
        **dict.fromkeys(("dom_elements", "dom_attribute_mask"), (250, 5, 10)),
        "dom_elements_mask": (250,),
        "dom_profile_joint_mask": (25, 250),
        "dom_features": (250, 8),
        "time_step": (1,),
    }
    chex.assert_trees_all_close(observation, compact.dense_observation(compact.reset(key, params)[0], params))
    np.testing.assert_array_equal(dense.action_mask(observation), observation["dom_profile_joint_mask"].ravel())


@pytest.mark.parametrize(("env_id", "limit"), [("Forms-v0", 2048), ("Shop-v0", 8192), ("Checkout-v0", 8192)])
def test_state_and_observation_are_small(env_id, limit):
    env, params = usual(env_id)
    assert tree_bytes(jax.eval_shape(env.reset, jax.random.key(0), params)) <= limit


def test_gymnax_makes_our_envs():
    env, params = gymnax.make("Forms-v0", designs="code")
    assert isinstance(params, Params) and env.action_space(params).n == 25 * 64


@pytest.mark.parametrize(
    ("env_id", "options", "cause"),
    [
        ("Form-v0", {}, "did you mean 'Forms-v0'"),
        ("Forms-v0", {"desings": "code"}, "did you mean 'designs'"),
        ("Forms-v0", {"catalog": "x.csv"}, "no use for"),
        ("Forms-v0", {"difficulty": 1, "designs": "code"}, "not both"),
        ("Forms-v0", {"max_elements": 10**9}, "past the limit"),
    ],
)
def test_bad_options(env_id, options, cause):
    with pytest.raises(InputError, match=cause):
        make(env_id, **options)


@pytest.mark.slow
def test_unusual_jax_settings_change_nothing():
    script = """
import jax, numpy as np, gwob_jax
original = dict(observation="dense", elements="all", a2perf_quirks=True)
for env_id, options in [("Forms-v0", original), ("Checkout-v0", {})]:
    env, params = gwob_jax.make(env_id, **options)
    def run(key):
        def step(carry, _):
            observation, state, reward, *_ = env.step(key, carry[1], env.expert_action(carry[1], params), params)
            return (observation, state), (reward, env.random_action(key, observation))
        return jax.lax.scan(step, env.reset(key, params), length=30)
    result = jax.jit(run)(jax.random.PRNGKey(3) if jax.config.jax_enable_x64 else jax.random.key(3))
    print([(str(x.dtype), np.asarray(x, float).sum().round(2)) for x in jax.tree.leaves(result)])
env, params = gwob_jax.make("Forms-v0", designs="code")
key = jax.random.key(0, impl="rbg")
_, state = env.reset_to_level(key, gwob_jax.mutate_level(key, gwob_jax.sample_level(key)), params)
print(env.step(key, state, 0, params)[2].dtype)
form = gwob_jax.WebNavigationEnv(0, num_websites=1, designs="login:1")
form.reset()
print(form.step(form.expert_action())[1:])
"""
    assert python("-c", script) == python("-c", script, JAX_ENABLE_X64="1", JAX_NUMPY_RANK_PROMOTION="raise")
