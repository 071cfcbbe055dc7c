import json
import socket
import subprocess
import sys
import time

import jax
import numpy as np
import pytest
from helpers import ROOT, python

from gwob_jax import InputError, load_policy, train_policy
from gwob_jax.train.cluster import PEER_TIMEOUT_SECONDS, Cluster

pytestmark = pytest.mark.learns

# Process 0 takes longer over its last evaluation than JAX's barrier at shutdown waits.
SLOW_ENDING = """
import functools, sys, time, jax
from gwob_jax.cli import main
from gwob_jax.train import evaluation
jax.distributed.initialize = functools.partial(jax.distributed.initialize, shutdown_timeout_seconds=2)
evaluation.evaluate = lambda *arguments, f=evaluation.evaluate: time.sleep(4) or f(*arguments)
sys.exit(main())
"""
SETTINGS = {
    "difficulty": 1,
    "num_envs": 64,
    "steps": 64 * 32 * 60,
    "checkpoint_every": 64 * 32 * 10,
    "eval_every": 0,
}


def test_four_devices_match_one_and_exchange_only_averages():
    assert python(ROOT / "tests" / "train" / "four_devices.py", JAX_NUM_CPU_DEVICES="4") == "done\n"


def test_a_cluster_needs_all_three_options():
    with pytest.raises(InputError, match="together"):
        Cluster(coordinator="127.0.0.1:1").join()


@pytest.fixture
def start_pair(tmp_path):
    started = []

    def start():
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        command = [sys.executable, "-c", SLOW_ENDING, "train", "--resume", "--out", str(tmp_path / "pair")]
        command += [f"--{name.replace('_', '-')}={value}" for name, value in SETTINGS.items()]
        command += ["--coordinator", address, "--num-processes", "2", "--process-id"]
        started.extend(subprocess.Popen([*command, str(i)]) for i in range(2))
        return started[-2:]

    yield start
    for process in started:
        process.kill()
        process.wait()


def test_two_processes_match_one_and_resume_after_one_dies(tmp_path, start_pair):
    first, second = start_pair()
    while not list(tmp_path.glob("pair/checkpoints/step-*/commit_success.txt")):
        assert first.poll() is None and second.poll() is None
        time.sleep(0.01)
    second.kill()
    assert first.wait(timeout=2 * PEER_TIMEOUT_SECONDS) != 0
    assert load_policy(tmp_path / "pair").step < SETTINGS["steps"]

    assert [process.wait(timeout=300) for process in start_pair()] == [0, 0]
    lines = [json.loads(line) for line in (tmp_path / "pair" / "metrics.jsonl").read_text().splitlines()]
    assert [line["step"] for line in lines] == list(range(2048, SETTINGS["steps"] + 1, 2048))
    assert lines[-1]["success_rate"] > 0.9

    quiet = {"progress": False, "pictures": False}
    alone = train_policy(tmp_path / "alone", **SETTINGS | {"steps": 2048}, **quiet)
    assert lines[0] == pytest.approx(alone.metrics[0], rel=1e-4, abs=1e-5)
    # Orbax took each weight from one of the processes, and each checksum was computed by both.
    resumed = train_policy(tmp_path / "pair", resume=True, steps=SETTINGS["steps"] + 1, **quiet)
    assert resumed.metrics[-1]["success_rate"] > 0.9
    assert all(np.isfinite(weight).all() for weight in jax.tree.leaves(resumed.policy.weights))


def test_the_coordinator_listens_where_jax_would_unless_told_or_on_loopback():
    assert Cluster("host0:7777", 2, 0).bind_address is None
    assert Cluster("host0:7777", 2, 0, bind="127.0.0.2:7777").bind_address == "127.0.0.2:7777"
    assert Cluster("127.0.0.1:7777", 2, 0).bind_address == "127.0.0.1:7777"
