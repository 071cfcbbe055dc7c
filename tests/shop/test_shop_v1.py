"""Shop-v1 and Checkout-v1: what is shown, what is credited, and what the catalogue gives away."""

import collections

import numpy as np
import pytest
from helpers import WALLET_SHOP, made

import gwob_jax
from gwob_jax.shop.catalog.phrases import contains, phrase_of, words_of

SLIM = {"id": "A", "title": "Slim Wallet", "price": 30, "kind": "wallet", "description": "Made of leather."}
IN_A_TAB = {"products": [SLIM], "goals": ["a leather wallet under $40"]}


@pytest.mark.parametrize("env_id", ["Shop-v1", "Checkout-v1"])
def test_the_expert_wins_every_held_out_goal(env_id):
    env, params = made(env_id, split="test")
    assert not env.world.unreachable
    assert gwob_jax.evaluate("expert", env, params, env.num_tasks(params)).success_rate == 1


@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
@pytest.mark.slow
def test_the_expert_wins_webshops_goals(webshop_file):
    env, params = gwob_jax.make("Shop-v1", catalog=webshop_file, split="test")
    assert gwob_jax.evaluate("expert", env, params, env.num_tasks(params)).success_rate == 1


@pytest.mark.slow
def test_the_protocol_and_the_pictures():
    env, params = gwob_jax.make("Checkout-v1", catalog=WALLET_SHOP, designs="level1:4")
    gwob_jax.check_env(env, params)
    assert repr(env).count("5 products, 1 goal, 4 checkout sites") == 1
    episode = gwob_jax.record_episode(env, params)
    assert episode.success and len({frame.size for frame in episode.frames()}) == 1
    assert len({gwob_jax.draw(state, env, page_only=True).size for state in episode.states}) == 1


def test_a_tab_counts_once_it_is_read_and_leaves_no_mark():
    env, params = gwob_jax.make("Shop-v1", catalog=IN_A_TAB, timestep_penalty=0)
    episode = gwob_jax.record_episode(env, params)
    _, _, before, tab, after, _ = episode.observations
    assert "leather" in env.describe(tab).lower().rpartition("row ")[2].partition("\n")[2]
    # The price and the kind show on the product's page, and the leather only in the tab.
    np.testing.assert_allclose(episode.rewards[:4], [0, 2 / 3, 1 / 3, 0], atol=1e-6)
    assert [name for name in before if not np.array_equal(before[name], after[name])] == ["time_step"]


def test_a_product_that_cannot_win_earns_nothing():
    canvas = SLIM | {"id": "B", "description": "Made of canvas."}
    env, params = gwob_jax.make("Shop-v1", catalog=IN_A_TAB | {"products": [canvas, SLIM]}, timestep_penalty=0)

    def opens_the_other_first(observation, state):
        action = int(env.expert_action(state, params))
        if state.time != 1:
            return action
        looks = np.asarray(observation["look"])
        return np.flatnonzero(looks == looks[action % len(looks)])[-1]

    episode = gwob_jax.record_episode(env, params, opens_the_other_first)
    opened = [int(state.product) for state in episode.states[1:]]
    paid = [
        sum(reward for reward, at in zip(episode.rewards, opened, strict=True) if at == product) for product in (0, 1)
    ]
    assert opened.count(0) > 3 and paid == pytest.approx([0, 2])


def test_the_request_changes_nothing_on_a_page():
    env, params = gwob_jax.make("Shop-v1", catalog=IN_A_TAB | {"goals": [*IN_A_TAB["goals"], "a slim wallet"]})
    one, other = (gwob_jax.record_episode(env, params, goal=goal).observations[2] for goal in (0, 1))
    differing = {name for name in one if not np.array_equal(one[name], other[name])}
    assert {"instruction", "row_value"} <= differing <= {"instruction", "row_key", "row_value", "row_mask"}


def test_no_listing_is_wanted_more_often_than_another():
    catalog = gwob_jax.load_catalog("worded")
    wanted = collections.Counter(goal.product for goal in catalog.goals)
    assert {wanted[product.id] for product in catalog.products} == {3}


def test_requests_are_reworded_and_held_out_ones_are_new():
    catalog = gwob_jax.load_catalog("worded")
    train, test = catalog.goals_of("train"), catalog.goals_of("test")
    assert not {goal.kind for goal in train} & {goal.kind for goal in test}
    wordings = [{said for goal in goals for _, said in goal.wordings} for goals in (train, test)]
    assert len(wordings[1] - wordings[0]) > 20
    for trait in ("wordings", "unwanted", "alternatives", "floor_cents"):
        assert np.mean([bool(getattr(goal, trait)) for goal in test]) > 0.25
    for goal in test[:300]:
        assert all(contains(words_of(goal.instruction), phrase_of(goal.said(value))) for value in goal.attributes)


def test_training_never_sees_a_held_out_product():
    env, _ = gwob_jax.make("Shop-v1", catalog=gwob_jax.generate_catalog(60), split="train")
    assert 0 < len(env.world.catalog.products) < 60 and not any(p.held_out for p in env.world.catalog.products)


@pytest.mark.learns
@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
def test_ppo_alone_learns_to_search_and_buy(tmp_path):
    products = [
        SLIM | {"id": material, "description": f"Made of {material}.", "split": "train"}
        for material in ("leather", "canvas")
    ]
    catalog = {"products": products, "goals": [f"a {material} wallet" for material in ("leather", "canvas")]}
    settings = {"steps": 120_000, "num_envs": 64}
    run = gwob_jax.train_policy(tmp_path, env="Shop-v1", catalog=catalog, pictures=False, progress=False, **settings)
    env, params = run.policy.make_env(split="all")
    assert gwob_jax.evaluate(run.policy, env, params, 2).success_rate == 1
