import dataclasses
import json

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from helpers import ROOT, made, take_the_other_branches

import gwob_jax
from gwob_jax import InputError
from gwob_jax.agents.browser_evaluation import evaluate_in_browser
from gwob_jax.browser.chromium import why_no_browser
from gwob_jax.cli import main
from gwob_jax.networks.bags import read_bags
from gwob_jax.train.policy_files import SHIPPED
from gwob_jax.train.settings import make_settings

PAGE, PROFILE = ROOT / "examples" / "signup.html", ROOT / "examples" / "me.json"
ANSWER = {2: "first name", 3: "last name", 4: "email", 5: "password", 6: "password", 7: "country"}


@pytest.mark.parametrize("platform", ["cpu", "other"])
def test_bags_and_their_gradient_equal_the_plain_sum(platform, monkeypatch):
    if platform == "other":
        take_the_other_branches(monkeypatch)
    rng = np.random.default_rng(0)
    parts = [
        rng.integers(1, 50, (4, m, g)) * (np.arange(g) < rng.integers(0, g + 1, (4, m, 1)))
        for m, g in ((90, 40), (5, 3))
    ]
    table, salt = jnp.asarray(rng.normal(size=(50, 6)), jnp.float32), jnp.arange(4, dtype=jnp.uint32)

    def plain(table):
        return [
            (table[p] * (p > 0)[..., None]).sum(axis=2) / np.sqrt(1 + (p > 0).sum(axis=2))[..., None] for p in parts
        ]

    def loss(read):
        return jax.jit(jax.value_and_grad(lambda table: sum((bag**3).sum() for bag in read(table))))(table)

    ours = loss(lambda table: read_bags(table, list(map(jnp.asarray, parts)), salt))
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, rtol=1e-3, atol=1e-2), ours, loss(plain))
    # Column 0 counts the grams that stay, and column 1 also those that turn into others.
    counter = jnp.stack([jnp.arange(10_000) < 50, jnp.ones(10_000)], axis=1)
    kept, every = (read_bags(counter, [jnp.asarray(parts[0])], salt, share)[0].sum(axis=(0, 1)) for share in (0.3, 0))
    assert (0.7 * kept / every).tolist() == pytest.approx([0.7, 0.85], abs=0.04)


def test_a_page_scores_the_same_alone_and_in_a_sorted_batch():
    policy, (env, params) = gwob_jax.load_policy("forms"), made("Sites-v0", designs="level1:8,hardest:8")
    seen = jax.vmap(env.reset, (0, None))(jax.random.split(jax.random.key(0), 41), params)[0]
    alone = [policy.element_probabilities(jax.tree.map(lambda x, i=i: x[i], seen), params) for i in range(41)]
    np.testing.assert_allclose(policy.element_probabilities(seen, params), alone, atol=1e-4)


def test_the_shipped_policy_fills_a_page(tmp_path, capsys):
    assert gwob_jax.fill_form(PAGE.read_text(), json.loads(PROFILE.read_text())) == ANSWER
    assert main(["fill", str(PAGE), "--profile", str(PROFILE), "--json", "--out", str(out := tmp_path / "a.gif")]) == 0
    assert json.loads(capsys.readouterr().out) == {str(index): key for index, key in ANSWER.items()}
    assert out.stat().st_size > 5000


def test_it_reads_words_that_no_rule_of_ours_knows():
    html = "<label>Shoe size <input name=a></label><label>Favourite colour <input name=b></label><button>Save</button>"
    profile = {"favourite colour": "teal", "email": "a@example.org", "shoe size": "9", "left blank": ""}
    assert gwob_jax.fill_form(html, profile) == {0: "shoe size", 1: "favourite colour"}


def test_pages_of_one_size_share_a_program():
    gwob_jax.fill_form(PAGE.read_text().replace("</label>", " here</label>"), json.loads(PROFILE.read_text()))
    with jax.no_tracing(True):
        assert gwob_jax.fill_form(PAGE.read_bytes(), json.loads(PROFILE.read_text())) == ANSWER


def test_nothing_to_fill_and_bad_input():
    assert gwob_jax.fill_form("<p>Hello", {"email": "a@example.org"}) == {}
    assert gwob_jax.fill_form(PAGE.read_text(), {}) == {}
    with pytest.raises(InputError, match="the profile must be an object"):
        gwob_jax.fill_form("<input>", ["email"])
    with pytest.raises(InputError, match="a page is text or bytes"):
        gwob_jax.fill_form(PAGE, {})


def test_policy_files(tmp_path):
    assert {name: path.stat().st_size < 5e6 for name, path in SHIPPED.items()} == dict.fromkeys(
        ("forms", "miniwob", "miniwob-words", "apps"), True
    )
    (policy := gwob_jax.load_policy("forms")).save(path := tmp_path / "copy.npz")
    jax.tree.map(np.testing.assert_array_equal, gwob_jax.load_policy(path).weights, policy.weights)
    path.write_bytes(path.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"copy\.npz: is not a whole policy file"):
        gwob_jax.load_policy(path)
    np.savez(path, meta=np.array({"version": 1}))  # it would need unpickling
    with pytest.raises(InputError, match="is not a whole policy file"):
        gwob_jax.load_policy(path)


@pytest.mark.skipif(why_no_browser() is not None, reason=str(why_no_browser()))
def test_the_shipped_policy_plays_alike_in_chromium():
    policy, (env, params) = gwob_jax.load_policy("forms"), made("Sites-v0", designs="wild:8")
    real = evaluate_in_browser(policy, env, params, 8)
    assert real.success_rate >= 0.75
    assert list(real.lengths) == [len(policy.rollout(env, params, site=int(site)).actions) for site in real.tasks]


@pytest.mark.learns
@pytest.mark.filterwarnings("ignore::gwob_jax.GwobWarning")
def test_a_saved_page_is_learned(tmp_path):
    settings = {"steps": 20_000, "progress": False}
    run = gwob_jax.train_policy(tmp_path / "run", env="Sites-v0", designs=PAGE, **settings)
    assert run.policy.rollout().success
    assert (tmp_path / "run" / "episode.gif").exists()


def test_each_env_has_a_network_that_can_read_it():
    assert (make_settings({"designs": "hard"}).network, make_settings({}).network) == ("matching", "pointer")
    for env, network in (("Sites-v0", "pointer"), ("Forms-v0", "reader")):
        with pytest.raises(InputError, match=f"the network '{network}' cannot read {env}"):
            make_settings({"env": env, "network": network})


def test_a_policy_that_dwells_on_a_control_still_reaches_the_others():
    class Stubborn(nn.Module):
        """It wants row 1 in the first element that it may pick."""

        def __call__(self, observation, tables):
            first = -jnp.arange(observation["look"].shape[1], dtype=jnp.float32)[None]
            return gwob_jax.Pointer(first, lambda _: jnp.eye(observation["row_key"].shape[1])[1:2]), jnp.zeros(1)

    policy = dataclasses.replace(gwob_jax.load_policy("forms"), weights={}, own_network=Stubborn())
    html = "<input title=Town readonly><input title=Town><input title=Town><button>Go</button>"
    assert gwob_jax.fill_form(html, {"town": "x"}, policy) == {1: "town", 2: "town"}
