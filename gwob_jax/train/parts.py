"""The parts of a run that are objects. Each is the shipped one that the settings name, or the caller's own."""

import dataclasses
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax
from jax import Array

from gwob_jax.core.arrays import PyTree, as_bits
from gwob_jax.core.env import is_plain
from gwob_jax.core.protocol import Environment
from gwob_jax.core.state import Params
from gwob_jax.core.wrapper import Wrapper, refuse_unused_overrides
from gwob_jax.envs import make_env
from gwob_jax.errors import InputError, brief
from gwob_jax.networks.classic.pointer import MatchingNetwork, PointerNetwork, RecurrentNetwork
from gwob_jax.networks.classic.transformer import TransformerNetwork
from gwob_jax.networks.interface import Agent
from gwob_jax.networks.page import PageNetwork
from gwob_jax.networks.reader import ReaderNetwork
from gwob_jax.networks.shopper import ShopperNetwork
from gwob_jax.train.settings import NETWORKS, Settings
from gwob_jax.train.tasks import LevelsAsTasks, Tasks

_NETWORKS = {
    "pointer": PointerNetwork,
    "matching": MatchingNetwork,
    "recurrent": RecurrentNetwork,
    "transformer": TransformerNetwork,
}


@dataclass(frozen=True, eq=False)
class Parts:
    env: Environment
    params: Params
    agent: Agent
    optimizer: optax.GradientTransformation | None = None
    extra_loss: Callable[..., Array] | None = None
    generator: PyTree = None  # a pytree that can be called; None where episodes come from the env's own bank
    mutator: Callable[[Array, PyTree], PyTree] | None = None
    tasks: Tasks | None = None  # where a curriculum chooses among the env's own tasks

    @classmethod
    def of(
        cls,
        settings: Settings,
        env: Environment | None = None,
        params: Params | None = None,
        network: nn.Module | None = None,
        **rest: Any,
    ) -> "Parts":
        if env is None:
            env = make_env(settings.env, **settings.env_options())
            params = env.host_params
        refuse_unused_overrides(env)
        params = env.default_params if params is None else params
        if "mutator" in rest and settings.curriculum != "replay":
            raise InputError("only curriculum='replay' uses a mutator")
        if "generator" in rest and settings.curriculum == "unlearned":
            raise InputError("curriculum='unlearned' chooses the tasks itself, and uses no generator")
        if settings.curriculum != "bank":
            rest |= _curriculum_parts(settings, env, params, rest)
        return cls(env, params, agent_for(settings, network, learns=True), **rest)

    @property
    def played(self) -> Any:
        """The env, as one that starts on this run's levels."""
        return LevelsAsTasks(self.env) if self.tasks else self.env

    def network_tables(self, params: Params, progress: Array) -> Any:
        """For one update, of `self.params` traced."""
        salt = as_bits(jnp.asarray(progress, jnp.float32))
        return self.agent.training_tables(tables_of(params), tables_of(self.params), salt)


def _curriculum_parts(settings: Settings, env: Any, params: Params, own: Mapping[str, Any]) -> dict[str, Any]:
    """Levels are generated where the env can start on one and there is a generator. Elsewhere they are tasks."""
    if not hasattr(params, "level"):
        raise InputError("a curriculum needs params with a `level`, on which episodes then start")
    family = getattr(env, "family", None)
    maker = family.level_maker() if family else None
    makes_its_own = maker and not (settings.designs or settings.difficulty)
    has_levels = getattr(family, "has_levels", True) and ("generator" in own or makes_its_own)
    if has_levels and settings.curriculum != "unlearned":
        parts: dict[str, Any] = {"generator": maker.sample, "mutator": maker.mutate} if maker else {}
    elif family is None:
        raise InputError(f"{settings.env} has no bank of tasks for a curriculum to choose from; pass a generator")
    elif params.task is not None:
        raise InputError("a curriculum chooses the tasks, but params.task names one; pass curriculum='bank'")
    else:
        names = env.task_names(params)
        tasks = Tasks(names, env.world.task_weights(len(names)), env.world.task_stages())
        parts = {"tasks": tasks, "generator": tasks.any, "mutator": tasks.another_like}
        if "generator" in own:
            _refuse_what_is_no_task(own["generator"], settings.env)
    parts |= own
    if settings.curriculum == "replay" and "mutator" not in parts:
        raise InputError(f"curriculum='replay' mutates levels, and {settings.env} has no way to; pass a mutator")
    if jax.tree_util.all_leaves([parts["generator"]]):
        parts["generator"] = jax.tree_util.Partial(parts["generator"])
    return parts


def _refuse_what_is_no_task(generator: PyTree, env_id: str) -> None:
    drawn = jax.eval_shape(lambda: generator(jax.random.key(0)))
    if getattr(drawn, "shape", None) != () or not jnp.issubdtype(drawn.dtype, jnp.integer):
        raise InputError(f"a level of {env_id} is the index of a task, so the generator must give one integer")


def agent_for(settings: Settings, network: nn.Module | None = None, learns: bool = False) -> Agent:
    if network is not None:
        if not isinstance(network, nn.Module):
            raise InputError(f"network must be a Flax module or one of {', '.join(NETWORKS)}, got {brief(network)}")
        return Agent(network)
    dtype = jnp.bfloat16 if settings.bfloat16 else jnp.float32
    if settings.network == "page":
        sizes = settings.width, settings.tokens, settings.word_width
        return Agent(PageNetwork(*sizes, settings.word_dropout, dtype))
    if settings.network == "reader":
        return Agent(ReaderNetwork(settings.width, word_dropout=settings.word_dropout * learns, dtype=dtype))
    if settings.network == "shopper":
        return Agent(ShopperNetwork(settings.width, dtype))
    return Agent(_NETWORKS[settings.network](settings.width, bool(settings.use_conceptual), settings.read_text, dtype))


def tables_of(params: Params) -> Any:
    """Those that an agent may see. A family of the caller's keeps all of its own, unless they have `visible()`."""
    tables: PyTree = getattr(params, "tables", None)
    return tables.visible() if hasattr(tables, "visible") else tables


def name_of(part: PyTree) -> str:
    """How a stored run names a part. It is only ever compared and shown, and nothing is imported by it."""
    if isinstance(part, nn.Module):
        values = {field.name: getattr(part, field.name) for field in dataclasses.fields(part)}
        plain = [f"{name}={value!r}" for name, value in values.items() if isinstance(value, int | float | str)]
        return f"{type(part).__name__}({', '.join(plain)})"
    if isinstance(part, Wrapper):
        return f"{type(part).__name__}({name_of(part.env)})"
    if is_plain(part):
        return part.name
    return getattr(part, "__name__", type(part).__name__)


def settings_for(own: Mapping[str, Any]) -> dict[str, Any]:
    """What the caller's own parts say about the settings."""
    settings: dict[str, Any] = {"own": {name: name_of(part) for name, part in own.items() if name != "params"}}
    if "env" in own:
        settings["env"] = getattr(own["env"], "name", type(own["env"]).__name__)
        if getattr(getattr(own["env"], "config", None), "conceptual", False):
            settings["use_conceptual"] = True
        if getattr(getattr(own["env"], "config", None), "in_words", False):
            settings["fields"] = False
    elif "params" in own:
        raise InputError("params belong to an env; pass that too")
    return settings | ({"network": type(own["network"]).__name__} if "network" in own else {})


def fingerprint_of_parts(settings: Settings, parts: Parts) -> int:
    """Of the tables; for an env of the caller's, which no setting describes, of all its params."""
    if "env" not in settings.own:
        return int(parts.params.tables.fingerprint)
    total = 0
    for leaf in jax.tree.leaves(parts.params):
        total = zlib.crc32(np.ascontiguousarray(leaf, jax.dtypes.result_type(leaf)).tobytes(), total)
    return total
