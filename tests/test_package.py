import ast
import graphlib
import importlib.metadata
import re
import sys
import tomllib

from helpers import ROOT, python

import gwob_jax

PACKAGE = ROOT / "gwob_jax"


def module_of(path):
    return ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")


MODULES = {module_of(path): ast.parse(path.read_text()) for path in PACKAGE.rglob("*.py")}


def imports_of(nodes):
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (
                full if (full := f"{node.module}.{alias.name}") in MODULES else node.module for alias in node.names
            )


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: set(imports_of(ast.walk(tree))) & MODULES.keys() for name, tree in MODULES.items()}
    graphlib.TopologicalSorter(graph).prepare()


def test_no_module_needs_jaxs_private_names_to_load():
    assert not [name for name, tree in MODULES.items() if any("._src" in other for other in imports_of(tree.body))]


def test_the_dependencies_are_what_is_imported():
    def names(requirements):
        return {re.match(r"[\w-]+", line)[0].lower().replace("_", "-") for line in requirements}

    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    tops = {other.partition(".")[0] for tree in MODULES.values() for other in imports_of(ast.walk(tree))}
    packages = importlib.metadata.packages_distributions()
    imported = names(packages[top][0] for top in tops - sys.stdlib_module_names - {"gwob_jax"})
    extras = project["optional-dependencies"]
    optional = [line for name in ("browser", "miniwob", "serve", "teacher", "tensorboard") for line in extras[name]]
    assert imported | {"websockets"} == names(project["dependencies"] + optional)  # uvicorn imports that one


def test_the_public_names_stay():
    released = """
        Advice BatchedTextEnv BrowserEnv FiveValueStep Flag FlatObservation FormTextEnv GwobError GwobWarning InputError
        InstructionParser Level ObservationEncoder Outcome Verdict VerifierAgent WebAgentTextEnv WebNavigationEnv draw
        evaluate generate_catalog load_catalog load_designs load_policy make mutate_level record_episode sample_level
        train_policy verify
    """
    assert set(released.split()) <= set(gwob_jax.__all__)
    assert all(getattr(gwob_jax, name).__name__ == name for name in gwob_jax.__all__)


def test_help_imports_nothing_heavy():
    script = """
import contextlib, sys, gwob_jax.cli
with contextlib.suppress(SystemExit): gwob_jax.cli.main(["train", "--help"])
print({"jax", "numpy", "gymnasium"} & sys.modules.keys())
"""
    assert python("-c", script).endswith("set()\n")


def test_make_gives_one_of_gymnaxs_envs_even_while_tracing():
    script = """
import jax, gwob_jax
def discount(key):
    env, params = gwob_jax.make("Forms-v0", designs="code")
    return env.discount(env.reset(key, params)[1], params)
print(jax.jit(discount)(jax.random.key(0)))
from gymnax.environments.environment import Environment
print(isinstance(gwob_jax.make("Forms-v0", designs="code")[0], Environment))
"""
    assert python("-c", script, JAX_CHECK_TRACER_LEAKS="1") == "1.0\nTrue\n"


def test_importing_starts_no_backend_and_changes_no_setting():
    script = """
import jax
before = dict(jax.config.values)
from gwob_jax import *
print(jax._src.xla_bridge.backends_are_initialized(), {k for k, v in before.items() if jax.config.values[k] != v})
"""
    assert python("-c", script) == "False set()\n"
