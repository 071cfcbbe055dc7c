"""Episodes in text. A session never changes, so keeping one is a snapshot, and stepping it twice is a fork."""

import functools
import operator
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from gwob_jax import limits
from gwob_jax.classic.dom.world import DomWorld
from gwob_jax.core.family import Family
from gwob_jax.core.state import Outcome, Params, State
from gwob_jax.core.transition import advance, begin
from gwob_jax.envs import ENVS, make_env
from gwob_jax.errors import InputError, brief
from gwob_jax.host.calls import on_the_cpu, traced_params
from gwob_jax.host.packing import Packed
from gwob_jax.page.world import PageWorld
from gwob_jax.shop.rules import Search
from gwob_jax.shop.tables import ABSENT
from gwob_jax.text.calls import parse_call
from gwob_jax.text.classic_pages import ClassicReader
from gwob_jax.text.site_pages import SiteReader
from gwob_jax.text.tree import Move, Page

BATCH = 32  # of one compiled call; a lone session has a call of its own
_FIRST_BIDS = 90
_ENDED = "the episode has ended; call reset"

_jit = functools.partial(jax.jit, static_argnums=(0, 1))


def _packed(sight: Callable[..., Any], family: Family, state: State, params: Params) -> tuple[Packed, Packed]:
    return Packed.of(state), Packed.of((sight(family, state, params), state.last_reward, state.outcome))


@_jit
def _start(sight: Callable[..., Any], family: Family, seed: Any, task: Any, params: Params) -> tuple[Packed, Packed]:
    key = jax.random.fold_in(jax.random.key(seed[0]), seed[1])
    return _packed(sight, family, begin(family, key, params.replace(task=task)), params)


@_jit
def _step(sight: Callable[..., Any], family: Family, states: Packed, moves: Packed, params: Params) -> Any:
    def step(state: Packed, action: Any, more: dict[str, Any]) -> tuple[Packed, Packed]:
        return _packed(sight, family, advance(family, None, state.unpack(), action, params, **more).state, params)

    return jax.vmap(step)(states, *moves.unpack())


@functools.partial(jax.jit, static_argnums=0)
def _expert(family: Family, state: Packed, params: Params) -> Any:
    return jnp.asarray(family.expert(state.unpack().scene, params))


@dataclass(frozen=True, slots=True)
class Session:
    stage: "Stage"
    state: Packed
    page: Page
    seed: int
    task: int
    steps: int = 0
    reward: float = 0.0
    outcome: Outcome = Outcome.RUNNING
    error: str = ""

    @property
    def first_bid(self) -> int:
        """It differs from seed to seed, or a model would learn a task's bids by heart and not read the page."""
        return zlib.crc32(self.seed.to_bytes(8)) % _FIRST_BIDS

    @property
    def terminated(self) -> bool:
        return self.outcome != Outcome.RUNNING

    @property
    def truncated(self) -> bool:
        return self.steps >= self.stage.step_limit

    @property
    def done(self) -> bool:
        return self.terminated or self.truncated

    @property
    def observation(self) -> dict[str, str]:
        return {"goal": self.page.goal, "axtree_txt": self.page.text(self.first_bid), "last_action_error": self.error}

    @property
    def info(self) -> dict[str, Any]:
        outcome = "timed_out" if self.truncated and not self.terminated else self.outcome.name.lower()
        task = self.stage.task_names[self.task]
        return {"seed": self.seed, "task": task, "success": self.outcome == Outcome.SUCCESS, "outcome": outcome}


def checked_seed(seed: Any) -> int:
    try:
        number = operator.index(seed)
    except TypeError:
        number = -1
    if not 0 <= number < 2**64:
        raise InputError(f"a seed is a whole number from 0 to 2**64 - 1, got {brief(seed)}")
    return number


class Stage:
    """One env, on which any number of sessions play. `options` are those of `make`."""

    def __init__(self, env_id: str, **options: Any) -> None:
        self.env = make_env(env_id, **options)
        self.world: Any = self.env.world
        self._reader: Any
        if isinstance(self.world, DomWorld):
            self._reader = ClassicReader(self.world)
        elif isinstance(self.world, PageWorld):
            self._reader = SiteReader(self.world, ENVS[self.env.name].has_original)
        else:
            raise InputError(f"{self.env.name} has no pages to give as text")
        with on_the_cpu():
            self._params = traced_params(self.env)
        self.step_limit, self.task_names = self.env.settings["max_steps_in_episode"], self.env.task_names(self._params)
        self._order = np.random.default_rng(0).permutation(len(self.task_names)).astype(np.int32)

    @on_the_cpu()
    def start(self, seed: int) -> Session:
        """Seeds in a row go through the whole bank, in a fixed order, before any task comes again."""
        seed = checked_seed(seed)
        task, halves = self._order[seed % len(self._order)], np.array(divmod(seed, 2**32), np.uint32)
        state, results = _start(self._reader.sight, self.env.family, halves, task, self._params)
        ((sight, *_),) = results.replace(words=np.asarray(results.words)[None]).rows()
        return Session(
            self, state.replace(words=np.asarray(state.words)), self._reader.page(sight, {}), seed, int(task)
        )

    def _planned(self, session: Session, reply: object) -> tuple[Move, str]:
        """An invalid reply is an idle step, so it costs the same."""
        try:
            move = session.page.move(parse_call(reply), session.first_bid)
            limits.check("characters in a search", len(move.query or ""), limits.INSTRUCTION_CHARACTERS)
        except InputError as error:
            return Move(), str(error)
        return move, ""

    def _arrays(self, moves: Sequence[Move]) -> Packed:
        more: dict[str, Any] = {}
        if self._reader.types:
            more["typed"] = np.array([move.typed for move in moves], np.int32)
        if self._reader.is_shop:
            found = np.full((len(moves), self.world.compiler.sizes.max_results), ABSENT, np.int32)
            for results, move in zip(found, moves, strict=True):
                if move.query:
                    products = self.world.compiler.engine(move.query, len(results))
                    results[: len(products)] = products
            more["search"] = Search(np.array([bool(move.query) for move in moves]), found)
        return Packed.of((np.array([move.action for move in moves], np.int32), more))

    def _step_together(self, sessions: Sequence[Session], replies: Sequence[object]) -> list[Session]:
        moves, errors = zip(*map(self._planned, sessions, replies), strict=True)
        spare = BATCH - len(sessions) if len(sessions) > 1 else 0
        states = Packed.stack([*(session.state for session in sessions), *[sessions[0].state] * spare])
        arrays = self._arrays([*moves, *[Move()] * spare])
        states, results = _step(self._reader.sight, self.env.family, states, arrays, self._params)
        rows = results.replace(words=np.asarray(results.words)[: len(sessions)]).rows()
        stepped = []
        for session, move, error, words, (sight, reward, outcome) in zip(
            sessions, moves, errors, np.asarray(states.words), rows, strict=False
        ):
            unknown = {**session.page.unknown, **dict([move.unknown])} if move.unknown else session.page.unknown
            state, page = Packed(words.copy(), states.structure, states.parts), self._reader.page(sight, unknown)
            after = (session.steps + 1, reward, Outcome(outcome), error)
            stepped.append(Session(self, state, page, session.seed, session.task, *after))
        return stepped

    @on_the_cpu()
    def step(self, sessions: Sequence[Session], replies: Sequence[object]) -> list[Session]:
        """Each session after its reply. One that has ended stays as it is, and pays nothing."""
        stepped = [replace(session, reward=0.0, error=_ENDED) if session.done else session for session in sessions]
        running = [index for index, session in enumerate(sessions) if not session.done]
        for first in range(0, len(running), BATCH):
            indices = running[first : first + BATCH]
            results = self._step_together([sessions[i] for i in indices], [replies[i] for i in indices])
            for index, session in zip(indices, results, strict=True):
                stepped[index] = session
        return stepped

    @on_the_cpu()
    def expert_reply(self, session: Session) -> str:
        call = session.page.call_for(int(_expert(self.env.family, session.state, self._params)))
        return str(call._replace(bid=str(session.first_bid + int(call.bid))) if call.bid else call)
