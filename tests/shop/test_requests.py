"""Requests as people word them. Each is played by the agent, and judged by the shop."""

import json
import re

import jax
import pytest
from helpers import ROOT

import gwob_jax
from gwob_jax import InstructionParser, VerifierAgent, WebAgentTextEnv, load_catalog
from gwob_jax.compat.webshop.text.actions import parse_action
from gwob_jax.shop.catalog.phrases import phrase_of
from gwob_jax.shop.catalog.plain_files import catalog_file_text
from gwob_jax.shop.language.listings import claims_of, names
from gwob_jax.shop.language.requests import read_request

pytestmark = pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")

# A request, and after each bar one of its requirements. >= and < bound the price in cents.
WORDINGS = """
a kettle under $30 | kettle | <3000
a kettle, $30 or less | kettle | <3001
a kettle for up to 30 dollars | kettle | <3001
a kettle not exceeding $30 | kettle | <3001
a kettle that doesn't cost more than $30 | kettle | <3001
I don't want to spend more than $30 on a kettle | kettle | <3001
I can't go over thirty bucks for a kettle | kettle | <3001
I don't want a kettle that costs over $30 | kettle | <3001
I need a kettle. Anything above $30 is too much | kettle | <3001
a kettle, nothing over 30 | kettle | <3001
a kettle, max $30 | kettle | <3001
a kettle, 30 dollars tops | kettle | <3001
a kettle within a $30 budget | kettle | <3001
Budget: $30. A kettle, please | kettle | <3001
$30 is my limit, and I want a kettle | kettle | <3001
I've got 30 dollars to spend on a kettle | kettle | <3001
kettle, keep it under €19,99 | kettle | <1999
a kettle, maximum price 30 | kettle | <3001
a $30 kettle | kettle | <3001
a kettle for USD 30 or under | kettle | <3001
a sofa under 2k | sofa | <200000
a sofa for less than a grand | sofa | <100000
a sofa below two grand | sofa | <200000
a sofa under fifteen hundred dollars | sofa | <150000
a sofa under one thousand two hundred and fifty dollars | sofa | <125000
a sofa under a hundred bucks | sofa | <10000
a sofa for less than $1,299.99 | sofa | <129999
a pen under 99 cents | pen | <99
a pen under twelve dollars and fifty cents | pen | <1250
a pen over $50 | pen | >=5001
a pen costing at least 50 dollars | pen | >=5000
a pen, $50 or more | pen | >=5000
a pen, $50 and up | pen | >=5000
a pen, nothing under $50 | pen | >=5000
a pen from $20 to $40 | pen | >=2000 | <4001
a pen in the $20-$40 range | pen | >=2000 | <4001
a pen, 20-40 dollars | pen | >=2000 | <4001
a pen between one hundred and two hundred dollars | pen | >=10000 | <20001
a pen above $20 but below $40 | pen | >=2001 | <4000
a sofa in the $1-2k range | sofa | >=100000 | <200001
my last one cost $15 and broke. I need a kettle, up to $40 | kettle | <4001
a kettle under $50, ideally under $30 | kettle | <5000
a tent under 5 lbs | tent | under 5 lbs
a tent for up to 4 people | tent | up to 4 people
a toy for ages 3 to 5 | toy | ages 3 to 5
a scooter for children under 10, at most $60 | scooter | children under 10 | <6001
a lamp with over 800 lumens | lamp | over 800 lumens
a beanie, anything but black | beanie | not black
a beanie in any colour except black or white | beanie | not black | not white
a beanie that is neither red nor blue | beanie | not red | not blue
a non-black beanie | not black | beanie
a beanie, just not in black | beanie | not black
a beanie. I hate pink | beanie | not pink
a beanie, it shouldn't be grey | beanie | not grey
a beanie, not black, under $20 | beanie | not black | <2000
a blue beanie, not wool | blue | beanie | not wool
a jacket with no hood | jacket | not hood
a jacket that doesn't have a hood | jacket | not hood
a jacket with pockets but without a hood | jacket | pockets | not hood
a wallet not made of leather | wallet | not leather
I'm allergic to wool, so find me a scarf | scarf | not wool
granola without nuts or raisins | granola | not nuts | not raisins
a mug, the colour doesn't matter | mug
no show socks | no-show | socks
a no pull harness | no-pull | harness
a red, green or blue mug | red or green or blue | mug
a mug, red or blue | mug | red or blue
a mug in either red or blue | mug | red or blue
a mug in red or in blue | mug | red or blue
a mug or tumbler | mug or tumbler
a scarf made of wool or cashmere | scarf | wool or cashmere
shoes in size 9 or 9.5 | shoes | size: 9 or 9.5
vanilla or mocha protein powder | vanilla or mocha | protein | powder
a mug. Red or blue would be fine | mug | Red or blue
My cat knocked over my lamp. A new vase, please | vase
it keeps raining on my bike so an umbrella would help | umbrella
I need to fix my bike, so get me a pump | pump
I want a gift for my dad. Find him a wallet | wallet
hi there! could you recommend a good stapler for me? | stapler
my guitar needs a strap | strap
our printer died yesterday, we are looking for a scanner | scanner
going camping next week, need a lantern | lantern
I already have a tent and now I need a stove | stove
I don't need a desk, I need a chair | chair
do you have any candles? | candles
a case for my camera | case | camera
a kettle. It needs a whistle | kettle | whistle
a soft, warm blanket | soft | warm | blanket
a thermos, dishwasher safe | thermos | dishwasher safe
a pair of boots, size 10, in brown please | boots | size: 10 | brown
a candle. I'd like the lavender scent | candle | scent: lavender
i need some crackers. get the sea salt flavor | crackers | flavor: sea salt
a shirt. I wear a size M | shirt | size: M
a size large hoodie | size: large | hoodie
a 3 ounce bottle of deodorant | 3 ounce | deodorant
a sweater, the blue one | sweater | blue
a hoodie in navy blue, extra large | hoodie | navy blue | extra large
""".strip().splitlines()


def test_wordings():
    def read(text):
        request = read_request(text)
        bounds = [f"{sign}{cents}" for sign, cents in ((">=", request.floor), ("<", request.budget)) if cents]
        return " | ".join([text, *map(str, request.wishes), *bounds])

    assert [line for line in (read(line.partition(" | ")[0]) for line in WORDINGS) if line not in WORDINGS] == []


@pytest.mark.parametrize(
    ("phrase", "stating", "denying"),
    [
        ("leather", "Leather with a faux fur trim|Not only leather", "Faux Leather Belt|Leather-look|Non-leather"),
        (
            "nuts",
            "No sugar, just oats and nuts|Nuts. Free shipping",
            "Nut-free|No soy, eggs or nuts|Free of soy and nuts",
        ),
        ("nut free", "Contains no nuts|Nut-free", "Not nut free"),
        ("dishwasher safe", "No plastic. Dishwasher safe", "Not dishwasher safe|It isn't dishwasher safe"),
        ("faux leather", "Faux leather strap", "Leather strap"),
    ],
)
def test_what_a_listing_claims(phrase, stating, denying):
    texts = [*stating.split("|"), *denying.split("|")]
    assert [text for text in texts if claims_of(text).states(phrase_of(phrase))] == stating.split("|")


def test_what_a_title_names():
    yes = ["Guitar", "Parlor Guitar, Spruce", "Guitar with Strap", "Guitar Set", "Guitar 38 Inch Black"]
    no = [
        "Guitar Strap",
        "Stand for Guitar",
        "Guitar Tuner",
        "Acme Padded Guitar Strap Soft Cotton Adjustable Black Red",
    ]
    assert [title for title in yes + no if names(title, ("guitar",))] == yes


CASES = [json.loads(line) for line in (ROOT / "tests/fixtures/shoppers.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_the_agent_buys_the_right_product_and_the_shop_accepts_no_other(case):
    ids = [product["id"] for product in case["products"]]
    options = {"observation_mode": "text", "search": lambda _: ids, "step_limit": 30} | case.get("env", {})
    env, agent = WebAgentTextEnv(file_path=load_catalog(case["products"]), **options), VerifierAgent()
    page, done = env.reset(instruction_text=case["instruction"])[0], False
    start = env.snapshot()
    while not done:
        page, _, done, info = env.step(agent.act(page))
    record = env.browser.record
    assert ({"id": record["asin"], "options": record["options"]} if record["done"] else None) == case["buy"]
    assert info["success"] == bool(case["buy"])
    for id in set(ids) - {(case["buy"] or {}).get("id")}:
        env.restore(start)
        assert not [env.step(action) for action in ("search[it]", f"click[{id}]", "click[Buy Now]")][-1][3]["success"]


BOXES = [
    {"id": "faux", "title": "Faux Leather Lunch Box", "price": 20, "options": {"color": ["teal"]}},
    {"id": "pink", "title": "Leather Lunch Box", "price": 20, "options": {"color": ["hot pink", "02-pink"]}},
    {"id": "cheap", "title": "Cork Lunch Box", "price": 9.99},
    {"id": "strap", "title": "Leather Lunch Box Strap", "price": 20},
    {"id": "handle", "title": "Cork Lunch Box", "price": 20, "features": ["Has a handle"]},
    {"id": "right", "title": "Cork Lunch Box", "price": 30, "features": ["No handle"],
     "options": {"color": ["pink", "teal"]}},
]  # fmt: skip
BOX_GOAL = {
    "instruction": "a leather or cork lunch box, not pink, without a handle, from $10 to $30",
    "kind": "box",
    "attributes": [["leather", "cork"], "lunch"],
    "without": ["pink", "handle"],
    "min_price": 10,
    "max_price": 30,
}


def test_a_file_states_what_the_parser_reads_and_the_jitted_verifier_judges_it():
    catalog = load_catalog({"products": BOXES, "goals": [BOX_GOAL]})
    assert InstructionParser(catalog.products).parse(BOX_GOAL["instruction"]) == (catalog.goals[0], ())
    written = json.loads(catalog_file_text(catalog))
    assert written["version"] == 2 and load_catalog(written).goals == catalog.goals
    env, params = gwob_jax.make("Shop-v0", catalog=catalog)
    wanted, offers = jax.tree.map(lambda x: x[0], params.tables.shop.tasks.wanted), env.world.offers
    judge = jax.jit(jax.vmap(gwob_jax.verify, (None, 0, None)))
    for selected, right in (([0, 0], "SELECT"), ([1, 0], "SELECT"), ([0, 1], "BUY")):
        advice = judge(wanted, offers, jax.numpy.array(selected, bool)).advice[: len(BOXES)]
        assert [gwob_jax.Advice(each).name for each in advice] == ["BACK_TO_SEARCH"] * 5 + [right]
    assert gwob_jax.record_episode(env, params).success


def test_what_is_not_understood_is_reported():
    goal, unplaced = InstructionParser(load_catalog(BOXES).products).parse(
        "my dog ate it, so I need a sturdy satchel, not pink"
    )
    assert (goal.kind, goal.unwanted, set(unplaced)) == ("satchel", ("pink",), {"satchel", "sturdy", "dog", "ate"})


@pytest.mark.parametrize(
    ("reply", "argument"),
    [
        ("Thought: so\r\nAction:\r\nclick[a]\r\n", "a"),
        ("Action:\n\n  click[a]", "a"),
        ("<think>click[b]</think><action>\nclick[a]\n</action> [done]", "a"),
        ("Action: click[b]\nNo, wait.\nAction: click[a]", "a"),
        ("Thought: x\nAction: click[Lights Action: click[here]]", "Lights Action: click[here]"),
        ("Action:\n```text\nclick[a [b]]\n```", "a [b]"),
    ],
)
def test_replies(reply, argument):
    assert parse_action(reply) == ("click", argument)


def test_reacts_own_pages():
    env = WebAgentTextEnv("react_paper", BOXES, search=lambda _: ["right", "pink", "faux", "cheap"])
    first, _ = env.reset(instruction_text="a teal box")
    actions = "search[box]|think[hm]|click[cheap]|click[right]|click[teal]|click[Features]|click[< Prev]|click[Buy Now]"
    pages = [env.step(action)[0] for action in actions.split("|")]
    assert re.fullmatch(r"\n.+ \nInstruction:  \na teal box \n\[Search\] ", first)
    assert pages[0].startswith(
        "\n[Back to Search] \nPage 1 (Total results: 4) \n[Next >] \n[right] \nCork Lunch Box \n$30.00 "
    )
    assert (pages[1], pages[2], pages[4]) == ("OK.", "Invalid action!", "You have clicked teal.")
    assert "\ncolor [pink][teal]\nCork" in pages[3] and "[pink][[teal]]" in pages[6]
    assert pages[7] == "Your score (min 0.0, max 1.0): 1.0"


def test_a_labelled_option_makes_another_mention_of_its_group_a_feature():
    wishes = read_request("a shirt with contrast color with color: navy").wishes
    assert [(wish.group, wish.text) for wish in wishes[1:]] == [("", "contrast color"), ("color", "navy")]


@pytest.mark.parametrize("padding", ["red, ", "word ", "not blue or ", "1 ", "x"])
def test_a_request_of_the_longest_length_is_read_to_its_end(padding):
    request = read_request(f"i need a mug. {padding * (4900 // len(padding))}. It must be under $12")
    assert (request.wishes[0].text, request.budget) == ("mug", 1200)
