"""From a checkpoint to the state of a run."""

import functools
from typing import Any

import jax

from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.transition import prepared
from gwob_jax.errors import InputError, warn
from gwob_jax.migrations import keeps_only_states, stored_name, why_tables_differ
from gwob_jax.train.checkpoints import Checkpoints, by_path, items_of_state, like
from gwob_jax.train.cluster import wait_for_peers
from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.ppo import TrainState
from gwob_jax.train.rollout import Actors
from gwob_jax.train.settings import SOURCES, resumed_settings

_OF_EPISODES = tuple(f"actors-{part}" for part in ("states", "observations", "memory", "returns", "lengths"))


def resume_from(store: Checkpoints, learner: ShardedPPO, fingerprint: int) -> tuple[TrainState, int]:
    """The state and step of the newest intact checkpoint. Nothing on disk changes unless they fit this run."""
    shardings, settings = learner.shardings, learner.settings
    resumed_settings(store.newest_meta()["settings"], settings.to_json())  # config.json may have been edited
    items, meta, damaged = store.restore(
        lambda name: shardings.actors if name.startswith("actors-") else shardings.weights
    )
    reason = None
    if meta["fingerprint"] != fingerprint:
        has_same_sources = all(meta["settings"][name] == getattr(settings, name) for name in SOURCES)
        if not (has_same_sources and (reason := why_tables_differ(meta))):
            what = "its env's params have" if "env" in settings.own else "its designs or its catalogue have"
            raise InputError(f"cannot resume from {store.folder}: {what} changed since")
        items["rest"] = {name: array for name, array in items["rest"].items() if not name.startswith(_OF_EPISODES)}
    if reason or keeps_only_states(meta):
        fresh = by_path(items_of_state(learner.init())["rest"])
        items["rest"] = {name: items["rest"].get(stored_name(name, meta), array) for name, array in fresh.items()}
    try:
        parts = {name: like(tree, items[name]) for name, tree in items_of_state(learner.abstract_state()).items()}
    except (KeyError, ValueError) as error:
        raise InputError(f"cannot resume from {store.folder}: a part of the run is not as it was: {error}") from None
    state = TrainState(parts["weights"], **parts["rest"])
    if reason:
        warn(
            f"{store.folder}: this release {reason}. "
            "The weights, the optimizer and the history are kept, and the episodes in progress start again"
        )
    elif keeps_only_states(meta):
        derive = jax.jit(functools.partial(_derived, learner.parts.env), out_shardings=shardings.actors)
        state = state.replace(actors=derive(state.actors, learner.params))
    wait_for_peers("restored")
    store.set_aside(damaged)
    return state, meta["step"]


def _derived(env: Any, actors: Actors, params: Params) -> Actors:
    def each(state: State) -> tuple[State, Observation]:
        state = prepared(env.family, state, params)
        return state, env.get_obs(state, params)

    states, observations = jax.vmap(jax.vmap(each))(actors.states)
    levels = getattr(states, "level", None)
    return actors.replace(states=states, observations=observations, lengths=states.time, levels=levels)
