"""How long `gwob train` takes with a cold cache, today and at the first release. Run it in a git checkout."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from against_release import RELEASE, ROOT, unpack_release

GOALS = {"Forms-v0": 99.0, "Shop-v0": 90.0}
# The command, with a line for every update. By itself it prints one every three seconds.
GWOB = "from gwob_jax import cli; from gwob_jax.train import loggers; loggers._SECONDS_BETWEEN_LINES = 0; cli.main()"


def timed(source: Path, env_id: str, folder: Path) -> str:
    """From the start of the process: until training first wins that often, and until the held-out score is out."""
    command = [sys.executable, "-u", "-c", GWOB, "train", "--env", env_id, "--out", str(folder)]
    started, reached, score = time.perf_counter(), "never", "no score"
    cold = os.environ | {"JAX_ENABLE_COMPILATION_CACHE": "false", "PYTHONPATH": str(source)}
    with subprocess.Popen(
        command, cwd=source, env=cold, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:
        for line in run.stdout:
            now = f"{time.perf_counter() - started:.1f} s"
            if (
                (rate := re.search(r"success +([\d.]+)%", line))
                and float(rate[1]) >= GOALS[env_id]
                and reached == "never"
            ):
                reached = now
            score = f"{won[1]} held out after {now}" if (won := re.search(r"wins (\S+)", line)) else score
    return f"{GOALS[env_id]:g}% in training after {reached}, {score}"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        unpack_release(folder := Path(name))
        for env_id in sys.argv[1:] or GOALS:
            for version, source in (("today", ROOT), (RELEASE, folder)):
                print(f"{env_id}, {version}: {timed(source, env_id, folder / 'runs' / version / env_id)}", flush=True)
