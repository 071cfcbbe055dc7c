"""Forms as text: `type[element][field]` and `click[element]`."""

import copy
import functools
from typing import Any, NamedTuple, Self

import numpy as np

from gwob_jax.compat.webshop.text.actions import parse_action
from gwob_jax.compat.webshop.text.modes import ENDED, MODES, join_lines, out_of_steps_reward
from gwob_jax.compat.webshop.text.pages import FormPage, SitePage, text_page
from gwob_jax.core.env import Env
from gwob_jax.core.state import Outcome, State
from gwob_jax.envs import ENVS, FORMS, make_env
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.host.calls import key_from, on_the_cpu, traced_params


class FormSnapshot(NamedTuple):
    env: Env
    state: State
    page: FormPage | SitePage
    replies: int
    done: bool


class FormTextEnv:
    """Forms-v0, or with `env_id` one with the pages of Sites-v0, in WebShop's protocol. `options` are those of `make`.

    `observation_mode` is the format of its pages, and `seed` fixes which sites are drawn.

    Example:
        page, reward, done, info = gwob_jax.FormTextEnv(designs="login:1").step("type[Username][username]")
    """

    def __init__(
        self, observation_mode: str = "text_rich", seed: int | None = None, env_id: str = FORMS, **options: Any
    ) -> None:
        playable = [name for name, record in ENVS.items() if record.webshop_options is None]
        if env_id not in playable:
            raise unknown("env of forms or sites", env_id, playable)
        if observation_mode not in MODES:
            raise unknown("observation mode", observation_mode, MODES)
        if options.get("elements", "actionable") != "actionable":
            raise InputError("a page in text has the actionable elements only")
        self.observation_mode, self._random = observation_mode, np.random.default_rng(seed)
        self.env = make_env(env_id, **options)
        self._page_of = functools.partial(text_page, self.env.world)
        with on_the_cpu():
            self._params = traced_params(self.env)
        self.reset()

    @on_the_cpu()
    def reset(self, session: int | None = None) -> tuple[str, None]:
        """`session` picks a site, or in a shop a goal, by its index."""
        self._replies = 0
        chosen = {self.env.world.task_noun: session}
        _, self.state = self.env.reset_to(key_from(self._random), self._params, **chosen)
        self._page, self._done = self._page_of(self.state), False
        return self.observation, None

    @property
    def observation(self) -> str:
        if self._done:
            outcome = Outcome(int(self.state.outcome))
            return f"Finished: {outcome.name.replace('_', ' ').lower() if outcome else 'out of steps'}."
        return join_lines(self._page.lines(), self.observation_mode)

    def snapshot(self) -> FormSnapshot:
        return FormSnapshot(self.env, self.state, self._page, self._replies, self._done)

    def restore(self, snapshot: FormSnapshot) -> str:
        """Go back to a snapshot of this env or of a fork of it. It gives that page."""
        if not isinstance(snapshot, FormSnapshot) or snapshot.env is not self.env:
            raise InputError(f"restore takes a snapshot of this env or of a fork of it, got {brief(snapshot)}")
        _, self.state, self._page, self._replies, self._done = snapshot
        return self.observation

    def fork(self, seed: int | None = None) -> Self:
        """An env that goes on from here by itself. With a `seed`, its resets draw other episodes than this one's."""
        twin = copy.copy(self)
        twin._random = copy.deepcopy(self._random) if seed is None else np.random.default_rng(seed)
        return twin

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self.fork()

    def get_available_actions(self) -> dict[str, Any]:
        return self._page.choices()

    @on_the_cpu()
    def step(self, action: str) -> tuple[str, float, bool, dict[str, Any]]:
        # A reply that is no action costs what an idle action does, or a group of failures would favour it.
        params = self.env.host_params
        error, reward = None, 0.0 if self._done else -params.timestep_penalty - params.cyclic_action_penalty
        try:
            if self._done:
                raise InputError(ENDED)
            if (command := parse_action(action)).verb != "think":
                chosen = np.int32(self._page.action(command))
                _, self.state, paid, *_ = self.env.step_without_reset(None, self.state, chosen, self._params)
                reward, self._page = float(paid), self._page_of(self.state)
        except InputError as problem:
            error = str(problem)
        self._replies += 1  # every reply counts, or an agent that only talks would never stop
        outcome = Outcome(int(self.state.outcome))
        truncated = not outcome and self._replies >= self.env.settings["max_steps_in_episode"]
        if truncated and not self._done:
            reward += out_of_steps_reward(self.env.settings, float(self.state.potential))
        self._done = truncated or bool(outcome)
        info = {
            "error": error,
            "success": outcome == Outcome.SUCCESS,
            "truncated": truncated,
            "verdicts": {name: verdict.name.lower() for name, verdict in self._page.verdicts.items()},
        }
        return self.observation, reward, self._done, info
