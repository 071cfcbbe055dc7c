"""Many text sessions over one catalogue, stepped in one jitted call."""

import functools
from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import jax
import numpy as np

from gwob_jax import limits
from gwob_jax.adapters.host import key_from, refuse_after_fork
from gwob_jax.adapters.packing import Packed
from gwob_jax.adapters.text_session import Move, Session, Sight
from gwob_jax.adapters.text_shop import TextShop
from gwob_jax.compiler.arrays import select
from gwob_jax.compiler.config import Config
from gwob_jax.compiler.tables import Array
from gwob_jax.env.reset import initial_state
from gwob_jax.env.state import Params
from gwob_jax.env.transition import transition
from gwob_jax.env.verifier import verdicts_of
from gwob_jax.errors import InputError
from gwob_jax.render.snapshot import snapshot


@functools.partial(jax.jit, static_argnums=0)
def _reset(config: Config, key: Array, tasks: Packed, states: Packed | None, chosen: Array, params: Params) -> Any:
    def reset(key: Array, task: Packed, before: Packed | None, chosen: Array) -> Any:
        fresh = initial_state(config, key, params, task=task.unpack())
        state = fresh if before is None else select(chosen, fresh, before.unpack())
        return Packed.of(state), Sight.pack(state, verdicts_of(config, state, params), 0.0)

    return jax.vmap(reset)(jax.random.split(key, len(chosen)), tasks, states, chosen)


@functools.partial(jax.jit, static_argnums=0)
def _step(config: Config, states: Packed, moves: Array, params: Params) -> Any:
    """`moves` is [sessions, 2 + max_results] int32, as Move.pack writes it: one transfer each way."""

    def step(before: Packed, move: Array) -> Any:
        state, action, searches, found = before.unpack(), move[0], move[1] > 0, move[2:]
        after, reward, *_ = transition(config, state, action, params, found, searches)
        moved = searches | (action >= 0)
        state = select(moved, after, state)
        return Packed.of(state), Sight.pack(state, verdicts_of(config, state, params), reward * moved)

    return jax.vmap(step)(states, moves)


class BatchedTextEnv:
    """`num_sessions` WebAgentTextEnvs in one. Each run of `group_size` sessions gets the same goal.

    The other arguments are WebAgentTextEnv's. A session that is done stays done until it is reset.
    """

    def __init__(
        self,
        num_sessions: int,
        observation_mode: str = "text",
        file_path: Any = None,
        group_size: int = 1,
        **options: Any,
    ) -> None:
        if num_sessions < 1 or group_size < 1 or num_sessions % group_size:
            raise InputError(
                f"num_sessions ({num_sessions}) must be a multiple of group_size ({group_size}), from 1 up"
            )
        limits.check("sessions", num_sessions, limits.ENVS)
        self.num_sessions, self.group_size = num_sessions, group_size
        self.shop = TextShop(observation_mode, file_path, **options)
        self.sessions: list[Session] = []
        self._random = np.random.default_rng(self.shop.seed)
        self._packed: Packed | None = None

    @property
    def states(self) -> Any:
        """The sessions' States, stacked; None before the first reset."""
        return self._packed and jax.device_put(self._packed.on_host())

    def reset(self, goals: Sequence[Any] | None = None, groups: Sequence[int] | None = None) -> tuple[list[str], None]:
        """Start every group, or only `groups`, and give every session's page.

        `goals` has one entry for each group that starts: an index, an instruction, a goal's dict, or None to draw one.
        """
        refuse_after_fork()
        count = self.num_sessions // self.group_size
        groups = list(range(count) if groups is None else groups)
        goals = [None] * len(groups) if goals is None else list(goals)
        if len(goals) != len(groups) or not set(groups) <= set(range(count)):
            raise InputError(f"expected one goal for each of {len(groups)} groups, numbered from 0 to {count - 1}")
        if not self.sessions and len(set(groups)) < count:
            raise InputError("the first reset must start every group")
        if not self.shop.goals and any(goal is None for goal in goals):
            raise InputError("the shop has no goal to draw; give one")

        sessions: list[Any] = list(self.sessions) or [None] * self.num_sessions
        chosen = np.zeros(self.num_sessions, bool)
        for group, choice in zip(groups, goals, strict=True):
            goal = self.shop.goal_from(self._random.integers(len(self.shop.goals)) if choice is None else choice)
            members = slice(group * self.group_size, (group + 1) * self.group_size)
            sessions[members] = [Session(self.shop, goal) for _ in range(self.group_size)]
            chosen[members] = True
        tasks = Packed.stack([self.shop.task_of(session.goal) for session in sessions])
        self._packed, sights = _reset(
            self.shop.config, key_from(self._random), tasks, self._packed, chosen, self.shop.rule_params
        )
        self.sessions = sessions
        for i, sight in enumerate(np.asarray(sights)):
            if chosen[i]:
                sessions[i].look(Sight.unpack(sight, self.shop.config))
        return [session.observation for session in sessions], None

    def step(self, actions: Sequence[str]) -> tuple[list[str], list[float], list[bool], list[dict[str, Any]]]:
        if not self.sessions:
            raise InputError("call reset before step")
        if isinstance(actions, str) or len(actions) != self.num_sessions:
            raise InputError(f"expected a list of {self.num_sessions} actions")
        config = self.shop.config
        moves = [session.plan(action) for session, action in zip(self.sessions, actions, strict=True)]
        self._packed, sights = _step(config, self._packed, Move.pack(moves, config), self.shop.rule_params)
        results, states = [], None
        for i, (session, move, packed) in enumerate(zip(self.sessions, moves, np.asarray(sights), strict=True)):
            sight = Sight.unpack(packed, config)
            if sight.in_form:
                states = states or self._packed.on_host()
                session.form = snapshot(self.shop.world, jax.tree.map(itemgetter(i), states), self.shop.params)
            results.append(session.advance(move, sight))
        return tuple(map(list, zip(*results, strict=True)))  # type: ignore[return-value]

    def get_available_actions(self) -> list[dict[str, Any]]:
        return [session.available_actions() for session in self.sessions]

    @property
    def instruction_texts(self) -> list[str]:
        return [session.goal.instruction for session in self.sessions]
