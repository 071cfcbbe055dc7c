import json
import lzma
import random
import re

import gymnasium
import pytest
from helpers import WALLET_INSTRUCTION, WALLET_SHOP, python, site

import gwob_jax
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


@pytest.mark.slow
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


def test_stalling_sums_to_no_more_than_a_near_miss():
    def total(env, *actions):
        env.reset()
        steps = list(map(env.step, actions))
        assert [done for _, _, done, _ in steps] == [False] * (len(actions) - 1) + [True]
        assert env.step("anything")[1:3] == (0, True)
        return round(sum(reward for _, reward, _, _ in steps), 5)

    shop, opening = wallet_shop(reward="verifier", step_limit=4), ("search[wallet]", "click[right]")
    endings = [("click[tan]", "click[Buy Now]"), ("click[black]", "click[Features]"), ("hmm", "think[hmm]")]
    assert [total(shop, *opening, *ending) for ending in endings] == [0, 0, 0]
    assert total(shop, *opening, "click[black]", "click[Buy Now]") == 1
    form = FormTextEnv(designs=[site("city zipcode")], step_limit=3)
    assert total(form, "type[City][city]", "click[Click]") == -0.55
    assert total(form, "type[City][city]", "hmm", "") == -1.65  # each invalid reply costs as an idle step


def test_a_form_takes_a_value_in_place_of_its_key():
    town = {"type": "text", "label": "Town [a][b]", "key": "home", "values": ["La][gos"]}
    env = FormTextEnv(designs=[site("town", primitives={"town": town})])
    assert "unknown field or value" in env.step("type[Town [a][b]][Paris]")[3]["error"]
    assert play(env, "type[Town [a][b]][La][gos]", "click[Click]")[3]["success"]


def test_what_webshops_baselines_read():
    first = gymnasium.make(
        "WebAgentTextEnv-v0", observation_mode="text", file_path=WALLET_SHOP, get_image=0, server=None
    )
    env = WebAgentTextEnv("url", server=first.server, session_prefix="a_")
    server = env.server
    assert server is first.server and env.reset(0)[0] == "http://127.0.0.1:3000/a_0" and env.render() is None
    session = server.user_sessions[env.session]
    url = play(env, "search[Leather wallet]", "click[right]", "click[Features]", "click[< Prev]", "click[black]")[0]
    assert url == env.state["url"] == 'http://127.0.0.1:3000/item_page/a_0/RIGHT/leather+wallet/1/{"color": "black"}'
    assert server.get_page_name(url) == "item_page" and "<h2>Genuine" in env.state["html"]
    product, price = server.product_item_dict[session["asin"]], server.product_prices["RIGHT"]
    assert (product["Title"], price) == (session["goal"]["name"], 35.99)
    assert server.get_reward(product, session["goal"], price, session["options"]) == 1 == env.step("click[buy now]")[1]
    assert session["actions"] == {"search": 1, "asin": 1, "Features": 1, "options": 1, "purchase": 1}
    assert session["done"] and session["verbose_info"]["r_price"] == 1
    assert first.get_available_actions()["has_search_bar"]
    for _ in range(3):
        first.reset()
    assert len(server.user_sessions) == 2
    server.goals = [server.goals[0] | {"instruction_text": "a cheap one", "price_upper": 5}] * 2
    assert "a cheap one" in first.reset(1)[0] and first.goal["price_upper"] == 5


def test_webshops_files_give_its_goals_in_its_order(tmp_path):
    asins, note = [f"A{i}" for i in range(9)], {"instruction": "a mug", "instruction_attributes": ["tall"]}
    mug = {"pricing": "$3", "query": "mug", "category": "garden", "product_category": "Home › Mugs"}
    written = {asin: [note | {"instruction_attributes": ["tall"] * (asin != "A4")}] for asin in asins}
    (tmp_path / "items.json").write_text(json.dumps([mug | {"asin": asin, "name": f"Mug {asin}"} for asin in asins]))
    (tmp_path / "items_human_ins.json").write_text(json.dumps(written))
    (tmp_path / "notes.json").write_text(json.dumps(dict.fromkeys(asins[:4], note)))
    asins.remove("A4")
    random.Random(233).shuffle(asins)
    goals = WebAgentTextEnv("text", tmp_path / "items.json", human_goals=1).server.goals
    assert [(goal["name"], goal["category"], goal["weight"]) for goal in goals] == [
        (f"Mug {a}", "garden", 1) for a in asins
    ]
    assert (
        WebAgentTextEnv("text", tmp_path / "items.json", attr_path=tmp_path / "notes.json").server.weights == [0.25] * 4
    )


def test_an_instruction_from_webshops_log_finds_its_goal(webshop_file):
    env = WebAgentTextEnv("text", webshop_file, human_goals=True)
    for goal in env.goals:
        logged = re.sub(r"than [\d.]+ dollars", "than 990.00 dollars", goal["instruction_text"])
        page, _ = env.reset(instruction_text=f"Instruction: {logged}")
        assert page.count("Instruction:") == 1 and env.goal == goal | {
            "instruction_text": logged,
            "price_upper": 990 if "990" in logged else goal["price_upper"],
        }


def test_num_products_without_a_file_says_whose_they_are():
    with pytest.warns(gwob_jax.GwobWarning, match="bundled catalogue"):
        WebAgentTextEnv(num_products=10)


@pytest.mark.slow
def test_text_envs_keep_off_the_default_device():
    script = f"""
import jax, gwob_jax
first, other = jax.devices()
jax.config.update("jax_default_device", other)  # as a GPU would be
envs = gwob_jax.WebAgentTextEnv("text", {WALLET_SHOP!r}), gwob_jax.FormTextEnv(designs="login:1")
for env in envs: env.step("search[wallet]"), env.step("click[Password]")
print({{device.id for array in jax.live_arrays() for device in array.devices()}})
"""
    assert python("-c", script, JAX_NUM_CPU_DEVICES="2") == "{0}\n"
