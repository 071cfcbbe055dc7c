import re

import pytest
from helpers import WALLET_INSTRUCTION

from gwob_jax import InputError, VerifierAgent, load_catalog
from gwob_jax.compat.webshop.agent.demos import demonstrations
from gwob_jax.shop.catalog.phrases import contains, phrase_of, words_of
from gwob_jax.shop.language.listings import plain_values

WALLET = f"""{WALLET_INSTRUCTION}
[Back to Search] [< Prev]
Title: Genuine Leather Bifold Wallet - Multiple Colors
Price: $35.99
Rating: ★★★★☆
Options: [black] [brown] [tan]
Actions: [Buy Now] [Description] [Back to Search]"""


def action(agent, page):
    return re.fullmatch(r"Thought: .+\nAction: (.+)", agent.act(page))[1]


@pytest.mark.parametrize("lead", ["", "Instruction: ", "Instruction:\n"])
def test_the_wallet(lead):
    agent = VerifierAgent()
    for _ in range(2):
        assert [action(agent, lead + WALLET) for _ in range(2)] == ["click[black]", "click[Buy Now]"]
        agent.reset()


@pytest.mark.parametrize(
    "change",
    [("35.99", "40.00"), ("[black] ", ""), ("Genuine Leather", "Canvas"), ("$35.99", "$30.00 to $45.00")],
)
def test_the_wallets_that_fail(change):
    assert action(VerifierAgent(), WALLET.replace(*change)) == "click[Back to Search]"


@pytest.mark.parametrize(("strict", "last"), [(False, "click[black]"), (True, "click[Back to Search]")])
def test_what_is_not_stated_is_looked_up_and_only_strict_rejects_it(strict, last):
    agent, page = VerifierAgent(strict, max_steps=5), WALLET.replace("Genuine Leather", "Slim")
    assert action(agent, page) == "click[Description]"
    after_tab = action(agent, f"{WALLET_INSTRUCTION}\n[Back to Search] [< Prev]\nHolds eight cards.")
    assert (action(agent, page) if after_tab == "click[< Prev]" else after_tab) == last


def test_html_is_refused():
    with pytest.raises(InputError, match="html"):
        VerifierAgent().act("<!DOCTYPE html>")


def check_thoughts(record, catalog):
    """Each claim against the catalogue itself."""
    product, read = None, []
    for reply in (message["content"] for message in record["messages"][1::2]):
        thought, _, action = reply.partition("\nAction: ")
        if opened := re.match(r"Thought: (\w+): ", thought):
            is_new = product is None or product.id != opened[1]
            product = catalog.product(opened[1])
            read = [product.title] if is_new else read
        if price := re.search(r"price \$([\d.]+) is (not )?below the budget of \$([\d.]+)\.", thought):
            assert (float(price[1]) < float(price[3])) == (not price[2]) and product.cents <= round(
                100 * float(price[1])
            )
        if option := re.search(r"requirement '(?:([^:']+): )?(.*)' is (offered|not among)", thought):
            values = product.options.get(option[1]) or [value for _, value in product.buttons()]
            values = [*values, *plain_values(values)]  # 'a1-wine' offers wine
            assert (phrase_of(option[2]) in map(phrase_of, values)) == (option[3] == "offered"), thought
        if claim := re.search(r"(states|not state) ('.*')\.", thought.partition("No page")[0]):
            for phrase in claim[2][1:-1].split("', '"):
                denials = [phrase_of(f"{denial} {phrase}") for denial in ("not", "not contain")]
                claims = [w for w in map(words_of, read) if not any(contains(w, denial) for denial in denials)]
                is_stated = any(contains(words, phrase_of(phrase)) for words in claims)
                assert is_stated == (claim[1] == "states"), thought
        if action in ("click[Description]", "click[Features]"):
            read += [product.description] if "Description" in action else product.features


def run(episodes, mode, path=None):
    records, catalog = list(demonstrations(episodes, mode, file_path=path)), load_catalog(path)
    for record in records:
        assert record["invalid_actions"] == 0 and record["outcome"] != "over_budget" and len(record["messages"]) <= 60
        check_thoughts(record, catalog)
    return records


@pytest.mark.slow
def test_it_succeeds_on_the_bundled_goals():
    assert sum(record["success"] for record in run(None, "text_rich")) >= 0.95 * 1200


def test_it_acts_alike_in_every_mode():
    replies = [
        [record["messages"][1::2] for record in run(40, mode)] for mode in ("text", "text_rich", "react", "verifier")
    ]
    assert replies[1:] == replies[:-1]


@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
@pytest.mark.slow
def test_it_gets_webshops_full_score(webshop_file):
    assert sum(record["webshop_score"] > 0.9999 for record in run(512, "text", webshop_file)) >= 0.8 * 512
