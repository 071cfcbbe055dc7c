"""A trained policy: loading one, and acting with it."""

import functools
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jax

from gwob_jax.compiler.tables import Array, Tables
from gwob_jax.env.environment import WebEnv
from gwob_jax.env.factory import make
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Params
from gwob_jax.errors import InputError
from gwob_jax.ids import FORMS
from gwob_jax.render.episodes import Episode, record_episode
from gwob_jax.train.checkpoints import Checkpoints
from gwob_jax.train.network import ActorCritic
from gwob_jax.train.ppo import network_for
from gwob_jax.train.settings import Settings, make_settings

_HELD_OUT_DESIGNS = {"hard": "hard-heldout", "checkout": "checkout-heldout"}


@functools.partial(jax.jit, static_argnums=0)
def act(network: ActorCritic, weights: Any, observation: Observation, tables: Tables, key: Array | None) -> Array:
    uniform = None if key is None else jax.random.uniform(key, (*observation["look"].shape[:-1], 2))
    decision: Any = network.apply(weights, observation, tables, uniform=uniform)
    return decision.action


@functools.partial(jax.jit, static_argnums=0)
def _element_probabilities(network: ActorCritic, weights: Any, observation: Observation, tables: Tables) -> Any:
    return network.apply(weights, observation, tables, method=ActorCritic.element_probabilities)


@dataclass(frozen=True, eq=False)
class Policy:
    """It runs on any env with compact observations, whatever its sizes, sites or words."""

    settings: Settings
    weights: Any
    step: int = 0  # env steps that it was trained for

    def __repr__(self) -> str:
        return f"Policy({self.settings.env}, {self.step:,} steps)"

    @property
    def network(self) -> ActorCritic:
        return network_for(self.settings)

    def act(self, observation: Observation, params: Params, key: Array | None = None) -> Array:
        """The most likely action, or with `key` a sampled one. The observation may be batched."""
        return act(self.network, self.weights, observation, params.tables, key)

    def element_probabilities(self, observation: Observation, params: Params) -> Array:
        """[..., E]: how likely the policy is to act on each element."""
        return _element_probabilities(self.network, self.weights, observation, params.tables)

    def make_env(self, env_id: str | None = None, **options: Any) -> tuple[WebEnv, Params]:
        """The env that it was trained on, with held-out tasks unless `options` say otherwise."""
        env_id, trained = env_id or self.settings.env, self.settings.env_options()
        if env_id != self.settings.env:
            trained = {name: trained[name] for name in ("elements", "use_conceptual") if name in trained}
        designs = trained.pop("designs", None)
        trained.pop("difficulty", None)
        held_out = _HELD_OUT_DESIGNS.get(designs) if isinstance(designs, str) else None
        trained |= {"designs": held_out or "heldout"} if env_id == FORMS else {"split": "test", "designs": held_out}
        if options.get("difficulty") is not None:
            del trained["designs"]
        return make(env_id, **trained | {name: value for name, value in options.items() if value is not None})

    def rollout(self, env: WebEnv | None = None, params: Params | None = None, seed: int = 0, **start: Any) -> Episode:
        """One greedy episode. `start` is as for `reset_to`."""
        env = env or self.make_env()[0]
        chosen = env.default_params if params is None else params
        return record_episode(env, chosen, lambda observation, _: self.act(observation, chosen), seed, **start)


def load_policy(run: str | os.PathLike[str], seed: int | None = None) -> Policy:
    """The policy of a run's newest intact checkpoint. Of several seeds it is the first, or else `seed`."""
    if not Path(run).is_dir():
        raise InputError(f"{run}: is not a run's folder")
    weights, meta = Checkpoints(Path(run)).weights()
    settings = make_settings(meta["settings"])
    index = 0 if seed is None else seed - settings.seed
    if not 0 <= index < settings.seeds:
        raise InputError(f"{run}: has the seeds {settings.seed} to {settings.seed + settings.seeds - 1}, not {seed}")
    return Policy(settings, jax.tree.map(lambda stacked: jax.numpy.asarray(stacked[index]), weights), meta["step"])
