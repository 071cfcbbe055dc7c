"""The last word on whether a site can be won: the expert plays it, by the rules themselves."""

import functools
from collections.abc import Sequence

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax.core.family import Family
from gwob_jax.core.state import Outcome, Params, State
from gwob_jax.core.transition import advance, begin
from gwob_jax.core.world import World
from gwob_jax.errors import InputError
from gwob_jax.sites.sets import SiteSet

_BATCH, _PATIENCE = 64, 1000


@functools.partial(jax.jit, static_argnums=0)
def _play(family: Family, params: Params, sites: Array) -> tuple[Array, Array]:
    def play(site: Array) -> tuple[Array, Array]:
        last = jax.lax.while_loop(
            lambda state: (state.outcome == Outcome.RUNNING) & (state.time < params.max_steps_in_episode),
            lambda state: advance(family, None, state, family.expert(state.scene, params), params).state,
            first(site),
        )
        return last.outcome == Outcome.SUCCESS, last.time

    def first(site: Array) -> State:
        return begin(family, jax.random.key(0), params, site=site)

    return jax.vmap(play)(sites)


def expert_steps(family: Family, params: Params, sites: Sequence[int]) -> np.ndarray:
    """[sites] int: how many steps the expert takes to win each, or 0 if it does not within the step limit."""
    batches = np.resize(np.asarray(sites, np.int32), (-(-len(sites) // _BATCH), _BATCH))
    played = [jnp.multiply(*_play(family, params, batch)) for batch in batches]
    return np.concatenate(played)[: len(sites)] if played else np.zeros(0, int)


def refuse_lost_sites(world: World, sites: SiteSet, limit: int) -> None:
    """The planner gives most reasons. This catches the rest, such as a button that undoes an answer."""
    if not (unproven := sites.unproven()):
        return
    steps = expert_steps(world.family, Params(max_steps_in_episode=_PATIENCE, tables=world.tables), unproven)
    for index, taken in zip(unproven, steps.tolist(), strict=True):
        if not taken:
            raise InputError(f"{sites.source(index)}: cannot be won: giving each answer and submitting does not win")
        if taken > limit:
            raise InputError(f"{sites.source(index)}: takes {taken} steps, but the step limit is {limit}")
