import os

import pytest
from helpers import SIGNUP

import gwob_jax
from gwob_jax.cli import main
from gwob_jax.files.writing import replacing, write_text


def test_a_write_that_fails_leaves_the_old_file_and_nothing_else(tmp_path):
    write_text(path := tmp_path / "kept", "old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half of the new")
        raise KeyboardInterrupt
    assert (path.read_text(), os.listdir(tmp_path)) == ("old", ["kept"])


def test_a_replaced_file_keeps_its_mode_and_its_link(tmp_path):
    write_text(real := tmp_path / "real", "old")
    real.chmod(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_text(link, "new")
    assert (real.read_text(), real.stat().st_mode & 0o777, link.is_symlink()) == ("new", 0o600, True)


@pytest.mark.parametrize("name", ["mine", "mine.policy", "Mine.NPZ"])
def test_a_policy_loads_under_the_name_that_it_was_saved_with(tmp_path, name):
    (policy := gwob_jax.load_policy("miniwob")).save(tmp_path / name)
    assert os.listdir(tmp_path) == [name]
    assert gwob_jax.load_policy(tmp_path / name).settings == policy.settings


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (["designs", "show", str(SIGNUP)], "mine.png"),
        (["designs", "export", str(SIGNUP)], "mine.html"),
        (["designs", "generate", "--count", "2"], "heldout.json"),
        (["catalog", "generate"], "mine.json"),
        (["record", "random"], "mine.npz"),
        (["demos"], "mine.jsonl"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_no_command_replaces_a_file_unasked(tmp_path, capsys, command, name):
    (path := tmp_path / name).write_text("mine")
    writes_a_folder = command[:2] == ["designs", "generate"]
    assert main([*command, "--out", str(tmp_path if writes_a_folder else path)]) == 2
    assert "--force" in capsys.readouterr().err
    assert path.read_text() == "mine"
