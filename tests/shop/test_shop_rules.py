import copy

import jax
import numpy as np
import pytest
from helpers import WALLET_SHOP, Player, assert_trees_equal, expert_wins, made, mostly_expert, site

from gwob_jax import GwobWarning, Outcome, make
from gwob_jax.classic.dom.tables import RowFlag


def shopper(env_id="Shop-v0", catalog=WALLET_SHOP, **options):
    return Player(make(env_id, catalog=catalog, **options)[0])


def open_product(player, id):
    player.act("box", "kind")
    place = player.state.shop.results.tolist().index(player.env.world.catalog.position(id))
    return player.step([element for element in player.elements if element.tag == "a"][place].index)


@pytest.mark.parametrize(
    ("id", "clicks", "outcome"),
    [
        ("RIGHT", ["black"], Outcome.SUCCESS),
        ("HIDDEN", ["black"], Outcome.SUCCESS),
        ("RIGHT", [], Outcome.OPTION_MISSED),
        ("RIGHT", ["black", "tan"], Outcome.OPTION_MISSED),
        ("RIGHT", ["black", "Features", "< Prev"], Outcome.SUCCESS),
        ("DEAR", ["black"], Outcome.OVER_BUDGET),
        ("CANVAS", ["black"], Outcome.WRONG_ATTRIBUTE),
    ],
)
def test_orders(id, clicks, outcome):
    player = shopper()
    open_product(player, id)
    for name in (*clicks, "Buy Now"):
        player.act(name)
    assert player.terminated and player.info["outcome"] == outcome
    assert player.info["unshaped_reward"] == (outcome == Outcome.SUCCESS)


def test_the_potential_needs_an_affordable_product_to_be_open():
    player = shopper(shaping_gamma=1)
    assert [open_product(player, "DEAR"), player.act("black"), player.act("Back to Search")] == [0, 0, 0]
    assert [open_product(player, "RIGHT"), player.act("black"), player.act("< Prev")] == [0.75, 0.25, -1]
    assert set(player.verdicts().values()) == {"PENDING"}
    assert open_product(shopper(shaping_gamma=1, option_weight=3), "RIGHT") == 0.5
    assert open_product(shopper(shaping_weight=0), "RIGHT") == 0


def test_the_page_remembers_what_was_opened_read_and_searched():
    player = shopper()

    def rows_with(flag):
        rows = np.flatnonzero(player.observation["row_flags"] & flag)
        return {player.env.world.library.texts.strings[id] for id in player.observation["row_value"][rows]}

    open_product(player, "HIDDEN")
    assert (rows_with(RowFlag.SEEN), rows_with(RowFlag.SEARCHED)) == ({"wallet", "black"}, {"wallet"})
    for name in ("Description", "< Prev", "< Prev"):
        player.act(name)
    assert [element.text for element in player.elements if element.visited] == ["slim wallet"]
    assert rows_with(RowFlag.SEEN) == set()
    player.act("slim wallet")
    assert player.find("Description").visited and not player.find("Features").visited
    assert rows_with(RowFlag.SEEN) == {"wallet", "black", "leather"}


def test_text_not_yet_seen_does_not_show_in_the_observation():
    def catalog(features, labels):
        changed = copy.deepcopy(WALLET_SHOP)
        changed["products"][3] |= {"features": ["Thin", features], "attributes": labels}
        return changed

    players = [
        shopper(catalog=catalog("Leather trim and more", ["leather"])),
        shopper(catalog=catalog("Plain", [])),
    ]
    for move in (
        lambda p: open_product(p, "CANVAS"),
        *(lambda p, n=n: p.act(n) for n in ("black", "Reviews", "< Prev")),
    ):
        for player in players:
            move(player)
        assert_trees_equal(*(player.observation for player in players))
    assert players[0].verdicts() != players[1].verdicts()
    assert players[0].act("Features") != players[1].act("Features")
    assert players[0].observation["overlap"].any() and not players[1].observation["overlap"].any()


@pytest.mark.parametrize("right_product", [True, False])
@pytest.mark.parametrize("right_field", [True, False])
def test_a_checkout_needs_the_product_and_the_fields(right_product, right_field):
    player = shopper("Checkout-v0", designs=[site("city")])
    open_product(player, "RIGHT" if right_product else "CANVAS")
    player.act("black")
    potential = player.info["potential"]
    player.act("Buy Now")
    assert not player.terminated and player.info["potential"] == potential
    player.act("City", "city" if right_field else "kind")
    player.act("Click")
    assert player.terminated and player.info["unshaped_reward"] == (right_product and right_field)


@pytest.mark.parametrize("env_id", ["Shop-v0", "Checkout-v0"])
def test_discounted_shaping_sums_to_minus_the_first_potential(env_id):
    """From any step of a terminated episode, not only from its start, where the potential is zero."""
    env, params = made(env_id)

    def run(key):
        def step(carry, key):
            observation, state = carry
            action = mostly_expert(env, params, key, observation, state, 0.6)
            observation, after, reward, terminated, _, info = env.step_without_reset(key, state, action, params)
            return (observation, after), (state.potential, reward - info["unshaped_reward"], terminated)

        return jax.lax.scan(step, env.reset(key, params), jax.random.split(key, 60))[1]

    potentials, shaping, terminated = jax.device_get(jax.jit(jax.vmap(run))(jax.random.split(jax.random.key(0), 100)))
    ended = np.flatnonzero(terminated.any(axis=1))
    assert len(ended) > 50 and potentials.max() > 0.9
    for i in ended:
        end = terminated[i].argmax() + 1
        for start in range(end):
            total = (shaping[i, start:end] * params.shaping_gamma ** np.arange(end - start)).sum()
            assert total == pytest.approx(-potentials[i, start], abs=1e-5)


def test_a_time_out_keeps_the_potential():
    player = shopper(step_limit=2, shaping_gamma=1)
    assert open_product(player, "RIGHT") == 0.75
    assert player.truncated and not player.terminated


def test_the_choice_of_query_matters():
    shop = made("Shop-v0")[0].world.host_tables.shop
    on_first_page = (shop.results[shop.tasks.query[:1200], :10] == shop.tasks.target[:1200, None, None]).any(axis=2)
    whole_request, kind_alone = on_first_page.mean(axis=0)[[0, 2]]
    assert whole_request > 0.9 and kind_alone < 0.3


@pytest.mark.parametrize("env_id", ["Shop-v0", "Checkout-v0"])
@pytest.mark.slow
def test_the_expert_wins_every_bundled_goal(env_id):
    env, _ = made(env_id)
    assert (len(env.world.goals), env.world.unreachable, expert_wins(env)) == (1200, [], 1)


def test_goals_out_of_reach_are_counted_and_left_out():
    catalog = WALLET_SHOP | {"goals": [*WALLET_SHOP["goals"], "a red wallet", "a tan wallet under $21"]}
    with pytest.warns(GwobWarning, match="1 of 3 goals are left out.*a red wallet"):
        env, _ = make("Shop-v0", catalog=catalog)
    assert expert_wins(env) == 1


@pytest.mark.slow
def test_the_expert_on_webshops_catalogue(webshop_file):
    with pytest.warns(GwobWarning) as caught:
        env, _ = make("Shop-v0", catalog=webshop_file)
    assert any(f"{len(env.world.unreachable)} of 6910 goals" in str(warning.message) for warning in caught)
    assert expert_wins(env) * len(env.world.goals) >= 0.97 * 6910


def test_a_shop_design_sets_the_labels_and_the_page_size():
    player = shopper(shop={"results_per_page": 2, "labels": {"more": "Weiter"}}, elements="all", observation="dense")
    player.act("box", "kind")
    counts = []
    for _ in range(4):
        counts.append(sum(element.tag == "a" for element in player.elements))
        player.act("Weiter")
    assert counts == [2, 2, 1, 0]
