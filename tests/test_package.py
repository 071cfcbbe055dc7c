import ast

from helpers import ROOT, python

import gwob_jax

LAYERS = ["cli", "bench", "train", "adapters", "render", "env", "compiler", "design", "catalog", "files"]


def test_imports_run_down_the_layers():
    for rank, layer in enumerate(LAYERS):
        for path in (ROOT / "gwob_jax" / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("gwob_jax."):
                    assert node.module.split(".")[1] not in LAYERS[:rank], f"{path} imports {node.module}"


def test_the_public_names_stay():
    released = """
        Advice BatchedTextEnv BrowserEnv FiveValueStep Flag FlatObservation FormTextEnv GwobError GwobWarning InputError
        InstructionParser Level ObservationEncoder Outcome Verdict VerifierAgent WebAgentTextEnv WebNavigationEnv draw
        evaluate generate_catalog load_catalog load_designs load_policy make mutate_level record_episode sample_level
        train_policy verify
    """
    assert gwob_jax.__all__ == released.split()
    assert all(getattr(gwob_jax, name).__name__ == name for name in gwob_jax.__all__)


def test_help_imports_nothing_heavy():
    script = """
import contextlib, sys, gwob_jax.cli
with contextlib.suppress(SystemExit): gwob_jax.cli.main(["train", "--help"])
print({"jax", "numpy", "gymnasium"} & sys.modules.keys())
"""
    assert python("-c", script).endswith("set()\n")


def test_make_needs_no_gymnax_and_its_env_is_one_of_gymnaxs():
    script = """
import sys, jax, gwob_jax
env, params = gwob_jax.make("Forms-v0", designs="code")
discount = jax.jit(lambda key: env.discount(env.reset(key, params)[1], params))  # it imports gymnax while tracing
print("gymnax" in sys.modules, discount(jax.random.key(0)), hasattr(env, "typo"))
from gymnax.environments.environment import Environment
print(isinstance(env, Environment))
"""
    assert python("-c", script, JAX_CHECK_TRACER_LEAKS="1") == "False 1.0 False\nTrue\n"


def test_importing_starts_no_backend_and_changes_no_setting():
    script = """
import jax
before = dict(jax.config.values)
from gwob_jax import *
print(jax._src.xla_bridge.backends_are_initialized(), {k for k, v in before.items() if jax.config.values[k] != v})
"""
    assert python("-c", script) == "False set()\n"
