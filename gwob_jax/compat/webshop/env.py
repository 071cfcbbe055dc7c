"""WebShop's WebAgentTextEnv, without Flask or Java."""

import copy
import uuid
from typing import Any, NamedTuple, Self

import gymnasium
import jax
import numpy as np

from gwob_jax.compat.webshop.batch import BatchedTextEnv, BatchSnapshot
from gwob_jax.compat.webshop.server import BASE_URL, Server
from gwob_jax.compat.webshop.session import Session
from gwob_jax.compat.webshop.visit import Visit
from gwob_jax.core.state import State
from gwob_jax.errors import InputError, brief
from gwob_jax.host.calls import on_the_cpu

_IMAGE_FEATURES = 512


class SessionSnapshot(NamedTuple):
    batch: BatchSnapshot
    visit: Visit


class WebAgentTextEnv(gymnasium.Env):
    """One shopping session in text. docs/migration.md has its arguments and every difference from WebShop's.

    `observation_mode` is the format of its pages, `file_path` a catalogue, and `session` the first goal's index.
    Envs that share a `server` share one catalogue.

    Example:
        shop = gwob_jax.WebAgentTextEnv("text")
        page, _ = shop.reset(instruction_text="a wool blanket under $60")
    """

    def __init__(
        self,
        observation_mode: str = "html",
        file_path: Any = None,
        session: Any = None,
        *,
        server: Server | None = None,
        session_prefix: Any = None,
        get_image: Any = False,
        render: Any = None,
        **options: Any,
    ) -> None:
        if get_image:
            raise InputError("get_image must be 0: products have no pictures here")
        if isinstance(session, Server):  # WebShop's third argument
            session, server = None, session
        self.observation_mode, self.file_path, self.session_prefix = observation_mode, file_path, session_prefix
        mode = "html" if observation_mode == "url" else observation_mode
        self._batch = BatchedTextEnv(1, mode, file_path, server=server, **options)
        self.server, self.base_url = self._batch.server, BASE_URL
        self._first_session = session
        self._drawn_name: str | None = None

    def _started(self) -> BatchedTextEnv:
        """WebShop starts a session when it is built. This waits until one is needed, so that JAX does too."""
        if not self._batch.sessions:
            self._start(self._first_session)
        return self._batch

    @property
    def _session(self) -> Session:
        return self._started().sessions[0]

    def reset(  # type: ignore[override]
        self, session: Any = None, instruction_text: str | None = None, goal: Any = None
    ) -> tuple[str, None]:
        """An int `session` picks that goal. `goal` is a goal's dict; `instruction_text` is looked up or parsed."""
        if goal is not None and instruction_text is not None:
            raise InputError("give goal or instruction_text, not both")
        self._start(session, instruction_text if goal is None else goal)
        return self.observation, None

    def _start(self, session: Any, goal: Any = None) -> None:
        sessions = self.server.user_sessions
        name = f"{self.session_prefix or ''}{uuid.uuid4().hex[:10] if session is None else session}"
        is_drawn = session is None
        if isinstance(session, str):  # any string but a number names a session, which keeps the goal that it drew
            number = session.removeprefix("fixed_")
            session = int(number) if number.isdecimal() else sessions.get(name, {}).get("goal")
        choices = (goal, self.server.assigned_instruction_text, session)
        self._batch.reset([next((choice for choice in choices if choice is not None), None)])
        self._visit = Visit(name, self._batch.sessions[0])
        sessions.pop(self._drawn_name or "", None)  # nobody can ask for it again
        sessions[name], self._drawn_name = self._visit.record, name if is_drawn else None

    def step(self, action: str) -> tuple[str, float, bool, dict[str, Any]]:  # type: ignore[override]
        """An invalid action changes nothing, and `info["error"]` says why."""
        (observation,), (reward,), (done,), (info,) = self._started().step([action])
        if (move := self._batch.last_moves[0]).moves:
            self._visit.note(move)
        return self.observation if self.observation_mode == "url" else observation, reward, done, info

    def snapshot(self) -> SessionSnapshot:
        """The session as it is now. It never changes, and can be restored any number of times."""
        batch = self._started().snapshot()
        return SessionSnapshot(batch, self._visit.fork(self.session, batch.sessions[0]))

    def restore(self, snapshot: SessionSnapshot) -> str:
        """Go back to a snapshot of this env, or of another on the same server. It gives that page."""
        if not isinstance(snapshot, SessionSnapshot):
            raise InputError(f"restore takes what snapshot() gave, got {brief(snapshot)}")
        name = self.session if self._batch.sessions else snapshot.visit.session_id
        self._batch.restore(snapshot.batch)
        self._visit = snapshot.visit.fork(name, self._batch.sessions[0])
        self.server.user_sessions[name] = self._visit.record
        return self.observation

    def fork(self, seed: int | None = None) -> Self:
        """An env that goes on from here by itself. With a `seed`, its resets draw other goals than this one's.

        It shares the catalogue, and has a list of sessions of its own, which starts with this one.
        """
        twin = self._with_own_sessions(self._started().fork(seed), {})
        twin._visit = self._visit.fork(self.session, twin._batch.sessions[0])
        twin.server.user_sessions[self.session] = twin._visit.record
        return twin

    def _with_own_sessions(self, batch: BatchedTextEnv, sessions: dict[str, Any]) -> Self:
        twin = copy.copy(self)
        twin._batch, twin.server = batch, self.server.with_sessions(sessions)
        batch.server = twin.server
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        twin = self.fork() if self._batch.sessions else self._with_own_sessions(self._batch.fork(), {})
        twin.server.user_sessions = self.server.user_sessions | twin.server.user_sessions
        return twin

    def get_available_actions(self) -> dict[str, Any]:
        return self._session.available_actions()

    def get_instruction_text(self) -> str:
        return self.instruction_text

    def get_image(self) -> np.ndarray:
        """Zeros, as WebShop gives for a page without a picture."""
        return np.zeros(_IMAGE_FEATURES, np.float32)

    def render(self, mode: str = "human") -> None:
        """It draws nothing, as in WebShop. `gwob_jax.draw(env.jax_state)` gives a picture."""

    @property
    def instruction_text(self) -> str:
        return self._session.goal.instruction

    @property
    def observation(self) -> str:
        return self.browser.current_url if self.observation_mode == "url" else self._session.observation

    @property
    def browser(self) -> Visit:
        self._started()
        return self._visit

    @property
    def session(self) -> str:
        return self.browser.session_id

    @property
    def state(self) -> dict[str, str]:
        browser = self.browser
        return {"url": browser.current_url, "html": browser.page_source, "instruction_text": self.instruction_text}

    @property
    def goal(self) -> dict[str, Any]:
        return self.server.record_of(self._session.goal)

    @property
    def goals(self) -> list[dict[str, Any]]:
        """In the order that `reset(session=i)` counts in."""
        return self.server.goals

    @property
    def jax_state(self) -> State:
        """The state behind the page, for `gwob_jax.draw`."""
        with on_the_cpu():
            return jax.tree.map(lambda x: x[0], self._started().states)
