"""Playing the real pages of Sites-v0."""

from typing import Any

import jax.numpy as jnp

from gwob_jax.browser.driver import click, handle_of
from gwob_jax.core.env import Env
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.core.transition import time_step
from gwob_jax.errors import RunError, brief
from gwob_jax.page.library import Look
from gwob_jax.page.seen import BOX_ROLES, Element, observation_of_page
from gwob_jax.page.tables import Role, SiteFlag
from gwob_jax.page.website import asset
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import sample_of
from gwob_jax.sites.world import SiteWorld

_INERT_ROLES = (Role.OTHER, Role.TEXT, Role.HEADING, Role.GROUP, Role.DIALOG, Role.ALERT)


class SiteDriver:
    """The profile and the instruction come from the episode. All else is read from the page."""

    script = "read_site.js"

    def __init__(self, page: Any, env: Env, params: Params, state: State) -> None:
        assert isinstance(env.world, SiteWorld)
        self.page, self._library, self._sizes, self._params = page, env.world.library, env.config, params
        self._seen, self._site = env.world.see(state)[0], env.world.site(int(state.site))

    def _look_and_content(self, read: dict[str, Any]) -> tuple[Look, str]:
        traits = {name: read[name] for name in Look._fields if name in read}
        look = Look(**traits)._replace(role=Role[read["role"].upper()], options=sample_of(read["options"]))
        return look, read["content"]

    def _element(self, read: dict[str, Any]) -> Element:
        look, content = self._look_and_content(read)
        if not self._library.knows(look, content):
            raise RunError(f"the page shows what the site's design does not: {look}, holding {brief(content)}")
        flags = SiteFlag(sum(bit for bit in SiteFlag(self._sizes.flags) if read[str(bit.name).lower()]))
        return Element(read["slot"], look, content, flags)

    def observe(self, time: int) -> tuple[Observation, Outcome]:
        read = self.page.evaluate(asset(__package__, self.script))
        self._elements = {element["slot"]: (i, element) for i, element in enumerate(read["elements"])}
        self._seen = seen = self._seen._replace(elements=list(map(self._element, read["elements"])))
        observation = observation_of_page(seen, self._sizes, self._library)
        return observation | {"time_step": time_step(jnp.int32(time), self._params)}, Outcome[read["outcome"].upper()]

    def _value(self, source: int, index: int) -> str | None:
        """What the source holds, or None if there is no such source or this control takes no copied text."""
        rows = self._sizes.rows
        if source < rows:
            return {0: "", **{row: value for row, (_, value) in self._seen.rows.items()}}.get(source)
        copied = self._seen.element(source - rows)
        return copied.content if copied and self.page.evaluate(_TAKES_ANY_TEXT, index) else None

    def act(self, row: int, element: int) -> None:
        if element not in self._elements:
            return
        index, read = self._elements[element]
        role, control = Role[read["role"].upper()], handle_of(self.page, index)
        if role in _INERT_ROLES:  # the middle of a group is some other element's
            control.dispatch_event("click")
        elif role not in BOX_ROLES or read["disabled"]:
            click(self.page, index)
        else:
            control.focus()
            value = None if read["read_only"] else self._value(row, index)
            # A person could not type a word into a date, or choose an option that is not there.
            kind = Control(read["tag"].removeprefix("input_"), tuple(read["options"]))
            if value is not None and (value := kind.entered(value)) is not None:
                control.select_option(value=value) if role == Role.SELECT else control.fill(value)


_TAKES_ANY_TEXT = """(i) => window.controls[i].matches(
  ":is(textarea, [type=text], [type=password], [type=tel]):not([pattern], [minlength], [maxlength], [inputmode])")"""
