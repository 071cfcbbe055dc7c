import pytest
from helpers import WALLET_INSTRUCTION, WALLET_SHOP

from gwob_jax import InputError, InstructionParser, load_catalog
from gwob_jax.shop.catalog.phrases import phrase_of
from gwob_jax.shop.language.requests import read_request


@pytest.mark.parametrize(
    ("text", "cents"),
    [
        ("a mug, and price lower than 40.00 dollars", 4000),
        ("a mug under $40", 4000),
        ("a sofa for less than 1,200", 120000),
        ("a mug below 19,99 €", 1999),
        ("a bag under 5 lbs, under $39.5.", 3950),
        ("a bag under 5 lbs", None),
    ],
)
def test_budgets(text, cents):
    assert read_request(text).budget == cents


def test_the_wallet():
    parser = InstructionParser(load_catalog(WALLET_SHOP).products)
    goal, unplaced = parser.parse(WALLET_INSTRUCTION)
    assert (goal.kind, goal.attributes, goal.options, goal.budget_cents) == (
        "wallet",
        ("leather",),
        (("", "black"),),
        4000,
    )
    assert unplaced == ()
    assert parser.parse("a waterproof wallet for grandma").unplaced == ("waterproof", "grandma")
    with pytest.raises(InputError, match="asks for nothing"):
        parser.parse("zzz")


def test_other_spellings_find_the_catalogues_words():
    parser = InstructionParser(load_catalog().products)
    goal, unplaced = parser.parse("extra large grey hoodies, two pack, 120 ml")
    assert (goal.kind, [value for _, value in goal.options], unplaced) == (
        "hoodie",
        ["x-large", "gray", "pack of 2", "120ml"],
        (),
    )


def recovered(catalog):
    parser = InstructionParser(catalog.products)
    pairs = [(goal, parser.parse(goal.instruction).goal) for goal in catalog.goals]

    def share(part):
        sets = [[set(map(phrase_of, part(goal))) for goal in pair] for pair in pairs]
        return sum(len(true & parsed) for true, parsed in sets) / sum(len(true) for true, _ in sets)

    assert all(true.budget_cents == parsed.budget_cents for true, parsed in pairs)
    return share(lambda goal: [f"{group} {value}" for group, value in goal.options]), share(
        lambda goal: goal.attributes
    )


def test_the_bundled_goals_are_recovered_from_their_text():
    assert recovered(load_catalog()) == (1, 1)


@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
@pytest.mark.slow
def test_webshops_goals_are_recovered_from_their_text(webshop_file):
    options, attributes = recovered(load_catalog(webshop_file))
    assert options >= 0.99 and attributes >= 0.95
