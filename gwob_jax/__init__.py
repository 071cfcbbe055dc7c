"""Web-navigation reinforcement learning at accelerator speed.

The names below are public and stay. They load on first use, so importing this package imports no JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from gwob_jax.errors import GwobError, GwobWarning, InputError
from gwob_jax.registration import register as _register

if TYPE_CHECKING:
    from gwob_jax.adapters.a2perf import WebNavigationEnv
    from gwob_jax.adapters.browser import BrowserEnv
    from gwob_jax.adapters.form_text import FormTextEnv
    from gwob_jax.adapters.text_batch import BatchedTextEnv
    from gwob_jax.adapters.verifier_agent import VerifierAgent
    from gwob_jax.adapters.webshop import WebAgentTextEnv
    from gwob_jax.adapters.wrappers import FiveValueStep, FlatObservation
    from gwob_jax.catalog.generator import generate_catalog
    from gwob_jax.catalog.instructions import InstructionParser
    from gwob_jax.catalog.reading import load_catalog
    from gwob_jax.compiler.levels import Level
    from gwob_jax.design.reading import load_designs
    from gwob_jax.env.factory import make
    from gwob_jax.env.level_generator import mutate_level, sample_level
    from gwob_jax.env.state import Flag, Outcome
    from gwob_jax.env.verifier import Advice, Verdict, verify
    from gwob_jax.render.episodes import record_episode
    from gwob_jax.render.picture import draw
    from gwob_jax.train.encoder import ObservationEncoder
    from gwob_jax.train.evaluation import evaluate
    from gwob_jax.train.policy import load_policy
    from gwob_jax.train.run import train_policy

__version__ = "0.1.0"

_MODULES = {
    "env.factory": ["make"],
    "env.state": ["Flag", "Outcome"],
    "env.verifier": ["Advice", "Verdict", "verify"],
    "env.level_generator": ["mutate_level", "sample_level"],
    "compiler.levels": ["Level"],
    "design.reading": ["load_designs"],
    "catalog.reading": ["load_catalog"],
    "catalog.generator": ["generate_catalog"],
    "catalog.instructions": ["InstructionParser"],
    "render.picture": ["draw"],
    "render.episodes": ["record_episode"],
    "adapters.a2perf": ["WebNavigationEnv"],
    "adapters.webshop": ["WebAgentTextEnv"],
    "adapters.text_batch": ["BatchedTextEnv"],
    "adapters.form_text": ["FormTextEnv"],
    "adapters.verifier_agent": ["VerifierAgent"],
    "adapters.wrappers": ["FiveValueStep", "FlatObservation"],
    "adapters.browser": ["BrowserEnv"],
    "train.encoder": ["ObservationEncoder"],
    "train.run": ["train_policy"],
    "train.policy": ["load_policy"],
    "train.evaluation": ["evaluate"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

__all__ = [
    "Advice",
    "BatchedTextEnv",
    "BrowserEnv",
    "FiveValueStep",
    "Flag",
    "FlatObservation",
    "FormTextEnv",
    "GwobError",
    "GwobWarning",
    "InputError",
    "InstructionParser",
    "Level",
    "ObservationEncoder",
    "Outcome",
    "Verdict",
    "VerifierAgent",
    "WebAgentTextEnv",
    "WebNavigationEnv",
    "draw",
    "evaluate",
    "generate_catalog",
    "load_catalog",
    "load_designs",
    "load_policy",
    "make",
    "mutate_level",
    "record_episode",
    "sample_level",
    "train_policy",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    return value


def __dir__() -> list[str]:
    return [*__all__, "__version__"]


_register()
