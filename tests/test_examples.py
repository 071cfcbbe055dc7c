"""Each example learns, in a short run, by public names alone."""

import ast
import runpy

import pytest
from helpers import ROOT, python

import gwob_jax

STEPS_AND_SUCCESS = {
    "own_network.py": (80_000, 0.9),
    "own_reward.py": (60_000, 0.9),
    "own_family.py": (100_000, 0.95),
    "single_file_ppo.py": (100_000, 0.9),
    "adversary.py": (50_000, 0.3),
}


@pytest.mark.parametrize("path", sorted((ROOT / "examples").glob("*.py")), ids=lambda path: path.name)
@pytest.mark.learns
def test_example(path):
    nodes = list(ast.walk(ast.parse(path.read_text())))
    used = {n.attr for n in nodes if isinstance(n, ast.Attribute) and getattr(n.value, "id", "") == "gwob_jax"}
    assert used <= set(gwob_jax.__all__) and "from gwob_jax" not in path.read_text()
    steps, least = STEPS_AND_SUCCESS[path.name]
    if path.name == "own_family.py":  # the suite's quick emitters take five times as long over this one
        script = f"import runpy; print(runpy.run_path({str(path)!r})['main']({steps}))"
        assert float(python("-c", script, XLA_FLAGS="").split()[-1]) >= least
    else:
        assert runpy.run_path(str(path))["main"](steps) >= least
