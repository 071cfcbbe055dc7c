"""WebShop's WebAgentTextEnv, without Flask or Java."""

import inspect
from typing import Any

import jax

from gwob_jax.adapters.text_batch import BatchedTextEnv
from gwob_jax.adapters.text_session import Session
from gwob_jax.adapters.text_shop import TextShop
from gwob_jax.catalog.goals import webshop_goal
from gwob_jax.env.state import State
from gwob_jax.errors import InputError, refuse_unknown_arguments

_WITHOUT_EFFECT = ("session_prefix", "render")


class WebAgentTextEnv:
    """One shopping session in text. docs/migration.md has its arguments and every difference from WebShop's."""

    def __init__(
        self, observation_mode: str = "html", file_path: Any = None, session: Any = None, **options: Any
    ) -> None:
        refuse_unknown_arguments(options, [*inspect.signature(TextShop).parameters, *_WITHOUT_EFFECT])
        used = {name: value for name, value in options.items() if name not in _WITHOUT_EFFECT}
        self.observation_mode = observation_mode
        self._batch = BatchedTextEnv(1, observation_mode, file_path, **used)
        self._first_session = session

    def _started(self) -> BatchedTextEnv:
        """WebShop starts a session when it is built. This waits until one is needed, so that JAX does too."""
        if not self._batch.sessions:
            self.reset(self._first_session)
        return self._batch

    @property
    def _session(self) -> Session:
        return self._started().sessions[0]

    def reset(self, session: Any = None, instruction_text: str | None = None, goal: Any = None) -> tuple[str, None]:
        """An int `session` picks that goal. `goal` is a goal's dict; `instruction_text` is parsed into one."""
        if goal is not None and instruction_text is not None:
            raise InputError("give goal or instruction_text, not both")
        if isinstance(session, str):  # WebShop takes any other string as a name for a session with a random goal
            number = session.removeprefix("fixed_")
            session = int(number) if number.isdecimal() else None
        choice = next((given for given in (goal, instruction_text, session) if given is not None), None)
        return self._batch.reset([choice])[0][0], None

    def step(self, action: str) -> tuple[str, float, bool, dict[str, Any]]:
        """An invalid action changes nothing, and `info["error"]` says why."""
        (observation,), (reward,), (done,), (info,) = self._started().step([action])
        return observation, reward, done, info

    def get_available_actions(self) -> dict[str, Any]:
        return self._session.available_actions()

    def get_instruction_text(self) -> str:
        return self.instruction_text

    @property
    def instruction_text(self) -> str:
        return self._session.goal.instruction

    @property
    def observation(self) -> str:
        return self._session.observation

    @property
    def goal(self) -> dict[str, Any]:
        return webshop_goal(self._session.goal)

    @property
    def goals(self) -> list[dict[str, Any]]:
        """In the order that `reset(session=i)` counts in."""
        return self._batch.shop.webshop_goals

    @property
    def jax_state(self) -> State:
        """The state behind the page, for `gwob_jax.draw`."""
        return jax.tree.map(lambda x: x[0], self._started().states)

    def close(self) -> None:
        """There is nothing to release."""
