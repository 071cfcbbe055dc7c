import gc
import itertools
import json
import statistics

import jsonschema
import numpy as np
import pytest
from helpers import ROOT, site

from gwob_jax import InputError, load_designs, make
from gwob_jax.classic.forms.design.difficulty import measure
from gwob_jax.classic.forms.design.primitives import NUMBERED, PRIMITIVES
from gwob_jax.classic.forms.design.reading import BUNDLED
from gwob_jax.classic.forms.design.sets import generate_sets
from gwob_jax.classic.forms.design.writing import design_file_text

CLEAN = {"number_of_pages": 2, "action": ["navbar", "forgotpassowrd", "city"], "action_page": [0, 0, 1]}
PAGES = (("navbar", "forgotpassowrd"), ("city",))
TEXT = json.dumps([CLEAN], indent=1)
NOTE = {"type": "text", "label": "Note", "key": "note", "values": ["a"]}


def test_there_are_forty_primitives_in_the_order_that_indices_count():
    assert len(PRIMITIVES) == 40
    assert list(NUMBERED) == sorted(NUMBERED)


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        json.dumps(CLEAN).encode(),
        (json.dumps(CLEAN) + "\n\n" + json.dumps(CLEAN) + "\n").encode(),
        json.dumps({"version": "1", "Sites": [CLEAN]}).encode(),
    ],
    ids=["bom", "utf-16", "crlf", "one design", "json lines", "wrapped"],
)
def test_files_as_people_save_them(tmp_path, data):
    (tmp_path / "d.json").write_bytes(data)
    assert {design.pages for design in load_designs(tmp_path / "d.json")} == {PAGES}


@pytest.mark.parametrize(
    "design",
    [
        {" Action ": [" NavBar", "ForgotPassword", "city "], "ACTION_PAGE": ["0", 0.0, " 1"]},
        {"primitive_assignments": [29, 21, 0, "11"], "node_assignments": [0, 0, 7, 1], "number_of_nodes": 9},
        {"action": np.array([29, 21, 11]), "action_page": np.array([0, 0, 1])},
        {"action": np.array(CLEAN["action"]), "action_page": [np.int64(0), np.int8(0), np.float32(1)]},
        site("navbar forgotpassowrd navbar", "city"),
    ],
)
def test_other_spellings_of_one_design(design):
    assert load_designs(np.array([design]))[0].pages == PAGES


def test_page_minus_one_is_every_page_and_pages_between_may_be_empty():
    design = {"action": ["city", "navbar"], "action_page": [2, -1]}
    assert load_designs(design)[0].pages == (("navbar",), ("navbar",), ("city", "navbar"))


@pytest.mark.parametrize(
    ("design", "cause"),
    [
        (site("usernme"), "unknown primitive 'usernme'; did you mean 'username'"),
        ({"action": ["city"], "action_page": [0, 1]}, "1 entries but 'action_page' has 2"),
        ({"action": ["city"], "action_page": [10**9]}, "page 1000000000 is outside"),
        ({"action": ["city"], "action_page": [0.5]}, "whole number"),
        ({"action": [41], "action_page": [0]}, "index 41 is outside"),
        (site("city", dependancies=[]), "did you mean 'dependencies'"),
        (site("x", primitives={"x": {"type": "radio", "label": "X"}}), "has no values"),
        (site("a b", primitives={"a": NOTE, "b": NOTE | {"values": ["b"]}}), "share the key 'note'"),
        (
            site("city", dependencies=[{"show": "city", "after": "state"}]),
            "'state', which is not on the site",
        ),
        (
            site(
                "city state",
                dependencies=[{"show": "city", "after": "state"}, {"show": "state", "after": "city"}],
            ),
            "dependency cycle",
        ),
        (site("city", "state", dependencies=[{"show": "city", "after": "state"}]), "cannot be won: 'city'"),
        (
            site("next_login", "city", dependencies=[{"enable": "next_login", "after": ["city"]}]),
            "cannot be won",
        ),
    ],
)
def test_a_bad_design_is_refused_with_file_site_and_cause(tmp_path, design, cause):
    (tmp_path / "bad.json").write_text(json.dumps([CLEAN, design]))
    with pytest.raises(InputError, match=rf"bad\.json: site 1: .*{cause}"):
        load_designs(tmp_path / "bad.json")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"[" * 100_000, "nested deeper"),
        (b"[" * 200 + b"]" * 200, "nested deeper"),
        (b'[\n{"action": [}]', "line 2"),
        (b"", "empty"),
        (b'{"action": [], "action": ["city"], "action_page": []}', "stands twice"),
        (b'{"version": 2, "sites": []}', "format version 2"),
        ('["é",\n"Ť"]'.encode("cp1250"), "line 1: is not UTF-8; .*--encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused(tmp_path, data, cause):
    (tmp_path / "bad.json").write_bytes(data)
    with pytest.raises(InputError, match=rf"bad\.json: .*{cause}"):
        load_designs(tmp_path / "bad.json")


@pytest.mark.parametrize("size", ["max_elements", "max_fields", "max_decoys"])
def test_a_site_too_large_is_refused(size):
    with pytest.raises(InputError, match=rf"site 0: .*raise {size}"):
        make("Forms-v0", designs=[site("city state cart inpgroup1")], **{size: 1})


def test_a_refusal_leaves_the_cycle_collector_on():
    with pytest.raises(InputError):
        load_designs(site("cty"))
    assert gc.isenabled()


def test_the_generator_writes_the_bundled_sets():
    for name, designs in generate_sets().items():
        assert design_file_text(designs) == (ROOT / "designs" / f"{name}.json").read_text(encoding="utf-8"), name


def test_levels_differ_in_solution_length_and_traps():
    levels = [[measure(design) for design in load_designs(name)] for name in ("01", "02", "03")]
    assert [len(level) for level in levels] == [1000] * 3
    for easier, harder in itertools.pairwise(levels):
        assert max(site.steps for site in easier) < min(site.steps for site in harder)
        assert 2 * statistics.median(s.traps for s in easier) < statistics.median(s.traps for s in harder)


@pytest.mark.parametrize(
    ("train", "test"),
    [("train", "heldout"), ("train", "code"), ("hard", "hard-heldout"), ("checkout", "checkout-heldout")],
)
def test_held_out_sites_share_no_design_with_training(train, test):
    assert not {d.identity() for d in load_designs(train)} & {d.identity() for d in load_designs(test)}


def test_the_hard_set_keeps_wordings_for_its_test_split():
    labels = [
        {p["label"] for d in load_designs(name) for p in d.definitions.values()} for name in ("hard", "hard-heldout")
    ]
    assert len(labels[1] - labels[0]) >= 10


def test_the_twenty_test_sites_load_by_name():
    assert len(load_designs("code")) == 20
    assert load_designs("login:1")[0].pages == (("username", "password", "submit"),)


def test_the_schema_takes_the_bundled_files_and_refuses_bad_ones():
    schema = jsonschema.Draft202012Validator(json.loads((ROOT / "designs" / "schema.json").read_text()))
    assert all(json.dumps(name) in json.dumps(schema.schema) for name in NUMBERED)
    for name in BUNDLED.keys() - {"train"}:
        schema.validate(json.loads(design_file_text(load_designs(name)[:20])))
    for bad in (
        {"action": []},
        site("x", primitives={"x": {"type": "select", "label": "X"}}),
        site("city", dependencies=[{}]),
    ):
        assert not schema.is_valid([bad])
