"""A trained policy: loading one, and acting with it."""

import functools
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array

from gwob_jax.core.arrays import PyTree
from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, Params
from gwob_jax.envs import (
    ENVS,
    PAGE_NETWORKS,
    ids_in,
    make,
    options_of_part,
    with_defaults,
)
from gwob_jax.errors import InputError
from gwob_jax.files.paths import local_path, run_path
from gwob_jax.networks.interface import Agent, Weights
from gwob_jax.render.episodes import Episode, record_episode
from gwob_jax.train.checkpoints import Checkpoints
from gwob_jax.train.parts import agent_for, name_of, tables_of
from gwob_jax.train.policy_files import SHIPPED, read_policy_file, write_policy_file
from gwob_jax.train.settings import Settings, stored_settings


def _on_batches(function: Callable[..., Any], rank: int, observation: Observation, memory: PyTree) -> Any:
    """Call it with the batch axes as one, and give them back to its results."""
    first = jax.tree.leaves(observation)[0]
    batch = first.shape[: first.ndim - rank]
    flat = jax.tree.map(lambda x: x.reshape(math.prod(batch), *x.shape[len(batch) :]), (observation, memory))
    return jax.tree.map(lambda x: x.reshape(*batch, *x.shape[1:]), function(*flat))


def _act(
    agent: Agent,
    rank: int,
    weights: Weights,
    observation: Observation,
    tables: PyTree,
    key: Array | None,
    memory: PyTree,
) -> Any:
    def act(observation: Observation, memory: PyTree) -> Any:
        uniform = None if key is None else jax.random.uniform(key, (len(jax.tree.leaves(observation)[0]), 2))
        decision, memory = agent.decide(weights, observation, tables, memory, uniform=uniform)
        return decision.action, memory

    return _on_batches(act, rank, observation, memory)


def _element_probabilities(
    agent: Agent, rank: int, weights: Weights, observation: Observation, tables: PyTree, memory: PyTree
) -> Any:
    return _on_batches(
        lambda seen, kept: agent.element_probabilities(weights, seen, tables, kept), rank, observation, memory
    )


@dataclass(frozen=True, eq=False)
class Policy:
    """With a shipped network it runs on any env with compact observations, whatever its sizes, sites or words."""

    settings: Settings
    weights: Weights
    step: int = 0  # env steps that it was trained for
    own_network: Any = None
    rank: int = 1  # of the first array of one env's observation, by which batch axes are known

    def __repr__(self) -> str:
        return f"Policy({self.settings.env}, {self.step:,} steps)"

    @functools.cached_property
    def agent(self) -> Agent:
        return agent_for(self.settings, self.own_network)

    @property
    def network(self) -> Any:
        return self.agent.network

    @functools.cached_property
    def _jitted(self) -> tuple[Any, ...]:
        return tuple(jax.jit(functools.partial(f, self.agent, self.rank)) for f in (_act, _element_probabilities))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_jitted"}

    def act(self, observation: Observation, params: Params, key: Array | None = None) -> Array:
        """The most likely action, or with `key` a sampled one. The observation may be batched."""
        if self.agent.has_memory:
            raise InputError("this policy has a memory: use action, memory = policy.act_with_memory(...)")
        return self.act_with_memory(observation, params, key)[0]

    def act_with_memory(
        self, observation: Observation, params: Params, key: Array | None = None, memory: PyTree = None
    ) -> tuple[Array, Any]:
        """The action, and the memory to pass at the next step. An episode starts with None, or with zeros."""
        return self._jitted[0](self.weights, observation, tables_of(params), key, memory)

    def first_memory(self, observation: Observation, params: Params) -> Any:
        """Zeros. Starting from None takes a compile of its own, which these spare."""
        if not self.agent.has_memory:
            return ()
        shapes = self._jitted[0].eval_shape(self.weights, observation, tables_of(params), None, None)[1]
        return jax.tree.map(lambda part: jnp.zeros(part.shape, part.dtype), shapes)

    def element_probabilities(self, observation: Observation, params: Params, memory: PyTree = None) -> Array:
        """[..., E]: how likely the policy is to act on each element."""
        return self._jitted[1](self.weights, observation, tables_of(params), memory)

    def for_one_episode(self, params: Params) -> Callable[..., Array]:
        """A greedy function of each observation in turn, which keeps the memory."""
        memory = None

        def act(observation: Observation, *_: Any) -> Array:
            nonlocal memory
            memory = self.first_memory(observation, params) if memory is None else memory
            action, memory = self.act_with_memory(observation, params, None, memory)
            return action

        return act

    def make_env(self, env_id: str | None = None, **options: Any) -> tuple[Env, Params]:
        """The env that it was trained on, with held-out tasks unless `options` say otherwise."""
        if env_id is None and self.settings.env_ids[0] not in ENVS:
            name = self.settings.own.get("env", self.settings.env)
            raise InputError(f"the policy was trained on {name}, which only you can make")
        env_id = env_id or self.settings.env
        held_out: dict[str, Any] = {}
        for part in ids_in(env_id):
            held_out |= self.held_out_options(part)
        return make(env_id, **with_defaults(held_out, options))

    def held_out_options(self, env_id: str) -> dict[str, Any]:
        trained, trained_ids = self.settings.env_options(), self.settings.env_ids
        if env_id in trained_ids:
            trained = options_of_part(env_id, trained_ids, trained)
        else:
            trained = {name: trained[name] for name in ("elements", "use_conceptual") if name in trained}
        trained.pop("difficulty", None)
        held_out = ENVS[env_id].held_out(trained.pop("designs", None))
        return with_defaults(trained | dict(held_out), {})

    def save(self, path: str | os.PathLike[str]) -> None:
        """As one file that `load_policy` opens, with the weights rounded to float16."""
        meta = {"settings": self.settings.to_json() | {"seeds": 1}, "step": self.step, "rank": self.rank}
        write_policy_file(local_path(path), self.weights, meta)

    def rollout(self, env: Env | None = None, params: Params | None = None, seed: int = 0, **start: Any) -> Episode:
        """One greedy episode. `start` is as for `reset_to`."""
        env = env or self.make_env()[0]
        chosen = env.default_params if params is None else params
        return record_episode(env, chosen, self.for_one_episode(chosen), seed, **start)


def load_policy(run: str | os.PathLike[str], seed: int | None = None, network: nn.Module | None = None) -> Policy:
    """A shipped policy by its name, a policy file, or the policy of a run's newest intact checkpoint.

    Of several seeds it is the first, or else `seed`.
    A run stores only the name of a network of your own, so pass the same one as `network`.

    The policy has `act(observation, params)`, `rollout`, `make_env` and `save`.

    Example:
        policy = gwob_jax.load_policy("forms")
    """
    if (place := run_path(run)).is_dir() and (run not in SHIPPED or (place / "config.json").exists()):
        weights, meta = Checkpoints(place).weights()
    elif place.is_file():
        weights, meta = read_policy_file(local_path(run))
    elif run in SHIPPED:
        weights, meta = read_policy_file(SHIPPED[str(run)])
    else:
        raise InputError(f"{run}: is not a run's folder, a policy file or a shipped policy ({', '.join(SHIPPED)})")
    settings = stored_settings(meta["settings"])
    if (stored := settings.own.get("network")) != (network and name_of(network)):
        advice = "pass it as network=" if stored else "leave out network="
        raise InputError(f"{run}: was trained with the network {stored or settings.network}; {advice}")
    index = 0 if seed is None else seed - settings.seed
    if not 0 <= index < settings.seeds:
        raise InputError(f"{run}: has the seeds {settings.seed} to {settings.seed + settings.seeds - 1}, not {seed}")
    weights = jax.tree.map(lambda stacked: jnp.asarray(stacked[index]), weights)
    return Policy(settings, weights, meta["step"], network, meta.get("rank", 1))


PolicyOrName = Policy | str | os.PathLike[str] | None

_load_shipped = functools.cache(lambda name: load_policy(SHIPPED[name]))


def policy_for_pages(policy: PolicyOrName, shipped: str) -> Policy:
    """One that reads the page format. None stands for the shipped one of that name."""
    if not isinstance(policy, Policy):
        policy = _load_shipped(shipped) if policy is None else load_policy(policy)
    if policy.settings.network not in PAGE_NETWORKS and "network" not in policy.settings.own:
        raise InputError(f"a policy for {policy.settings.env} cannot read a page; train one with the network 'page'")
    return policy
