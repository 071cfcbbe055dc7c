"""Web-navigation reinforcement learning at accelerator speed.

The names below are public and stay. They load on first use, so importing this package imports no JAX.
"""

import importlib
from typing import TYPE_CHECKING, Any

from gwob_jax.errors import GwobError, GwobWarning, InputError
from gwob_jax.ids import VERSION as _VERSION
from gwob_jax.registration import register as _register

if TYPE_CHECKING:
    from gwob_jax.compat.a2perf.env import WebNavigationEnv
    from gwob_jax.compat.browser.env import BrowserEnv
    from gwob_jax.compat.gymnax.making import make
    from gwob_jax.compat.gymnax.wrappers import FiveValueStep, FlatObservation
    from gwob_jax.compat.webshop.agent.agent import VerifierAgent
    from gwob_jax.compat.webshop.batch import BatchedTextEnv
    from gwob_jax.compat.webshop.env import WebAgentTextEnv
    from gwob_jax.compat.webshop.form_env import FormTextEnv
    from gwob_jax.core.check import check_env
    from gwob_jax.core.family import Events, Family
    from gwob_jax.core.rows import RowKind, Rows, Verdict
    from gwob_jax.core.state import Outcome
    from gwob_jax.core.wrapper import Wrapper
    from gwob_jax.dom.reading import read_observation
    from gwob_jax.dom.tables import Flag, Role
    from gwob_jax.forms.design.reading import load_designs
    from gwob_jax.forms.level_generator import mutate_level, sample_level
    from gwob_jax.forms.levels import Level
    from gwob_jax.render.episodes import draw, record_episode
    from gwob_jax.shop.catalog.generator import generate_catalog
    from gwob_jax.shop.catalog.instructions import InstructionParser
    from gwob_jax.shop.catalog.reading import load_catalog
    from gwob_jax.shop.verifier import Advice, verify
    from gwob_jax.sites.design.generator import generate_site
    from gwob_jax.sites.design.parts import Part, Site
    from gwob_jax.sites.tables import SiteFlag
    from gwob_jax.train.evaluation import evaluate
    from gwob_jax.train.filling import fill_form
    from gwob_jax.train.miniwob import MiniWoBAgent
    from gwob_jax.train.networks.encoder import ObservationEncoder
    from gwob_jax.train.networks.interface import Pointer
    from gwob_jax.train.networks.page import PageNetwork
    from gwob_jax.train.networks.pointer import MatchingNetwork, PointerNetwork, RecurrentNetwork
    from gwob_jax.train.networks.reader import ReaderNetwork
    from gwob_jax.train.networks.shopper import ShopperNetwork
    from gwob_jax.train.networks.transformer import TransformerNetwork
    from gwob_jax.train.policy import load_policy
    from gwob_jax.train.recording import record_trajectories
    from gwob_jax.train.run import train_policy

__version__ = _VERSION

_MODULES = {
    "compat.a2perf.env": ["WebNavigationEnv"],
    "compat.browser.env": ["BrowserEnv"],
    "compat.gymnax.making": ["make"],
    "compat.gymnax.wrappers": ["FiveValueStep", "FlatObservation"],
    "compat.webshop.agent.agent": ["VerifierAgent"],
    "compat.webshop.batch": ["BatchedTextEnv"],
    "compat.webshop.env": ["WebAgentTextEnv"],
    "compat.webshop.form_env": ["FormTextEnv"],
    "core.check": ["check_env"],
    "core.family": ["Events", "Family"],
    "core.rows": ["RowKind", "Rows", "Verdict"],
    "core.state": ["Outcome"],
    "core.wrapper": ["Wrapper"],
    "dom.reading": ["read_observation"],
    "dom.tables": ["Flag", "Role"],
    "forms.design.reading": ["load_designs"],
    "forms.level_generator": ["mutate_level", "sample_level"],
    "forms.levels": ["Level"],
    "render.episodes": ["draw", "record_episode"],
    "shop.catalog.generator": ["generate_catalog"],
    "shop.catalog.instructions": ["InstructionParser"],
    "shop.catalog.reading": ["load_catalog"],
    "shop.verifier": ["Advice", "verify"],
    "train.evaluation": ["evaluate"],
    "train.networks.encoder": ["ObservationEncoder"],
    "train.networks.interface": ["Pointer"],
    "train.networks.page": ["PageNetwork"],
    "train.networks.pointer": ["MatchingNetwork", "PointerNetwork", "RecurrentNetwork"],
    "train.networks.transformer": ["TransformerNetwork"],
    "train.policy": ["load_policy"],
    "train.recording": ["record_trajectories"],
    "train.run": ["train_policy"],
    "sites.design.parts": ["Part", "Site"],
    "sites.design.generator": ["generate_site"],
    "sites.tables": ["SiteFlag"],
    "train.filling": ["fill_form"],
    "train.networks.reader": ["ReaderNetwork"],
    "train.networks.shopper": ["ShopperNetwork"],
    "train.miniwob": ["MiniWoBAgent"],
}
_MODULE_OF = {name: module for module, names in _MODULES.items() for name in names}

__all__ = [
    "Advice",
    "BatchedTextEnv",
    "BrowserEnv",
    "Events",
    "Family",
    "FiveValueStep",
    "Flag",
    "FlatObservation",
    "FormTextEnv",
    "GwobError",
    "GwobWarning",
    "InputError",
    "InstructionParser",
    "Level",
    "MatchingNetwork",
    "MiniWoBAgent",
    "ObservationEncoder",
    "Outcome",
    "PageNetwork",
    "Part",
    "Pointer",
    "PointerNetwork",
    "ReaderNetwork",
    "RecurrentNetwork",
    "Role",
    "RowKind",
    "Rows",
    "ShopperNetwork",
    "Site",
    "SiteFlag",
    "TransformerNetwork",
    "Verdict",
    "VerifierAgent",
    "WebAgentTextEnv",
    "WebNavigationEnv",
    "Wrapper",
    "check_env",
    "draw",
    "evaluate",
    "fill_form",
    "generate_catalog",
    "generate_site",
    "load_catalog",
    "load_designs",
    "load_policy",
    "make",
    "mutate_level",
    "read_observation",
    "record_episode",
    "record_trajectories",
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
