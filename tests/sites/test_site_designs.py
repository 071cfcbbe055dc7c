import json
import pickle
import random

import jsonschema
import pytest
from helpers import SIGNUP, made, part

import gwob_jax
from gwob_jax import InputError
from gwob_jax.cli import main
from gwob_jax.page.sizes import Sizes
from gwob_jax.sites.design.generator import HELD_OUT_PAIRS, widgets_for
from gwob_jax.sites.design.parts import all_parts, json_schema
from gwob_jax.sites.proof import expert_steps
from gwob_jax.sites.sets import load_sites, site_file_text
from gwob_jax.sites.world import SiteWorld

GO = part("button", "Go")
BOX = part("text", "Box", answer="k")


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        ([BOX], "step 1 has no button that goes on or submits"),
        ([BOX | {"disabled": True}, GO], "'Box' is disabled"),
        ([BOX | {"read_only": True}, GO], "nothing gives 'Box' the value 'value'"),
        ([BOX | {"pattern": "[0-9]+"}, GO], "does not fit the pattern"),
        ([BOX | {"max_length": 2}, GO], "is longer than 2 characters"),
        ([BOX | {"type": "email"}, GO], "is no email"),
        ([BOX | {"type": "select", "options": ["other"]}, GO], "is not one of its options"),
        ([part("text", "Box", required=True), GO], "'Box' is required, but has no answer"),
        ([BOX | {"id": "a"}, part("text", "Again", same_as="a"), GO], "'Again' must equal 'Box'"),
        ([BOX | {"id": "a", "show": {"a": True}}, GO], "'Box' waits for itself"),
        ([BOX | {"id": "a"}, GO | {"enable": {"a": "other"}}], "'Go' is out of reach when 'Box' holds 'value'"),
        ([part("button", "Set", sets={"v": 1}), GO | {"show": {"v": 2}}], "which nothing sets"),
    ],
)
def test_a_site_that_cannot_be_won_is_refused_with_the_reason(content, reason):
    with pytest.raises(InputError, match=f"cannot be won: .*{reason}"):
        gwob_jax.make("Sites-v0", designs={"profile": {"k": "value"}, "content": content})


def test_the_expert_has_the_last_word():
    undoes = [part("button", "Set", sets={"v": 1}), part("button", "Go", sets={"v": 2}, does="submit")]
    with pytest.raises(InputError, match="cannot be won: giving each answer and submitting does not win"):
        gwob_jax.make("Sites-v0", designs={"content": undoes, "expect": {"v": 1}})
    with pytest.raises(InputError, match=r"signup\.yaml: takes 13 steps, but the step limit is 5"):
        gwob_jax.make("Sites-v0", designs=SIGNUP, step_limit=5)


@pytest.mark.parametrize(
    ("design", "message"),
    [
        (
            {"content": [part("group", content=[{"type": "emial"}])]},
            r"content\[0\].content\[0\]: unknown type 'emial'; did you mean 'email'",
        ),
        ({"content": [GO | {"lable": "x"}]}, "unknown key 'lable'; did you mean 'label'"),
        ({"content": [GO | {"options": ["a"]}]}, "the type button has no use for 'options'"),
        ({"content": [{"label": "x"}]}, r"content\[0\]: needs 'type'"),
        ({"content": [BOX, GO]}, "'Box': unknown key of the profile 'k'"),
        ({"content": [GO | {"show": {"ghost": True}}]}, "'Go': unknown id or variable 'ghost'"),
        ({"content": [GO | {"does": "next"}]}, "no step of a wizard"),
        ({"content": [part("text", "Box", pattern="("), GO]}, "the pattern '\\(' cannot be read"),
        ({"content": [GO], "version": 2}, "format version 2"),
        ({"action": [1], "action_page": [0]}, "is a design for Forms-v0"),
        ({"content": [part("link", "x")] * 1025}, "elements on a page: 1,025 is past the limit of 1,024"),
        ({"content": [part("details", "x", content=[GO])] * 256}, "distinct conditions"),
    ],
)
def test_bad_designs_name_the_file_the_place_and_the_cause(tmp_path, design, message):
    (path := tmp_path / "site.json").write_text(json.dumps(design))
    with pytest.raises(InputError, match=rf"site\.json: .*{message}"):
        gwob_jax.make("Sites-v0", designs=path)


def test_sizes_grow_unless_they_are_given():
    design = {"content": [part("link", "x")] * 70 + [GO]}
    assert SiteWorld(load_sites(design), Sizes()).family.config.elements == 128
    with pytest.raises(InputError, match="elements on a page: 71 is past the limit of 64"):
        gwob_jax.make("Sites-v0", designs=design, max_elements=64)


@pytest.mark.parametrize("name", ["sites.json", "sites.yaml"])
def test_sites_survive_a_file_and_fit_the_schema(tmp_path, name):
    sites = [load_sites(SIGNUP).design(0), *(gwob_jax.generate_site(seed, 4) for seed in range(10))]
    (path := tmp_path / name).write_text(site_file_text(sites, path), encoding="utf-8")
    assert [load_sites(path).design(i).to_json() for i in range(len(sites))] == [site.to_json() for site in sites]
    jsonschema.validate([site.to_json() for site in sites], json_schema())
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"content": [{"type": "emial"}]}, json_schema())


def test_the_expert_wins_every_level_and_each_is_longer():
    env, params = made("Sites-v0", designs="level1:150,level2:150,level3:150,level4:150,wild:150,heldout:150")
    steps = expert_steps(env.family, params, range(900)).reshape(6, -1)
    assert steps.all()
    assert list(means := steps[:4].mean(axis=1)) == sorted(means)


def test_held_out_sites_have_what_training_never_shows():
    def survey(name, count):
        sites = load_sites(f"{name}:{count}")
        parts = [each for i in range(count) for each in all_parts(sites.design(i).content)]
        examples = sum(bool(each.near and each.placeholder and each.type == "email") for each in parts)
        return {text for each in parts for text in (each.label, each.near, each.placeholder)}, examples

    (trained, old_layouts), (held, new_layouts) = survey("train", 1500), survey("heldout", 300)
    assert any("Where can we email you?" in text for text in held)
    assert not any("Where can we email you?" in text or "Tell us" in text for text in trained)
    assert (old_layouts, new_layouts > 0) == (0, True)
    rng = random.Random(0)
    for held_out in (False, True):
        chosen = (set(widgets_for(rng, 3, held_out)) for _ in range(200))
        assert {any(pair <= widgets for pair in HELD_OUT_PAIRS) for widgets in chosen} == {held_out}


def test_check_show_export_and_play_know_a_site_file(tmp_path, capsys, monkeypatch):
    assert main(["designs", "check", str(SIGNUP)]) == 0
    assert "2 pages, 8 answers" in capsys.readouterr().out
    for action, name in (("show", "site.png"), ("export", "site.html")):
        assert main(["designs", action, str(SIGNUP), "--out", str(tmp_path / name)]) == 0
        assert (tmp_path / name).stat().st_size > 5000
    actions = iter(["click[Accept]", "click[Help]"])
    monkeypatch.setattr("builtins.input", lambda _: next(actions))
    assert main(["play", "--designs", str(SIGNUP)]) == 0
    assert "Failed" in capsys.readouterr().out


def test_a_picture_follows_the_state():
    episode = gwob_jax.record_episode(*made("Sites-v0", designs=SIGNUP))
    frames = episode.frames()
    assert len({frame.tobytes() for frame in frames}) == len(frames) > len(episode.actions)


def test_keys_and_types_may_have_any_case_and_null_is_absent():
    typed = {"Content": [{" Type": "BUTTON ", "Label": "Go", "Does": "Submit", "id": None}]}
    assert gwob_jax.Site(**typed) == gwob_jax.Site(content=[part("button", "Go", does="submit")])


def test_a_folder_loses_no_file_without_a_word_and_keys_may_have_capitals(tmp_path, monkeypatch):
    (tmp_path / "a.html").write_text("<title>page</title><input autocomplete=email><button>Go</button>")
    (tmp_path / "b.yaml").write_text("NAME: design\nContent:\n- {Type: Button, Label: Go}")
    (tmp_path / "c.docx").write_text("x")
    monkeypatch.setenv("HOME", str(tmp_path.parent))
    with pytest.warns(gwob_jax.GwobWarning, match=r"not read, .*: c\.docx$"):
        sites = load_sites(f"level1:1,~/{tmp_path.name}")
    assert [sites.design(i).name for i in range(1, len(sites))] == ["page", "design"]


def test_an_env_of_generated_sites_can_be_sent_to_another_process():
    env, _ = gwob_jax.make("Sites-v0", designs="level2:2")
    assert gwob_jax.record_episode(pickle.loads(pickle.dumps(env))).success
