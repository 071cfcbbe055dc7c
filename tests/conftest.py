import gc
import os
import shutil
import tempfile
from importlib.metadata import version
from pathlib import Path

import pytest

from gwob_jax.envs import ENVS

QUICK = "design_files registering catalog_files exports writing fuzz html entering site_designs verifier".split()


def pytest_configure(config):
    # Workers and subprocesses compile the same programs, so they share a cache for this run.
    if "JAX_COMPILATION_CACHE_DIR" not in os.environ:
        folder = tempfile.mkdtemp(prefix="gwob-jax-cache-")
        os.environ["JAX_COMPILATION_CACHE_DIR"] = folder
        config.add_cleanup(lambda: shutil.rmtree(folder, ignore_errors=True))
    os.environ.setdefault("JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS", "0.2")
    # Most of the suite's time is compiling. These halve it, and the main job in CI runs without them.
    quick_emitters = " --xla_cpu_use_fusion_emitters=false" * version("jax").startswith("0.10.")  # later ones lack it
    os.environ.setdefault("XLA_FLAGS", f"--xla_backend_optimization_level=1{quick_emitters}")
    gc.set_threshold(50_000, 20, 100)  # tracing makes many objects, and JAX's caches keep them
    os.environ.setdefault("MPLBACKEND", "agg")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.get_closest_marker("learns"):
            item.add_marker("slow")
        elif item.path.stem.removeprefix("test_") in QUICK and not item.get_closest_marker("slow"):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def optimize_only_what_runs_long(request):
    import jax

    jax.config.update("jax_disable_most_optimizations", not request.node.get_closest_marker("learns"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("GWOB_SKIPS_FAIL"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def reference():
    if "GWOB_REFERENCE_DIR" not in os.environ:
        pytest.skip("GWOB_REFERENCE_DIR is unset, so A2Perf's and WebShop's files are not at hand")
    return Path(os.environ["GWOB_REFERENCE_DIR"])


@pytest.fixture(scope="session")
def webshop_file(reference):
    return reference / "webshop" / "items_shuffle_1000.json"


@pytest.fixture(autouse=True)
def forget_registered_envs():
    before = set(ENVS)
    yield
    for env_id in ENVS.keys() - before:
        del ENVS[env_id]


@pytest.fixture(scope="module")
def chromium():
    from gwob_jax.browser.chromium import launch, why_no_browser

    if reason := why_no_browser():
        pytest.skip(reason)
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, launch(playwright) as browser:
        playwright.selectors.set_test_id_attribute("bid")  # as BrowserGym does
        yield browser
