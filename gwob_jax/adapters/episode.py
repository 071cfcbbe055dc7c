"""One env's episode, stepped from Python."""

import functools
from typing import Any

import jax

from gwob_jax.adapters.host import as_action
from gwob_jax.adapters.packing import Packed
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array
from gwob_jax.env.environment import observation_of
from gwob_jax.env.observation import Observation
from gwob_jax.env.state import Params, State
from gwob_jax.env.transition import transition

_pack, _unpack = jax.jit(Packed.of), jax.jit(Packed.unpack)


@functools.partial(jax.jit, static_argnums=0)
def _step(config: Config, packed: Packed, action: Array, params: Params) -> tuple[Observation, Packed, Packed]:
    state, *results = transition(config, packed.unpack(), action, params)
    return observation_of(config, state, params), Packed.of(state), Packed.of(results)


class HostEpisode:
    def __init__(self, config: Config, first: State) -> None:
        self._config, self._packed = config, _pack(first)

    @property
    def state(self) -> State:
        return _unpack(self._packed)

    def step(self, action: Any, params: Params) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        """The observation stays on the device, and the rest comes to the host."""
        observation, self._packed, results = _step(self._config, self._packed, as_action(action), params)
        return observation, *results.with_numbers()
