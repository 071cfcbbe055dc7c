"""One env's episode, stepped from Python."""

import functools
from typing import Any

import jax
from jax import Array

from gwob_jax.core.family import Family
from gwob_jax.core.state import Observation, Params, State
from gwob_jax.core.transition import advance, observation_of
from gwob_jax.host.calls import as_action
from gwob_jax.host.packing import Packed

_pack, _unpack = jax.jit(Packed.of), jax.jit(Packed.unpack)


@functools.partial(jax.jit, static_argnums=0)
def _step(family: Family, packed: Packed, action: Array, params: Params) -> tuple[Observation, Packed, Packed]:
    state, *results = advance(family, None, packed.unpack(), action, params)
    return observation_of(family, state, params), Packed.of(state), Packed.of(results)


class HostEpisode:
    def __init__(self, family: Family, first: State) -> None:
        self._family, self._origin = family, first.origin
        self._packed = _pack(first)

    @property
    def state(self) -> State:
        return _unpack(self._packed).replace(origin=self._origin)

    def step(self, action: Any, params: Params) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """The observation stays on the device, and the rest comes to the host."""
        observation, self._packed, results = _step(self._family, self._packed, as_action(action), params)
        return observation, *results.with_numbers()
