"""What the releases played and stored."""

import contextlib
import json
import shutil
import tarfile

import jax
import pytest
from helpers import FIXTURES, ROOT, assert_trees_equal, made, python
from released_episodes import CASES, digest

from gwob_jax import GwobWarning, load_policy, train_policy
from gwob_jax.train.checkpoints import Checkpoints


@pytest.mark.parametrize("name", CASES)
def test_the_same_keys_give_the_same_episodes(name):
    released = json.loads((FIXTURES / "released-episodes.json").read_text())[name]
    now = digest(*CASES[name])
    assert now == {
        part: pytest.approx(value, rel=1e-6) if isinstance(value, float) else value for part, value in released.items()
    }


def unpacked(name, folder):
    with tarfile.open(FIXTURES / name) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def released_run(tmp_path):
    """Small runs of two updates. What commit 88fdb4e made of two more is in the file `more`."""
    return unpacked("runs-format-1.tar.xz", tmp_path)


@pytest.fixture(scope="module")
def runs_of_each_network(tmp_path_factory):
    """Commit 2f2ec8c stored them, each with a policy file, and what that made of one page."""
    return unpacked("runs-format-2.tar.xz", tmp_path_factory.mktemp("runs"))


@pytest.mark.parametrize("network", ["pointer", "matching", "recurrent", "transformer", "reader", "shopper"])
def test_a_stored_policy_of_each_network_decides_as_it_did(runs_of_each_network, network):
    folder = runs_of_each_network / network
    policy, of_run = load_policy(folder / "policy.npz"), load_policy(folder)
    designs = policy.settings.designs
    env, params = made(policy.settings.env, **{"designs": designs} if designs else {"split": "test"})
    probabilities = policy.element_probabilities(env.reset(jax.random.key(0), params)[0], params)
    assert probabilities.tolist() == pytest.approx(json.loads((folder / "probabilities.json").read_text()), abs=1e-5)
    assert_trees_equal(policy.weights, jax.tree.map(lambda x: x.astype("float16").astype("float32"), of_run.weights))


@pytest.mark.filterwarnings("ignore:.*updates, which is few")
@pytest.mark.parametrize(("network", "steps"), [("recurrent", 48), ("pointer", 32), ("reader", 32), ("shopper", 32)])
def test_a_run_of_format_2_resumes(runs_of_each_network, network, steps):
    folder = runs_of_each_network / network
    history = (folder / "metrics.jsonl").read_text()
    is_migrated = network == "shopper"
    with pytest.warns(GwobWarning, match="texts differently") if is_migrated else contextlib.nullcontext():
        run = train_policy(
            shutil.copytree(folder, f"{folder}-on"), resume=True, steps=steps, progress=False, pictures=False
        )
    assert run.policy.step == steps and (run.folder / "metrics.jsonl").read_text().startswith(history)
    if steps == 32:
        assert_trees_equal(jax.device_put(run.policy.weights), load_policy(folder).weights)


def resumed(folder):
    return train_policy(folder, resume=True, steps=256, progress=False, pictures=False).metrics


def test_a_run_on_replayed_levels_goes_on_as_it_would_have(released_run):
    expected = list(map(json.loads, (released_run / "replay" / "more").read_text().splitlines()))
    assert resumed(released_run / "replay")[:6] == [pytest.approx(line, rel=1e-4, abs=1e-6) for line in expected[:6]]


def test_a_run_whose_catalogue_now_reads_differently_keeps_all_but_its_episodes(released_run):
    folder = released_run / "sizes"  # it took 'S,M,L' for one size
    history, weights = (folder / "metrics.jsonl").read_text(), load_policy(folder).weights
    with pytest.warns(GwobWarning, match="episodes in progress start again"):
        same = train_policy(folder, resume=True, progress=False, pictures=False)
    assert_trees_equal(jax.device_put(same.policy.weights), weights)
    with pytest.warns(GwobWarning, match="episodes in progress start again"):
        assert len(resumed(folder)) == 4
    assert (folder / "metrics.jsonl").read_text().startswith(history)
    items, _, _ = Checkpoints(folder).restore(lambda _: jax.sharding.SingleDeviceSharding(jax.devices()[0]))
    assert items["rest"]["optimizer-1-count"] == 8


def test_adding_a_primitive_changes_no_stored_runs_tables(tmp_path):
    for name in ("gwob_jax", "designs"):
        shutil.copytree(ROOT / name, tmp_path / name, ignore=shutil.ignore_patterns("__pycache__"))
    source = tmp_path / "gwob_jax" / "classic" / "forms" / "design" / "primitives.py"
    entry = '    "age": _text("age", ("7", "8"), "7", "Age", 20),\n}  # fmt: skip'
    source.write_text(source.read_text().replace("}  # fmt: skip", entry))
    script = """
import gwob_jax
from gwob_jax.envs import make_env
make_env("Forms-v0", designs={"action": ["age"], "action_page": [0]})
print(make_env("Checkout-v0", split="train").host_params.tables.fingerprint)
"""
    stored = Checkpoints(FIXTURES / "checkout-format-1").newest_meta()["fingerprint"]
    assert python("-c", script, cwd=tmp_path) == f"{stored}\n"
