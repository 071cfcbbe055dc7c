"""The original's defects in both modes, and the rules that it does not have."""

import pytest
from helpers import Player, expert_wins, made, site

from gwob_jax import Outcome, make

both_modes = pytest.mark.parametrize("quirks", [False, True], ids=["corrected", "quirks"])


def play(design, quirks=False, profile=None, seed=0, **options):
    env, _ = make("Forms-v0", designs=[design], a2perf_quirks=quirks, **options)
    return Player(env, seed, site=0, profile=profile)


@both_modes
def test_a_card_type_can_be_chosen(quirks):
    player = play(site("cc"), quirks, {"credit_card_type": "Debit Card"})
    player.act("Payment: Credit Card", "credit_card_type")
    assert player.find("Payment: Debit Card").value is not quirks
    player.act("Click")
    assert player.info["success"] == (not quirks)


@both_modes
def test_radios_count_in_conceptual_mode(quirks):
    player = play(site("cabin"), quirks, use_conceptual=True)
    player.act("Cabin: First")
    player.act("Click")
    assert player.info["success"] == (not quirks)


@both_modes
def test_placeholders_and_a_selects_value_are_observed(quirks):
    player = play(site("username addressline2 inpgroup1 state"), quirks)
    assert len(set(player.observation["look"][:3].tolist())) == (1 if quirks else 3)
    assert player.find("actionable_state").value == (None if quirks else "CA")


@both_modes
def test_a_repeated_field_acts_as_itself(quirks):
    player = play(site("city", "city"), quirks)
    player.act("Click")
    player.act("City", "city")
    player.act("Click")
    assert player.info["success"] == (not quirks)


@both_modes
def test_an_index_past_the_page(quirks):
    player = play(site("city state"), quirks)
    rewards = [player.act("City", "city"), player.step(60), player.step(60), player.step(60)]
    assert rewards == pytest.approx([0.45, -0.1, -0.65, -1.2] if quirks else [0.45, -0.55, -0.55, -0.55])


@both_modes
def test_a_time_out(quirks):
    player = play(site("city"), quirks, step_limit=1, step_limit_reward=-3)
    assert player.act("City") == pytest.approx(-0.05 if quirks else -3.05)
    assert (bool(player.terminated), bool(player.truncated)) == (quirks, True)


@both_modes
def test_text_values_are_drawn(quirks):
    env, _ = make("Forms-v0", designs=[site("firstname")], a2perf_quirks=quirks)
    names = {name for seed in range(12) for name in Player(env, seed).verdicts()}
    assert names == {"John"} if quirks else len(names) > 4


def test_repeats_share_their_value_and_look_visited():
    player = play(site("city rememberme", "rememberme city"), profile={"city": "Boston", "rememberme": True})
    player.act("City", "city")
    player.act("Remember me", "rememberme")
    player.act("Click")
    assert [(e.value, e.visited) for e in player.elements[:2]] == [(True, True), ("Boston", True)]
    assert player.act("City", "city") == pytest.approx(-0.55)


def test_a_decoy_is_empty_on_the_next_page():
    player = play(site("inpgroup1 city", "inpgroup1"))
    player.act("Search", "city")
    assert player.find("Search").value
    player.act("Click")
    assert player.find("Search").value == ""


def test_the_last_cell_of_the_largest_env_holds_its_value():
    own = {f"d{i}": {"type": "text", "label": f"Decoy {i}"} for i in range(55)}
    player = play(
        site(" ".join(["city", *own]), primitives=own), profile={"city": "Reno"}, max_fields=200, max_decoys=55
    )
    player.act("Decoy 54", "city")
    assert player.env.config.cells == 256
    assert [e.value for e in player.elements if e.visited] == ["Reno"]


def test_verdicts_and_outcomes():
    player = play(site("city zipcode forgotusername"), profile={"city": "Reno", "postal_code": "89501"})
    player.act("City", "postal_code")
    assert player.verdicts() == {"Reno": "FAILED", "89501": "PENDING"}
    before = player.state
    assert (player.act("Click"), player.info["outcome"]) == (-1, Outcome.WRONG_FIELD)
    player.state = before
    assert (player.act("Forgot user name."), player.info["outcome"]) == (-1, Outcome.LEFT_SITE)


def test_a_hidden_field_and_a_locked_button():
    dependencies = [{"show": "state", "after": "city"}, {"enable": "submit", "after": ["state"]}]
    player = play(site("city state submit", dependencies=dependencies), profile={"state": "CA"})
    assert [element.tag for element in player.elements] == ["input_text", "button"]
    assert player.step(1) == pytest.approx(-0.55)
    player.act("City", "city")
    player.act("Place Order")
    assert not player.terminated
    player.act("actionable_state", "state")
    player.act("Place Order")
    assert player.info["success"]


def test_controls_carry_their_nearest_heading():
    own = {name: {"type": "heading", "label": name} for name in ("shipping", "billing")}
    player = play(site("shipping city billing zipcode", primitives=own))
    assert [player.find(label).heading for label in ("City", "ZIP Code")] == ["shipping", "billing"]


@pytest.mark.parametrize("conceptual", [False, True])
@pytest.mark.parametrize("designs", ["train", "heldout", "code", "hard", "hard-heldout"])
@pytest.mark.slow
def test_the_expert_wins_every_bundled_site(designs, conceptual):
    assert expert_wins(made("Forms-v0", designs=designs, use_conceptual=conceptual)[0]) == 1


@pytest.mark.parametrize("conceptual", [False, True])
def test_the_expert_wins_all_of_a2perfs_sites(reference, conceptual):
    env, _ = make("Forms-v0", designs=reference / "a2perf" / "designs", use_conceptual=conceptual)
    assert (len(env.world.designs), expert_wins(env)) == (3000, 1)
