"""An env of the user's own, with an id."""

import gymnasium
import gymnax
import pytest

import gwob_jax
from gwob_jax import InputError, Part, Site
from gwob_jax.cli import main
from gwob_jax.train.settings import make_settings, stored_settings


def guests(split="train", button="Send"):
    names = {"train": ["Ada", "Grace"], "test": ["Edsger"]}[split]
    content = [Part(type="text", label="Name", answer="name"), Part(type="button", label=button)]
    return [Site(profile={"name": name}, content=content) for name in names]


def test_it_gets_its_options_and_defaults():
    gwob_jax.register("Guests-v0", guests, rewards={"step_limit": 7}, training={"steps": 400_000})
    env, params = gwob_jax.make("Guests-v0", button="Go")
    assert (env.num_tasks(), params.max_steps_in_episode, params.failure_reward) == (2, 7, 0)
    assert 'button "Go"' in env.describe(gwob_jax.record_episode(env).observations[0])
    settings = make_settings({"env": "Guests-v0"})
    assert (settings.network, settings.steps, settings.env_options()) == ("page", 400_000, {"split": "train"})
    assert gymnax.make("Guests-v0", split="test")[0].num_tasks() == 1
    assert gymnasium.make("Guests-v0").action_space.n == env.num_actions
    with pytest.raises(InputError, match="did you mean 'button'"):
        gwob_jax.make("Guests-v0", buton="Go")


@pytest.mark.parametrize("env_id", ["Forms-v0", "A-v0,B-v0", ""])
def test_a_shipped_or_malformed_id_is_refused(env_id):
    with pytest.raises(InputError, match="cannot register"):
        gwob_jax.register(env_id, guests)


def test_a_stored_run_opens_where_its_env_is_not_registered():
    assert stored_settings({"env": "Gone-v0", "steps": 10, "network": "page"}).env == "Gone-v0"


def test_the_command_imports_a_file_first(tmp_path, monkeypatch, capsys):
    file = tmp_path / "mine.py"
    file.write_text("import gwob_jax\ngwob_jax.register('Mine-v0', lambda: [gwob_jax.generate_site(0)])")
    monkeypatch.setattr("builtins.input", lambda prompt: "quit")
    assert main(["play", "--import", str(file), "--env", "Mine-v0"]) == 0
    assert "Profile:" in capsys.readouterr().out
