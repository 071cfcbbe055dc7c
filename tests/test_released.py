"""What commit 88fdb4e played and stored."""

import json
import shutil
import tarfile

import jax
import pytest
from helpers import FIXTURES, ROOT, assert_trees_equal, python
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


@pytest.fixture
def released_run(tmp_path):
    """Small runs of two updates. What commit 88fdb4e made of two more is in the file `more`."""
    with tarfile.open(FIXTURES / "runs-format-1.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            (tmp_path / member.name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / member.name).write_bytes(archive.extractfile(member).read())
    return tmp_path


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
    source = tmp_path / "gwob_jax" / "forms" / "design" / "primitives.py"
    entry = '    "age": _text("age", ("7", "8"), "7", "Age", 20),\n}  # fmt: skip'
    source.write_text(source.read_text().replace("}  # fmt: skip", entry))
    script = """
import gwob_jax
from gwob_jax.registry import make_env
make_env("Forms-v0", designs={"action": ["age"], "action_page": [0]})
print(make_env("Checkout-v0", split="train").host_params.tables.fingerprint)
"""
    stored = Checkpoints(FIXTURES / "checkout-format-1").newest_meta()["fingerprint"]
    assert python("-c", script, cwd=tmp_path) == f"{stored}\n"
