import json
import lzma

import pytest
from helpers import WALLET_INSTRUCTION, WALLET_SHOP, site

from gwob_jax import BatchedTextEnv, FormTextEnv, InputError, WebAgentTextEnv

pytestmark = pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")


def wallet_shop(mode="text", **options):
    return WebAgentTextEnv(mode, WALLET_SHOP, **options)


def play(env, *actions):
    return [env.step(action) for action in actions][-1]


@pytest.fixture(scope="module")
def recording(reference):
    with lzma.open(reference / "recordings" / "shop.json.xz") as file:
        return json.load(file)


def recorded_shop(webshop_file, mode, search):
    prices = json.loads(webshop_file.with_name("prices.json").read_text())
    return WebAgentTextEnv(mode, webshop_file, prices=prices, search=search)


@pytest.mark.parametrize("mode", ["text", "text_rich"])
def test_recorded_pages(recording, webshop_file, mode):
    results = {}
    env = recorded_shop(webshop_file, mode, lambda query: results[query.lower()])
    for episode in recording["episodes"]:
        results |= episode["results"]
        assert env.reset(goal=episode["goal"])[0] == episode["reset"][mode]
        for step in episode["steps"]:
            page, _, done, _ = env.step(step["action"])
            assert (done, env.get_available_actions()) == (step["done"], step["available_actions"])
            assert done or page == step[mode]


def test_recorded_scores_and_searches(recording, webshop_file):
    env, same = recorded_shop(webshop_file, "text", str.split), 0
    for purchase in recording["purchases"]:
        env.reset(goal=purchase["goal"])
        clicks = (f"click[{name}]" for name in (purchase["asin"], *purchase["options"].values(), "buy now"))
        same += play(env, f"search[{purchase['asin']}]", *clicks)[1] == pytest.approx(purchase["reward"])
    assert same >= 0.97 * len(recording["purchases"])

    env, shares = recorded_shop(webshop_file, "text", None), []
    for search in recording["searches"]:
        page = env.step(f"search[{search['query'].replace('[', ' ')}]")[0]
        shares.append(sum(asin in page for asin in search["asins"][:10]) / len(search["asins"][:10]))
    assert sum(shares) / len(shares) >= 0.98


def test_both_rewards_are_given_and_they_differ_at_the_budget():
    actions = ("search[leather wallet]", "click[dear]", "click[BLACK]", "click[Buy Now]")
    _, reward, done, info = play(wallet_shop(), *actions)
    assert (reward, done, info["verifier_reward"], info["outcome"]) == (1, True, 0, "over_budget")
    _, reward, _, info = play(wallet_shop(reward="verifier"), *actions)
    assert (reward, info["webshop_score"], info["verdicts"]["price: 40.00"]) == (0, 1, "failed")


def test_a_price_range_shows_the_judged_price_to_the_verifier():
    products = [{"asin": "A", "name": "Mug", "pricing": "$5.00 - $9.50"}]
    pages = [
        WebAgentTextEnv("text", products, prices={"A": 7.25}, reward=r).step("search[mug]")[0]
        for r in ("webshop", "verifier")
    ]
    assert [page.rpartition("[SEP] ")[2] for page in pages] == ["$5.0 to $9.5", "$7.25"]


@pytest.mark.parametrize(
    "action",
    [
        "click[black]",
        "buy it",
        "search[]",
        "type[a][b]",
        "Action:",
        None,
        pytest.param("search[" + "a" * 10**7 + "]", id="10 MB"),
    ],
)
def test_an_invalid_action_changes_nothing_and_says_why(action):
    env = wallet_shop(reward="verifier")
    before = env.step("search[wallet]")[0]
    page, reward, done, info = env.step(action)
    assert (page, reward, done) == (before, 0, False) and 0 < len(info["error"]) < 300
    assert env.jax_state.time == 1


def test_a_whole_reply_and_reacts_format():
    env = wallet_shop("react")
    env.step("Thought: click[no] would be wrong.\n**Action:** `search[<c> wallet]`")
    assert env.step("think[hmm]")[0] == "OK."
    assert "\ncolor [black][brown][tan]\n" in env.step("Thought: good. Action: click[RIGHT]")[0]


def test_the_verifiers_format():
    assert play(wallet_shop("verifier"), "search[wallet]", "click[right]")[0].splitlines() == [
        f"Instruction: {WALLET_INSTRUCTION}",
        "[Back to Search] [< Prev]",
        "Title: Genuine Leather Bifold Wallet - Multiple Colors",
        "Price: $35.99",
        "Rating: N.A.",
        "Options: [black] [brown] [tan]",
        "Actions: [Buy Now] [Description] [Features] [Reviews] [Back to Search]",
    ]


def test_an_instruction_or_a_goal_with_new_words_is_really_judged():
    env = wallet_shop()
    env.reset(instruction_text="a canvas wallet under $21")
    assert play(env, "search[wallet]", "click[canvas]", "click[buy now]")[3]["success"]
    for id, success in (("RIGHT", True), ("BROWN", False)):
        env.reset(goal={"instruction_text": "anything bifold", "attributes": ["bifold"]})
        assert play(env, "search[wallet]", f"click[{id}]", "click[buy now]")[3]["success"] == success


def test_webshops_arguments():
    env = WebAgentTextEnv(
        "text", num_products=300, limit_goals=4, filter_goals=lambda i, goal: goal["price_upper"] > 90,
        show_attrs=True, num_prev_actions=1,
    )  # fmt: skip
    assert len(env.goals) == 4 and all(goal["price_upper"] > 90 for goal in env.goals)
    env.reset(session=2)
    assert env.get_instruction_text() == env.goals[2]["instruction_text"]
    page = play(env, f"search[{env.instruction_text}]", f"click[{env.goal['asin']}]", "click[Attributes]")[0]
    assert page.startswith("click[Attributes] [SEP] Instruction:") and page.endswith(
        " [SEP] ".join(env.goal["attributes"])
    )
    with pytest.raises(TypeError, match="did you mean 'num_products'"):
        WebAgentTextEnv(num_product=3)
    with pytest.raises(InputError, match="num_prev_obs must be at least 0"):
        WebAgentTextEnv(num_prev_obs=-1)


def test_a_batch_has_groups_and_agrees_with_single_sessions():
    batch, single = BatchedTextEnv(6, group_size=3), WebAgentTextEnv("text")
    pages, _ = batch.reset([5, 9])
    assert pages == [single.reset(5)[0]] * 3 + [single.reset(9)[0]] * 3
    actions = ["search[mug]", "nonsense", "search[boots]"] * 2
    pages = batch.step(actions)[0]
    for goal, action, page in zip([5] * 3 + [9] * 3, actions, pages, strict=True):
        single.reset(goal)
        assert single.step(action)[0] == page
    after, _ = batch.reset(groups=[1])
    assert after[:3] == pages[:3] and after[3] == after[5] != pages[3]
    with pytest.raises(InputError, match="list of 6 actions"):
        batch.step(["click[x]"])


def test_a_form_as_text():
    env = FormTextEnv(designs=[site("city cabin", "deck")])
    assert env.step("type[Town][city]")[3]["error"].startswith("unknown element")
    cabin = env.observation.partition("[cabin] ")[2].partition("\n")[0]
    page = play(env, "type[city][CITY]", f"click[Cabin: {cabin}]")[0]
    assert f"[Cabin: {cabin}] radio, checked" in page
    assert "[Photo 4] link" in env.step("click[Click]")[0]
    assert env.step("click[Click]")[1:3] == (1, True)


@pytest.mark.parametrize("fills_in", [True, False])
def test_a_checkout_as_text(fills_in):
    env = wallet_shop(checkout=[site("city")])
    page, _, done, _ = play(env, "search[wallet]", "click[right]", "click[black]", "click[Buy Now]")
    assert not done and "[City] text box, empty" in page
    _, reward, done, info = play(env, *["type[City][city]"] * fills_in, "click[Click]")
    assert done and reward == info["success"] == fills_in
