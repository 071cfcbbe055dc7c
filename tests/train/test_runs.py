"""Runs that are stopped, killed, damaged or misused."""

import errno
import fcntl
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import jax
import numpy as np
import pytest
from etils import epath
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem
from helpers import FIXTURES, ROOT, assert_trees_equal, python
from orbax.checkpoint._src.path import gcs_utils

from gwob_jax import GwobWarning, InputError, evaluate, load_policy, train_policy
from gwob_jax.errors import RunError
from gwob_jax.train import checkpoints, lease
from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.folder import RunFolder
from gwob_jax.train.lease import Lease
from gwob_jax.train.parts import Parts
from gwob_jax.train.resuming import resume_from
from gwob_jax.train.settings import make_settings, resumed_settings

UPDATE = 16 * 8
SMALL = {
    "designs": "code", "num_envs": 16, "rollout_steps": 8, "minibatches": 2, "width": 8,
    "steps": 40 * UPDATE, "checkpoint_every": 4 * UPDATE, "eval_every": 0,
}  # fmt: skip
pytestmark = pytest.mark.learns  # runs are compared to the bit with those of other processes
QUIET = {"progress": False, "pictures": False}


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    jax.config.update("jax_disable_most_optimizations", False)
    return train_policy(tmp_path_factory.mktemp("unbroken"), **SMALL, **QUIET).folder


@pytest.fixture
def finished(unbroken, tmp_path):
    return shutil.copytree(unbroken, tmp_path / "run")


def assert_same_run(folder, other):
    assert_trees_equal(load_policy(folder).weights, load_policy(other).weights)
    assert (folder / "metrics.jsonl").read_text() == (other / "metrics.jsonl").read_text()


def script(folder, more=""):
    return f"import gwob_jax; gwob_jax.train_policy({str(folder)!r}, resume=True, **{SMALL | QUIET}, {more})"


def test_a_run_killed_at_random_and_during_a_save_ends_the_same(unbroken, tmp_path):
    rng, folder = random.Random(0), RunFolder(tmp_path)

    def lines():
        return folder.metrics.read_text().count("\n") if folder.metrics.exists() else 0

    def is_saving():
        return any(not (path / "commit_success.txt").exists() for path in tmp_path.glob("checkpoints/*"))

    for is_time, delay in (
        (lambda: lines() > 5, rng.random() / 10),
        (lambda: lines() > 20 and is_saving(), 0),
    ):
        with subprocess.Popen([sys.executable, "-c", script(tmp_path)]) as process:
            while not is_time():
                assert process.poll() is None
                time.sleep(0.001)
            time.sleep(delay)
            process.kill()
    assert is_saving() and lines() < 40
    train_policy(tmp_path, resume=True, **QUIET)
    assert_same_run(tmp_path, unbroken)
    assert not is_saving()


def test_signals_save_first(unbroken, tmp_path):
    def send(number, at):
        return lambda line: line["step"] == at * UPDATE and os.kill(os.getpid(), number)

    for number, at in ((signal.SIGTERM, 2), (signal.SIGINT, 9)):
        run = train_policy(tmp_path, resume=True, callback=send(number, at), **SMALL, **QUIET)
        assert (run.stopped_by, load_policy(tmp_path).step) == (number, (at + 1) * UPDATE)
    train_policy(tmp_path, resume=True, **QUIET)
    assert_same_run(tmp_path, unbroken)


def test_a_run_never_takes_anothers_folder(finished, tmp_path):
    with pytest.raises(InputError, match="already holds a run"):
        train_policy(finished, **SMALL)
    with pytest.raises(InputError, match="not empty"):
        train_policy(tmp_path, resume=True, **SMALL)
    with (
        Lease(finished),
        pytest.raises(InputError, match="another run"),
    ):
        train_policy(finished, resume=True)


def test_settings_that_do_not_fit_are_refused(finished):
    with pytest.raises(InputError, match="width = 16: the run was started with 8"):
        train_policy(finished, resume=True, width=16)
    config = json.loads((finished / "config.json").read_text())
    for edit, cause in (({"designs": "login:1"}, "designs"), ({"gamma": 0.5}, "gamma")):
        (finished / "config.json").write_text(json.dumps(config | edit))
        with pytest.raises(InputError, match=f"cannot resume.*{cause}"):
            train_policy(finished, resume=True, **QUIET)


def damage(checkpoint):
    checkpoint = Path(checkpoint)
    path = max(
        (path for path in (checkpoint / "weights").rglob("*") if path.is_file()),
        key=lambda p: p.stat().st_size,
    )
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 0x10
    path.write_bytes(data)


def test_a_damaged_checkpoint_gives_way_to_the_last_good_one(unbroken, finished):
    newest, _, oldest = checkpoints.Checkpoints(finished).paths()
    damage(newest)
    with pytest.warns(GwobWarning, match=f"{newest.name} is damaged"):
        train_policy(finished, resume=True, **QUIET)
    assert_same_run(finished, unbroken)
    for path in checkpoints.Checkpoints(finished).paths():
        (path / "meta" / "metadata").write_text("{")
    with pytest.raises(InputError, match=f"{oldest.name} is damaged"):
        load_policy(finished)


def test_a_nan_loss_stops_the_run_before_it_is_saved(finished, monkeypatch):
    update = ShardedPPO.update

    def poisoned(self, state, *rest):
        return update(self, state.replace(weights=jax.tree.map(lambda w: w * np.nan, state.weights)), *rest)

    monkeypatch.setattr(ShardedPPO, "update", poisoned)
    with pytest.raises(RunError, match=rf"NaN.*last good checkpoint is .*step-{40 * UPDATE}"):
        train_policy(finished, resume=True, steps=41 * UPDATE, **QUIET)
    assert all(np.isfinite(weight).all() for weight in jax.tree.leaves(load_policy(finished).weights))


def test_a_disk_that_takes_no_more_leaves_the_last_checkpoint(finished):
    output = python(
        "-c",
        f"""
import resource, gwob_jax
def fill(_): resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
try: gwob_jax.train_policy({str(finished)!r}, resume=True, steps={41 * UPDATE}, callback=fill, **{QUIET})
except gwob_jax.GwobError as error: print(error)
""",
    )
    assert "cannot save a checkpoint" in output and "last good checkpoint" in output
    assert load_policy(finished).step == 40 * UPDATE


def test_step_counts_past_two_to_the_31(finished):
    store, settings, far = checkpoints.Checkpoints(finished), make_settings(SMALL), 2**32
    learner = ShardedPPO(settings, Parts.of(settings))
    meta = store.newest_meta()
    store.save(resume_from(store, learner, meta["fingerprint"])[0], meta | {"step": far})
    run = train_policy(finished, resume=True, steps=far + 2 * UPDATE, **QUIET)
    assert [line["step"] for line in run.metrics[-2:]] == [far + UPDATE, far + 2 * UPDATE]
    assert load_policy(finished).step == far + 2 * UPDATE


def test_a_checkpoint_of_format_1_opens_and_resumes(tmp_path):
    """It was written with two devices. It must open in every later release."""
    folder = shutil.copytree(FIXTURES / "checkout-format-1", tmp_path / "run")
    policy = load_policy(folder)
    env, params = policy.make_env()
    assert evaluate(policy, env, params).success_rate > 0.9
    assert evaluate(policy, env, params, ablate="rows").success_rate < 0.1
    run = train_policy(folder, resume=True, steps=policy.step + 1, **QUIET)
    assert run.metrics[-1]["success_rate"] > 0.9


def test_resuming_loses_no_line_of_the_metrics(finished):
    path = finished / "metrics.jsonl"
    edited = "\ufeff" + path.read_text().replace("\n", "\r\n\r\na note\n", 1).rstrip()
    path.write_bytes(edited.encode())
    run = train_policy(finished, resume=True, steps=41 * UPDATE, **QUIET)
    assert path.read_bytes().startswith(edited.encode() + b"\n")
    assert [line["step"] // UPDATE for line in run.metrics] == list(range(1, 42))

    history = path.read_bytes()
    shutil.rmtree(finished / "checkpoints")
    with pytest.warns(GwobWarning, match="starts again; its metrics are in metrics-set-aside-1"):
        assert len(train_policy(finished, resume=True, steps=10 * UPDATE, **QUIET).metrics) == 10
    assert (finished / "metrics-set-aside-1.jsonl").read_bytes() == history


def test_a_file_may_move_but_not_change(finished, tmp_path):
    moved, config = shutil.copy(ROOT / "designs" / "code.json", tmp_path), (finished / "config.json").read_text()
    with pytest.raises(InputError, match="have changed since"):
        train_policy(finished, resume=True, designs="login:1", **QUIET)
    assert (finished / "config.json").read_text() == config
    assert train_policy(finished, resume=True, designs=moved, steps=41 * UPDATE, **QUIET).policy.step == 41 * UPDATE


def test_a_lease_of_a_dead_run_on_another_host_runs_out(finished, monkeypatch):
    monkeypatch.setattr(lease, "_PATIENCE_SECONDS", 0.1)
    (stale := finished / ".lock-1").write_text('{"host": "elsewhere", "pid": 1}')
    (finished / ".lock").touch()  # as the released version left it
    with Lease(finished) as held:
        assert not stale.exists()
        held.check()
        next(finished.glob(".lock-*")).unlink()
        with pytest.raises(RunError, match="took this folder over"):
            held.check()


def test_a_mount_without_locks_or_renames_holds_a_run(unbroken, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSYS, "not on this mount")

    for module, name in ((os, "rename"), (os, "replace"), (fcntl, "flock")):
        monkeypatch.setattr(module, name, refuse)
    train_policy(tmp_path, **SMALL, **QUIET)
    damage(checkpoints.Checkpoints(tmp_path).paths()[0])
    with pytest.warns(GwobWarning, match="is damaged"):
        train_policy(tmp_path, resume=True, **QUIET)
    assert_same_run(tmp_path, unbroken)


@pytest.fixture
def bucket(tmp_path, monkeypatch):
    """gs://bucket/ is a local folder, for epath and for TensorStore alike, so that nothing reaches the network."""

    class Bucket(DirFileSystem):
        protocol = "gs"

        def open(self, path, mode="rb", **options):
            assert "a" not in mode, "objects cannot be appended to"
            return super().open(path, mode, **options)

    files, local = Bucket(str(tmp_path), LocalFileSystem(auto_mkdir=True)), epath.backend.fsspec_backend.fs
    monkeypatch.setattr(
        epath.backend.fsspec_backend, "fs", lambda path: files if str(path).startswith("gs://") else local(path)
    )
    monkeypatch.setattr(
        gcs_utils, "get_kvstore_for_gcs", lambda path: {"driver": "file", "path": f"{tmp_path}/{str(path)[5:]}"}
    )
    for name in ("is_zonal_bucket", "is_hierarchical_namespace_enabled"):
        monkeypatch.setattr(gcs_utils, name, lambda *_: False)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "bucket").mkdir()
    return tmp_path / "bucket"


def test_a_run_in_a_bucket(unbroken, bucket):
    def interrupt(line):
        return line["step"] == 5 * UPDATE and os.kill(os.getpid(), signal.SIGINT)

    train_policy("gs://bucket/run", callback=interrupt, **SMALL, **QUIET)
    assert load_policy("gs://bucket/run").step == 6 * UPDATE
    train_policy("gs://bucket/run", resume=True, progress=False)
    assert_same_run(bucket / "run", unbroken)
    assert (bucket / "run" / "episode.gif").stat().st_size and os.listdir() == ["bucket"]
    assert len(list(bucket.glob("run/checkpoints/*"))) == checkpoints.KEPT


@pytest.mark.parametrize("out", ["s3://bucket/run", "https://example.com/run", Path("gs://bucket/run")])
def test_other_schemes_make_no_local_folder(out, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="is not supported here"):
        train_policy(out, **SMALL)
    assert not os.listdir()


def test_a_new_shop_run_gets_its_defaults_and_a_stored_one_keeps_its_own():
    assert [make_settings({"env": env}).entropy_weight for env in ("Shop-v0", "Checkout-v0")] == [0.1, 0.2]
    assert make_settings({"env": "Shop-v0", "entropy_weight": 0.3}).entropy_weight == 0.3
    stored = resumed_settings({"env": "Shop-v0", "steps": 10**6, "entropy_weight": 0.2}, {})
    assert (stored.entropy_weight, stored.terminal_potential) == (0.2, None)
    assert make_settings({"env": "Shop-v0"}).terminal_potential == 0.5


def test_defaults_scale_with_the_size_of_an_update(tmp_path):
    usual, large = make_settings({}), make_settings({"num_envs": 262_144})
    assert (usual.steps, usual.checkpoint_every, usual.eval_every) == (1_000_000, 1_000_000, 500_000)
    assert [n // large.steps_per_update for n in (large.steps, large.checkpoint_every, large.eval_every)] == [
        40,
        20,
        10,
    ]
    with pytest.warns(GwobWarning, match="only 2 updates"):
        train_policy(tmp_path, **SMALL | {"steps": 2 * UPDATE}, **QUIET)
