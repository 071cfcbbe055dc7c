"""Any input to a parser gives a result or the project's own error."""

import contextlib
import json

import pytest
from helpers import WALLET_SHOP
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gwob_jax import InputError, InstructionParser, VerifierAgent, load_catalog, load_designs
from gwob_jax.compat.webshop.text.actions import VERBS, parse_action
from gwob_jax.train.settings import FIELDS, make_settings

pytestmark = pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
seeded = settings(
    derandomize=True, database=None, max_examples=200, deadline=None, suppress_health_check=list(HealthCheck)
)


def pieces(*parts):
    return st.lists(st.sampled_from(parts) | st.text(max_size=3), max_size=12).map("".join)


scalars = st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8)
anything = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner, max_size=3),
    max_leaves=5,
)


def record(**fields):
    """Mostly well-formed, so that the checks behind the first are reached."""
    return st.fixed_dictionaries({key: st.one_of(*[value] * 6, anything) for key, value in fields.items()})


names = st.sampled_from(["city", "state", "submit", "own", "navbar", 3])
primitive = record(
    type=st.sampled_from(["text", "radio", "number"]),
    label=st.text(),
    key=st.text(),
    values=st.lists(scalars),
)
designs = record(
    action=st.lists(names, min_size=3, max_size=3),
    action_page=st.lists(st.integers(-2, 2), min_size=3, max_size=3),
    primitives=st.fixed_dictionaries({"own": primitive}) | st.just({}),
    dependencies=st.lists(record(show=names, after=names) | record(enable=names, after=st.lists(names)), max_size=2),
)
prices = pieces("$", "1", "299", ",", ".", " ", "€", "-") | st.floats(0, 1e4)
plain = record(
    id=st.text(),
    title=st.text(min_size=1),
    price=prices | st.just(3),
    options=st.dictionaries(st.text(), st.lists(scalars)),
    rating=st.just(4),
)
webshop = record(
    asin=st.just("A"),
    name=st.text(),
    pricing=prices,
    small_description=st.lists(st.text()),
    customization_options=st.just({"Size": [{"value": "s"}]}),
)
instructions = pieces(
    "under ",
    "$",
    "40",
    ",",
    ".",
    "black ",
    "wallet ",
    "with ",
    "size: ",
    "and ",
    "pack of ",
    "price ",
    "x-",
    "light ",
)


@seeded
@given(designs | anything)
def test_designs(design):
    with contextlib.suppress(InputError):
        for loaded in load_designs([design]):
            assert load_designs(json.loads(json.dumps(loaded.to_json())))[0].pages == loaded.pages


@seeded
@given(
    st.lists(plain, max_size=2) | st.lists(webshop | anything, max_size=2),
    st.lists(record(instruction=instructions, budget=prices), max_size=1),
)
def test_catalogues(products, goals):
    with contextlib.suppress(InputError):
        assert all(product.cents >= 0 for product in load_catalog({"products": products, "goals": goals}).products)


@seeded
@given(
    st.binary(max_size=20)
    | pieces("Mug", "3", ",", ";", '"', "\n", "[", "{").map(lambda text: f"title,price\n{text}".encode())
)
def test_files(tmp_path, data):
    (tmp_path / "file").write_bytes(data)
    for load in (load_catalog, load_designs):
        with contextlib.suppress(InputError):
            assert load(tmp_path / "file")


@seeded
@given(instructions)
def test_instructions(text):
    with contextlib.suppress(InputError):
        assert InstructionParser(load_catalog(WALLET_SHOP).products).parse(text).goal.instruction
    with contextlib.suppress(InputError):
        page = f"Instruction: {text}\n[Back to Search]\nTitle: Wallet\nPrice: $3\nOptions: [a]\nActions: [Buy Now]"
        assert parse_action(VerifierAgent().act(page)).verb in VERBS


@seeded
@given(pieces("click", "search", "[", "]", "Action:", "\n", "Thought: ", "type") | anything)
def test_actions(reply):
    with contextlib.suppress(InputError):
        assert parse_action(reply).verb in VERBS


@seeded
@given(st.dictionaries(st.sampled_from(list(FIELDS)), anything, max_size=2))
def test_settings(given):
    with contextlib.suppress(InputError):
        assert make_settings(given).updates >= 1
