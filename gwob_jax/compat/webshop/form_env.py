"""Forms as text: `type[element][field]` and `click[element]`."""

import re
from typing import Any

import numpy as np

from gwob_jax.compat.host.calls import key_from, on_the_cpu, traced_params
from gwob_jax.compat.webshop.actions import Command, parse_action
from gwob_jax.compat.webshop.pages import RENDERERS, join_lines
from gwob_jax.compat.webshop.protocol import ENDED, out_of_steps_reward
from gwob_jax.core.rows import RowKind
from gwob_jax.core.state import Outcome
from gwob_jax.dom.nodes import TRUE_TEXT, Effect
from gwob_jax.dom.snapshot import Snapshot
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.forms.text import form_lines, named_controls, profile_rows
from gwob_jax.ids import FORMS
from gwob_jax.registry import make_env


def _named(what: str, name: str, known: dict[str, Any]) -> Any:
    by_lower_name = {key.lower(): value for key, value in known.items()}
    if name.strip().lower() not in by_lower_name:
        raise unknown(what, name, by_lower_name)
    return by_lower_name[name.strip().lower()]


def _row_named(text: str, shot: Snapshot) -> int:
    """By a field's key, or else by its exact value."""
    rows = profile_rows(shot)
    by_value = [row.index for row in shot.rows if row.kind == RowKind.FIELD and row.value == text.strip()]
    is_key = text.strip().lower() in map(str.lower, rows)
    return by_value[0] if by_value and not is_key else _named("field or value", text, rows)


def form_action(command: Command, shot: Snapshot) -> int:
    """The scalar action that a command names."""
    controls, size = named_controls(shot), shot.config.elements
    if command.verb == "type":
        if "][" not in command.argument:
            raise InputError("type needs an element and a profile field or its value: type[element][field]")
        # Names and values may have brackets of their own, so the element is the longest that the page has.
        cuts = [match.start() for match in re.finditer(r"\]\[", command.argument)]
        names = {name.lower() for name in controls}
        cut = max((i for i in cuts if command.argument[:i].strip().lower() in names), default=cuts[-1])
        element = _named("element", command.argument[:cut], controls)
        return element.index + size * _row_named(command.argument[cut + 2 :], shot)
    if command.verb != "click":
        raise InputError(f"a form has no use for {command.verb}[...]")
    element = _named("element", command.argument, controls)
    node = element.origin.node
    if node.effect not in (Effect.CHOOSE, Effect.TOGGLE) or shot.config.conceptual:
        return element.index
    # The step sets a radio or a checkbox from a profile value, so the click borrows a row that has it.
    value = node.option or TRUE_TEXT
    for row in shot.rows:
        if row.kind == RowKind.FIELD and row.value == value:
            return element.index + size * row.index
    raise InputError(f"no profile field has the value {brief(value)}, so there is no call to click this")


def form_choices(shot: Snapshot) -> dict[str, Any]:
    clickables = [name.lower() for name in named_controls(shot)]
    return {"has_search_bar": False, "clickables": clickables, "fields": list(profile_rows(shot))}


class FormTextEnv:
    """Forms-v0 with WebShop's protocol. `options` are those of `make`."""

    def __init__(self, observation_mode: str = "text_rich", seed: int | None = None, **options: Any) -> None:
        if observation_mode not in RENDERERS:
            raise unknown("observation mode", observation_mode, RENDERERS)
        if options.get("elements", "actionable") != "actionable":
            raise InputError("a page in text has the actionable elements only")
        self.observation_mode, self._random = observation_mode, np.random.default_rng(seed)
        self.env = make_env(FORMS, **options)
        self._world: Any = self.env.world
        with on_the_cpu():
            self._params = traced_params(self.env)
        self.reset()

    @on_the_cpu()
    def reset(self, session: int | None = None) -> tuple[str, None]:
        """`session` picks a site by its index."""
        self._replies = 0
        _, self.state = self.env.reset_to(key_from(self._random), self._params, site=session)
        self._shot, self._done = self._world.snapshot(self.state), False
        return self.observation, None

    @property
    def observation(self) -> str:
        if self._done:
            outcome = Outcome(self._shot.state.outcome)
            return f"Finished: {outcome.name.replace('_', ' ').lower() if outcome else 'out of steps'}."
        return join_lines(form_lines(self._shot), self.observation_mode)

    def get_available_actions(self) -> dict[str, Any]:
        return form_choices(self._shot)

    @on_the_cpu()
    def step(self, action: str) -> tuple[str, float, bool, dict[str, Any]]:
        error, reward = None, 0.0
        try:
            if self._done:
                raise InputError(ENDED)
            if (command := parse_action(action)).verb != "think":
                chosen = np.int32(form_action(command, self._shot))
                _, self.state, paid, *_ = self.env.step_without_reset(None, self.state, chosen, self._params)
                reward, self._shot = float(paid), self._world.snapshot(self.state)
        except InputError as problem:
            error = str(problem)
        self._replies += 1  # every reply counts, or an agent that only talks would never stop
        truncated = not self._shot.state.outcome and self._replies >= self.env.settings["max_steps_in_episode"]
        if truncated and not self._done:
            reward += out_of_steps_reward(self.env.settings, self._shot.state.potential)
        self._done = truncated or bool(self._shot.state.outcome)
        info = {
            "error": error,
            "success": bool(self._shot.state.outcome == Outcome.SUCCESS),
            "truncated": truncated,
            "verdicts": {row.key: row.verdict.name.lower() for row in self._shot.rows},
        }
        return self.observation, reward, self._done, info
