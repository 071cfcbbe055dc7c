"""The protocol, as ours follow it and as `check_env` holds others to it."""

import pickle

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from gymnax.wrappers.gym import GymnaxToVectorGymWrapper
from helpers import ENV_IDS, WALLET_SHOP, assert_trees_equal, made, site, take_the_other_branches, usual, usual_options

from gwob_jax import (
    FiveValueStep,
    FlatObservation,
    FormTextEnv,
    InputError,
    Outcome,
    Role,
    WebAgentTextEnv,
    Wrapper,
    check_env,
    draw,
    make,
    read_observation,
    sample_level,
    verify,
)
from gwob_jax.core import env as core_env
from gwob_jax.envs import ENVS

KEY = jax.random.key(0)


def login():
    return made("Forms-v0", designs="login:1")


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_our_envs_pass(env_id):
    check_env(*usual(env_id))


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_a_pickled_env_plays_the_same(env_id):
    env, params = usual(env_id)
    twin = pickle.loads(pickle.dumps(env))
    assert_trees_equal(twin.reset(KEY, twin.default_params), env.reset(KEY, params))


@pytest.mark.parametrize("env_id", ENV_IDS)
def test_every_env_plays_as_text(env_id):
    if (shop := ENVS[env_id].webshop_options) is None:
        env = FormTextEnv(env_id=env_id, seed=0, **usual_options(env_id))
    else:
        env = WebAgentTextEnv("text", reward="verifier", **shop)
    choices = env.get_available_actions()
    page, _, done, info = env.step("dance[now]")
    assert page == env.observation and not done and "expected" in info["error"]
    action = "search[wallet]" if choices["has_search_bar"] else f"click[{choices['clickables'][-1]}]"
    assert env.step(action)[3]["error"] is None


def test_our_wrappers_pass():
    check_env(FlatObservation(FiveValueStep(login()[0])))


class BonusInStepAlone(Wrapper):
    def step(self, *arguments):
        observation, state, reward, *rest = self.env.step(*arguments)
        return observation, state, reward + 1, *rest


class PaysForEver(Wrapper):
    def step_without_reset(self, *arguments):
        observation, state, reward, *rest = self.env.step_without_reset(*arguments)
        return observation, state, reward + 1, *rest


class ChangesItsTypes(Wrapper):
    def step(self, *arguments):
        observation, *rest = self.env.step(*arguments)
        return observation | {"look": observation["look"].astype(int)}, *rest


@pytest.mark.parametrize(
    ("wrapper", "rule"),
    [(BonusInStepAlone, "must agree"), (PaysForEver, "stay ended, and pay 0"), (ChangesItsTypes, "shapes and types")],
)
def test_a_broken_wrapper_is_told_the_rule(wrapper, rule):
    with pytest.raises(InputError, match=rule):
        check_env(wrapper(login()[0]))


def test_a_scan_of_fixed_length_counts_a_win_once():
    env, params = login()

    def step(state, _):
        _, state, reward, terminated, *_ = env.step_without_reset(KEY, state, env.expert_action(state, params), params)
        return state, (reward, terminated)

    state, (rewards, terminated) = jax.lax.scan(step, env.reset(KEY, params)[1], length=6)
    np.testing.assert_allclose(rewards, [0.45, 0.45, 1, 0, 0, 0])
    assert terminated.tolist() == [False] * 2 + [True] * 4
    assert state.time == 3 and Outcome(state.outcome) is Outcome.SUCCESS


def test_envs_are_equal_only_to_themselves():
    sites = jax.jit(lambda env: len(env.world.designs), static_argnums=0)
    assert [sites(make("Forms-v0", designs=[site("city")] * count)[0]) for count in (1, 3)] == [1, 3]


def test_a_subclass_changes_every_way_to_step():
    env, params = login()

    class Doubled(type(env)):
        def step_env(self, *arguments):
            observation, state, reward, *rest = super().step_env(*arguments)
            return observation, state, 2 * reward, *rest

    doubled, (_, state) = Doubled(env.name, env.world, env.settings), env.reset(KEY, params)
    assert (
        doubled.step(KEY, state, 0, params)[2]
        == doubled.step_without_reset(KEY, state, 0, params)[2]
        == 2 * env.step(KEY, state, 0, params)[2]
        != 0
    )


def test_a_flat_observation_is_flat_from_every_method():
    env, params = login()
    flat = FlatObservation(env)
    first, state = flat.reset(KEY, params)
    stepped = flat.step(KEY, state, 0, params)
    others = (
        flat.reset_to(KEY, params, site=0)[0],
        flat.reset_to_level(KEY, sample_level(KEY), params)[0],
        flat.reset_env(KEY, params)[0],
        flat.step_env(KEY, state, 0, params)[0],
        flat.get_obs(state, params),
        stepped[0],
        stepped[-1]["final_observation"],
    )
    assert {other.shape for other in others} == {first.shape}


def test_gymnaxs_own_tools_take_our_env():
    env, params = login()
    envs = GymnaxToVectorGymWrapper(env, 3, params)
    observations, _ = envs.reset(seed=0)
    assert observations["look"].shape == envs.observation_space["look"].shape == (3, 64)
    space, (_, state) = env.state_space(params), env.reset(KEY, params)
    assert space.contains(state) and not space.contains(state.replace(time=jnp.zeros(2))) and not space.contains(0)


def test_a_missing_vmap_is_named():
    env, params = login()
    keys = jax.random.split(KEY, 3)
    observations, states = jax.vmap(env.reset, (0, None))(keys, params)
    shop = make("Shop-v0", catalog=WALLET_SHOP)[1].tables.shop
    for call in (
        lambda: env.reset(keys, params),
        lambda: env.step(KEY, states, 0, params),
        lambda: env.step(KEY, env.reset(KEY, params)[1], states.time, params),
        lambda: env.expert_action(states, params),
        lambda: env.random_action(KEY, observations),
        lambda: verify(shop.tasks.wanted, shop.offers, np.zeros(3, bool)),
    ):
        with pytest.raises(InputError, match=r"use jax\.vmap"):
            call()


@pytest.mark.parametrize("index", [1, np.int64(5), np.int32(-1), jnp.int32(1), 0.5, 10**30])
def test_a_site_out_of_range_is_refused_whatever_its_type(index):
    with pytest.raises(InputError, match="there is no site"):
        login()[0].reset_to(KEY, site=index)


@pytest.mark.parametrize("env_id", ["Forms-v0", "Shop-v0"])
def test_params_that_lack_an_episodes_words_never_pass_in_silence(env_id):
    if env_id == "Forms-v0":
        env, older = make(env_id, designs=[site("city")])
        start = {"site": 0, "profile": env.world.encode_profile(env.world.designs[0], {"city": "Zürich"})}
    else:
        env, older = make(env_id, catalog=WALLET_SHOP)
        start = {"goal": env.world.encode_goal(env.world.goal_from("a canvas wallet under $21"))}
    _, state = env.reset_to(KEY, env.default_params, **start)
    for call in (lambda: env.reset_to(KEY, older, **start), lambda: env.step(KEY, state, 0, older)):
        with pytest.raises(InputError, match="older than"):
            call()
    step = jax.jit(env.step)
    assert np.isnan(step(KEY, state, 0, older)[2]) and np.isfinite(step(KEY, state, 0, env.default_params)[2])
    assert np.isfinite(env.step(KEY, env.reset(KEY)[1], 0, older)[2])


def test_a_state_is_drawn_with_its_own_words_or_not_at_all():
    envs, states = [], []
    for city in ("Zürich", "Lagos"):
        env, _ = make("Forms-v0", designs=[site("city")])
        profile = env.world.encode_profile(env.world.designs[0], {"city": city})
        batch = jax.jit(jax.vmap(lambda key, e=env, p=profile: e.reset_to(key, site=0, profile=p)[1]))(KEY[None])
        envs, states = [*envs, env], [*states, jax.tree.map(lambda x: x[0], batch)]
    pictures = [draw(state).tobytes() for state in states]
    assert pictures == [draw(*pair).tobytes() for pair in zip(states, envs, strict=True)] and len(set(pictures)) == 2
    with pytest.raises(InputError, match="another env's words"):
        draw(states[0], envs[1])
    stored = pickle.loads(pickle.dumps(states[0]))
    assert stored._repr_png_() is None and draw(stored, envs[0]).tobytes() == pictures[0]
    with pytest.raises(InputError, match="pass it"):
        draw(stored)


def test_an_observation_and_an_action_in_words():
    env, _ = make("Forms-v0", designs=[site("city rememberme forgotusername submit")])
    observation, state = env.reset_to(KEY, site=0, profile={"city": "CA", "rememberme": True})
    assert env.describe_action(64, observation) == 'enter city = "CA" into text box "City"'
    assert env.describe_action(2, observation) == 'click link "Forgot user name."'
    assert env.describe_action(63, observation) == env.describe_action(-1, observation) == "do nothing"
    observation, *_ = env.step(KEY, state, 64)
    assert env.describe(observation).splitlines() == [
        'row 1: city = "CA"',
        'row 2: rememberme = "true"',
        'element 0: text box "City", holds "CA", visited',
        'element 1: checkbox "Remember me", holds "false"',
        'element 2: link "Forgot user name."',
        'element 3: button "Place Order"',
    ]
    reading = jax.jit(read_observation)(observation, env.default_params)
    assert reading.role[:5].tolist() == [Role.TEXT_BOX, Role.CHECKBOX, Role.LINK, Role.BUTTON, Role.NONE]
    for arrays in (reading.tokens, reading.words):
        np.testing.assert_array_equal(arrays["label"][0], arrays["row_key"][1])
        np.testing.assert_array_equal(arrays["content"][0], arrays["row_value"][1])
        assert (arrays["label"][:4] > 0).sum(axis=1).tolist() == [1, 2, 3, 2]
    shop, _ = made("Shop-v0")
    assert shop.describe_action(0, shop.reset(KEY)[0]) == "search for the whole request"


@pytest.mark.parametrize(
    ("env_id", "options"), [("Checkout-v0", {}), ("Checkout-v1", {"split": "test"}), ("MiniWoB-v0", {"instances": 2})]
)
def test_other_backends_get_the_plain_forms_with_the_same_results(monkeypatch, env_id, options):
    def play():
        env, params = made(env_id, **options)

        def step(state, key):
            observation, state, reward, *_ = transition_step(
                env.family, key, state, env.family.expert(state.scene, params), params
            )
            return state, (observation, reward)

        run = jax.jit(lambda state: jax.lax.scan(step, state, jax.random.split(KEY, 30))[1])
        start = env.reset(KEY, params)[1]
        return run(start), run.trace(start).lower(lowering_platforms=("tpu",)).as_text().count("stablehlo.reduce")

    transition_step = core_env._step.__wrapped__
    with_tricks, reductions = play()
    take_the_other_branches(monkeypatch)
    plain, plain_reductions = play()
    assert_trees_equal(plain, with_tricks)
    assert reductions == plain_reductions


def test_an_env_says_what_it_holds_and_only_a_close_name_is_suggested():
    assert "1,800 products, 1,200 goals, 1,000 checkout sites" in repr(made("Checkout-v0")[0])
    with pytest.raises(InputError, match="did you mean 'step_limit'"):
        made("Forms-v0", steplimit=3)
    with pytest.raises(InputError) as refusal:
        made("Forms-v0", autoreset_mode="next")
    assert "did you mean" not in str(refusal.value)
