"""Playing the real pages of Sites-v0."""

from typing import Any

import jax
import numpy as np

from gwob_jax.compat.browser.driver import click, handle_of
from gwob_jax.core.state import Observation, Outcome, Params, State
from gwob_jax.core.transition import time_step
from gwob_jax.dom.tables import Role
from gwob_jax.dom.website import asset
from gwob_jax.errors import RunError, brief
from gwob_jax.sites.blueprint import Look
from gwob_jax.sites.controls import Control
from gwob_jax.sites.design.fields import sample_of
from gwob_jax.sites.seen import BOX_ROLES
from gwob_jax.sites.tables import SiteFlag

_INERT_ROLES = (Role.TEXT, Role.HEADING, Role.GROUP, Role.DIALOG, Role.ALERT)


class SiteDriver:
    """The profile and the instruction come from the episode. All else is read from the page."""

    def __init__(self, page: Any, env: Any, params: Params, state: State) -> None:
        self.page, self._library, self._params = page, env.world.library, params
        self._first = jax.device_get(env.get_obs(state, params))

    def _ids(self, read: dict[str, Any]) -> tuple[int, int, int]:
        seen = {name: read[name] for name in Look._fields if name in read}
        look = Look(**seen)._replace(role=Role[read["role"].upper()], options=sample_of(read["options"]))
        look_id, content = self._library.find_look(look), self._library.find_string(read["content"])
        if look_id is None or content is None:
            raise RunError(f"the page shows what the site's design does not: {look}, holding {brief(read['content'])}")
        return look_id, content, sum(bit for bit in SiteFlag if read[str(bit.name).lower()])

    def observe(self, time: int) -> tuple[Observation, Outcome]:
        read = self.page.evaluate(asset(__package__, "read_site.js"))
        self._elements = {element["slot"]: (i, element) for i, element in enumerate(read["elements"])}
        parts = {name: np.zeros_like(self._first[name]) for name in ("look", "content", "flags", "element_mask")}
        for slot, (_, element) in self._elements.items():
            for column, value in zip(parts.values(), (*self._ids(element), True), strict=True):
                column[slot] = value
        parts |= {"copy_mask": parts["content"] > 0} if "copy_mask" in self._first else {}
        self._last = self._first | parts | {"time_step": np.asarray(time_step(np.int32(time), self._params))}  # type: ignore[arg-type]
        return self._last, Outcome[read["outcome"].upper()]

    def _value(self, source: int, index: int) -> str | None:
        """What the source holds, or None if there is no such source or this control takes no copied text."""
        rows = len(self._last["row_mask"])
        if source < rows:
            return self._library.strings[self._last["row_value"][source]] if self._last["row_mask"][source] else None
        is_free = self.page.evaluate(_TAKES_ANY_TEXT, index)
        return self._elements[source - rows][1]["content"] if is_free and source - rows in self._elements else None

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
  ":is(textarea, [type=text], [type=password], [type=tel]):not([pattern], [minlength], [maxlength])")"""
