"""From a checkpoint of any format version to the state of a run.

Format 1 kept an episode's fields side by side, where format 2 has them in a scene. It kept no observation,
episode length or level beside the states, since all of those follow from the states of the shipped envs.
Format 3 can also hold a tally of each task's success, and its MiniWoB-v0 has other pages.
"""

import functools
from collections.abc import Mapping
from typing import Any

import jax

from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.transition import prepared
from gwob_jax.errors import InputError, warn
from gwob_jax.ids import CHECKOUT_V1, FORMS, MINIWOB, SITES
from gwob_jax.train.checkpoints import Arrays, Checkpoints, by_path, items_of_state, like
from gwob_jax.train.cluster import wait_for_peers
from gwob_jax.train.devices import ShardedPPO
from gwob_jax.train.ppo import TrainState
from gwob_jax.train.rollout import Actors
from gwob_jax.train.settings import SOURCES, Settings, resumed_settings

_OF_EPISODES = tuple(f"actors-{part}" for part in ("states", "observations", "memory", "returns", "lengths"))


def resume_from(store: Checkpoints, learner: ShardedPPO, fingerprint: int) -> tuple[TrainState, int]:
    """The state and step of the newest intact checkpoint. Nothing on disk changes unless they fit this run."""
    shardings, settings = learner.shardings, learner.settings
    resumed_settings(store.newest_meta()["settings"], settings.to_json())  # config.json may have been edited
    items, meta, damaged = store.restore(
        lambda name: shardings.actors if name.startswith("actors-") else shardings.weights
    )
    is_same = meta["fingerprint"] == fingerprint
    if not is_same and not _may_be_a_corrected_rule(meta, settings):
        what = "its env's params have" if "env" in settings.own else "its designs or its catalogue have"
        raise InputError(f"cannot resume from {store.folder}: {what} changed since")
    if not is_same:
        items["rest"] = {name: array for name, array in items["rest"].items() if not name.startswith(_OF_EPISODES)}
    if meta["version"] == 1 or not is_same:
        items["rest"] = _filled_up(items["rest"], meta["version"], learner)
    try:
        parts = {name: like(tree, items[name]) for name, tree in items_of_state(learner.abstract_state()).items()}
    except (KeyError, ValueError) as error:
        raise InputError(f"cannot resume from {store.folder}: a part of the run is not as it was: {error}") from None
    state = TrainState(parts["weights"], **parts["rest"])
    if not is_same:
        cause = "reads the run's files differently, or they have changed"
        if settings.env == MINIWOB:
            cause = "generates other pages for the run's tasks"
        warn(
            f"{store.folder}: this release {cause}. "
            "The weights, the optimizer and the history are kept, and the episodes in progress start again"
        )
    elif meta["version"] == 1:
        derive = jax.jit(functools.partial(_derived, learner.parts.env), out_shardings=shardings.actors)
        state = state.replace(actors=derive(state.actors, learner.params))
    wait_for_peers("restored")
    store.set_aside(damaged)
    return state, meta["step"]


def _may_be_a_corrected_rule(meta: Mapping[str, Any], settings: Settings) -> bool:
    """A checkpoint knows a file by the tables that it gave, and corrected rules give other tables.

    Those for catalogues were corrected after format 1. Those for saved pages and MiniWoB-v0's tasks followed format 2.
    """
    if any(meta["settings"][name] != getattr(settings, name) for name in SOURCES):
        return False
    if meta["version"] == 1:
        return settings.catalog is not None
    has_read_sites = settings.env in (SITES, CHECKOUT_V1) and settings.designs is not None
    return meta["version"] == 2 and (settings.env == MINIWOB or has_read_sites)


def _filled_up(stored: Arrays, version: int, learner: ShardedPPO) -> Arrays:
    """By today's names. What it lacks comes from a fresh state."""
    own = "" if learner.settings.env == FORMS else "shop-"

    def stored_name(name: str) -> str:
        if version > 1:
            return name
        return name.replace("scene-form-", "").replace("scene-shop-", "shop-").replace("scene-", own)

    fresh = by_path(items_of_state(learner.init())["rest"])
    return {name: stored.get(stored_name(name), array) for name, array in fresh.items()}


def _derived(env: Env, actors: Actors, params: Params) -> Actors:
    def each(state: State) -> tuple[State, Observation]:
        state = prepared(env.family, state, params)
        return state, env.get_obs(state, params)

    states, observations = jax.vmap(jax.vmap(each))(actors.states)
    levels = getattr(states, "level", None)
    return actors.replace(states=states, observations=observations, lengths=states.time, levels=levels)
