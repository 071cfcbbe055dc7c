"""What the trainer asks of a network, and how its outputs become actions.

A network is a Flax module. It is called with a batch of observations, [B, ...], and the tables that an agent may
see, and gives (policy, value). The policy is [B, num_actions] or [B, R, E] logits, or a Pointer; the value is [B].
A network whose `__call__` has a third argument gets a Memory in it. One that leaves `look`, `heading` and `row_key`
to ObservationEncoder can set `uses_encoder_only`, and then gets just the rows of a large bank that its batch uses.

A network with a memory can do its work that needs no weights in `perceive(observation, tables, trail)`, which gives
a percept and the trail. That runs only when it acts, and it finds the result in `memory.percept`.
`extend_trail(trail, percept, action)` then notes what it acted on.
"""

import functools
import inspect
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import flax.linen as nn
import jax
import jax.numpy as jnp
from jax import Array
from jax.typing import ArrayLike

from gwob_jax.classic.dom.tables import VisibleTables, check_compact
from gwob_jax.core import cpu
from gwob_jax.core.arrays import PyTree, first_true, select_each
from gwob_jax.core.state import Observation
from gwob_jax.errors import InputError
from gwob_jax.networks.classic.narrowing import on_used_rows, without_padding
from gwob_jax.page.family import masks_of, pair_mask
from gwob_jax.page.tables import PageTables, TrainingTables

_MASKED = -1e9
CHOOSABLE = "choosable"  # an optional [E] bool of an observation: a Pointer sees the others, and picks none of them


Weights = Mapping[str, PyTree]  # as Flax keeps them
Carries = tuple[PyTree, ...]  # a network's memory


def choosing_among(slots: ArrayLike, observation: Observation) -> Observation:
    """The observation, in which a Pointer picks only from these [E] bool slots."""
    return {**observation, CHOOSABLE: jnp.array(slots)}


class Pointer(NamedTuple):
    """A policy that picks an element and then, given that element, a row: E + R logits, not E x R.

    `element_logits` is [B, E]. `row_logits` is a function from the [B] chosen elements to [B, R].

    Example:
        uniform = gwob_jax.Pointer(jax.numpy.zeros((8, 64)), lambda element: jax.numpy.zeros((8, 25)))
    """

    element_logits: Array  # [B, E]
    row_logits: Callable[[Array], Array] | None  # from [B] elements to [B, R]; None in conceptual mode


class Decision(NamedTuple):
    """Each has the observation's batch shape."""

    action: Array
    log_probability: Array
    entropy: Array  # of a Pointer's choice of element, or else of the whole action
    row_entropy: Array  # of a Pointer's choice of row, given the element
    value: Array
    percept: PyTree = None  # of a network that perceives


class Memory:
    """`outputs = memory(cell, inputs)` runs one of Flax's recurrent cells, or one like them, on [B, ...] inputs.

    The cell's carry is zeros at the start of an episode, and the trainer keeps it from step to step.
    """

    def __init__(self, carries: Carries | None, ends: Array | None, percept: PyTree = None) -> None:
        """With `ends` ([steps, envs] bool), the batch is that many steps of that many envs, flattened."""
        self._given, self._ends, self.percept = carries, ends, percept
        self.carries: Carries = ()

    def __call__(self, cell: Any, inputs: Array) -> Array:
        if self._given is None:
            carry = jax.tree.map(jnp.zeros_like, cell.initialize_carry(jax.random.key(0), inputs.shape))
        else:
            carry = self._given[len(self.carries)]
        if self._ends is None:
            carry, outputs = cell(carry, inputs)
        else:
            steps = nn.scan(_step_and_forget, variable_broadcast="params", split_rngs={"params": False})
            carry, outputs = steps(cell, carry, (inputs.reshape(*self._ends.shape, *inputs.shape[1:]), self._ends))
            outputs = outputs.reshape(-1, *outputs.shape[2:])
        self.carries += (carry,)
        return outputs


def forget(carries: PyTree, ends: Array) -> Any:
    return select_each(ends, jax.tree.map(jnp.zeros_like, carries), carries) if jax.tree.leaves(carries) else carries


def _step_and_forget(cell: Any, carry: PyTree, step: tuple[Array, Array]) -> tuple[Any, Array]:
    carry, outputs = cell(carry, step[0])
    return forget(carry, step[1]), outputs


def at(values: Array, index: Array) -> Array:
    """values[b, index[b]], as a one-hot sum, whose gradient needs no scatter."""
    is_index = jax.nn.one_hot(index, values.shape[1], dtype=bool).reshape(*values.shape[:2], *[1] * (values.ndim - 2))
    return jnp.where(is_index, values, 0).sum(axis=1, dtype=values.dtype)


class _Chances(NamedTuple):
    """Each is [B, n]."""

    weights: Array  # in proportion to the probabilities; the largest is 1
    logs: Array  # of the probabilities


def _chances(logits: Array, mask: ArrayLike) -> _Chances:
    logits = jnp.where(mask, logits.astype(jnp.float32), _MASKED)
    logits -= jax.lax.stop_gradient(logits.max(axis=-1, keepdims=True))
    weights = jnp.exp(logits)
    return _Chances(weights, logits - jnp.log(weights.sum(axis=-1, keepdims=True)))


def _choose(chances: _Chances, uniform: Array | None) -> Array:
    """Sample with one uniform number for the whole axis, or without one take the most likely."""
    if uniform is None:
        return first_true(chances.logs == chances.logs.max(axis=-1, keepdims=True))
    total = cpu.running_total(chances.weights)
    reached = (total >= (uniform * 0.999999)[..., None] * total[..., -1:]) & (chances.weights > 0)
    return first_true(reached)


def _flat_mask(observation: Observation, actions: int) -> ArrayLike:
    """An observation of your own masks actions with an `action_mask` entry."""
    if not isinstance(observation, Mapping):
        return True
    if "action_mask" in observation or not {"element_mask", "dom_elements_mask"} & observation.keys():
        return observation.get("action_mask", True)
    elements, pairs = masks_of(observation)[0], pair_mask(observation)
    if actions not in (elements.shape[1], pairs.shape[1]):
        raise InputError(f"the network gives {actions} logits, but the env has {pairs.shape[1]} actions")
    return pairs if actions == pairs.shape[1] else elements


def _first_choice(policy: Any, observation: Observation) -> _Chances:
    """Of the element, or of the whole action."""
    if isinstance(policy, Pointer):
        return _chances(policy.element_logits, masks_of(observation)[0] & observation.get(CHOOSABLE, True))
    logits = policy.reshape(len(policy), -1)
    return _chances(logits, _flat_mask(observation, logits.shape[1]))


def _decision(
    policy: Any, value: Array, observation: Observation, action: Array | None, uniform: Array | None
) -> Decision:
    draws = (None, None) if uniform is None else (uniform[:, 0], uniform[:, 1])
    parts = [_first_choice(policy, observation)]
    size = parts[0].logs.shape[1]
    choices = [_choose(parts[0], draws[0]) if action is None else action % size]
    if isinstance(policy, Pointer) and policy.row_logits:
        parts.append(_chances(policy.row_logits(choices[0]), masks_of(observation)[1]))
        choices.append(_choose(parts[1], draws[1]) if action is None else action // size)
    entropies = [-(weights * logs).sum(axis=-1) / weights.sum(axis=-1) for weights, logs in parts]
    return Decision(
        action=choices[0] + sum(choices[1:]) * size,
        log_probability=functools.reduce(operator.add, map(at, (part.logs for part in parts), choices)),
        entropy=entropies[0],
        row_entropy=entropies[-1] * (len(parts) > 1),
        value=value.reshape(len(choices[0])).astype(jnp.float32),
    )


@dataclass(frozen=True)
class Agent:
    """A network as pure functions of its weights, on a batch of observations. Its memory is a tuple of carries."""

    network: nn.Module

    @property
    def has_memory(self) -> bool:
        return len(inspect.signature(self.network.__call__).parameters) > 2

    def _method(
        self, finish: Callable[..., Any], observation: Observation, tables: PyTree, memory: Memory
    ) -> Callable[..., Any]:
        def method(network: nn.Module) -> Any:
            outputs = network(observation, tables, memory) if self.has_memory else network(observation, tables)
            if not isinstance(outputs, tuple) or len(outputs) != 2 or isinstance(outputs, Pointer):
                raise InputError(f"{type(network).__name__} must return two things: its logits and its value")
            return finish(*outputs, observation), memory.carries

        return method

    @property
    def _perceives(self) -> bool:
        return hasattr(self.network, "perceive")

    def _recalled(
        self, observation: Observation, tables: PyTree, memory: PyTree, percept: PyTree = None
    ) -> tuple[Any, Any, Any]:
        """The carries, the percept and the trail. The memory of a network that perceives ends with its trail."""
        if not self._perceives:
            return memory, None, None
        carries, trail = (None, None) if memory is None else (memory[:-1], memory[-1])
        if percept is None:
            percept, trail = self.network.perceive(observation, tables, trail)
        return carries, percept, trail

    def init(self, key: Array, observation: Observation, tables: PyTree) -> tuple[Any, Carries]:
        """The weights, and the memory at the start of an episode."""
        finish = functools.partial(_decision, action=None, uniform=None)
        _, percept, trail = self._recalled(observation, tables, None)
        method = self._method(finish, observation, tables, Memory(None, None, percept))
        (_, memory), weights = self.network.init_with_output(key, method=method)
        if others := sorted(weights.keys() - {"params"}):
            raise InputError(f"{type(self.network).__name__} has the variables {others}; only 'params' can be trained")
        if self._perceives:
            memory += (trail,)
        return jax.tree.map(lambda weight: weight.astype(jnp.float32), weights), jax.tree.map(jnp.zeros_like, memory)

    def first_memory(self, weights: Weights, observation: Observation, tables: PyTree) -> Carries:
        shapes = jax.eval_shape(self.decide, weights, observation, tables)[1] if self.has_memory else ()
        return jax.tree.map(lambda part: jnp.zeros(part.shape, part.dtype), shapes)

    def decide(
        self, weights: Weights, observation: Observation, tables: PyTree, memory: PyTree = None, *,
        action: Array | None = None, uniform: Array | None = None, ends: Array | None = None, percept: PyTree = None,
    ) -> tuple[Decision, Carries]:  # fmt: skip
        """Judge `action`; or sample one with `uniform` ([B, 2] in [0, 1)); or with neither be greedy.

        It also gives the next memory. To judge whole rollouts, pass `ends` as for Memory, and the percepts of the
        decisions that were made in them.
        """
        finish = functools.partial(_decision, action=action, uniform=uniform)
        carries, seen, trail = self._recalled(observation, tables, memory, percept)

        def apply(observation: Observation, tables: PyTree) -> Any:
            method = self._method(finish, observation, tables, Memory(carries, ends, seen))
            return self.network.apply(weights, method=method)

        if getattr(self.network, "uses_encoder_only", False):
            check_compact(observation, "the encoder")
            return on_used_rows(apply, observation, tables)
        decision, carries = apply(observation, tables)
        if not self._perceives or percept is not None:
            return decision, carries
        return decision._replace(percept=seen), (*carries, self.network.extend_trail(trail, seen, decision.action))

    def training_tables(self, tables: PyTree, known: PyTree, salt: Array) -> PyTree:
        """What the network is handed in one update. `known` are the same tables, not traced."""
        if isinstance(tables, PageTables):
            return TrainingTables(tables.strings, tables.looks, salt)
        # A run's tables never grow, so the encoder need not read their room to grow.
        can_cut = getattr(self.network, "uses_encoder_only", False) and isinstance(tables, VisibleTables)
        return without_padding(tables, known) if can_cut else tables

    def overruled(self, action: Array, decision: Decision, before: Any, after: Carries) -> Carries:
        """`decide` turned the memory `before` into `after`. This is what it would be after `action`."""
        if not self._perceives:
            return after
        return *after[:-1], self.network.extend_trail(before[-1], decision.percept, action)

    def element_probabilities(
        self, weights: Weights, observation: Observation, tables: PyTree, memory: PyTree = None
    ) -> Array:
        """[B, E]"""
        carries, percept, _ = self._recalled(observation, tables, memory)
        recalled = Memory(carries, None, percept)
        method = self._method(lambda policy, _, seen: _first_choice(policy, seen).logs, observation, tables, recalled)
        chances = jnp.exp(self.network.apply(weights, method=method)[0])
        return chances.reshape(len(chances), -1, masks_of(observation)[0].shape[1]).sum(axis=1)
