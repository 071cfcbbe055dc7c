"""Forms as text: `type[element][field]` and `click[element]`."""

from typing import Any

import numpy as np

from gwob_jax.adapters.host import key_from, refuse_after_fork, traced_params
from gwob_jax.adapters.text_actions import Command, parse_action
from gwob_jax.compiler.tables import RowKind
from gwob_jax.design.controls import TRUE
from gwob_jax.design.nodes import Effect
from gwob_jax.env.factory import make_env
from gwob_jax.env.state import Outcome
from gwob_jax.errors import InputError, brief, unknown
from gwob_jax.ids import FORMS
from gwob_jax.render.form_text import named_controls, profile_rows, render_form
from gwob_jax.render.shop_text import RENDERERS
from gwob_jax.render.snapshot import Snapshot, snapshot

ENDED = "the episode has ended; call reset"


def _named(what: str, name: str, known: dict[str, Any]) -> Any:
    by_lower_name = {key.lower(): value for key, value in known.items()}
    if name.strip().lower() not in by_lower_name:
        raise unknown(what, name, by_lower_name)
    return by_lower_name[name.strip().lower()]


def form_action(command: Command, shot: Snapshot) -> int:
    """The scalar action that a command names."""
    controls, size = named_controls(shot), shot.world.config.elements
    if command.verb == "type":
        name, separator, key = command.argument.rpartition("][")
        if not separator:
            raise InputError("type needs an element and a profile field: type[element][field]")
        return _named("element", name, controls).index + size * _named("field", key, profile_rows(shot))
    if command.verb != "click":
        raise InputError(f"a form has no use for {command.verb}[...]")
    element = _named("element", command.argument, controls)
    node = element.origin.node
    if node.effect not in (Effect.CHOOSE, Effect.TOGGLE) or shot.world.config.conceptual:
        return element.index
    # The step sets a radio or a checkbox from a profile value, so the click borrows a row that has it.
    value = node.option or TRUE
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
        self._params = traced_params(self.env)
        self.reset()

    def reset(self, session: int | None = None) -> tuple[str, None]:
        """`session` picks a site by its index."""
        refuse_after_fork()
        _, self.state = self.env.reset_to(key_from(self._random), self._params, site=session)
        self._shot, self._done = snapshot(self.env.world, self.state, self._params), False
        return self.observation, None

    @property
    def observation(self) -> str:
        if self._done:
            outcome = Outcome(self._shot.state.outcome)
            return f"Finished: {outcome.name.replace('_', ' ').lower() if outcome else 'out of steps'}."
        return render_form(self._shot, self.observation_mode)

    def get_available_actions(self) -> dict[str, Any]:
        return form_choices(self._shot)

    def step(self, action: str) -> tuple[str, float, bool, dict[str, Any]]:
        error, reward, terminated, truncated = None, 0.0, self._shot.state.outcome > 0, False
        try:
            if self._done:
                raise InputError(ENDED)
            if (command := parse_action(action)).verb != "think":
                chosen = np.int32(form_action(command, self._shot))
                _, self.state, *rest = self.env.step_without_reset(None, self.state, chosen, self._params)
                reward, terminated, truncated = (np.asarray(value).item() for value in rest[:3])
                self._shot, self._done = snapshot(self.env.world, self.state, self._params), terminated or truncated
        except InputError as problem:
            error = str(problem)
        info = {
            "error": error,
            "success": bool(self._shot.state.outcome == Outcome.SUCCESS),
            "truncated": truncated,
            "verdicts": {row.key: row.verdict.name.lower() for row in self._shot.rows},
        }
        return self.observation, reward, self._done, info
