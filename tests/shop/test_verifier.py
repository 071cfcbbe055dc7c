import random

import jax
import numpy as np
import pytest
from helpers import WALLET_SHOP

from gwob_jax import Advice, Verdict, load_catalog, verify
from gwob_jax.classic.dom.config import Config
from gwob_jax.classic.making import shop_world
from gwob_jax.shop.catalog.products import Catalog, Goal, Product
from gwob_jax.shop.design import load_shop_design
from gwob_jax.shop.places import ShopSizes
from gwob_jax.shop.reachability import can_be_bought


def world_of(products, goals):
    config = Config(fields=0, decoys=0, shop=ShopSizes())
    return shop_world(config, [], load_shop_design(), Catalog(tuple(products), ()), goals, ranked=False)


def judge(cases):
    """(goal, product, selected values) to a batch of judgements."""
    goals, products, selections = zip(*cases, strict=True)
    shop = world_of(products, goals).host_tables.shop
    wanted, offers = jax.tree.map(lambda table: table[: len(cases)], (shop.tasks.wanted, shop.offers))
    selected = np.zeros(offers.option_term.shape, bool)
    for row, product, chosen in zip(selected, products, selections, strict=True):
        row[: len(product.buttons())] = [button in chosen for button in product.buttons()]
    return jax.device_get(jax.jit(jax.vmap(verify))(wanted, offers, selected))


TABLE = [
    ("x-large", "large", False),
    ("large", "x-large", False),
    ("10.5", "10", False),
    ("10", "10.5", False),
    ("light blue", "navy blue", False),
    ("tan", "rectangular", False),
    ("grey", "Gray", True),
    ("xl", "X-Large", True),
    ("extra large", "X-Large", True),
    ("2xl", "XX-Large", True),
    ("120 ml", "120ml", True),
    ("2 pack", "pack of 2", True),
    ("two pack", "pack of 2", True),
    ("crème", "CREME", True),
    ("чёрный", "Чёрный", True),
    ("黑色", "白色", False),
]


def test_the_table_of_spellings_on_buttons_and_in_titles():
    on_buttons = [
        (
            Goal("", options=(("", asked),)),
            Product("P", "Thing", 1, options={"g": (offered,)}),
            [("g", offered)],
        )
        for asked, offered, _ in TABLE
    ]
    in_titles = [
        (Goal("", attributes=(asked,)), Product("P", f"Thing, {offered}", 1), []) for asked, offered, _ in TABLE
    ]
    assert (judge(on_buttons + in_titles).advice == Advice.BUY).tolist() == [holds for *_, holds in TABLE] * 2


def test_the_wallet_example():
    catalog = load_catalog(WALLET_SHOP)
    (goal,), (right, *others) = catalog.goals, catalog.products
    result = judge([(goal, right, []), (goal, right, [("color", "black")]), *((goal, other, []) for other in others)])
    assert result.advice.tolist() == [Advice.SELECT, Advice.BUY, *[Advice.BACK_TO_SEARCH] * 3, Advice.SELECT]
    assert right.buttons()[result.option[0]] == ("color", "black")


def test_two_options_of_one_group_cannot_both_be_selected():
    goal, product = (
        Goal("", options=(("", "red"), ("", "tan"))),
        Product("P", "Hat", 1, options={"g": ("red", "tan")}),
    )
    assert judge([(goal, product, [("g", "red")])]).advice[0] == Advice.BACK_TO_SEARCH


def plain_verdicts(goal, product, selected):
    """The rules in plain Python, for words that need no respelling."""

    def stated(phrase):
        texts = (product.kind, product.title, product.description, *product.features)
        return phrase in product.labels or any(f" {phrase} " in f" {text} " for text in texts)

    def is_its_kind(phrase):
        """Its declared kind or its title must name it, with no other noun after it. The only noun here is 'leaf'."""
        naming = (f" {text} ".rpartition(f" {phrase} ") for text in (product.kind, product.title))
        return phrase in product.labels or any(found and "leaf" not in after for _, found, after in naming)

    def verdict(phrase, group=None, stated=stated):
        groups = [group] if group in product.options else product.options
        buttons = [(name, phrase) for name in groups if phrase in product.options[name]]
        if any(button in selected for button in buttons):
            return Verdict.MET
        if stated(phrase) and (group is None or not (buttons or group in product.options)):
            return Verdict.MET
        return Verdict.PENDING if buttons else Verdict.FAILED

    price = Verdict.MET if product.cents < goal.budget_cents else Verdict.FAILED
    return [
        price,
        verdict(goal.kind, stated=is_its_kind),
        *map(verdict, goal.attributes),
        *(verdict(value, group) for group, value in goal.options),
    ]


def test_the_verifier_agrees_with_the_plain_rules():
    rng, words = random.Random(0), ["red", "tan", "oak", "dark red", "oak leaf"]

    def case():
        def text():
            return " ".join(rng.sample(words, rng.randint(0, 2)))

        budget = rng.choice([1, 4000, 2**24 + 1, 10**9])
        options = {
            group: tuple(rng.sample(words, rng.randint(1, 3)))
            for group in rng.sample(["color", "wood"], rng.randint(0, 2))
        }
        product = Product(
            "P", text(), budget + rng.choice([-1, -1, 0, 1]), rng.choice(words), text(), (text(), text()), (text(),),
            tuple(rng.sample(words, rng.randint(0, 1))), options,
        )  # fmt: skip
        asked = tuple((rng.choice(["", "color", "wood"]), word) for word in rng.sample(words, rng.randint(0, 2)))
        goal = Goal("", rng.choice(words), tuple(rng.sample(words, rng.randint(0, 2))), asked, budget)
        return (
            goal,
            product,
            [(group, rng.choice(values)) for group, values in options.items() if rng.random() < 0.6],
        )

    cases = [case() for _ in range(3000)]
    result = judge(cases)
    for (goal, product, selected), verdicts, advice in zip(cases, result.verdicts, result.advice, strict=True):
        expected = plain_verdicts(goal, product, selected)
        assert [verdict for verdict in verdicts if verdict] == expected, (goal, product, selected)
        assert (advice == Advice.BUY) == (set(expected) == {Verdict.MET})
        assert advice == Advice.BACK_TO_SEARCH or Verdict.FAILED not in expected
    assert np.bincount(result.advice).min() > 50


@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
def test_every_webshop_goal_is_met_by_its_own_product_and_options(webshop_file):
    catalog = load_catalog(webshop_file)
    shop = world_of(catalog.products, catalog.goals).host_tables.shop
    own = np.array([catalog.position(goal.product) for goal in catalog.goals])
    selected = np.zeros((len(own), shop.offers.option_term.shape[1]), bool)
    for row, goal in zip(selected, catalog.goals, strict=True):
        buttons = catalog.product(goal.product).buttons()
        row[[buttons.index(option) for option in goal.options]] = True
    wanted, offers = (
        jax.tree.map(lambda x: x[: len(own)], shop.tasks.wanted),
        jax.tree.map(lambda x: x[own], shop.offers),
    )
    assert (jax.jit(jax.vmap(verify))(wanted, offers, selected).advice == Advice.BUY).sum() == 6910


def test_the_first_result_is_usually_wrong():
    world = world_of(load_catalog().products, [])
    tasks = world.compiler.tasks(load_catalog().goals)
    first = world.compiler.results()[tasks.query[:, 0], 0]
    assert 0.05 < can_be_bought(tasks.wanted, world.offers, np.arange(len(first)), first).mean() < 0.35
