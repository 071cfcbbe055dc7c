"""Many text sessions over one catalogue, stepped in one jitted call."""

import copy
import functools
import inspect
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple, Self

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from gwob_jax import limits
from gwob_jax.compat.webshop.pages import REACT_RESULTS
from gwob_jax.compat.webshop.protocol import TextProtocol
from gwob_jax.compat.webshop.server import Server
from gwob_jax.compat.webshop.session import Move, Session, Sight
from gwob_jax.compat.webshop.text.modes import REACT_PAPER
from gwob_jax.core.arrays import select
from gwob_jax.core.family import Family
from gwob_jax.core.state import Origin, Params, State
from gwob_jax.core.transition import advance, begin
from gwob_jax.errors import InputError, brief, refuse_unknown_arguments
from gwob_jax.host.calls import key_from, on_the_cpu
from gwob_jax.host.packing import Packed
from gwob_jax.shop.rules import Search


@functools.partial(jax.jit, static_argnums=(0, 3))
def _reset(family: Family, key: Array, tasks: Packed, count: int, params: Params) -> Any:
    def reset(key: Array, task: Packed) -> Any:
        return _packed(family, begin(family, key, params, goal=task.unpack()), jnp.float32(0), params)

    return jax.vmap(reset)(jax.random.split(key, count), tasks)


@functools.partial(jax.jit, static_argnums=0)
def _step(family: Family, states: Packed, moves: Packed, params: Params) -> Any:
    def step(before: Packed, action: Array, search: Search) -> Any:
        state, moved = before.unpack(), search.happens | (action >= 0)
        after, reward, *_ = advance(family, None, state, action, params, search=search)
        return _packed(family, select(moved, after, state), reward * moved, params)

    return jax.vmap(step)(states, *moves.unpack())


def _packed(family: Family, state: State, reward: Array, params: Params) -> tuple[Packed, Packed]:
    return Packed.of(state), Packed.of(Sight.of(state, family.verdicts(state.scene, params).verdict, reward))


def _packed_moves(moves: Sequence[Move], max_results: int) -> Packed:
    actions, happens = np.array([move.action for move in moves], np.int32), np.zeros(len(moves), bool)
    found = np.zeros((len(moves), max_results), np.int32)
    for i, move in enumerate(moves):
        if move.results is not None:
            happens[i], found[i] = True, move.results
    return Packed.of((actions, Search(happens, found)))


_FOR_PROTOCOL = list(inspect.signature(TextProtocol).parameters)[2:]
_FOR_SERVER = list(inspect.signature(Server).parameters)[1:]


class BatchSnapshot(NamedTuple):
    server: Server
    sessions: tuple[Session, ...]
    states: Packed | None


class BatchedTextEnv:
    """`num_sessions` WebAgentTextEnvs in one. Each run of `group_size` sessions gets the same goal.

    The other arguments are WebAgentTextEnv's. A session that is done stays done until it is reset.

    `reset` and `step` take and give lists, with an entry for each session.

    Example:
        batch = gwob_jax.BatchedTextEnv(4, group_size=2)
        pages, _ = batch.reset()
        pages, rewards, dones, infos = batch.step(["search[wool blanket]"] * 4)
    """

    def __init__(
        self,
        num_sessions: int,
        observation_mode: str = "text",
        file_path: Any = None,
        group_size: int = 1,
        server: Server | None = None,
        **options: Any,
    ) -> None:
        if num_sessions < 1 or group_size < 1 or num_sessions % group_size:
            raise InputError(
                f"num_sessions ({num_sessions}) must be a multiple of group_size ({group_size}), from 1 up"
            )
        limits.check("sessions", num_sessions, limits.ENVS)
        self.num_sessions, self.group_size = num_sessions, group_size
        refuse_unknown_arguments(options, [*_FOR_PROTOCOL, *_FOR_SERVER])
        own = {name: options.pop(name) for name in _FOR_PROTOCOL if name in options}
        if not isinstance(server, Server | None):
            raise InputError(f"server must be another env's `server`, got {brief(server)}")
        if observation_mode == REACT_PAPER:
            options["shop"] = options.get("shop") or {"results_per_page": REACT_RESULTS}
        self.server = server or Server(file_path, **options)
        if observation_mode == REACT_PAPER and self.server.design.results_per_page != REACT_RESULTS:
            raise InputError(f"the mode {REACT_PAPER} needs a shop with {REACT_RESULTS} results a page")
        self.protocol = TextProtocol(self.server.env_id, observation_mode, **own)
        self.sessions: list[Session] = []
        self._random = np.random.default_rng(options.get("seed", 0))
        self._packed: Any = None
        self._params: Any = None

    @property
    def states(self) -> Any:
        """The sessions' States, stacked; None before the first reset."""
        with on_the_cpu():
            return self._packed and jax.device_put(self._packed.on_host()).replace(origin=Origin(self.server.world))

    def _rule_params(self) -> Params:
        self._params = self._params or jax.device_put(Params(**self.protocol.settings))
        if (tables := self.server.rule_tables) is not self._params.tables:
            self._params = self._params.replace(tables=tables)
        return self._params

    @on_the_cpu()
    def reset(self, goals: Sequence[Any] | None = None, groups: Sequence[int] | None = None) -> tuple[list[str], None]:
        """Start every group, or only `groups`, and give every session's page.

        `goals` has one entry for each group that starts: an index, an instruction, a goal's dict, or None to draw one.
        """
        count = self.num_sessions // self.group_size
        groups = list(range(count) if groups is None else groups)
        goals = [None] * len(groups) if goals is None else list(goals)
        if len(goals) != len(groups) or not set(groups) <= set(range(count)):
            raise InputError(f"expected one goal for each of {len(groups)} groups, numbered from 0 to {count - 1}")
        if not self.sessions and len(set(groups)) < count:
            raise InputError("the first reset must start every group")
        if not self.server.num_goals and any(goal is None for goal in goals):
            raise InputError("the shop has no goal to draw; give one")

        sessions: list[Any] = list(self.sessions) or [None] * self.num_sessions
        chosen = np.zeros(self.num_sessions, bool)
        for group, choice in zip(groups, goals, strict=True):
            goal = self.server.goal_from(self._random.integers(self.server.num_goals) if choice is None else choice)
            members = slice(group * self.group_size, (group + 1) * self.group_size)
            sessions[members] = [Session(self.server, self.protocol, goal) for _ in range(self.group_size)]
            chosen[members] = True
        tasks = Packed.stack([self.server.task_of(session.goal) for session in sessions])
        family, key = self.server.world.family, key_from(self._random)
        states, sights = _reset(family, key, tasks, self.num_sessions, self._rule_params())
        if not chosen.all():
            states = jax.tree.map(lambda new, old: jnp.where(chosen[:, None], new, old), states, self._packed)
        self._packed, self.sessions = states, sessions
        for i, sight in enumerate(sights.rows()):
            if chosen[i]:
                sessions[i].look(sight)
        return [session.observation for session in sessions], None

    @on_the_cpu()
    def step(self, actions: Sequence[str]) -> tuple[list[str], list[float], list[bool], list[dict[str, Any]]]:
        if not self.sessions:
            raise InputError("call reset before step")
        if isinstance(actions, str) or len(actions) != self.num_sessions:
            raise InputError(f"expected a list of {self.num_sessions} actions")
        moves = [session.plan(action) for session, action in zip(self.sessions, actions, strict=True)]
        self._packed, sights = _step(
            self.server.world.family,
            self._packed,
            _packed_moves(moves, self.server.design.max_results),
            self._rule_params(),
        )
        self.last_moves, results, states = moves, [], None
        for i, (session, move, sight) in enumerate(zip(self.sessions, moves, sights.rows(), strict=True)):
            if sight.in_form:
                states = states or self._packed.on_host()
                session.form = self.server.world.snapshot(jax.tree.map(itemgetter(i), states))
            results.append(session.advance(move, sight))
        return tuple(map(list, zip(*results, strict=True)))  # type: ignore[return-value]

    def snapshot(self) -> BatchSnapshot:
        """All sessions as they are now. It never changes, and can be restored any number of times."""
        return BatchSnapshot(self.server, tuple(session.fork() for session in self.sessions), self._packed)

    def restore(self, snapshot: BatchSnapshot) -> None:
        """From a snapshot of this env, or of another on the same server with as many sessions."""
        if not isinstance(snapshot, BatchSnapshot) or snapshot.server.world is not self.server.world:
            raise InputError(f"restore takes a snapshot of an env on this env's server, got {brief(snapshot)}")
        if len(snapshot.sessions) not in (0, self.num_sessions):
            raise InputError(f"the snapshot has {len(snapshot.sessions)} sessions, and this env {self.num_sessions}")
        self.sessions, self._packed = [session.fork() for session in snapshot.sessions], snapshot.states

    def fork(self, seed: int | None = None) -> Self:
        """An env that goes on from here by itself, on the same server."""
        twin = copy.copy(self)
        twin.restore(self.snapshot())
        twin._random = copy.deepcopy(self._random) if seed is None else np.random.default_rng(seed)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.fork()

    @on_the_cpu()
    def copy_sessions(self, sources: Sequence[int]) -> None:
        """Session i becomes a copy of session `sources[i]`, as a beam search needs."""
        if len(sources) != len(self.sessions) or not set(sources) <= set(range(len(self.sessions))):
            raise InputError(f"expected {len(self.sessions)} sessions' numbers, got {brief(sources)}")
        self.sessions = [self.sessions[source].fork() for source in sources]
        self._packed = self._packed.replace(words=np.asarray(self._packed.words)[list(sources)])

    def get_available_actions(self) -> list[dict[str, Any]]:
        return [session.available_actions() for session in self.sessions]

    @property
    def instruction_texts(self) -> list[str]:
        return [session.goal.instruction for session in self.sessions]
