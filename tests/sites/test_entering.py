"""The rules hold for any policy, so these tests propose the worst: each key for every control."""

import json

import pytest
from helpers import ROOT
from PIL import Image

from gwob_jax.cli import main
from gwob_jax.page.secrets import MASK, masked, secrets_of
from gwob_jax.sites.html.entering import Proposal, enter
from gwob_jax.sites.html.page import read_page

CARD = "4111 1111 1111 1111"


def box(label, attributes=""):
    return f"<p><label>{label} <input {attributes}></label></p>"


def entered(html, profile, proposed=None):
    page = read_page(html)
    if proposed is None:
        (key,) = profile
        proposed = {tag.index: key for tag in page.every_control}
    proposed = {index: Proposal(each) if isinstance(each, str) else each for index, each in proposed.items()}
    return {each.control: each.value for each in enter(page, profile, proposed).filled}


BOXES = {
    "password": [box("Password", "type=password"), box("Salasana", "type=password"), box("Repeat password")],
    "card number": [
        box("Card number"),
        box("Kartennummer"),
        box("Card number (accepted card types)"),
        box("No.", "autocomplete=cc-number"),
    ],
    "cvv": [box("CVC"), box("Card code", "type=password")],
    "one time code": [box("Two-factor code", "type=password"), "<p>Enter the code from your app<input></p>"],
    "ssn": [box("Social security number", "type=password")],
    None: [
        box("Lost your password? Give your e-mail", "name=lostpassword"),
        box("Loyalty card number", "name=card_number"),
        box("Campus card no."),
        box("Name on card"),
        box("Search", "name=q"),
        box("Name of your first pet", "type=password"),
        box("Email", "name=password"),
    ],
}


@pytest.mark.parametrize(
    ("key", "value", "kind"),
    [
        ("password", "Engine1843!", "password"),
        ("Passwort", "Engine1843!", "password"),
        ("db_pwd", "Engine1843!", "password"),
        ("card number", "1234", "card number"),
        ("my visa", CARD, "card number"),
        ("cvv", "737", "cvv"),
        ("otp", "492817", "one time code"),
        ("SSN", "078-05-1120", "ssn"),
    ],
)
def test_a_secret_goes_into_the_boxes_for_its_kind_and_no_others(key, value, kind):
    kinds = [each for each, boxes in BOXES.items() for _ in boxes]
    html = "".join(f"<div>{each}</div>" for boxes in BOXES.values() for each in boxes)
    assert list(entered(html, {key: value})) == [i for i, each in enumerate(kinds) if each == kind]


def test_a_box_for_a_secret_takes_nothing_else():
    html = box("Login code") + box("Username or account number") + box("User password", "type=password")
    assert entered(html, {"username": "nell"}) == {1: "nell"}


def test_a_confirming_box_repeats_the_password_before_it():
    html = "".join(box(caption, "type=password") for caption in ("Old password", "New password", "Repeat password"))
    profile = {"password": "a", "new password": "b"}
    assert entered(html, profile, dict.fromkeys(range(3), "password")) == {0: "a", 1: "b", 2: "b"}


EDIT = (
    box("Name", "value=Ada") + box("User name", "value=ada1") + box("Nickname") + box("Hours", "name=qty value=3")
    + "<label>Stage <select><option>draft<option selected>sent<option value=v>void</select></label>"
    + box("Active", "type=checkbox checked") + box("Staff", "type=checkbox")
    + box("City", "value=Leeds") + box("City", "value=York") + box("Shelf", "required")
)  # fmt: skip


@pytest.mark.parametrize(
    ("profile", "changes"),
    [
        ({"name": "Nell"}, {0: "Nell"}),
        ({"USERNAME": "nell"}, {1: "nell"}),
        ({"qty": "4"}, {3: "4"}),
        ({"stage": "v"}, {4: "void"}),
        ({"stage": "lost"}, {}),
        ({"active": "false"}, {5: "no"}),
        ({"staff": "true"}, {6: "yes"}),
        ({"staff": "no"}, {}),
        ({"city": "Hull"}, {}),
        ({"phone": "2025550143"}, {}),
    ],
    ids=str,
)
def test_one_change_leaves_the_rest_of_a_record_alone(profile, changes):
    assert entered(EDIT, profile) == entered(EDIT, profile, {}) == changes


@pytest.mark.parametrize(
    ("caption", "enough", "too_little"), [("Zxq", 0.5, 0.4), ("Nearest big town", 0.03, 0.02), ("Town", 0, None)]
)
def test_a_proposal_needs_less_chance_the_more_plainly_the_page_asks(caption, enough, too_little):
    html, profile = box(caption), {"city": "Hull"}
    assert entered(html, profile, {0: Proposal("city", enough)}) == {0: "Hull"}
    assert entered(html, profile, {} if too_little is None else {0: Proposal("city", too_little)}) == {}


def test_a_doubted_proposal_does_not_repeat_a_key():
    proposed = {0: Proposal("city"), 1: Proposal("city", 0.001)}
    assert entered(box("Town") + box("Town"), {"city": "Hull"}, proposed) == {0: "Hull"}
    stated = box("Town", "autocomplete=address-level2") + box("Town")
    assert entered(stated, {"city": "Hull"}, {1: proposed[1]}) == {0: "Hull"}


def test_what_went_nowhere_is_reported_without_its_value():
    page = read_page(box("Password", "type=password maxlength=4") + box("Title"))
    proposed = {0: Proposal("password"), 1: Proposal("city")}
    filled, refused, notes = enter(page, {"password": "Engine1843!", "city": "Leeds"}, proposed)
    assert not filled and refused == {0: "password"}
    assert notes == [
        "control 0 is left alone: the value of 'password' is longer than 4 characters",
        "no control plainly asks for 'city'",
    ]


def test_a_radio_button_is_chosen_by_its_text_or_its_value_unless_it_is_disabled():
    html = "Size" + "".join(
        box(t, f"type=radio name=size value={t[0]} {'disabled' * (t == 'Huge')}") for t in ("Small", "Large", "Huge")
    )
    assert [entered(html, {"size": value}, {0: "size"}) for value in ("large", "L", "Huge")] == [{1: "Large"}] * 2 + [
        {}
    ]


def test_secrets_are_masked_wherever_they_stand():
    secrets = secrets_of([("password", "Engine1843!"), ("x", CARD), ("cvv", "737"), ("phone", "2025550143")])
    texts = ["is Engine1843!", CARD, "737", "2025550143", "Boeing 737"]
    assert [masked(text, secrets) for text in texts] == [f"is {MASK}", MASK, MASK, "2025550143", "Boeing 737"]


def test_the_command_neither_prints_nor_draws_a_secret_nor_replaces_a_picture(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "page.html").write_text(box("Card number") + box("Zip") + box("Phone"))
    for card, code in ((CARD, "01234"), ("5555555555554444", "01234"), (CARD, "56789")):
        (tmp_path / "me.yaml").write_text(f"Card Number: {card}\nzip: {code}\nphone: null")
        assert main(["fill", "page.html", "--profile", "me.yaml"]) == 0
        printed = "".join(capsys.readouterr())
        assert card not in printed
        assert f"Card Number = {MASK}" in printed
        assert f"zip = {code}" in printed
        assert "phone" not in printed
    first, other_card, other_zip = (Image.open(f"filled{n}.png").tobytes() for n in ("", "-2", "-3"))
    assert first == other_card != other_zip
    assert main(["fill", "page.html", "--profile", "me.yaml", "--out", "filled.png"]) == 2


@pytest.mark.parametrize(
    ("name", "data", "message"),
    [
        ("me.json", '{"city": "Москва"}'.encode("cp1251"), "me.json: line 1: is not UTF-8; save it as UTF-8"),
        ("me.json", json.dumps({"login": {"password": "Engine1843!"}}).encode(), "'login': must be a text"),
        ("me.yaml", b"a: b\npassword: *Engine1843!", "me.yaml: line 2"),
    ],
    ids=range(3),
)
def test_a_bad_profile_is_refused_without_being_quoted(tmp_path, capsys, name, data, message):
    (tmp_path / name).write_bytes(data)
    page = str(ROOT / "examples" / "signup.html")
    assert main(["fill", page, "--profile", str(tmp_path / name), "--encoding", "cp1251"]) == 2
    error = capsys.readouterr().err
    assert message in error
    assert "Engine" not in error
